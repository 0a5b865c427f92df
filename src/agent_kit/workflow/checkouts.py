"""Other checkouts of the project: scratch copies for the gates, and worktrees for builders."""

from __future__ import annotations

import os

from agent_kit import git, source
from agent_kit.errors import KitError
from agent_kit.files import read_bytes, write_bytes
from agent_kit.guard.paths import Guarded
from agent_kit.journal import trees
from agent_kit.project import Project

LONG_AGO = 10**9


def clone(project: Project, tree: str, folder: str) -> str:
    """Make `folder` a clean checkout of a tree or commit, and return the project's root in it."""
    options = ("--quiet", "--shared", "--no-checkout", "--template=", "--origin=origin")
    git.run(folder, "clone", *options, project.common_dir, ".")
    # Borrowed objects are only read, but a push would change the real repository.
    git.run(folder, "config", "remote.origin.url", os.path.join(folder, ".git"))
    with open(os.path.join(folder, ".git/objects/info/alternates"), "ab") as alternates:
        alternates.write(os.fsencode(f"{trees.objects_folder(project)}\n"))
    if trees.run_git(project, "cat-file", "-t", tree).strip() == "commit":
        git.run(folder, "checkout", "--quiet", "--detach", tree)
    else:
        git.run(folder, "read-tree", "-u", "--reset", tree)
    return os.path.normpath(os.path.join(os.path.realpath(folder), project.prefix))


def fill(project: Project, root: str, guarded: Guarded, more_files: dict[str, str]) -> None:
    """Turn a checkout's links inward, and copy the inputs into it.

    `more_files` gives the real path of each other file to copy, in place of any that is there.
    """
    from agent_kit.testing.containment import Filling

    filling = Filling(project, root)
    try:
        filling.turn_links_inward()
        for name, original in more_files.items():
            filling.replace(original, os.path.join(root, name))
        # Inputs that were handed over and never committed are still the real inputs.
        for name, _ in guarded.files():
            if guarded.kind(name) != "protected":
                continue
            original = project.path(name)
            copy = os.path.join(root, name)
            if not filling.has(copy):
                filling.add(original, copy)
            if os.path.islink(original):  # git may have only part of what it leads to
                filling.add(os.path.realpath(original), os.path.realpath(copy))
        filling.finish()
    except OSError as error:
        raise KitError(
            f"Could not tell: a scratch copy could not be made ({error}). Ask the person to put "
            "that right, or to type /step override REASON."
        ) from None


def store_generated(project: Project) -> dict[str, str]:
    """Keep the source that git ignores as blobs, by name. Old code has to run with what it had."""
    return trees.store_files(project, source.generated(project.root))


def add_generated(project: Project, root: str, blobs: dict[str, str], is_current: bool) -> None:
    """Put the generated source into a checkout: as it is now if `is_current`, or else as stored."""
    for name, blob in blobs.items():
        copy = os.path.join(root, name)
        if not os.path.isdir(os.path.dirname(copy)) or os.path.lexists(copy):
            continue
        data = None
        if is_current:
            data = read_bytes(project.path(name))
        if not data:
            data = os.fsencode(trees.read_blob(project, blob))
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
