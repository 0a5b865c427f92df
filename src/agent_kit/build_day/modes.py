"""A day's modes, as people type them."""

from __future__ import annotations

import re

from agent_kit import source
from agent_kit.build_day.clock import BREAK
from agent_kit.project import Project
from agent_kit.workflow.definition import MODES

_MODE = rf"(?:{'|'.join(MODES)})(?![\w'\u2019-])"
# A second mode counts only if the list then ends: in "mode team new orders are late", it does not.
_TYPED = (
    rf"(?i)modes?:? +(?P<modes>{_MODE}(?:(?:[ ,+]+(?:and )?{_MODE})+"
    rf"(?:{BREAK}|(?= +(?:(?-i:[A-Z])|in \d))))?)(?:[,;:.](?!\S))?"
)
_SOURCE_FILE = r"\.(?:py|[mc]?[jt]sx?|go|rs|java|kt|cs|rb|php|swift|c|cc|cpp)$"
_MEANINGS = {
    "existing": "It builds on your existing code.",
    "team": "Teammates may build some of it.",
    "ship": "It ends with a pull request.",
}


def describe(modes: list[str]) -> list[str]:
    """Return a sentence for the room about each mode that changes the day."""
    return [_MEANINGS[mode] for mode in modes if mode in _MEANINGS]


def take_modes(typed: str) -> tuple[list[str], str]:
    """Return the modes that the text starts with, and the rest of the text."""
    match = re.match(_TYPED, typed)
    if not match:
        return [], typed
    if re.match(r"Modes? \w+ [a-z]", typed) and typed[match.end() :]:
        return [], typed  # a sentence, such as "Mode new users see is blank"
    modes = [mode for mode in MODES if mode in match["modes"].lower()]
    return modes, typed[match.end() :].lstrip()


def says_new_or_existing(modes: list[str]) -> bool:
    """Every day is on a new problem or an existing codebase. Tell whether these say which."""
    return "new" in modes or "existing" in modes


def detect_new_or_existing(project: Project) -> str:
    files = source.files(project.root)
    if any(source.is_code(file) and re.search(_SOURCE_FILE, file) for file in files):
        return "existing"
    return "new"
