"""The watch's copies of guarded files, named by hash so that no formatter takes them for code."""

from __future__ import annotations

import os

from agent_kit import store
from agent_kit.files import read_bytes
from agent_kit.project import Project

MAX_FILE = 256 * 2**20
MAX_TOTAL = 2**30
_DRAFT = "draft"


def path(project: Project, digest: str) -> str:
    return os.path.join(project.state, "copies", digest)


def keep(project: Project, file: str) -> str:
    """Copy a file and return its hash. Empty if it cannot be read, or the disk is full."""
    import hashlib

    os.makedirs(store.state_path(project, "copies"), 0o700, exist_ok=True)
    draft = path(project, _DRAFT)
    hasher = hashlib.sha256()
    try:
        with open(file, "rb") as source, open(draft, "wb", opener=_open_private) as copy:
            while chunk := source.read(2**20):
                hasher.update(chunk)
                copy.write(chunk)
        os.replace(draft, path(project, hasher.hexdigest()))
    except OSError:
        if os.path.exists(draft):
            os.remove(draft)
        return ""
    return hasher.hexdigest()


def _open_private(name: str, flags: int) -> int:
    return os.open(name, flags, 0o600)


def is_intact(project: Project, digest: str) -> bool:
    import hashlib

    data = read_bytes(path(project, digest))
    return data is not None and hashlib.sha256(data).hexdigest() == digest


def prune(project: Project, wanted: set[str]) -> None:
    """Remove the copies that no record names."""
    for digest in _unwanted(project, wanted):
        os.remove(path(project, digest))


def rescue(project: Project, wanted: set[str]) -> bool:
    """Move the copies that no record names out of prune's reach. Return whether there were any."""
    digests = _unwanted(project, wanted)
    for digest in digests:
        os.replace(path(project, digest), displaced_path(project, digest))
    return bool(digests)


def displaced_path(project: Project, name: str) -> str:
    """Return a path that is never pruned, and make its folder."""
    folder = store.state_path(project, "displaced")
    os.makedirs(folder, 0o700, exist_ok=True)
    return os.path.join(folder, name)


def _unwanted(project: Project, wanted: set[str]) -> set[str]:
    folder = path(project, "")
    if not os.path.isdir(folder):
        return set()
    return set(os.listdir(folder)) - wanted - {_DRAFT}
