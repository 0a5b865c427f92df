# fmt: off
# flake8: noqa  # isort: skip_file  # pylint: skip-file
"""Set unfinished work aside, so that the demo shows the last good commit."""

from __future__ import annotations

from agent_kit import git
from agent_kit.flow.evidence import Evidence
from agent_kit.flow.position import Position
from agent_kit.flow.run import log
from agent_kit.guard.watch import listed


def park(at: Position) -> str:
    """Go back to the last good commit's code, keeping the unfinished work on a branch."""
    run, root, evidence = at.run, at.project.root, Evidence(at)
    ours = set(evidence.changed_code(run.first)) - set(run.acceptance)
    files = [file for file in evidence.changed_code(run.good) if file in ours] if run.good else []
    if not files:
        return "There is nothing to set aside."
    commit = git.run(
        root, "commit-tree", evidence.tree, "-p", "HEAD", "-m", "Unfinished work"
    ).strip()
    git.run(root, "branch", f"parked-{commit[:7]}", commit)
    feed, paths = "\0".join(files), ("--pathspec-from-file=-", "--pathspec-file-nul")
    git.run(
        root, "--literal-pathspecs", "restore", f"--source={commit}", "--staged", *paths, feed=feed
    )
    git.run(
        root,
        "--literal-pathspecs",
        "restore",
        f"--source={run.good}",
        "--staged",
        "--worktree",
        *paths,
        feed=feed,
    )
    log(at.project, run, f"Unfinished work set aside on parked-{commit[:7]}")
    return (
        f"{listed(files)}: back as in the last good commit. The work is on the branch "
        f"parked-{commit[:7]}. Commit, then check."
    )
