"""The kit's commands inside a sandbox that is laid out as Claude Code's is on Linux.

The client mounts /dev/null on each path that it protects. Inside, that is a device. Outside, a
path that did not exist is an empty read-only file, which may stay after the command.
"""

import shutil
import subprocess

import pytest

from support.day import Day
from support.wired import call

PLACEHOLDERS = (".bash_profile", ".gitconfig", ".gitmodules", ".mcp.json", ".claude/commands")
READ_ONLY = (".git/config", ".git/hooks", ".claude/settings.json", ".claude/hooks")
BWRAP = ("bwrap", "--ro-bind", "/", "/", "--dev", "/dev", "--unshare-net", "--unshare-pid")
FIX = {
    "shop.py": "def total():\n    return 2\n",
    "test_total.py": "import shop\n\n\ndef test_total():\n    assert shop.total() == 2\n",
}


@pytest.fixture
def shop(project):
    project.write({"shop.py": "def total():\n    return 1\n", ".gitignore": ".env\n"})
    project.write({"test_shop.py": "def test_a():\n    assert 1\n", "keys.yml": "a: 1\n"}).commit()
    project.write({".env": "A=1\n", "draft.txt": "mine\n"})
    return Day(project.path, project.env).at_minute(0)


@pytest.fixture
def sandboxed(shop, tmp_path):
    """Runs a kit.py command as the agent would, with the hooks outside the sandbox."""
    if not shutil.which("bwrap") or subprocess.run([*BWRAP, "true"]).returncode:
        pytest.skip("bubblewrap cannot start here")
    (tmp_path / "tmp").mkdir()
    argv = [*BWRAP, "--proc", "/proc", "--setenv", "TMPDIR", tmp_path / "tmp"]
    for folder in (shop.path, tmp_path / "tmp"):
        argv += ["--bind", folder, folder]
    for name in READ_ONLY:
        argv += ["--ro-bind", shop / name, shop / name]
    for name in (*PLACEHOLDERS, ".env", "keys.yml", "draft.txt"):  # the last are not to be read
        argv += ["--ro-bind", "/dev/null", shop / name]

    def sandboxed(*arguments):
        words = ["python3", f"{shop}/.claude/hooks/kit.py", *arguments]
        use = call("Bash", command=" ".join(words))
        assert shop.fire("PreToolUse", **use).verdict in ("", "allow")
        done = shop.run(*argv, *words)
        assert done.returncode == 0, done.stdout + done.stderr
        reply = shop.fire("PostToolUse", **use) + shop.fire("PostToolBatch", tool_calls=[use])
        text = done.stdout + done.stderr + reply.told + reply.shown
        for name in (*PLACEHOLDERS, ".env", "keys.yml", "draft.txt"):
            assert name not in text
        return text

    return sandboxed


def write(shop, files):
    for name, text in files.items():
        use = call("Write", file_path=str(shop / name), content=text)
        shop.fire("PreToolUse", **use)
        shop.write({name: text}).fire("PostToolBatch", tool_calls=[use])


def test_a_fix_is_proved_inside_it(shop, sandboxed):
    shop.type("/fix the total is 1")
    write(shop, FIX)
    sandboxed("test")
    sandboxed("check")
    assert shop.status()["workflow"] is None
    assert "test_total.py::test_total fails on the old code" in shop.stop().shown


def test_undo_inside_it_takes_back_the_agents_work_and_no_more(shop, sandboxed):
    shop.fire("UserPromptSubmit", prompt="Fix the total.")
    write(shop, FIX)
    sandboxed("test")
    assert "shop.py" in sandboxed("undo", "--list")
    sandboxed("undo")
    assert shop.read("shop.py") == "def total():\n    return 1\n"
    assert not (shop / "test_total.py").exists()
    assert (shop.read(".env"), shop.read("draft.txt")) == ("A=1\n", "mine\n")


def test_a_placeholder_is_no_change_until_something_is_written_to_it(shop):
    shop.fire("UserPromptSubmit", prompt="Go.")
    shop.bash("touch .bashrc later.py && chmod 444 .bashrc later.py")
    shop.bash("chmod 644 later.py && echo 'X = 1' > later.py")
    listing = shop.kit("undo", "--list")
    assert "later.py" in listing
    assert ".bashrc" not in listing
