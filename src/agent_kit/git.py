"""Calls to git, which may be missing or broken."""

from __future__ import annotations

import os
import subprocess

from agent_kit.errors import KitError


def run(folder: str, *args: str, feed: str = "", index: str = "", seconds: float = 600) -> str:
    """What git prints. `index` names an index file to use instead of the user's."""
    command = ["git", "--no-optional-locks", "-c", "core.fsmonitor=false", *args]
    env = {**os.environ, "GIT_INDEX_FILE": index} if index else None
    try:
        done = subprocess.run(
            command,
            cwd=folder,
            env=env,
            input=os.fsencode(feed),
            capture_output=True,
            timeout=seconds,
        )
    except (OSError, ValueError, subprocess.TimeoutExpired) as error:
        raise KitError(f"git could not be run: {error}") from None
    if done.returncode:
        raise KitError("git says: " + os.fsdecode(done.stderr or done.stdout).strip()[-600:])
    return os.fsdecode(done.stdout)


def ask(folder: str, *args: str) -> str | None:
    """A quick question. None if git cannot answer it."""
    try:
        return run(folder, *args, seconds=5)
    except KitError:
        return None


def contents(folder: str, names: list[str], limit: int) -> list[str]:
    """The text of each object, such as HEAD:./a.py, from one process. Empty where there is none."""
    asked = [name if name and "\n" not in name else "none:" for name in names]
    data, found = (
        os.fsencode(run(folder, "cat-file", "--batch", feed="".join(f"{n}\n" for n in asked))),
        [],
    )
    at = 0
    for _ in names:
        end = data.index(b"\n", at)
        size = data[at:end].rpartition(b" ")[2]
        length = int(size) if size.isdigit() else 0
        found.append(data[end + 1 : end + 1 + min(length, limit)].decode(errors="replace"))
        at = end + 1 + (length + 1 if size.isdigit() else 0)
    return found


def paths(folder: str, command: str, *args: str) -> list[str] | None:
    """The paths that a listing command prints."""
    listing = ask(folder, command, "-z", *args)
    return None if listing is None else listing.split("\0")[:-1]
