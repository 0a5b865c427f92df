"""Which shell runs a command, and how a word is quoted for it. Windows may have no sh."""

from __future__ import annotations

import os
import re
import shlex
import shutil
import sys


def sh() -> str:
    """On Windows it is Git Bash, found through git because the bash on PATH may be WSL's."""
    if sys.platform != "win32":
        return "/bin/sh"
    git = os.path.dirname(shutil.which("git") or "")
    beside = (f"{git}/{up}/bin/bash.exe" for up in ("..", "../..") if git)
    places = (os.environ.get("CLAUDE_CODE_GIT_BASH_PATH", ""), *beside)
    return next((os.path.normpath(place) for place in places if os.path.isfile(place)), "")


def for_hook(command: str) -> list[str]:
    """The arguments that run a command of settings.json as the client does."""
    if shell := sh():
        return [shell, "-c", command]
    powershell = shutil.which("pwsh") or "powershell"
    return [powershell, "-NoProfile", "-NonInteractive", "-Command", command]


def for_project(command: str) -> list[str] | str:
    """Failing sh, text for cmd.exe: PowerShell 5.1 has no &&, and by default will not run npm."""
    return [shell, "-c", command] if (shell := sh()) else command


def quote(word: str) -> str:
    """One word of a project's command."""
    if sh():
        return shlex.quote(word)
    if re.fullmatch(r"[\w.:/\\-]+", word):
        return word
    # Backslashes are doubled only before a quote, the closing one included.
    return '"' + re.sub(r'(\\+)(?="|\Z)', r"\1\1", word).replace('"', '""') + '"'
