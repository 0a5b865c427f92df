"""How the guarded files stand, and which of them differ from last time."""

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
    # Mode, size, mtime, ctime, and the content: a copy's hash, a link's target, or nothing.
    Record = tuple[int, int, int, int, str]
    Snapshot = dict[str, Record]

MAX_FILES = 200_000
COPY_SECONDS = 2  # for each sweep; later ones copy what is left
MAX_SECONDS = 10


def load(project: Project) -> Snapshot | None:
    # marshal reads 100,000 records several times faster than JSON, and this is only a cache.
    try:
        found = marshal.loads(read_bytes(f"{project.state}/watched") or b"")
    except (EOFError, ValueError, TypeError):
        return None
    if not isinstance(found, dict) or set(map(type, found.values())) - {tuple}:
        return None
    return found


def save(project: Project, snapshot: Snapshot) -> None:
    write_bytes(store.state_path(project, "watched"), marshal.dumps(snapshot, 4))


def take(project: Project, guarded: Guarded, old: Snapshot) -> Snapshot:
    """Only files whose size or times have moved are read."""
    started = time.monotonic()
    new: Snapshot = {}
    uncopied, room = [], copies.MAX_TOTAL
    for name, status in guarded.files():
        mode, size = status.st_mode, status.st_size
        if len(new) > MAX_FILES or time.monotonic() > started + MAX_SECONDS:
            raise KitError(f'over {len(new):,} files are too many to watch; narrow "protected"')
        if stat.S_ISDIR(mode):
            new[name] = (mode, 0, 0, 0, "")
            continue
        # SQLite leaves these beside a database that it has only read.
        if name.endswith("-shm") or (name.endswith("-wal") and not size):
            continue
        record = (mode, size, status.st_mtime_ns, status.st_ctime_ns, "")
        if (was := old.get(name)) and was[4] and was[:4] == record[:4]:
            new[name] = was
            room -= size
        elif stat.S_ISLNK(mode):
            new[name] = (*record[:4], os.readlink(project.path(name)))
        else:
            new[name] = record
            if stat.S_ISREG(mode) and size <= copies.MAX_FILE:
                # Only reading tells a change from a touch, so one that had a copy is always read.
                optional = not (was and was[4]) and not name.startswith(".claude/")
                uncopied.append((optional, size, name))
    scanned = time.monotonic()
    for optional, size, name in sorted(uncopied):
        allowed = COPY_SECONDS if optional else MAX_SECONDS
        if size <= room and time.monotonic() < scanned + allowed:
            digest = copies.keep(project, project.path(name))
            # A first copy of newer content than the record's would hide that change for good.
            if not optional or _has_mtime(project.path(name), new[name][2]):
                new[name] = (*new[name][:4], digest)
            room -= size
    return new


def _has_mtime(path: str, mtime: int) -> bool:
    try:
        return os.lstat(path).st_mtime_ns == mtime
    except OSError:
        return False


def same(one: Record | None, other: Record | None) -> bool:
    if not one or not other or one[0] != other[0]:
        return one == other
    return one[4] == other[4] if one[4] and other[4] else tuple(one[1:3]) == tuple(other[1:3])
