"""The journal's copies of files, named by hash so that no formatter takes them for code."""

from __future__ import annotations

import os

from agent_kit import store
from agent_kit.files import read_bytes, replace, write_bytes
from agent_kit.project import Project

MEGABYTE = 2**20
MAX_FILE = 256 * MEGABYTE  # for a guarded file, or one that a command is about to destroy
MAX_UNTRACKED_FILE = 100 * MEGABYTE
MAX_IGNORED_FILE = 20 * MEGABYTE
MAX_LOG = MEGABYTE
MAX_CURRENT = 1024 * MEGABYTE  # for the files as they are now
MAX_EARLIER = 1024 * MEGABYTE  # for their earlier versions
_DRAFT = "draft"


def journal_path(project: Project, name: str) -> str:
    return os.path.join(project.state, "journal", name)


def make_folder(project: Project) -> None:
    os.makedirs(store.state_path(project, "journal"), 0o700, exist_ok=True)
    os.makedirs(path(project, ""), 0o700, exist_ok=True)


def path(project: Project, digest: str) -> str:
    return journal_path(project, f"copies/{digest}")


def keep(project: Project, file: str) -> str:
    """Copy a file and return its hash. Empty if it cannot be read, or the disk is full."""
    import hashlib

    draft = path(project, _DRAFT)
    hasher = hashlib.sha256()
    try:
        with open(file, "rb") as source, open(draft, "wb", opener=_open_private) as copy:
            while chunk := source.read(MEGABYTE):
                hasher.update(chunk)
                copy.write(chunk)
        replace(draft, path(project, hasher.hexdigest()))
    except OSError:
        if os.path.isfile(draft):
            os.remove(draft)
        return ""
    return hasher.hexdigest()


def keep_bytes(project: Project, data: bytes) -> str:
    """Store the data and return its hash."""
    import hashlib

    digest = hashlib.sha256(data).hexdigest()
    write_bytes(path(project, digest), data)
    return digest


def _open_private(name: str, flags: int) -> int:
    return os.open(name, flags, 0o600)


def read(project: Project, digest: str) -> bytes | None:
    """Return a copy's content. None if it is gone or damaged."""
    import hashlib

    data = read_bytes(path(project, digest))
    if data is None or hashlib.sha256(data).hexdigest() != digest:
        return None
    return data


def all_digests(project: Project) -> set[str]:
    return set(os.listdir(path(project, ""))) - {_DRAFT}


def displaced_path(project: Project, name: str) -> str:
    """Return a path that is never pruned, and make its folder."""
    top = store.state_path(project, "displaced")
    os.makedirs(top, 0o700, exist_ok=True)
    file = os.path.join(top, name)
    os.makedirs(os.path.dirname(file), exist_ok=True)
    return file
