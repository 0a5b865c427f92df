import pytest

from support.in_process import InProcess


@pytest.fixture(autouse=True)
def scratch_home(tmp_path, monkeypatch):
    """Keep the runtime away from the credentials of whoever runs the tests."""
    home = tmp_path.resolve() / "home"
    monkeypatch.setenv("HOME", str(home))
    monkeypatch.setenv("USERPROFILE", str(home))
    return home


@pytest.fixture
def kit(tmp_path, monkeypatch):
    """A project whose hooks and commands run in this process."""
    return InProcess(tmp_path.resolve() / "shop", monkeypatch)
