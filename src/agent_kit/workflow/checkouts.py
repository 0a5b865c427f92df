"""Other checkouts of the project: scratch copies for the gates, and worktrees for builders."""

from __future__ import annotations

import os

from agent_kit import git, source
from agent_kit.files import read_bytes, write_bytes
from agent_kit.guard.paths import Guarded
from agent_kit.project import Project

LONG_AGO = 10**9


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


def store_generated(project: Project) -> dict[str, str]:
    """Keep the source that git ignores as blobs, by name. Old code has to run with what it had."""
    names = source.generated(project.root)
    if not names:
        return {}
    blobs = git.run(project.root, "hash-object", "-w", "--no-filters", "--", *names).split()
    return dict(zip(names, blobs))


def add_generated(root: str, blobs: dict[str, str], take_from: Project | None) -> None:
    """Put the generated source into a checkout: as it is now in `take_from`, or else as stored."""
    for name, blob in blobs.items():
        copy = os.path.join(root, name)
        if not os.path.isdir(os.path.dirname(copy)) or os.path.lexists(copy):
            continue
        data = None
        if take_from:
            data = read_bytes(take_from.path(name))
        if not data:
            data = os.fsencode(git.run(root, "cat-file", "blob", blob))
        write_bytes(copy, data)
        os.utime(copy, (LONG_AGO, LONG_AGO))  # so that a build makes it again


def make_worktrees_folder(project: Project) -> str:
    """Make the folder where the client and the kit put worktrees, out of git's sight."""
    folder = project.path(".claude/worktrees")
    os.makedirs(folder, exist_ok=True)
    if not os.path.lexists(f"{folder}/.gitignore"):
        write_bytes(f"{folder}/.gitignore", b"*\n", 0o666)
    return folder


def add_worktree(project: Project, branch: str) -> str:
    """Add a worktree on a new branch from HEAD, and return the project's root in it."""
    top = os.path.join(make_worktrees_folder(project), branch)
    git.run(project.root, "worktree", "add", "--quiet", "-b", branch, top)
    return Project(top, project.home).root
