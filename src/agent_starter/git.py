"""Calls to git, which may be missing or broken."""

import os
import subprocess
from pathlib import Path

# Set while one of git's own hooks runs; they would point our calls at the wrong repository.
_LOCATION = ("GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE", "GIT_COMMON_DIR")


def run(folder: Path, *args: str) -> subprocess.CompletedProcess[bytes]:
    env = {key: value for key, value in os.environ.items() if key not in _LOCATION}
    if not os.isatty(0):
        env["GIT_TERMINAL_PROMPT"] = "0"
    try:
        return subprocess.run(
            ["git", *args], cwd=folder, env=env, stdin=subprocess.DEVNULL, capture_output=True
        )
    except OSError:
        return subprocess.CompletedProcess(args, 255, b"", b"git is not installed")


def ask(folder: Path, *args: str) -> str | None:
    """What git prints, or None if it fails."""
    done = run(folder, *args)
    return None if done.returncode else os.fsdecode(done.stdout).rstrip("\r\n")
