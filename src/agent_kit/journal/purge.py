"""Remove all that the journal holds, in every worktree, at a person's word."""

from __future__ import annotations

import glob
import os
import shutil

from agent_kit.journal import trees
from agent_kit.journal.state import WATCH
from agent_kit.project import Project


def remove_all(project: Project) -> str:
    """Return a message that says what went."""
    size = 0
    for root in filter(os.path.isdir, project.roots()):
        worktree = Project(root, project.home)
        with WATCH.locked(worktree) as state:
            state.pop("turns", None)
            size += sum(map(_remove, _stored_paths(worktree)))
    return (
        f"Removed the history and every copy ({size / 2**20:.1f} MB). Nothing earlier can be "
        "undone. The agent's next call copies the uncommitted files as they are then."
    )


def _stored_paths(project: Project) -> list[str]:
    """List what to remove. The trees that a running workflow needs are not for this to judge."""
    paths = glob.glob(f"{glob.escape(project.state)}/journal/*")
    # The last two are where version 0.2 kept its copies.
    paths += [f"{project.state}/{name}" for name in ("displaced", "copies", "watched")]
    objects = os.path.normpath(trees.objects_folder(project))
    return [path for path in paths if os.path.normpath(path) != objects]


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
