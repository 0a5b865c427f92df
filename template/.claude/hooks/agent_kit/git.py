# fmt: off
# flake8: noqa  # isort: skip_file  # pylint: skip-file
"""Read-only questions to git, which may be missing or broken."""

from __future__ import annotations

import os
import subprocess


def ask(folder: str, *args: str, feed: str = "") -> str | None:
    """What git prints, or None if it fails."""
    command = ["git", "--no-optional-locks", "-c", "core.fsmonitor=false", *args]
    try:
        done = subprocess.run(
            command, cwd=folder, input=os.fsencode(feed), capture_output=True, timeout=5
        )
    except (OSError, ValueError, subprocess.TimeoutExpired):
        return None
    return None if done.returncode else os.fsdecode(done.stdout)


def paths(folder: str, command: str, *args: str) -> list[str] | None:
    """The paths that a listing command prints."""
    listing = ask(folder, command, "-z", *args)
    return None if listing is None else listing.split("\0")[:-1]
