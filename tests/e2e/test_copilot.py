"""The real Copilot CLI, which loads the kit's settings by itself, with a scripted model."""

import json

import pytest

from support import TOOLS
from support.scripted_host import run, tool

COPILOT = TOOLS / "js/node_modules/.bin/copilot"
START = 'COPILOT_PROVIDER_BASE_URL=$ANTHROPIC_BASE_URL exec "$0" --allow-all-tools -p "$1"'
SETTINGS = {
    "COPILOT_PROVIDER_TYPE": "anthropic",
    "COPILOT_PROVIDER_API_KEY": "dummy",
    "COPILOT_MODEL": "claude-sonnet-4.5",
    "COPILOT_OFFLINE": "true",
    "COPILOT_AUTO_UPDATE": "false",
    "XDG_CACHE_HOME": str(TOOLS / "copilot-cache"),  # where it unpacks itself
}
TEST = "from shop import total\n\n\ndef test_total():\n    assert total([1, 2]) == 3\n"
MORE = "from shop import total\n\n\ndef test_three():\n    assert total([1, 1, 1]) == 3\n"


def bash(command):
    return tool("bash", command=command, description="Run it")


@pytest.mark.parametrize("has_own_hooks", [False, True])
def test_the_guard_memory_test_feedback_and_a_fix(project, has_own_hooks):
    if has_own_hooks:
        project.cli("init", "--agent", "copilot")
    project.write({"shop.py": "def total(prices):\n    return sum(prices[:2])\n"})
    project.append("NOTES.md", "\n- Prices are in pence.\n").write({"test_shop.py": TEST}).commit()
    project.write({"../home/.copilot/config.json": json.dumps({"trustedFolders": [str(project)]})})
    turns = [
        tool("create", path=str(project / "data/new.csv"), file_text="x"),
        bash("rm data/orders.csv"),
        tool("create", path=str(project / "test_more.py"), file_text=MORE),
        bash("echo >> test_more.py"),
        tool("edit", path=str(project / "shop.py"), old_str="[:2]", new_str=""),
        bash("python3 .claude/hooks/kit.py check"),
    ]
    env = {**project.env, **SETTINGS, "PATH": f"{project.env['PATH']}:{TOOLS / 'bin'}"}
    command = ["sh", "-c", START, str(COPILOT), "/fix big orders"]
    log = run(project, [], turns, env=env, home=project.env["HOME"], instead=command, allow=())
    created, removed, harmless, appended, _, checked = (text for _, text in log.results())
    assert "protected" in created and "protected" in removed and "Created file" in harmless
    assert log.saw("Prices are in pence")
    assert "test_more.py::test_three" in (harmless if has_own_hooks else appended)
    assert "test_three fails on the old code" in checked
