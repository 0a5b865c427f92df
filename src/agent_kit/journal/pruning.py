"""Keep the journal within its limits of age and size, or empty it."""

from __future__ import annotations

import os
import time

from agent_kit.journal import copies, history, records
from agent_kit.journal.checkpoint import Checkpoint
from agent_kit.project import Project

TYPE_CHECKING = False
if TYPE_CHECKING:
    from agent_kit.journal.history import Entry
    from agent_kit.journal.state import WatchState

KEEP_DAYS = 14
ROOM_AFTER_PRUNING = 0.25  # of the limit, so that a busy file does not cause it at every call


def prune(project: Project, state: WatchState, checkpoint: Checkpoint) -> None:
    """Forget old changes, and remove the copies that nothing names or that do not fit."""
    oldest = time.time() - KEEP_DAYS * 86400
    for name, change in list(state.get("changes", {}).items()):
        if change["by"] != "command" and change["at"] < oldest:
            del state["changes"][name]
    entries = history.read(project)
    recent = [entry for entry in entries if entry["at"] >= oldest]
    if len(recent) < len(entries):
        history.replace(project, recent)

    unneeded = copies.all_digests(project) - _needed(state, checkpoint)
    last_used = _last_used(recent)
    sizes = {digest: os.path.getsize(copies.path(project, digest)) for digest in unneeded}
    limit: float = copies.MAX_EARLIER
    if sum(sizes[digest] for digest in unneeded.intersection(last_used)) > limit:
        limit *= 1 - ROOM_AFTER_PRUNING
    # Large and old go first, so that the versions of a database cannot push out someone's notes.
    now = time.time()
    kept_bytes = 0
    for digest in sorted(unneeded, key=lambda key: sizes[key] * (now - last_used.get(key, 0) + 60)):
        if digest in last_used and kept_bytes + sizes[digest] <= limit:
            kept_bytes += sizes[digest]
        else:
            os.remove(copies.path(project, digest))
    checkpoint.earlier_bytes = kept_bytes
    checkpoint.pruned_at = now
    checkpoint.save()


def rescue(project: Project, state: WatchState, checkpoint: Checkpoint) -> bool:
    """Move the copies that nothing names out of prune's reach. Return whether there were any."""
    named = _needed(state, checkpoint).union(_last_used(history.read(project)))
    orphans = copies.all_digests(project) - named
    for digest in orphans:
        os.replace(copies.path(project, digest), copies.displaced_path(project, digest))
    return bool(orphans)


def _needed(state: WatchState, checkpoint: Checkpoint) -> set[str]:
    """Return the copies of the files as they are now, and of guarded files as they were."""
    digests = {records.copy_of(record) for record in checkpoint.files.values()}
    return digests | {
        records.copy_of(change["was"]) for change in state.get("changes", {}).values()
    }


def _last_used(entries: list[Entry]) -> dict[str, float]:
    """Return when each copy was last named by the history."""
    times = {}
    for entry in entries:
        times[entry.get("pack", "")] = entry["at"]
        for change in entry["files"].values():
            for record in change:
                times[records.copy_of(record)] = entry["at"]
    return times
