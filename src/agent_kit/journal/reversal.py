"""Work out what it takes to reverse some entries of the history, as things stand now."""

from __future__ import annotations

import os

from agent_kit import git
from agent_kit.journal import copies, records
from agent_kit.journal.checkpoint import Checkpoint
from agent_kit.journal.ref_reversal import RefReversal
from agent_kit.journal.repository import UNMERGED
from agent_kit.journal.restore import names_under
from agent_kit.journal.stash_reversal import StashReversal

TYPE_CHECKING = False
if TYPE_CHECKING:
    from agent_kit.journal.history import Entry
    from agent_kit.journal.records import Change, Record


class Reversal:
    """What to put back. With `paths`, only the files there and what was staged of them.

    `whole_turn` has the entries of every author, and `needed_commits` have to stay in HEAD.

    files    how each path has to be
    left     the earlier version of each file that someone else has changed since, or in between
    staged   the mode and blob of each path in which the index has to differ from HEAD
    refs     where HEAD, the branches and the tags go
    stashes  which come back, and which go
    """

    def __init__(
        self,
        entries: list[Entry],
        whole_turn: list[Entry],
        paths: list[str],
        now: Checkpoint,
        needed_commits: list[str],
    ) -> None:
        self.entries = entries
        self.whole_turn = whole_turn
        self.now = now
        self.files: dict[str, Record | None] = {}
        self.left: dict[str, Record | None] = {}
        self.staged = dict(now.git["staged"])

        with_refs = [] if paths else entries
        self._unpack_commits()
        self.refs = RefReversal(with_refs, now, needed_commits)
        versions = self._versions(paths)
        for name, changes in versions.items():
            self._plan_file(name, changes)
        self._plan_index(paths)
        restored = versions.keys() - self.left.keys()
        self.stashes = StashReversal(with_refs, now, restored, self.staged)

    def has_work(self) -> bool:
        # A folder that the agent made stays if someone has put something in it since.
        has_files = any(
            record or not records.is_folder(self.now.get(name)) or self._is_empty(name)
            for name, record in self.files.items()
        )
        return has_files or self.has_index_work() or self.refs.has_work() or self.stashes.has_work()

    def has_index_work(self) -> bool:
        return self.staged != self.now.git["staged"] or self.refs.head != self.refs.head_now

    def _unpack_commits(self) -> None:
        """Give git back the commits that it may have collected. No ref leads to them yet."""
        project = self.now.project
        for entry in self.entries:
            if entry.get("pack") and (pack := copies.read(project, entry["pack"])):
                git.run(project.root, "unpack-objects", "-q", feed=os.fsdecode(pack))

    def _versions(self, paths: list[str]) -> dict[str, list[Change]]:
        """Return each file's changes, with those that git made where HEAD goes back."""
        steps = {entry["step"] for entry in self.entries}
        versions: dict[str, list[Change]] = {}
        for entry in self.whole_turn:
            if entry["step"] in steps or entry.get("moved_by") in self.refs.moved_back:
                for name in names_under(entry["files"], paths or ["."]):
                    versions.setdefault(name, []).append(entry["files"][name])
        return versions

    def _is_empty(self, folder: str) -> bool:
        prefix = f"{folder}/"
        names = [*self.now.files, *self.now.skipped, *self.now.committed]
        return not any(name.startswith(prefix) for name in names)

    def _plan_file(self, name: str, changes: list[Change]) -> None:
        """Go back from the file as it is, for as long as each change follows on from the last."""
        project = self.now.project
        current = self.now.get(name)
        original = changes[0][0]
        wanted = current
        for before, after in reversed(changes):
            if records.is_same(project, wanted, after):
                wanted = before
        if not records.is_same(project, wanted, current):
            self.files[name] = wanted
        is_folder = records.is_folder(original) or records.is_folder(current)
        if not records.is_same(project, wanted, original) and not is_folder:
            self.left[name] = original

    def _plan_index(self, paths: list[str]) -> None:
        for entry in reversed(self.entries):
            # What was staged means something only against the same HEAD.
            if "head" in entry and entry["step"] not in self.refs.moved_back:
                continue
            for name in names_under(entry.get("staged", {}), paths or ["."]):
                before, after = entry["staged"][name]
                has_later_work = name in self.left and after != UNMERGED
                if self.staged.get(name, "") == after and not has_later_work:
                    self.staged[name] = before
        now = self.now.git["staged"]
        for name, wanted in list(self.staged.items()):
            if wanted == UNMERGED:  # a conflict cannot be brought back
                self.staged[name] = now.get(name, "")
            if not self.staged[name]:
                del self.staged[name]
