"""The watch's copies of guarded files, named by hash so that no formatter takes them for code."""

from __future__ import annotations

import os

from agent_kit import store
from agent_kit.files import read_bytes
from agent_kit.project import Project

MAX_FILE = 256 * 2**20
MAX_TOTAL = 2**30


def path(project: Project, digest: str) -> str:
    return os.path.join(project.state, "copies", digest)


def keep(project: Project, file: str) -> str:
    """Copy a file and return its hash. Empty if it cannot be read, or the disk is full."""
    import hashlib

    os.makedirs(store.state_path(project, "copies"), 0o700, exist_ok=True)
    draft, digest = path(project, "draft"), hashlib.sha256()
    try:
        with open(file, "rb") as source, open(draft, "wb", opener=_private) as copy:
            while chunk := source.read(2**20):
                digest.update(chunk)
                copy.write(chunk)
        os.replace(draft, path(project, digest.hexdigest()))
    except OSError:
        if os.path.exists(draft):
            os.remove(draft)
        return ""
    return digest.hexdigest()


def is_intact(project: Project, digest: str) -> bool:
    import hashlib

    data = read_bytes(path(project, digest))
    return data is not None and hashlib.sha256(data).hexdigest() == digest


def _private(name: str, flags: int) -> int:
    return os.open(name, flags, 0o600)


def spare(project: Project, wanted: set[str]) -> set[str]:
    folder = path(project, "")
    return set(os.listdir(folder) if os.path.isdir(folder) else ()) - wanted - {"draft"}


def prune(project: Project, wanted: set[str]) -> None:
    for name in spare(project, wanted):
        os.remove(path(project, name))


def displaced(project: Project, name: str) -> str:
    """A place that is never pruned, with its folder made."""
    folder = store.state_path(project, "displaced")
    os.makedirs(folder, 0o700, exist_ok=True)
    return os.path.join(folder, name)


def rescue(project: Project, wanted: set[str]) -> bool:
    """Move copies that no record names to where nothing prunes them. Whether there were any."""
    names = spare(project, wanted)
    for name in names:
        os.replace(path(project, name), displaced(project, name))
    return bool(names)
