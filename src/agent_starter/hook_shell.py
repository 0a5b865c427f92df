"""Run things in the shell that the client gives its hooks."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

from agent_starter import layout, text

SECONDS = 120


def run(target: Path, command: str, feed: str) -> tuple[int | None, str]:
    sh = _sh()
    return _start(target, [sh, "-c", command] if sh else _in_powershell(command), feed)


def with_kit_python(target: Path, *arguments: str) -> tuple[int | None, str]:
    if sh := _sh():
        return _start(target, [sh, "-c", f". ./{layout.RUNTIME}/python.sh", "sh", *arguments])
    script = f"[scriptblock]::Create((Get-Content -Raw -LiteralPath {layout.RUNTIME}/python.ps1))"
    words = " ".join("'" + word.replace("'", "''") + "'" for word in arguments)
    return _start(target, _in_powershell(f"& ({script}) {words}"))


def _sh() -> str | None:
    """On Windows it is Git Bash, found through git because the bash on PATH may be WSL's."""
    if sys.platform != "win32":
        return shutil.which("sh") or "/bin/sh"
    git = shutil.which("git")
    beside = (folder / "bin/bash.exe" for folder in Path(git or "").parents[1:3])
    places = (os.environ.get("CLAUDE_CODE_GIT_BASH_PATH", ""), *map(str, beside))
    return next(filter(os.path.isfile, places), None)


def _in_powershell(command: str) -> list[str]:
    powershell = shutil.which("pwsh") or "powershell"
    return [powershell, "-NoProfile", "-NonInteractive", "-Command", command]


def _start(target: Path, arguments: list[str], feed: str = "") -> tuple[int | None, str]:
    """The exit status, or None after a time-out, and the output."""
    with subprocess.Popen(
        arguments,
        cwd=target,
        env={**os.environ, "CLAUDE_PROJECT_DIR": str(target)},
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
    ) as child:
        try:
            output = child.communicate(feed.encode(), SECONDS)[0]
        except subprocess.TimeoutExpired:
            if sys.platform == "win32":  # where a process is not told that it is being ended
                subprocess.run(
                    ["taskkill", "/F", "/T", "/PID", str(child.pid)], capture_output=True
                )
            child.terminate()  # the kit then ends the tests that it started
            return None, ""
    return child.returncode, text.decode(output).strip()
