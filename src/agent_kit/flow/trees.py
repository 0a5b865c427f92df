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
    """What would be committed now, new files included. The user's own index is not touched."""
    if not project.git_dir:
        raise KitError("This is not a git repository yet. Run: git init")
    index = store.state_path(project, f"index-{os.getpid()}")
    own = os.path.join(project.git_dir, "index")
    if data := read_bytes(own):
        write_bytes(index, data)
        # git rereads files that are as new as the index, so the copy must not look newer.
        os.utime(index, ns=(os.stat(own).st_mtime_ns,) * 2)
    try:
        if names := _unstaged(project, guarded):
            update = ("update-index", "--add", "--remove", "--replace", "-z", "--stdin")
            git.run(project.root, *update, feed="\0".join(names), index=index)
        return git.run(project.root, "write-tree", index=index).strip()
    finally:
        if os.path.exists(index):
            os.remove(index)


def _unstaged(project: Project, guarded: Guarded) -> list[str]:
    """If git fails here, that is an error: an empty list would pass for a clean tree."""
    skipped = [f":(exclude,glob){pattern}" for pattern in _LEFT_OUT]
    listing = git.run(project.root, "ls-files", "-moz", "--exclude-standard", "--", ".", *skipped)
    names = [name for name in listing.split("\0") if name and not name.endswith("/")]
    # Inputs can be huge, and are the watch's concern.
    return [name for name in names if guarded.kind(name) != "protected"]


def head(project: Project) -> str:
    return (git.ask(project.root, "rev-parse", "--verify", "--quiet", "HEAD") or "").strip()


def changed(project: Project, one: str, other: str) -> list[str]:
    """The files that differ between two trees or commits; a rename is both its names."""
    if one == other:
        return []
    one = one or git.run(project.root, "mktree").strip()
    listing = git.run(
        project.root, "diff", "--name-only", "-z", "--relative", "--no-renames", one, other
    )
    return [name for name in listing.split("\0") if name and not name.startswith(".claude/")]


def changed_code(project: Project, one: str, other: str) -> list[str]:
    return list(filter(source.is_code, changed(project, one, other)))


def check_out(project: Project, tree: str, folder: str, guarded: Guarded) -> str:
    """Make `folder` a clean checkout of a tree or commit, and return the project's root in it."""
    from agent_kit.testing.scratch import link

    options = ("--quiet", "--shared", "--no-checkout", "--template=")
    git.run(folder, "clone", *options, project.common_dir, ".")
    if git.run(folder, "cat-file", "-t", tree).strip() == "commit":
        git.run(folder, "checkout", "--quiet", "--detach", tree)
    else:
        git.run(folder, "read-tree", "-u", "--reset", tree)
    root = os.path.normpath(os.path.join(os.path.realpath(folder), project.prefix))
    # Inputs that were handed over and never committed are still the real inputs.
    for name, _ in guarded.files():
        copy = os.path.join(root, name)
        if guarded.kind(name) == "protected" and not os.path.lexists(copy):
            os.makedirs(os.path.dirname(copy), exist_ok=True)
            link(project.path(name), copy)
    return root


def worktrees_folder(project: Project) -> str:
    folder = project.path(".claude/worktrees")
    os.makedirs(folder, exist_ok=True)
    if not os.path.lexists(f"{folder}/.gitignore"):
        write_bytes(f"{folder}/.gitignore", b"*\n", 0o666)
    return folder


def add_worktree(project: Project, branch: str) -> str:
    """A worktree on a new branch from HEAD. Returns the project's root in it."""
    top = os.path.join(worktrees_folder(project), branch)
    git.run(project.root, "worktree", "add", "--quiet", "-b", branch, top)
    return Project(top, project.home).root


def holds(project: Project, tree: str, name: str) -> bool:
    return git.ask(project.root, "cat-file", "-e", f"{tree}:./{name}") is not None
