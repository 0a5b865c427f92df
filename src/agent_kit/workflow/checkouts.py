"""Worktrees for lanes and for a loop's attempts."""

from __future__ import annotations

import os

from agent_kit import git
from agent_kit.files import write_bytes
from agent_kit.project import Project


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


def add_worktree_beside(project: Project, branch: str) -> str:
    """Add one next to the repository, where no test runner or editor takes it for the project."""
    top = f"{project.top()}-{branch}"
    try:
        os.mkdir(top)
    except OSError:  # a sandbox allows no write there
        return add_worktree(project, branch)
    git.run(project.root, "worktree", "add", "--quiet", "-b", branch, top)
    return Project(top, project.home).root


def remove_worktree(project: Project, root: str) -> None:
    """Remove a worktree and its branch. Nothing is forced, so whatever is not merged stays."""
    branch = git.ask_line(root, "branch", "--show-current")
    top = git.ask_line(root, "rev-parse", "--show-toplevel")
    is_removed = git.ask(project.root, "worktree", "remove", top) is not None
    if is_removed and branch:
        git.ask(project.root, "branch", "--delete", branch)


def has_own_commits(root: str) -> bool:
    moves = git.ask(root, "log", "-g", "--no-show-signature", "--format=%gs", "HEAD") or ""
    return any(move and not move.startswith("reset:") for move in moves.splitlines())


def remove_if_unused(project: Project, root: str) -> None:
    """Remove a teammate's worktree if they never worked there. git would delete ignored files."""
    if os.path.isdir(root) and not has_own_commits(root):
        files = git.ask(root, "status", "--porcelain", "--ignored")
        if files == "":
            remove_worktree(project, root)
