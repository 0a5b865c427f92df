"""stacks.json: the usual test command for a folder, by the files that it holds."""

import re
from dataclasses import dataclass
from itertools import islice
from typing import TypedDict

from agent_starter.detect.tree import Tree

_MAX_FILES_PER_GLOB = 20


class Row(TypedDict, total=False):
    """A condition maps globs to a pattern that some such file must hold."""

    stack: str
    language: str  # without one, the row speaks for the whole project
    test: str
    when: dict[str, str]
    unless: dict[str, str]


@dataclass(frozen=True)
class Suite:
    folder: str
    command: str
    stack: str


class Table:
    def __init__(self, tree: Tree, rows: list[Row]) -> None:
        self._tree = tree
        self._rows = rows

    def first_row(self, folder: str, language: str = "") -> Row | None:
        """Return the first row that fits a folder: of one language, or of any."""
        for row in self._rows:
            if language in ("", row.get("language")) and self._fits(folder, row):
                return row
        return None

    def usual_suite(self, folder: str, language: str) -> Suite | None:
        row = self.first_row(folder, language)
        if row is None or not row["test"]:
            return None
        return Suite(folder, row["test"], row["stack"])

    def _fits(self, folder: str, row: Row) -> bool:
        required = row["when"].items()
        ruled_out = row.get("unless", {}).items()
        if not all(self._has_file(folder, globs, pattern) for globs, pattern in required):
            return False
        return not any(self._has_file(folder, globs, pattern) for globs, pattern in ruled_out)

    def _has_file(self, folder: str, globs: str, pattern: str) -> bool:
        start = self._tree.root / folder
        for glob in globs.split():
            for path in islice(start.glob(glob), _MAX_FILES_PER_GLOB):
                name = str(path.relative_to(start))
                if not pattern or re.search(pattern, self._tree.read(folder, name)):
                    return True
        return False
