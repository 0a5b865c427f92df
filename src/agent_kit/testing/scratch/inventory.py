"""List what is in a copy, closely enough to see what a run has changed."""

from __future__ import annotations

import os
from typing import NamedTuple

from agent_kit.testing.scratch import transfer


class Stamp(NamedTuple):
    """How a file, a link or a folder stands. A folder's has no mode, so it never changes."""

    mode: int = 0
    size: int = 0
    modified: int = 0
    target: str = ""  # of a link


FOLDER = Stamp()


def scan(top: str, skipped: set[str]) -> dict[str, Stamp]:
    """Return the stamp of everything below a folder, by path. Folders come before their content."""
    stamps = {}
    folders = [top]
    while folders:
        for entry in list(os.scandir(folders.pop())):
            if entry.name == ".git" or entry.path in skipped:
                continue
            if transfer.is_link(entry):
                stamps[entry.path] = Stamp(target=os.readlink(entry.path))
            elif entry.is_dir():
                stamps[entry.path] = FOLDER
                folders.append(entry.path)
            else:
                stamps[entry.path] = _of_file(entry.stat())
    return stamps


def stamp(path: str) -> Stamp | None:
    """Return the stamp of one path. None if nothing is there."""
    if os.path.islink(path):
        return Stamp(target=os.readlink(path))
    if os.path.isdir(path):
        return FOLDER
    if os.path.exists(path):
        return _of_file(os.stat(path))
    return None


def _of_file(status: os.stat_result) -> Stamp:
    return Stamp(status.st_mode, status.st_size, status.st_mtime_ns)
