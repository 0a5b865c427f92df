"""The watch's record of guarded files that have changed, until each is restored or accepted."""

from __future__ import annotations

import time

from agent_kit.clients import registry
from agent_kit.guard.paths import Guarded
from agent_kit.journal import records, running
from agent_kit.journal.records import CONTENT
from agent_kit.project import SETTINGS, Project

TYPE_CHECKING = False
if TYPE_CHECKING:
    from agent_kit.guard.paths import Scope
    from agent_kit.journal.records import Change, Record
    from agent_kit.journal.state import Author, Description, FileChange, WatchState


class Ledger:
    def __init__(
        self, project: Project, state: WatchState, guarded: Guarded, earlier_scope: Scope
    ) -> None:
        self.project = project
        self.state = state
        self.guarded = guarded
        self.guarded_before = Guarded(project.root, earlier_scope)
        self.author: Author = "command" if running.commands(state) else "other"
        # A command that was taken to be over may yet report back, and own up to all of it.
        self.overdue_commands = running.overdue(state) if self.author == "other" else []

    def note(self, changes: dict[str, Change], by_git: set[str], expected: list[str]) -> None:
        """Note the guarded paths among the changes, except the `expected` ones."""
        for call in running.calls(self.state).values():
            expected = [*expected, *call["proposed"]]
        expected_prefixes = tuple(f"{path}/" for path in expected)
        for name, (before, after) in changes.items():
            # One that has just joined or left the scope has not changed as a guarded file.
            if not self.guarded.rule(name) or not self.guarded_before.rule(name):
                continue
            if self._is_same(name, before, after):
                continue
            previous = self.state.setdefault("changes", {}).pop(name, None)
            if not f"{name}/".startswith(expected_prefixes):
                author: Author = "git" if name in by_git else self.author
                self._note_one(name, (before, after), previous, author)

    def _note_one(
        self, name: str, change: Change, previous: FileChange | None, author: Author
    ) -> None:
        original, after = change
        if previous and self._is_continued(previous):
            original = previous["was"]
        if self._is_same(name, original, after):
            return
        noted: FileChange = {
            "was": original,
            "by": author,
            "at": time.time(),
            "news": _describe(*change),
        }
        if author == "other" and self.overdue_commands:
            noted["during"] = self.overdue_commands
        if not self._is_routine(name, noted):
            self.state["changes"][name] = noted

    def _is_continued(self, previous: FileChange) -> bool:
        """Tell whether a new change adds to one of the agent's, so that restore goes past both."""
        if previous["by"] == "command":
            return True
        return any(call_id in self.overdue_commands for call_id in previous.get("during", ()))

    def _is_routine(self, name: str, change: FileChange) -> bool:
        """Tell whether it needs no mention: people edit the policy, update the kit, add inputs."""
        is_kit_or_policy = self.guarded.kind(name) in ("kit", "team")
        if change["by"] == "git":
            return is_kit_or_policy
        is_by_person = change["by"] == "other" and not self.state.get("background")
        is_new = not change["was"]
        return is_by_person and (is_kit_or_policy or is_new)

    def _is_same(self, name: str, one: Record | None, other: Record | None) -> bool:
        if records.is_same(self.project, one, other):
            return True
        if name not in SETTINGS or any(record and not record[CONTENT] for record in (one, other)):
            return False
        # The client itself saves permissions there while a command waits, so only the hooks count.
        before = registry.DEFAULT.hook_settings(records.read(self.project, one))
        return before.is_same_as(registry.DEFAULT.hook_settings(records.read(self.project, other)))


def _describe(before: Record | None, after: Record | None) -> Description:
    if not before:
        return "created"
    lacks_copy = records.is_file(before) and not before[CONTENT]
    if after and lacks_copy:
        return "changed, no copy was kept"
    if after:
        return "changed"
    if lacks_copy:
        return "deleted, no copy was kept"
    return "deleted"
