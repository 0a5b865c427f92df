"""How one path stood at a checkpoint, and how two such records compare."""

from __future__ import annotations

import os
import stat
import time

from agent_kit.journal import copies
from agent_kit.project import Project

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Final, Optional

    # A plain tuple, because marshal stores no class and a checkpoint may have 200,000 of them.
    # Its fields are named below. In JSON it is a list.
    Record = tuple[int, int, int, int, str]
    Records = dict[str, Record]
    # A path before and after. None where it was not there.
    Change = tuple[Optional[Record], Optional[Record]]

MODE: Final = 0
SIZE: Final = 1
MTIME: Final = 2
CTIME: Final = 3
CONTENT: Final = 4  # a copy's hash, IN_GIT and a blob's id, a link's target, or nothing

IN_GIT = "git:"
_SECOND = 10**9
_CLOCK_TICK = 20 * 10**6  # nanoseconds; files are stamped by a coarse clock


def of_status(status: os.stat_result, content: str = "") -> Record:
    return (status.st_mode, status.st_size, status.st_mtime_ns, status.st_ctime_ns, content)


def with_content(record: Record, content: str) -> Record:
    return (record[MODE], record[SIZE], record[MTIME], record[CTIME], content)


def to_be_read_again(record: Record) -> Record:
    """Return the record with a time that no file has, so that the next sweep does not trust it."""
    return (record[MODE], record[SIZE], record[MTIME], 0, record[CONTENT])


def is_too_recent(stamp: int) -> bool:
    """Tell whether a further change could still get this same time stamp."""
    resolution = _CLOCK_TICK
    if stamp % _SECOND == 0:  # a disk that keeps whole seconds, or even pairs of them
        resolution = 2 * _SECOND
    return abs(time.time_ns() - stamp) < resolution


def is_file(record: Record | None) -> bool:
    return record is not None and stat.S_ISREG(record[MODE])


def is_folder(record: Record | None) -> bool:
    return record is not None and stat.S_ISDIR(record[MODE])


def git_mode(mode: int) -> str:
    """Return the mode that git gives a plain file."""
    return "100755" if mode & stat.S_IXUSR else "100644"


def blob_of(record: Record | None) -> str:
    """Return the id of the committed blob that holds a file's content. Empty if it has none."""
    if record and is_file(record) and record[CONTENT].startswith(IN_GIT):
        return record[CONTENT].removeprefix(IN_GIT)
    return ""


def copy_of(record: Record | None) -> str:
    """Return the hash of the copy that holds a file's content. Empty if it has none."""
    if record and is_file(record) and not blob_of(record):
        return record[CONTENT]
    return ""


def is_same(project: Project, one: Record | None, other: Record | None) -> bool:
    """Compare two records by content, or by size and time if either has none."""
    if not one or not other:
        return not one and not other
    if one[MODE] != other[MODE]:
        return False
    if is_folder(one):
        return True
    if one[SIZE] != other[SIZE]:
        return False
    if not one[CONTENT] or not other[CONTENT]:
        return one[MTIME] == other[MTIME]
    blob = blob_of(one) or blob_of(other)
    digest = copy_of(one) or copy_of(other)
    if blob and digest:
        return has_blob(copies.path(project, digest), blob)
    return one[CONTENT] == other[CONTENT]


def has_blob(path: str, blob: str) -> bool:
    """Tell whether a file's bytes are those of a git blob."""
    try:
        with open(path, "rb") as file:
            return blob_id(file.read(), like=blob) == blob
    except OSError:
        return False


def blob_id(data: bytes, like: str) -> str:
    """Return the id that git gives to the data, in a repository whose ids are `like` this one."""
    import hashlib

    algorithm = "sha1" if len(like) == 40 else "sha256"
    hasher = hashlib.new(algorithm, b"blob %d\0" % len(data), usedforsecurity=False)
    hasher.update(data)
    return hasher.hexdigest()


def read(project: Project, record: Record | None) -> bytes | None:
    """Return a file's content. None if no intact copy of it is left."""
    if digest := copy_of(record):
        return copies.read(project, digest)
    if blob := blob_of(record):
        from agent_kit import git

        text = git.ask(project.root, "cat-file", "blob", blob)
        if text is not None:
            return os.fsencode(text)
    return None
