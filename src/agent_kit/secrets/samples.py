"""Tell sample data from a secret, so that a card about URLs or logins can be read."""

from __future__ import annotations

import re

from agent_kit import git
from agent_kit.secrets import values

MAX_SHORT = 3  # characters, as in pw or abc
MIN_LONG = 16  # a value of this length is hidden even if the source has it
MAX_SEARCHES = 50
_STOCK_VALUE = (
    r"(?i)(?:hunter2|s[e3]cr[e3]t|p[a@4]ss(?:w[o0]rd)?|t[o0]ken|abc(?:def?|d)?|xyz)\d{0,3}"
)
_SOURCE_ENDINGS = "py js mjs cjs jsx ts mts tsx go rs rb php java kt cs ex exs dart swift"


def is_made_up(value: str) -> bool:
    """Tell whether a value is plainly no one's secret, as pw, abc123 and *** are."""
    if len(value) <= MAX_SHORT or re.fullmatch(_STOCK_VALUE, value):
        return True
    return len(value) < MIN_LONG and values.is_placeholder(value)


def _may_be_generated(value: str) -> bool:
    changes_of_kind = re.findall(r"[a-zA-Z]\d+(?=[a-zA-Z])|[A-Z][a-z]{0,2}(?=[A-Z\d])", value)
    return len(value) >= MIN_LONG or len(changes_of_kind) >= 2


class SourceText:
    """The project's source and tests, which whoever can read the project has seen."""

    def __init__(self, root: str) -> None:
        self._root = root
        self._lines_by_value: dict[str, str] = {}

    def has(self, label: str, value: str) -> bool:
        """Tell whether a plain value stands there after this same label."""
        if _may_be_generated(value):
            return False
        wanted = re.escape(_bare(label + value))
        return bool(re.search(rf"{wanted}(?!\w)", self._lines_with(value)))

    def _lines_with(self, value: str) -> str:
        if value not in self._lines_by_value and len(self._lines_by_value) < MAX_SEARCHES:
            files = [f"*.{ending}" for ending in _SOURCE_ENDINGS.split()]
            options = ("-hFI", "--untracked", "--no-color")
            found = git.ask(self._root, "grep", *options, "-e", value, "--", *files, ":!.claude")
            self._lines_by_value[value] = _bare(found or "")
        return self._lines_by_value.get(value, "")


def _bare(text: str) -> str:
    """Drop quotes and spaces, which a card or a test runner may write in its own way."""
    return re.sub(r"[\"'` \t]", "", text)
