"""Set unfinished work aside, so that the demo shows the last good commit."""

from __future__ import annotations

import os

from agent_kit import git, source
from agent_kit.errors import KitError
from agent_kit.wording import listed
from agent_kit.workflow import branches, timeline
from agent_kit.workflow.position import Position
from agent_kit.workflow.workspace import Workspace


def park(position: Position) -> str:
    """Go back to the last good commit's code, keeping the unfinished work on a branch."""
    project = position.project
    workspace = Workspace(position)
    files = _unfinished_files(workspace)
    if not files:
        return "There is nothing to set aside."
    kept = [file for file in files if workspace.has_file(workspace.tree, file)]
    ignored = [file for file in files if file not in kept and os.path.lexists(project.path(file))]
    if ignored:
        raise KitError(
            f"Nothing was set aside: no branch would keep {listed(ignored)}, which git ignores. "
            "Move that away first."
        )
    branch = branches.keep_on_branch(project, workspace.head, files)
    if kept:  # git removes only the files that it knows
        _restore(project.root, kept, branch, "--staged")
    _restore(project.root, files, position.run.baselines.last_good_commit, "--staged", "--worktree")
    timeline.add(project, position.run, f"Unfinished work set aside on {branch}")
    return (
        f"{listed(files)}: back as in the last good commit. The work is on the branch {branch}. "
        "Commit, then check."
    )


def _unfinished_files(workspace: Workspace) -> list[str]:
    run = workspace.run
    if not run.baselines.last_good_commit:
        return []
    return [
        file
        for file in workspace.work_since(run.baselines.last_good_commit)
        if source.is_code(file)
        and file not in run.acceptance.files
        and not workspace.is_input(file)
    ]


def _restore(root: str, files: list[str], commit: str, *targets: str) -> None:
    options = (f"--source={commit}", *targets, "--pathspec-from-file=-", "--pathspec-file-nul")
    git.run(root, "--literal-pathspecs", "restore", *options, feed="\0".join(files))
