import pytest

from agent_kit.clients import claude_settings, codex_rules
from agent_kit.testing import databases
from support.in_process import InProcess


@pytest.fixture(autouse=True)
def scratch_home(tmp_path, monkeypatch):
    """Keep the runtime away from the credentials of whoever runs the tests."""
    home = tmp_path.resolve() / "home"
    monkeypatch.setenv("HOME", str(home))
    monkeypatch.setenv("USERPROFILE", str(home))
    return home


@pytest.fixture(autouse=True)
def no_machine_settings(tmp_path, monkeypatch):
    """Keep it from this machine's client settings too, and from any database that it names."""
    monkeypatch.setattr(claude_settings, "MANAGED_FOLDER", str(tmp_path / "managed"))
    monkeypatch.setattr(claude_settings, "MANAGED_PREFERENCES", str(tmp_path / "profiles"))
    monkeypatch.setattr(codex_rules, "SYSTEM_FOLDER", str(tmp_path / "codex"))
    for name in ("CLAUDE_CONFIG_DIR", "CLAUDE_PROJECT_DIR", "CODEX_HOME", "CODEX_THREAD_ID"):
        monkeypatch.delenv(name, raising=False)
    while remote := databases.on_other_hosts([]):
        monkeypatch.delenv(remote[0].variable)


@pytest.fixture
def kit(tmp_path, monkeypatch):
    """A project whose hooks and commands run in this process."""
    return InProcess(tmp_path.resolve() / "shop", monkeypatch)
