"""Set unfinished work aside, so that the demo shows the last good commit."""

from __future__ import annotations

import os

from agent_kit import git, source
from agent_kit.errors import KitError
from agent_kit.flow import trees
from agent_kit.flow.evidence import Evidence
from agent_kit.flow.position import Position
from agent_kit.flow.run import log
from agent_kit.wording import listed


def park(at: Position) -> str:
    """Go back to the last good commit's code, keeping the unfinished work on a branch."""
    run, project, evidence = at.run, at.project, Evidence(at)
    code = filter(source.is_code, evidence.work_since(run.good) if run.good else [])
    files = [file for file in code if file not in run.acceptance and not evidence.is_input(file)]
    if not files:
        return "There is nothing to set aside."
    saved = [file for file in files if trees.holds(project, evidence.tree, file)]
    if unsaved := [f for f in files if f not in saved and os.path.lexists(project.path(f))]:
        raise KitError(
            f"Nothing was set aside: no branch would keep {listed(unsaved)}, which git ignores. "
            "Move that away first."
        )
    parent = ("-p", "HEAD", "-m", "Unfinished work")
    commit = git.run(project.root, "commit-tree", evidence.tree, *parent).strip()
    branch = f"parked-{commit[:7]}"
    git.run(project.root, "update-ref", f"refs/heads/{branch}", commit)
    if saved:  # git removes only the files that it knows
        _restore(project.root, saved, commit, "--staged")
    _restore(project.root, files, run.good, "--staged", "--worktree")
    log(project, run, f"Unfinished work set aside on {branch}")
    return (
        f"{listed(files)}: back as in the last good commit. The work is on the branch {branch}. "
        "Commit, then check."
    )


def _restore(root: str, files: list[str], commit: str, *where: str) -> None:
    options = (f"--source={commit}", *where, "--pathspec-from-file=-", "--pathspec-file-nul")
    git.run(root, "--literal-pathspecs", "restore", *options, feed="\0".join(files))
