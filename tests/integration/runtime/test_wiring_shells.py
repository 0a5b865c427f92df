"""The one wired command keeps the same promises in dash, bash and PowerShell."""

import json
import os
import shutil
import subprocess
import sys

import pytest

from support import TOOLS
from support.wired import Project, call

RUNTIME = ".claude/hooks/agent_kit"
PWSH = shutil.which("pwsh", path=f"{TOOLS / 'bin'}{os.pathsep}{os.environ['PATH']}")
SHELLS = {
    "sh": ["/bin/sh", "-c"],
    "bash": ["/bin/bash", "-c"],
    "pwsh": [PWSH, "-NoProfile", "-NonInteractive", "-Command"],
}
# In the kit's place: it shows what reached Python, and fails so that a second run would show.
ECHO = "import sys; print(sys.argv[1:], sys.stdin.buffer.read().hex()); sys.exit(1)"


@pytest.fixture(params=SHELLS)
def fire(request):
    shell = SHELLS[request.param]
    if not shell[0]:
        pytest.skip("PowerShell is not installed")

    def run(project, feed=b"", started_in=None, cwd=".", command=None, status=0):
        env = {**project.env, "POWERSHELL_TELEMETRY_OPTOUT": "1"}
        if started_in:
            env["CLAUDE_PROJECT_DIR"] = str(started_in)
        done = subprocess.run(
            [*shell, command or project.commands("Stop")[0]],
            input=feed,
            cwd=project / cwd,
            env=env,
            capture_output=True,
            timeout=60,
        )
        assert (done.returncode, done.stderr) == (status, b"")
        return done.stdout.decode()

    return run


def write(project, name="data/x"):
    payload = project.payload("PreToolUse", **call("Write", file_path=str(project / name)))
    return json.dumps(json.loads(payload), ensure_ascii=False).encode()


def is_denied(reply):
    return json.loads(reply)["hookSpecificOutput"]["permissionDecision"] == "deny"


def only_on_path(project, scratch, **scripts):
    tools = scratch("bin").write({name: f"#!/bin/sh\n{text}\n" for name, text in scripts.items()})
    for name in scripts:
        (tools / name).chmod(0o755)
    for name in ("mkdir", "cat", "dirname"):
        (tools / name).symlink_to(shutil.which(name))
    project.env["PATH"] = str(tools)


def test_every_event_has_the_same_command_and_each_half_names_the_kit_once(project):
    events = project.json(".claude/settings.json")["hooks"].values()
    (command,) = {hook["command"] for groups in events for g in groups for hook in g["hooks"]}
    for_sh, for_powershell = command.split("#>")
    assert for_sh.count("kit.py hook") == for_powershell.count("kit.py hook") == 1
    # Windows PowerShell 5.1 has none of these operators, and cannot be run here.
    for text in (for_powershell, project.read(f"{RUNTIME}/python.ps1")):
        assert text.isascii() and not any(word in text for word in ("&&", "||", " ? ", "??"))


def test_from_a_subfolder_of_an_awkward_path(project, fire):
    moved = Project(project.path.rename(project.path.parent / "l'été [1] $x"), project.env)
    moved.write({"a/[b]/c": ""})
    assert is_denied(fire(moved, write(moved), started_in=moved / "a/[b]", cwd=".."))
    assert is_denied(fire(moved, write(moved), cwd="a/[b]"))
    assert fire(moved, write(moved, "a.py"), started_in=moved) == ""


@pytest.mark.parametrize("kit_in", [".", "shöp"])
def test_a_worktree_with_no_kit_uses_the_main_checkouts(repo, installed_once, fire, kit_in):
    main = Project(repo.path.rename(repo.path.parent / "l'été [1]"), repo.env)
    main.write({"shöp/a": ""}).commit().git("worktree", "add", "-q", "../lane")
    project = Project(main / kit_in, main.env)
    shutil.copytree(installed_once, project.path, dirs_exist_ok=True)
    lane = main.path.parent / "lane/shöp"
    assert is_denied(fire(project, write(project), started_in=lane))
    assert is_denied(fire(project, write(project), cwd=lane))


def test_with_no_kit_nothing_happens(project, fire):
    shutil.rmtree(project / ".claude/hooks")
    assert fire(project, write(project), started_in=project) == ""
    assert fire(project, command=status_line(project)) == ""
    shutil.rmtree(project / ".git")
    assert fire(project, write(project)) == ""


def test_py_is_found_past_the_stubs_and_remembered(project, scratch, fire):
    stub = "cat; echo Python was not found; echo See the Store >&2; exit 49"
    # As on Windows, its line ends in CRLF.
    py = f'echo . >> {project}/../calls; printf \'%s\\r\\n\' "$({sys.executable} "$@")"'
    only_on_path(project, scratch, python3=stub, python=stub, py=py)
    assert all(is_denied(fire(project, write(project))) for _ in range(2))
    assert project.read("../calls") == ".\n"


def test_with_no_python_the_person_is_warned(project, scratch, fire):
    only_on_path(project, scratch, python3="exit 49")
    assert json.loads(fire(project, write(project))) == {
        "systemMessage": "agent-starter: the guard is off, because Python 3.9 or later was not "
        "found. Install it, or put it on PATH."
    }
    assert fire(project, command=status_line(project)) == ""


def test_stdin_and_arguments_arrive_whole_and_once(project, fire):
    project.write({".claude/hooks/kit.py": ECHO})
    feed = "é 漢 🙂\r\n".encode() + bytes(range(256)) * 1000
    command = project.commands("Stop")[0].replace("kit.py hook", "kit.py hook codex")
    assert fire(project, feed, command=command, status=1) == f"['hook', 'codex'] {feed.hex()}\n"


def test_checked_out_with_crlf(project, fire):
    for name in (f"{RUNTIME}/python.sh", f"{RUNTIME}/python.ps1"):
        project.write({name: project.read(name).replace("\n", "\r\n")})
    assert all(is_denied(fire(project, write(project))) for _ in range(2))


def test_a_cache_that_cannot_be_written_does_no_harm(project, fire):
    shutil.rmtree(project / f"{RUNTIME}/__pycache__", ignore_errors=True)
    assert is_denied(fire(project.write({f"{RUNTIME}/__pycache__": ""}), write(project)))


def status_line(project):
    return project.json(".claude/settings.json")["statusLine"]["command"]


def test_the_status_line_passes_text_both_ways(project, fire):
    project.write({"../home/.claude/settings.json": '{"statusLine": {"command": "cat"}}'})
    assert fire(project, "é 漢".encode(), project, "data", status_line(project)) == "é 漢"
