"""Remove all that the journal holds, in every worktree, at a person's word."""

from __future__ import annotations

import os
import shutil

from agent_kit.journal.state import WATCH
from agent_kit.project import Project

# The last two are where version 0.2 kept its copies.
_STORED = ("journal", "displaced", "copies", "watched")


def remove_all(project: Project) -> str:
    """Return a message that says what went."""
    size = 0
    for root in filter(os.path.isdir, project.roots()):
        worktree = Project(root, project.home)
        with WATCH.locked(worktree) as state:
            state.pop("turns", None)
            for name in _STORED:
                size += _remove(os.path.join(worktree.state, name))
    return (
        f"Removed the history and every copy ({size / 2**20:.1f} MB). Nothing earlier can be "
        "undone. The agent's next call copies the uncommitted files as they are then."
    )


def _remove(path: str) -> int:
    """Remove a file or a folder, and return its size in bytes."""
    if os.path.isfile(path):
        size = os.path.getsize(path)
        os.remove(path)
        return size
    files = [os.path.join(folder, name) for folder, _, names in os.walk(path) for name in names]
    size = sum(os.lstat(file).st_size for file in files)
    if os.path.isdir(path):
        shutil.rmtree(path)
    return size
