"""The test files that a change left alone."""

from __future__ import annotations

from collections.abc import Collection
from functools import cached_property

from agent_kit import git
from agent_kit.files import read_text
from agent_kit.testing import test_files
from agent_kit.verify.change import Change
from agent_kit.verify.outlines import Outlines, Versions
from agent_kit.verify.pairs import Pairs

MAX_READ_FILES = 12


class OtherTests:
    def __init__(self, change: Change) -> None:
        self._change = change
        self._read: dict[str, Pairs] = {}

    def have_lines(self, lines: list[str]) -> bool:
        return any(all(line in text for line in lines) for text in self._texts.values())

    def mentioning(self, clues: Collection[str]) -> list[Pairs]:
        """Return the tests of the few files that have most of some texts."""
        counts = {name: sum(clue in text for clue in clues) for name, text in self._texts.items()}
        names = sorted(filter(counts.get, counts), key=lambda name: -counts[name])[:MAX_READ_FILES]
        for name in set(names).difference(self._read):
            self._read[name] = Pairs(Outlines([Versions.read(name, "", self._texts[name])]))
        return [self._read[name] for name in names]

    @cached_property
    def _texts(self) -> dict[str, str]:
        project = self._change.project
        changed = {file.name for file in self._change.files}
        names = test_files.tests_among(git.paths(project.root, "ls-files") or [])
        return {name: read_text(project.path(name)) for name in names if name not in changed}
