"""What a call did to git's own state: deleted branches, dropped stashes, the index and HEAD."""

from __future__ import annotations

import os
import re

from agent_kit import git
from agent_kit.errors import KitError
from agent_kit.journal import copies
from agent_kit.journal.checkpoint import Checkpoint
from agent_kit.project import Project

TYPE_CHECKING = False
if TYPE_CHECKING:
    from agent_kit.journal.history import Entry
    from agent_kit.journal.repository import GitState

MAX_SECONDS = 10
_RESETS = r"(?s)\bgit\s+reset\s(?!.*\bgit\s+commit)"  # and no commit moves the branch on
_FORCES_A_BRANCH = r"\bupdate-ref\b|\b(branch|checkout|switch)\b[^;&|]* (-[fMBC]|--force\S*) "


def add_to(entry: Entry, old: Checkpoint, new: Checkpoint) -> None:
    start = old.git
    end = new.git
    overwritten = _overwritten_branches(entry, new.project, start, end)
    if overwritten:
        entry["overwritten"] = {name: end["branches"][name] for name in overwritten}
    if branches := _deleted_branches(start["branches"], end["branches"]) | overwritten:
        entry["branches"] = branches
    stashes = start["stashes"]
    if dropped := {commit: stashes[commit] for commit in stashes if commit not in end["stashes"]}:
        entry["stashes"] = dropped
        entry["stash_order"] = list(stashes)
    try:
        if pack := _keep_commits(new.project, [*branches.values(), *dropped]):
            entry["pack"] = pack
    except KitError:
        entry["pack"] = ""  # the loss is told all the same, and can be undone until `git gc`
    if start["merging"]:
        if not end["merging"]:
            entry["has_ended_merge"] = True
        return  # an index with conflicts cannot be brought back
    if _is_switch_to_undo(entry, old, new):
        entry["switched"] = [state["branch"] or state["head"] for state in (start, end)]
        entry["heads"] = [start["head"], end["head"]]
    # What was staged means something only against the same HEAD, which undo may go back to.
    staged = _staged_changes(start["staged"], end["staged"])
    if staged and not end["merging"] and (start["head"] == end["head"] or "switched" in entry):
        entry["staged"] = staged


def _overwritten_branches(
    entry: Entry, project: Project, start: GitState, end: GitState
) -> dict[str, str]:
    """Return the branches that a command forced elsewhere, with the commit that each had.

    The command has to say so. A branch also moves by a commit, or by work in another worktree.
    """
    command = entry["title"]
    branches = {}
    for name, commit in start["branches"].items():
        if end["branches"].get(name, commit) == commit:
            continue
        if name != start["branch"]:
            is_forced = name in command and bool(re.search(_FORCES_A_BRANCH, command))
        else:
            # Going back needs all the files, and the journal has only the project's.
            can_go_back = project.prefix == "." and not start["merging"] and name == end["branch"]
            is_forced = can_go_back and (entry["by"] == "undo" or bool(re.search(_RESETS, command)))
        if is_forced:
            branches[name] = commit
    return branches


def _is_switch_to_undo(entry: Entry, old: Checkpoint, new: Checkpoint) -> bool:
    """Tell whether HEAD was reset, or went to another branch and swept away someone's work."""
    if new.project.prefix != "." or entry["by"] not in ("agent", "undo") or not new.git["head"]:
        return False
    if new.git["branch"] in entry.get("overwritten", ()):
        return True
    if old.git["branch"] == new.git["branch"]:
        return False
    if entry["by"] == "undo":
        return True
    return old.git["head"] != new.git["head"] and any(
        old.owners.get(name) == "other" and name not in new.owners for name in entry["files"]
    )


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
    tips = git.run(project.root, "rev-parse", "--not", "--all").split()
    feed = "".join(f"{line}\n" for line in [*commits, *tips])
    if not git.run(project.root, "rev-list", "-1", "--stdin", feed=feed):
        return ""
    packing = ("pack-objects", "--revs", "--stdout", "-q")
    pack = git.run(project.root, *packing, feed=feed, seconds=MAX_SECONDS)
    return copies.keep_bytes(project, os.fsencode(pack))
