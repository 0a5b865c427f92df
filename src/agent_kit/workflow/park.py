"""Set the agent's unfinished work aside, so that the demo shows the last good commit."""

from __future__ import annotations

import os

from agent_kit import git, source
from agent_kit.errors import KitError
from agent_kit.journal import authorship, trees
from agent_kit.journal.coverage import parents
from agent_kit.project import Project
from agent_kit.wording import listed
from agent_kit.workflow import branches, timeline
from agent_kit.workflow.position import Position
from agent_kit.workflow.workspace import Workspace


def park(position: Position) -> str:
    """Take the agent's code back to the last good commit's, and keep its work on a branch."""
    project = position.project
    workspace = Workspace(position)
    good_commit = reviewed_head(workspace) or position.run.baselines.last_good_commit
    unfinished = _unfinished_files(workspace, good_commit)
    if not unfinished:
        return "There is nothing to set aside."
    files = _agents_files(project, good_commit, unfinished)
    left = _describe_left([file for file in unfinished if file not in files], good_commit)
    if not files:
        raise KitError(f"Nothing was set aside. {left}")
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
    _restore(project.root, files, good_commit, "--staged", "--worktree")
    timeline.add(project, position.run, f"Unfinished work set aside on {branch}")
    return (
        f"{listed(files)}: back as in the last good commit. The work is on the branch {branch}. "
        f"Commit, then check. {left}"
    ).strip()


def reviewed_head(workspace: Workspace) -> str:
    """Return HEAD if time is up and it passed a review: its steps may yet be proven."""
    position = workspace.position
    review = position.run.reviews.latest
    if not review or review["verdict"] != "pass" or not position.kind.overdue_phase(position):
        return ""
    if trees.changed_code(position.project, review["tree"], workspace.head):
        return ""
    return workspace.head


def _unfinished_files(workspace: Workspace, good_commit: str) -> list[str]:
    run = workspace.run
    if not good_commit:
        return []
    return [
        file
        for file in workspace.work_since(good_commit)
        if source.is_code(file)
        and file not in run.acceptance.files
        and not workspace.is_input(file)
    ]


def _agents_files(project: Project, commit: str, files: list[str]) -> list[str]:
    """Return the files that can go back to a commit's with no loss to anyone else."""
    files = authorship.changed_only_by_agent(project, commit, files)
    unfit = branches.unfit_files(project, commit, files)
    files = [file for file in files if file not in unfit]
    return [file for file in files if not _displaces_others(project, file, files)]


def _displaces_others(project: Project, file: str, files: list[str]) -> bool:
    """Tell whether git would make room for a file by removing one that is not in `files`."""
    path = project.path(file)
    if os.path.isdir(path) and not os.path.islink(path):
        return True
    for name in parents(file):
        parent = project.path(name)
        if name not in files and (os.path.isfile(parent) or os.path.islink(parent)):
            return True
    return False


def _describe_left(files: list[str], commit: str) -> str:
    if not files:
        return ""
    return (
        f"Left as it is: {listed(files)}. That is secret or large, or may hold someone else's "
        "work, so do not commit or remove it yourself. Ask the person, who can commit it, ignore "
        f"it, take it back with `git restore --source={commit[:10]} FILE`, or type /step override "
        "REASON."
    )


def _restore(root: str, files: list[str], commit: str, *targets: str) -> None:
    options = (f"--source={commit}", *targets, "--pathspec-from-file=-", "--pathspec-file-nul")
    git.run(root, "--literal-pathspecs", "restore", *options, feed="\0".join(files))
