"""The runtime's Windows branches, run here with the POSIX-only names hidden from it.

This shows that none of those names is reached. It cannot show what Windows does: paths are
still POSIX, msvcrt and jobs are stand-ins, and sh takes the place of cmd.exe.
"""

import pytest

from support.wired import SILENT

# Only the kit's own imports are changed, because the standard library still needs the real ones.
AS_ON_WINDOWS = """
import builtins, os, signal, sys, types

HIDDEN = '''killpg getpgid setsid fork lockf chown getuid geteuid mkfifo fchmod uname
    O_NOFOLLOW O_NONBLOCK O_CLOEXEC alarm setitimer SIGALRM SIGKILL SIGHUP SIGPIPE'''.split()

def seen(module, **changed):
    kept = {name: value for name, value in vars(module).items() if name not in HIDDEN}
    return types.SimpleNamespace(**{**kept, **changed})

STAND_INS = {
    "os": seen(os),
    "signal": seen(signal),
    "sys": seen(sys, platform="win32"),
    "winreg": types.SimpleNamespace(
        OpenKey=lambda hive, _: open(hive), HKEY_CURRENT_USER="", HKEY_LOCAL_MACHINE=""
    ),
    "msvcrt": types.SimpleNamespace(LK_NBLCK=os.F_TLOCK, locking=os.lockf),
    "agent_kit.testing.windows_job": types.SimpleNamespace(SUSPENDED=0, adopt=int, end=int),
}

def load(name, scope=None, *rest, real=builtins.__import__, **named):
    if (scope or {}).get("__name__", "").startswith("agent_kit"):
        if name in ("fcntl", "pwd", "grp", "resource", "termios", "pty"):
            raise ImportError(name)
        if name in STAND_INS:
            return STAND_INS[name]
    return real(name, scope, *rest, **named)

builtins.__import__ = load
"""


@pytest.fixture
def windows(project):
    kit = ".claude/hooks/kit.py"
    return project.write({kit: AS_ON_WINDOWS + project.read(kit)})


def test_every_event_is_handled_and_the_guard_works(windows):
    for event in windows.json(".claude/settings.json")["hooks"]:
        assert windows.fire(event, source="startup") == SILENT
    assert windows.offer("rm data/orders.csv").verdict == "deny"
    windows.write({"bad.sh": "echo x >> data/orders.csv"})
    assert "data/orders.csv (changed)" in windows.bash("sh bad.sh").told
    windows.kit("restore")
    assert windows.read("data/orders.csv") == "id\n1\n"


def test_a_failing_test_is_named(windows):
    windows.policy(test_command="python3 -m pytest").commit()
    reply = windows.edit({"my tests/test_a.py": "def test_a():\n    assert 0\n"})
    assert "my tests/test_a.py::test_a" in reply.told
