"""Record how the guarded files stand, so that the watch can compare them later."""

from __future__ import annotations

import marshal
import os
import stat
import time

from agent_kit import store
from agent_kit.errors import KitError
from agent_kit.files import read_bytes, write_bytes
from agent_kit.guard.paths import Guarded
from agent_kit.journal import copies
from agent_kit.project import Project

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Final

    # A plain tuple, because marshal stores no class and a snapshot may have 200,000 of them.
    # Its fields are named below. In watch.json it is a list.
    Record = tuple[int, int, int, int, str]
    Snapshot = dict[str, Record]

MODE: Final = 0
SIZE: Final = 1
MTIME: Final = 2  # and 3 is the ctime
CONTENT: Final = 4  # a copy's hash, a link's target, or nothing

MAX_FILES = 200_000
COPY_SECONDS = 2  # for each sweep; later ones copy what is left
MAX_SECONDS = 10


def load(project: Project) -> Snapshot | None:
    """Return the last snapshot, or None if it is missing or damaged."""
    # marshal reads 100,000 records several times faster than JSON, and this is only a cache.
    try:
        stored = marshal.loads(read_bytes(f"{project.state}/watched") or b"")
    except (EOFError, ValueError, TypeError):
        return None
    if isinstance(stored, dict) and set(map(type, stored.values())) <= {tuple}:
        return stored
    return None


def save(project: Project, snapshot: Snapshot) -> None:
    write_bytes(store.state_path(project, "watched"), marshal.dumps(snapshot, 4))


def take(project: Project, guarded: Guarded, old: Snapshot) -> Snapshot:
    """Take a snapshot. Only files whose size or times differ from `old` are read."""
    deadline = time.monotonic() + MAX_SECONDS
    new: Snapshot = {}
    uncopied = []
    bytes_left = copies.MAX_TOTAL
    for name, status in guarded.files():
        if len(new) > MAX_FILES or time.monotonic() > deadline:
            raise KitError(f'over {len(new):,} files are too many to watch; narrow "protected"')
        mode = status.st_mode
        size = status.st_size
        if stat.S_ISDIR(mode):
            new[name] = (mode, 0, 0, 0, "")
            continue
        # SQLite leaves these beside a database that it has only read.
        if name.endswith("-shm") or (name.endswith("-wal") and not size):
            continue
        metadata = (mode, size, status.st_mtime_ns, status.st_ctime_ns)
        earlier = old.get(name)
        if earlier and earlier[CONTENT] and earlier[:CONTENT] == metadata:
            new[name] = earlier
            bytes_left -= size
        elif stat.S_ISLNK(mode):
            new[name] = (*metadata, os.readlink(project.path(name)))
        else:
            new[name] = (*metadata, "")
            if stat.S_ISREG(mode) and size <= copies.MAX_FILE:
                uncopied.append(name)
    _copy_files(project, uncopied, old, new, bytes_left)
    return new


def _copy_files(
    project: Project, names: list[str], old: Snapshot, new: Snapshot, bytes_left: int
) -> None:
    """Copy what fits the budget, and note it in `new`. Small files go before large ones."""
    started = time.monotonic()
    queue = sorted((_can_wait(name, old), new[name][SIZE], name) for name in names)
    for can_wait, size, name in queue:
        seconds = COPY_SECONDS if can_wait else MAX_SECONDS
        if size > bytes_left or time.monotonic() >= started + seconds:
            continue
        path = project.path(name)
        digest = copies.keep(project, path)
        bytes_left -= size
        # A first copy of newer content than the record's would hide that change for good.
        if not can_wait or _has_mtime(path, new[name][MTIME]):
            new[name] = (*new[name][:CONTENT], digest)


def _can_wait(name: str, old: Snapshot) -> bool:
    """Tell whether a later sweep may copy this file instead."""
    if name in old and old[name][CONTENT]:
        return False  # only reading it tells a change from a touch
    return not name.startswith(".claude/")


def _has_mtime(path: str, mtime: int) -> bool:
    try:
        return os.lstat(path).st_mtime_ns == mtime
    except OSError:
        return False


def is_same(one: Record | None, other: Record | None) -> bool:
    """Compare two records by content, or by size and time if either has no copy."""
    if not one or not other:
        return one == other
    if one[MODE] != other[MODE]:
        return False
    if one[CONTENT] and other[CONTENT]:
        return one[CONTENT] == other[CONTENT]
    return one[SIZE] == other[SIZE] and one[MTIME] == other[MTIME]
