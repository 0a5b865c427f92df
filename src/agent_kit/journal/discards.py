"""Tell when a command has thrown away work that the agent did not write."""

from __future__ import annotations

import re

from agent_kit import git, source
from agent_kit.guard.paths import Guarded
from agent_kit.journal import copies, coverage, history, records, ref_changes
from agent_kit.journal.checkpoint import Checkpoint
from agent_kit.journal.records import SIZE
from agent_kit.project import Project
from agent_kit.wording import listed

TYPE_CHECKING = False
if TYPE_CHECKING:
    from agent_kit.journal.history import Entry
    from agent_kit.journal.records import Change, Record
    from agent_kit.journal.state import RunningCall, WatchState

MAX_COMPARED = 30  # rewritten files whose lines are compared
MAX_COMPARED_BYTES = 2 * copies.MEGABYTE


def note(
    state: WatchState, entry: Entry, call: RunningCall, old: Checkpoint, new: Checkpoint
) -> None:
    """Add a notice to the state if the entry lost any such work."""
    project = new.project
    files = _discarded_files(entry, call, old, new)
    uncopied = [name for name in files if old.lacks_copy(name)] + _lost_folders(entry, old)
    recoverable = [name for name in files if name not in uncopied]
    recoverable += _discarded_refs(entry, old.git["branch"])
    if not uncopied and not recoverable:
        return
    notice = "That discarded work which the agent did not write"
    if recoverable:
        entry["is_discard"] = True
        undo_command = project.command(f"undo {history.step_name(entry)}")
        notice += f": {listed(recoverable, 5)}. `{undo_command}` brings it back"
    if uncopied:
        notice += f". No copy was kept of {listed(uncopied, 5)}, which is past the journal's limits"
    state.setdefault("discards", []).append(f"{notice}.")


def _lost_folders(entry: Entry, old: Checkpoint) -> list[str]:
    """List the removed folders that were too large to cover, and were not copied beforehand."""
    lost = []
    for name in old.skipped.intersection(entry["files"]):
        is_others = old.owners.get(name) == "other" and not _is_output(name, old)
        was_copied = any(path.startswith(f"{name}/") for path in entry["files"])
        if is_others and records.is_folder(old.get(name)) and not was_copied:
            lost.append(f"{name}/")
    return sorted(lost)


def _is_output(name: str, checkpoint: Checkpoint) -> bool:
    paths = [name, *coverage.parents(name)]
    return any(coverage.may_be_output(path) and path in checkpoint.ignored for path in paths)


def _discarded_refs(entry: Entry, current_branch: str) -> list[str]:
    """List lost branches and stashes. The rules ask before a reset drops commits."""
    if "pack" not in entry:
        return []
    lost = []
    for ref in entry.get("lost_refs", ()):
        is_deleted = not entry["refs"][ref][1]
        if is_deleted or ref != ref_changes.BRANCHES + current_branch:
            lost.append(ref_changes.describe(ref))
    applied = re.findall(r"\bstash\s+(?:pop|apply|branch)\b", entry["title"])
    count = len(entry.get("stashes", ())) - len(applied)
    if count > 0:
        lost.append("a stash" if count == 1 else f"{count} stashes")
    return lost


def _discarded_files(
    entry: Entry, call: RunningCall, old: Checkpoint, new: Checkpoint
) -> list[str]:
    changes = entry["files"]
    still_there = {records.copy_of(record) for record in new.files.values()} - {""}
    newly_in_git = _newly_reachable(old, new)
    guarded = Guarded(new.project.root, new.scope)
    discarded = []
    compared = 0
    for name, (before, after) in changes.items():
        if old.owners.get(name) != "other" or not before or not records.is_file(before):
            continue
        if guarded.rule(name) or _is_output(name, old):  # the watch tells of the former
            continue
        if not before[SIZE] or records.copy_of(before) in still_there:
            continue
        if newly_in_git and _is_among(new, before, newly_in_git):
            continue
        is_replaced = name in call.get("overwrites", ())
        if name in source.KITS_DOCUMENTS and "kit.py" in entry["title"] and not is_replaced:
            continue  # a check brings up to date what a hook wrote there
        # What the call went on to commit may have been only edited, like any uncommitted file.
        if after and after[SIZE] and records.blob_of(after) in ("", *newly_in_git):
            compared += 1
            if compared > MAX_COMPARED or not _has_lost_lines(
                old, name, changes[name], is_replaced
            ):
                continue
        discarded.append(name)
    return discarded


def _newly_reachable(old: Checkpoint, new: Checkpoint) -> set[str]:
    """Return the objects of the commits and stashes that the call made."""
    before = _tips(old)
    made = _tips(new) - before
    if not made:
        return set()
    listing = git.ask(new.project.root, "rev-list", "--objects", *made, "--not", *before, "--")
    objects = {line.partition(" ")[0] for line in (listing or "").splitlines()}
    if not made.isdisjoint(new.git["stashes"]):
        # A stash has the whole index, in which a renamed file is no new object.
        objects.update(entry.partition(" ")[2] for entry in old.git["staged"].values())
    return objects - {""}


def _tips(checkpoint: Checkpoint) -> set[str]:
    state = checkpoint.git
    return {state["head"], *state["branches"].values(), *state["stashes"]} - {""}


def _is_among(checkpoint: Checkpoint, record: Record, objects: set[str]) -> bool:
    data = records.read(checkpoint.project, record)
    if data is None:
        return False
    like = next(iter(objects))
    as_stored = (data, data.replace(b"\r\n", b"\n"))
    return any(records.blob_id(version, like) in objects for version in as_stored)


def _has_lost_lines(old: Checkpoint, name: str, change: Change, is_replaced: bool) -> bool:
    """Tell a rewritten file that lost someone's uncommitted lines from one that was only edited."""
    project = old.project
    before, after = change
    if not before or not after or max(before[SIZE], after[SIZE]) > MAX_COMPARED_BYTES:
        return is_replaced
    earlier = records.read(project, before) or b""
    if b"\0" in earlier:  # a database, which changes in place
        return is_replaced
    committed: set[bytes] = set()
    if head := old.git["head"]:
        committed = _lines(git.objects(project.root, [f"{head}:./{name}"])[0] or b"")
    not_the_agents = _lines(records.read(project, _before_the_agent(project, name)) or earlier)
    uncommitted = (_lines(earlier) & not_the_agents) - committed
    remaining = _lines(records.read(project, after) or b"")
    if is_replaced:
        return bool(uncommitted - remaining)
    is_unrecognisable = remaining.isdisjoint(_lines(earlier))
    return bool(uncommitted) and (remaining == committed or is_unrecognisable)


def _before_the_agent(project: Project, name: str) -> Record | None:
    """Return a file as it was before the agent's latest run of changes. None if it made none."""
    record = None
    for entry in reversed(history.read(project)):
        if name in entry["files"]:
            if entry["by"] != "agent":
                break
            record = entry["files"][name][0]
    return record


def _lines(data: bytes) -> set[bytes]:
    """Return the lines without spacing or quotes, which a formatter may change."""
    return {re.sub(rb"[\s'\"]+", b"", line) for line in data.splitlines()} - {b""}
