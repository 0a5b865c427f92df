"""Which shell runs a command, and how a word is quoted for it. Windows may have no sh.

Hooks load this with the runners and may never call it, so shutil and shlex are imported late.
"""

from __future__ import annotations

import os
import re
import sys


def sh() -> str:
    """Return the path of a POSIX shell, or nothing if there is none."""
    if sys.platform == "win32":
        return _git_bash()
    return "/bin/sh"


def _git_bash() -> str:
    """Find Git Bash through git, because the bash on PATH may be WSL's."""
    import shutil

    candidates = [os.environ.get("CLAUDE_CODE_GIT_BASH_PATH", "")]
    if git_folder := os.path.dirname(shutil.which("git") or ""):
        candidates += [f"{git_folder}/../bin/bash.exe", f"{git_folder}/../../bin/bash.exe"]
    for path in candidates:
        if os.path.isfile(path):
            return os.path.normpath(path)
    return ""


def for_hook(command: str) -> list[str]:
    """Return the arguments that run a command of settings.json as the client does."""
    if shell := sh():
        return [shell, "-c", command]
    import shutil

    powershell = shutil.which("pwsh") or "powershell"
    return [powershell, "-NoProfile", "-NonInteractive", "-Command", command]


def for_project(command: str) -> list[str] | str:
    """Return the arguments that run a project's command in sh, or else its text for cmd.exe."""
    if shell := sh():
        return [shell, "-c", command]
    # Not PowerShell: 5.1 has no &&, and by default will not run npm.
    return command


def quote(word: str) -> str:
    """Quote one word of a project's command."""
    if sh():
        import shlex

        return shlex.quote(word)
    if re.fullmatch(r"[\w.:/\\-]+", word):
        return word
    # Backslashes are doubled only before a quote, the closing one included.
    escaped = re.sub(r'(\\+)(?="|\Z)', r"\1\1", word).replace('"', '""')
    return f'"{escaped}"'
