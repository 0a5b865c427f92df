"""Worktrees for builders and for a loop's attempts."""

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
