"""What a call did to git's own state: branches, tags, stashes, the index and HEAD."""

from __future__ import annotations

import os

from agent_kit import git
from agent_kit.errors import KitError
from agent_kit.journal import copies, ref_changes
from agent_kit.journal.checkpoint import Checkpoint
from agent_kit.project import Project

TYPE_CHECKING = False
if TYPE_CHECKING:
    from agent_kit.journal.history import Entry
    from agent_kit.journal.repository import GitState

MAX_SECONDS = 10


def add_to(entry: Entry, old: Checkpoint, new: Checkpoint) -> None:
    """Record it all for the agent and for undo. For anyone else, only what was deleted."""
    start = old.git
    end = new.git
    refs = ref_changes.between(new.project, start, end)
    if entry["by"] in ("agent", "undo"):
        _add_head_and_index(entry, start, end)
    else:
        refs = {ref: [before, after] for ref, (before, after) in refs.items() if not after}
    if refs:
        entry["refs"] = refs
    stashes = start["stashes"]
    if dropped := {commit: stashes[commit] for commit in stashes if commit not in end["stashes"]}:
        entry["stashes"] = dropped
        entry["stash_order"] = list(stashes)
    earlier_commits = [before for before, _ in refs.values() if before]
    if "head" in entry and not start["branch"]:
        earlier_commits.append(start["head"])
    try:
        if pack := _keep_commits(new.project, [*earlier_commits, *dropped]):
            entry["pack"] = pack
    except KitError:
        entry["pack"] = ""  # the loss is told all the same, and can be undone until `git gc`
    if "pack" in entry:
        entry["lost_refs"] = ref_changes.lost(new.project, refs)


def _add_head_and_index(entry: Entry, start: GitState, end: GitState) -> None:
    """Add HEAD's move, the new stashes and the changes to the index."""
    if ref_changes.head_of(start) != ref_changes.head_of(end):
        entry["head"] = [ref_changes.head_of(start), ref_changes.head_of(end)]
    if made := [commit for commit in end["stashes"] if commit not in start["stashes"]]:
        entry["new_stashes"] = made
    if staged := _staged_changes(start["staged"], end["staged"]):
        entry["staged"] = staged


def _staged_changes(before: dict[str, str], after: dict[str, str]) -> dict[str, list[str]]:
    changes = {}
    for name in {*before, *after}:
        if before.get(name) != after.get(name):
            changes[name] = [before.get(name, ""), after.get(name, "")]
    return changes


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
