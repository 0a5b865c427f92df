"""Give each change an author, and write it to the history and to the watch's record."""

from __future__ import annotations

import time

from agent_kit.guard.paths import Guarded
from agent_kit.journal import copies, history, records, repository, running
from agent_kit.journal.checkpoint import Checkpoint
from agent_kit.journal.coverage import parents
from agent_kit.journal.records import SIZE
from agent_kit.journal.state import WATCH

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable

    from agent_kit.journal.history import Actor, Entry
    from agent_kit.journal.records import Change
    from agent_kit.journal.state import RunningCall, WatchState

COPY_SECONDS = 2  # for committed content; the rest is read from git if it is ever needed
_BATCH_BYTES = 50 * copies.MEGABYTE


class Recording:
    """The changes from one checkpoint to the next."""

    def __init__(
        self, state: WatchState, old: Checkpoint, new: Checkpoint, changes: dict[str, Change]
    ) -> None:
        self.project = new.project
        self.state = state
        self.old = old
        self.new = new
        self.changes = changes
        self.is_undo = False
        self.by_git = self._changed_by_git()

    def log(self, guarded: Guarded, session: str, call_id: str, expected: Iterable[str]) -> None:
        self._copy_committed_content()
        entries = self._entries(session, call_id)
        for entry in entries:
            self._note_owners(entry)
        self.new.earlier_bytes += sum(
            before[SIZE]
            for before, _ in self.changes.values()
            if before and records.copy_of(before)
        )
        if any(map(guarded.rule, self.changes)):
            from agent_kit.journal import guarded_changes

            ledger = guarded_changes.Ledger(self.project, self.state, guarded, self.old.scope)
            ledger.note(self.changes, self.by_git, list(expected))
        # The state goes first, so that a kill cannot give two entries one number.
        WATCH.save(self.project, self.state)
        history.append(self.project, entries)

    def _changed_by_git(self) -> set[str]:
        start = self.old.git
        end = self.new.git
        if not self.changes or (start["head"], start["merging"]) == (end["head"], end["merging"]):
            return set()
        from agent_kit.journal import git_moves

        return git_moves.changed_by_git(self.project, start, end, self.changes)

    def _copy_committed_content(self) -> None:
        """Copy what a changed file held. Its commit could be amended, and then collected."""
        from agent_kit import git

        deadline = time.monotonic() + COPY_SECONDS
        for batch in self._batches_in_git():
            if time.monotonic() > deadline:
                return
            blobs = [records.blob_of(self.changes[name][0]) for name in batch]
            for name, data in zip(batch, git.objects(self.project.root, blobs)):
                before, after = self.changes[name]
                if before and data is not None:
                    digest = copies.keep_bytes(self.project, data)
                    self.changes[name] = (records.with_content(before, digest), after)

    def _batches_in_git(self) -> list[list[str]]:
        """Group the files whose earlier content only git has, a memory's worth at a time."""
        batches: list[list[str]] = []
        size = _BATCH_BYTES
        for name, (before, _) in self.changes.items():
            if not before or not records.blob_of(before) or name in self.by_git:
                continue
            if before[SIZE] > copies.MAX_FILE:
                continue
            if size >= _BATCH_BYTES or len(batches[-1]) >= 1000:
                batches.append([])
                size = 0
            batches[-1].append(name)
            size += before[SIZE]
        return batches

    def _entries(self, session: str, call_id: str) -> list[Entry]:
        """Return an entry for each author, with what was lost of git's own state on the first."""
        calls = running.calls(self.state)
        command = self._command(calls, call_id)
        overdue = {key: self.state["running"][key] for key in running.overdue(self.state)}
        groups: dict[tuple[Actor, str], dict[str, Change]] = {}
        main_group = (self._author_of_the_rest(command), command)
        groups[main_group] = {}
        for name, change in self.changes.items():
            group = main_group
            if name in self.by_git and not self.is_undo:
                group = ("git", command)
            elif not self.is_undo and (edit := _edit_of(name, calls)):
                group = ("agent", edit)
            elif not self.is_undo and not command and (culprit := _destroyer_of(name, overdue)):
                group = ("agent", culprit)
            groups.setdefault(group, {})[name] = change

        entries: list[Entry] = []
        for (author, group_call), files in groups.items():
            has_git_part = (author, group_call) == main_group and self._has_git_part(author)
            if not files and not has_git_part:
                continue
            call = self.state.get("running", {}).get(group_call)
            owner = call["owner"][0] if call and not self.is_undo else session
            title = call.get("title", "") if call else ""
            entry = history.new_entry(self.project, self.state, owner, author, title)
            entry["files"] = files
            if (author, group_call) == main_group:
                self._add_git_part(entry)
            elif author == "git" and entries and "head" in entries[0]:
                entry["moved_by"] = entries[0]["step"]
            self._follow_up(entry, call)
            entries.append(entry)
        return entries

    def _command(self, calls: dict[str, RunningCall], call_id: str) -> str:
        """Return the id of a running call that may have written anywhere. Empty if none is."""
        commands = [key for key in calls if "edits" not in calls[key]]
        if call_id in commands:
            return call_id
        return "".join(commands[:1])

    def _author_of_the_rest(self, command: str) -> Actor:
        if self.is_undo:
            return "undo"
        if command:
            return "agent"
        if self.state.get("background") or running.overdue(self.state):
            return "unsure"
        return "other"

    def _has_git_part(self, author: Actor) -> bool:
        """Tell whether a ref was lost, or the agent changed anything of git's own."""
        start = self.old.git
        end = self.new.git
        if start["branches"].keys() - end["branches"] or start["stashes"].keys() - end["stashes"]:
            return True
        if author not in ("agent", "undo") or self.old.is_guarded_only:
            return False
        if not repository.has_changed(start, end):
            return False
        from agent_kit.journal import ref_changes

        if ref_changes.head_of(start) != ref_changes.head_of(end):
            return True
        if start["staged"] != end["staged"] or start["stashes"] != end["stashes"]:
            return True
        return bool(ref_changes.between(self.project, start, end))

    def _add_git_part(self, entry: Entry) -> None:
        if not repository.has_changed(self.old.git, self.new.git) or self.old.is_guarded_only:
            return
        from agent_kit.journal import git_changes

        git_changes.add_to(entry, self.old, self.new)

    def _follow_up(self, entry: Entry, call: RunningCall | None) -> None:
        """Note what has to be tested or told."""
        is_command = call is not None and "edits" not in call and not call.get("is_kits")
        # A merge, a pull or a revert changes the code that the agent works on. A switch does not.
        is_switch = entry["by"] == "git" and self.old.git["branch"] != self.new.git["branch"]
        if entry["by"] == "unsure" or (is_command and not is_switch):
            running.note_unchecked(self.state, self._files_to_check(entry))
        is_agents_command = entry["by"] == "agent" and call and "edits" not in call
        if call and is_agents_command and self._may_have_lost_work(entry):
            from agent_kit.journal import discards

            discards.note(self.state, entry, call, self.old, self.new)

    def _files_to_check(self, entry: Entry) -> list[str]:
        ignored = self.old.ignored | self.new.ignored
        names = []
        for name, (before, after) in entry["files"].items():
            is_only_folder = all(
                not record or records.is_folder(record) for record in (before, after)
            )
            if name not in ignored and not is_only_folder:
                names.append(name)
        return names

    def _may_have_lost_work(self, entry: Entry) -> bool:
        has_others_files = any(self.old.owners.get(name) == "other" for name in entry["files"])
        return has_others_files or "pack" in entry

    def _note_owners(self, entry: Entry) -> None:
        owners = self.new.owners
        was_surveyed = self.new.surveyed_at != self.old.surveyed_at
        for name, (_, after) in entry["files"].items():
            # A comparison with HEAD has just dropped the files in which git sees no change.
            is_committed = bool(records.blob_of(after)) or (was_surveyed and name not in owners)
            is_listed_folder = records.is_folder(after) and name not in self.new.skipped
            if is_committed or not after or is_listed_folder:
                owners.pop(name, None)
            elif entry["by"] == "agent" and self.old.owners.get(name) != "other":
                owners[name] = "agent"
            else:
                owners[name] = "other"
        self._follow_moves(entry)

    def _follow_moves(self, entry: Entry) -> None:
        """Someone else's work is still theirs under another name."""
        digests = set()
        for name, (before, _) in entry["files"].items():
            if self.old.owners.get(name) == "other" and before and before[SIZE]:
                digests.add(records.copy_of(before))
        for name, (_, after) in entry["files"].items():
            is_uncommitted = name in self.new.owners
            if is_uncommitted and records.copy_of(after) and records.copy_of(after) in digests:
                self.new.owners[name] = "other"


def _edit_of(name: str, calls: dict[str, RunningCall]) -> str:
    """Return the id of a running edit that writes a path, or makes it as a folder."""
    for call_id, call in calls.items():
        for path in call.get("edits", ()):
            if name == path or name in parents(path):
                return call_id
    return ""


def _destroyer_of(name: str, overdue: dict[str, RunningCall]) -> str:
    """Return the id of an interrupted command that was seen to be about to destroy a path."""
    for call_id, call in overdue.items():
        if not {name, *parents(name)}.isdisjoint(call.get("overwrites", ())):
            return call_id
    return ""
