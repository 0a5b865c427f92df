"""The difference between two trees, and the means to run either."""

from __future__ import annotations

from functools import cached_property

from agent_kit import source
from agent_kit.journal import trees
from agent_kit.journal.trees import Difference
from agent_kit.testing import test_files
from agent_kit.testing.bench import Bench
from agent_kit.testing.project_tests import ProjectTests

TYPE_CHECKING = False
if TYPE_CHECKING:
    from agent_kit.verify.outlines import Outlines
    from agent_kit.verify.pairs import Pairs


class ChangedFile:
    """A file's two texts. One is empty where the file is absent."""

    def __init__(self, change: Change, difference: Difference) -> None:
        self._project = change.project
        self.difference = difference
        self.name = difference.name
        self.language = test_files.language_of(self.name)
        self.is_tests = test_files.belongs_to_tests(self.name)

    @cached_property
    def old_text(self) -> str:
        return self._read(self.difference.old)

    @cached_property
    def new_text(self) -> str:
        return self._read(self.difference.new)

    def _read(self, entry: str) -> str:
        mode, blob = entry.split()
        if not mode.startswith("100"):  # absent, a link or a submodule
            return ""
        return trees.read_blob(self._project, blob)


class Change:
    """From the tree `old` to the tree `new`, which by default is the working tree."""

    def __init__(self, tests: ProjectTests, bench: Bench, old: str, new: str = "") -> None:
        self.tests = tests
        self.bench = bench  # with the time limit, and a scratch copy if one is needed
        self.project = bench.project
        self.old = old
        self.new = new or bench.now.tree

    @cached_property
    def files(self) -> list[ChangedFile]:
        """The code, tests and settings that differ."""
        differences = trees.differences(self.project, self.old, self.new)
        written = [difference for difference in differences if not difference.is_generated()]
        code = set(source.code_among(self.project.root, [item.name for item in written]))
        return [ChangedFile(self, item) for item in written if item.name in code]

    @cached_property
    def outlines(self) -> Outlines:
        """Imported late, like `pairs`: a lint run after an edit needs neither."""
        from agent_kit.verify.outlines import Outlines, Versions

        source_files = [file for file in self.files if file.language]
        return Outlines(
            [Versions.read(file.name, file.old_text, file.new_text) for file in source_files]
        )

    @cached_property
    def pairs(self) -> Pairs:
        from agent_kit.verify.pairs import Pairs

        return Pairs(self.outlines)
