"""Snapshots of the working tree as git trees. Evidence is tied to the tree it was gathered on."""

from __future__ import annotations

import os

from agent_kit import git, source, store
from agent_kit.errors import KitError
from agent_kit.files import read_bytes, write_bytes
from agent_kit.guard.paths import CACHES, Guarded
from agent_kit.project import Project

_DRAFTS = "**/*.agent-starter.tmp"  # what a killed write leaves until it is done again
_LEFT_OUT = (".claude", _DRAFTS, *(f"**/{name}/**" for name in (*CACHES, "node_modules", ".venv")))


def snapshot(project: Project, guarded: Guarded) -> str:
    """Return the tree that would be committed now, new files included.

    It works on a copy of the user's index, which is not touched.
    """
    if not project.git_dir:
        raise KitError("This is not a git repository yet. Run: git init")
    index = store.state_path(project, f"index-{os.getpid()}")
    users_index = os.path.join(project.git_dir, "index")
    if data := read_bytes(users_index):
        write_bytes(index, data)
        # git rereads files that are as new as the index, so the copy must not look newer.
        modified = os.stat(users_index).st_mtime_ns
        os.utime(index, ns=(modified, modified))
    try:
        if names := _unstaged(project, guarded):
            update = ("update-index", "--add", "--remove", "--replace", "-z", "--stdin")
            git.run(project.root, *update, feed="\0".join(names), index=index)
        return git.run(project.root, "write-tree", index=index).strip()
    finally:
        if os.path.exists(index):
            os.remove(index)


def _unstaged(project: Project, guarded: Guarded) -> list[str]:
    """List changed and new files. A git failure raises: an empty list would mean a clean tree."""
    skipped = [f":(exclude,glob){pattern}" for pattern in _LEFT_OUT]
    listing = git.run(project.root, "ls-files", "-moz", "--exclude-standard", "--", ".", *skipped)
    names = [name for name in listing.split("\0") if name and not name.endswith("/")]
    # Inputs can be huge, and are the watch's concern.
    return [name for name in names if guarded.kind(name) != "protected"]


def head(project: Project) -> str:
    """Return the current commit. Empty before the first."""
    return git.resolve(project.root, "HEAD")


def changed(project: Project, old: str, new: str) -> list[str]:
    """Return the files that differ between two trees or commits. A rename is both its names."""
    if old == new:
        return []
    if not old:
        old = git.run(project.root, "mktree").strip()  # the empty tree
    options = ("--name-only", "-z", "--relative", "--no-renames")
    listing = git.run(project.root, "diff", *options, old, new)
    return [name for name in listing.split("\0") if name and not name.startswith(".claude/")]


def changed_code(project: Project, old: str, new: str) -> list[str]:
    return [name for name in changed(project, old, new) if source.is_code(name)]


def has_file(project: Project, tree: str, name: str) -> bool:
    return git.ask(project.root, "cat-file", "-e", f"{tree}:./{name}") is not None
