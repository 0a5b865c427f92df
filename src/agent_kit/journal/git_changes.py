"""What a call did to git's own state: deleted branches, dropped stashes, the index and HEAD."""

from __future__ import annotations

import os

from agent_kit import git
from agent_kit.errors import KitError
from agent_kit.journal import copies
from agent_kit.project import Project

TYPE_CHECKING = False
if TYPE_CHECKING:
    from agent_kit.journal.history import Entry
    from agent_kit.journal.repository import GitState

MAX_SECONDS = 10


def add_to(entry: Entry, project: Project, start: GitState, end: GitState) -> None:
    if start["head"] != end["head"]:
        entry["heads"] = [start["head"], end["head"]]
    # What was staged means something only against the same HEAD, which undo may go back to.
    staged = _staged_changes(start["staged"], end["staged"])
    if staged and ("heads" not in entry or "switched" in entry):
        entry["staged"] = staged
    if branches := _deleted_branches(start["branches"], end["branches"]):
        entry["branches"] = branches
    stashes = start["stashes"]
    if dropped := {commit: stashes[commit] for commit in stashes if commit not in end["stashes"]}:
        entry["stashes"] = dropped
    if pack := _keep_commits(project, [*branches.values(), *dropped]):
        entry["pack"] = pack


def _staged_changes(before: dict[str, str], after: dict[str, str]) -> dict[str, list[str]]:
    changes = {}
    for name in {*before, *after}:
        if before.get(name) != after.get(name):
            changes[name] = [before.get(name, ""), after.get(name, "")]
    return changes


def _deleted_branches(before: dict[str, str], after: dict[str, str]) -> dict[str, str]:
    """Return the branches that are gone. One whose commit has a new branch was renamed."""
    renamed = {commit for name, commit in after.items() if name not in before}
    gone = {name: commit for name, commit in before.items() if name not in after}
    return {name: commit for name, commit in gone.items() if commit not in renamed}


def _keep_commits(project: Project, commits: list[str]) -> str:
    """Copy what only these commits lead to, before git collects it. Empty if there is nothing."""
    if not commits:
        return ""
    try:
        tips = git.run(project.root, "rev-parse", "--not", "--all").split()
        feed = "".join(f"{line}\n" for line in [*commits, *tips])
        if not git.run(project.root, "rev-list", "-1", "--stdin", feed=feed):
            return ""
        packing = ("pack-objects", "--revs", "--stdout", "-q")
        pack = git.run(project.root, *packing, feed=feed, seconds=MAX_SECONDS)
    except KitError:
        return ""
    return copies.keep_bytes(project, os.fsencode(pack))
