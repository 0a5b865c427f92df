"""Run things in the shell that the client gives its hooks."""

import os
import shutil
import subprocess
import sys
from pathlib import Path
from typing import NamedTuple

from agent_starter import json_text, layout, text

SECONDS = 120
_MAX_LINE = 400


class Result(NamedTuple):
    status: int | None  # None after a time-out
    output: str = ""
    errors: str = ""

    @property
    def last_line(self) -> str:
        return last_line(self.output or self.errors)

    def parse_json(self) -> json_text.Object:
        """Return the object that was printed; empty if anything else was."""
        try:
            return json_text.parse(text.encode(self.output))
        except ValueError:
            return {}


def last_line(message: str) -> str:
    return message.rpartition("\n")[2][:_MAX_LINE]


def run(target: Path, command: str, stdin: str) -> Result:
    """Run a hook's command."""
    if sh := _find_sh():
        return _start(target, [sh, "-c", command], stdin)
    return _start(target, _in_powershell(command), stdin)


def with_kit_python(target: Path, *arguments: str) -> Result:
    """Run the Python that the hooks would find."""
    if sh := _find_sh():
        return _start(target, [sh, "-c", f". ./{layout.RUNTIME}/python.sh", "sh", *arguments])
    script = f"[scriptblock]::Create((Get-Content -Raw -LiteralPath {layout.RUNTIME}/python.ps1))"
    quoted = " ".join("'" + argument.replace("'", "''") + "'" for argument in arguments)
    return _start(target, _in_powershell(f"& ({script}) {quoted}"))


def _find_sh() -> str | None:
    if sys.platform != "win32":
        return shutil.which("sh") or "/bin/sh"
    # Git Bash is found through git, because the bash on PATH may be WSL's.
    candidates = [os.environ.get("CLAUDE_CODE_GIT_BASH_PATH", "")]
    for folder in Path(shutil.which("git") or "").parents[1:3]:
        candidates.append(str(folder / "bin/bash.exe"))
    for candidate in candidates:
        if os.path.isfile(candidate):
            return candidate
    return None


def _in_powershell(command: str) -> list[str]:
    powershell = shutil.which("pwsh") or "powershell"
    return [powershell, "-NoProfile", "-NonInteractive", "-Command", command]


def _start(target: Path, arguments: list[str], stdin: str = "") -> Result:
    with subprocess.Popen(
        arguments,
        cwd=target,
        env={**os.environ, "CLAUDE_PROJECT_DIR": str(target)},
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        stderr=subprocess.PIPE,
    ) as child:
        try:
            output, errors = child.communicate(stdin.encode(), SECONDS)
        except subprocess.TimeoutExpired:
            if sys.platform == "win32":  # where a process is not told that it is being ended
                subprocess.run(
                    ["taskkill", "/F", "/T", "/PID", str(child.pid)], capture_output=True
                )
            child.terminate()  # the kit then ends the tests that it started
            return Result(None)
    return Result(child.returncode, text.decode(output).strip(), text.decode(errors).strip())
