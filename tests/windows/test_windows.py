"""What only Windows shows. `scripts/check.sh --windows` runs these under Wine."""

import os
import shutil
import socket
import subprocess
import sys
import tempfile
from pathlib import Path

import pytest

from agent_kit.testing import process
from support import IS_WINDOWS, ROOT, refunds
from support.day import STAGES, Day
from support.wired import SILENT, Project, call

pytestmark = pytest.mark.skipif(not IS_WINDOWS, reason="scripts/check.sh --windows runs it")

TEST_TAX = "import shop\n\n\ndef test_tax():\n    assert shop.tax(710) == 71\n"
COUNTER = """
import sys
from agent_kit.project import Project
from agent_kit.store import StateFile
project, counter = Project(".", "."), StateFile("counter")
for _ in range(200):
    if sys.argv[1] == "read":
        assert "count" in counter.load(project)
    else:
        counter.save(project, {"count": 1})
"""
LEAVES_A_SERVER = """
import subprocess, sys
code = "import socket, time; s = socket.create_server(('127.0.0.1', 0)); "
code += "print(s.getsockname()[1], flush=True); time.sleep(600)"
print(int(subprocess.Popen([sys.executable, "-c", code], stdout=-1).stdout.readline()))
"""


@pytest.fixture
def other_drive():
    if not os.path.isdir("D:/"):
        pytest.skip("there is no second drive")
    with tempfile.TemporaryDirectory(dir="D:/") as folder:
        yield Path(folder)


@pytest.fixture
def shop(repo):
    """A project whose test command `init` found."""
    repo.write({"shop.py": "def tax(n):\n    return 0\n", "pytest.ini": "[pytest]\n"})
    repo.write({"test_shop.py": "def test_nothing_yet():\n    import shop\n"}).commit().cli("init")
    return Day(repo.commit().path, repo.env).at_minute(0)


def test_a_device_or_another_drive_changes_no_verdict(project, other_drive):
    for place in ("nul", "/dev/null", (other_drive / "log").as_posix()):
        assert project.offer(f"echo hello > {place}") == SILENT
        assert project.offer(f"git push --force > {place}").verdict == "deny"
    assert project.offer_write(other_drive / "a.py") == SILENT


def test_each_spelling_of_a_protected_path_is_refused(project, other_drive):
    project = Project(shutil.copytree(project.path, other_drive / "Shop"), project.env)
    path = (project / "data/orders.csv").as_posix()
    in_git_bash = f"/{path[0].lower()}{path[2:]}"
    for spelling in (in_git_bash, path.lower(), "DATA/Orders.csv", f"//?/{path}"):
        assert project.offer(f"rm '{spelling}'").verdict == "deny", spelling
    assert project.fire("PreToolUse", **call("Write", file_path=in_git_bash)).verdict == "deny"
    removal = call("PowerShell", command=r"Remove-Item .\data\orders.csv")
    assert project.fire("PreToolUse", **removal).verdict == "deny"


def test_a_batch_that_also_wrote_to_another_drive_is_tested(shop, other_drive):
    reply = shop.edit({other_drive / "notes.py": "", "test_tax.py": TEST_TAX})
    assert "test_tax.py::test_tax" in reply.told


def test_a_fix_is_proved_with_a_teammates_test_command(shop):
    assert (
        shop.run(
            sys.executable, "-m", "venv", "--without-pip", "--system-site-packages", ".venv"
        ).returncode
        == 0
    )
    shop.write({".gitignore": ".venv/\n"})
    shop.policy(test_command="PYTHONPATH=. .venv/bin/python -m pytest").commit()
    shop.type("/fix the tax")
    shop.edit({"test_tax.py": TEST_TAX, "shop.py": "def tax(n):\n    return n // 10\n"})
    assert "test_tax fails on the old code and passes now" in shop.kit("check")


def test_the_template_and_the_shell_may_be_on_another_drive(repo, other_drive):
    fork = Project(other_drive / "fork", repo.env).fill_with_template()
    assert "inside" in fork.cli("init", repo, "--protect", fork, status=2)
    assert "Protected: data/" in fork.cli("init", repo, "--template", fork)
    fork.append("template/.claude/agents/reviewer.md", "One more line.\n")
    fork.cli("update", repo)
    assert "One more line." in repo.read(".claude/agents/reviewer.md")


def test_state_is_written_and_read_side_by_side(repo):
    env = {**repo.env, "PYTHONPATH": str(ROOT / "src")}

    def start(role):
        return subprocess.Popen([sys.executable, "-c", COUNTER, role], cwd=repo.path, env=env)

    assert start("write").wait() == 0
    hooks = [start(role) for role in ("write", "read", "write", "read")]
    assert [hook.wait() for hook in hooks] == [0, 0, 0, 0]


def test_a_process_that_a_command_leaves_behind_is_ended(repo):
    repo.write({"serve.py": LEAVES_A_SERVER})
    status, port = process.run("python3 serve.py", str(repo), repo.env, 60)
    assert status == 0, port
    with pytest.raises(ConnectionRefusedError):
        socket.create_connection(("127.0.0.1", int(port)))


def test_a_whole_day_with_a_demo_that_cp1252_cannot_print(scratch, installed_once, monkeypatch):
    folder = scratch("l'été & co")
    shutil.copytree(installed_once, folder.path, dirs_exist_ok=True)
    day = Day(folder.path, folder.env)
    monkeypatch.setitem(refunds.SLICE, "report.py", refunds.SLICE["report.py"] + 'print("✓ Zoë")\n')
    for stage in STAGES[:-1]:
        day.reach(stage)
    assert "✓ Zoë" in day.approve()
    day.write(refunds.PAPERS).commit().approve()
    assert day.status()["workflow"] is None
