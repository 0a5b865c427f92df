"""Work out what it takes to reverse some entries of the history, as things stand now."""

from __future__ import annotations

from agent_kit.journal import records
from agent_kit.journal.checkpoint import Checkpoint
from agent_kit.journal.restore import names_under

TYPE_CHECKING = False
if TYPE_CHECKING:
    from agent_kit.journal.history import Entry
    from agent_kit.journal.records import Change, Record


class Reversal:
    """What to put back. With `paths`, only the files there, and nothing of git's own.

    files     how each path has to be
    left      the earlier version of each file that someone else has changed since, or in between
    staged    each path's mode and blob in the index; empty for HEAD's
    branches  the deleted or overwritten branches that are still so, with their commits
    stashes   likewise: each one's message, by commit, oldest first
    packs     the copies that hold their commits
    switch    the branch or commit to go back to
    """

    def __init__(self, entries: list[Entry], paths: list[str], now: Checkpoint) -> None:
        self.entries = entries
        self.now = now
        self.files: dict[str, Record | None] = {}
        self.left: dict[str, Record | None] = {}
        self.staged: dict[str, str] = {}
        self.branches: dict[str, str] = {}
        self.stashes: dict[str, str] = {}
        self.packs: list[str] = []
        self.switch = ""

        versions: dict[str, list[Change]] = {}
        for entry in entries:
            for name in names_under(entry["files"], paths or ["."]):
                versions.setdefault(name, []).append(entry["files"][name])
        for name, changes in versions.items():
            self._plan_file(name, changes)
        self._plan_index(paths)
        if not paths:
            self._plan_refs()

    def has_work(self) -> bool:
        # A folder that the agent made stays if someone has put something in it since.
        has_files = any(
            record or not records.is_folder(self.now.get(name)) or self._is_empty(name)
            for name, record in self.files.items()
        )
        return has_files or bool(self.staged or self.branches or self.stashes or self.switch)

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
        current = self.now.git["staged"]
        wanted = dict(current)
        for entry in reversed(self.entries):
            for name in names_under(entry.get("staged", {}), paths or ["."]):
                before, after = entry["staged"][name]
                if wanted.get(name, "") == after and name not in self.left:
                    wanted[name] = before
        self.staged = {
            name: wanted[name] for name in wanted if wanted[name] != current.get(name, "")
        }

    def _plan_refs(self) -> None:
        state = self.now.git
        for entry in self.entries:
            for name, commit in entry.get("branches", {}).items():
                if state["branches"].get(name) == entry.get("overwritten", {}).get(name):
                    self.branches[name] = commit
            for commit, message in reversed(entry.get("stashes", {}).items()):
                if commit not in state["stashes"]:
                    self.stashes[commit] = message
            if "pack" in entry:
                self.packs.append(entry["pack"])
            if "switched" in entry and not self.switch and entry["heads"][1] == state["head"]:
                self.switch = entry["switched"][0]
