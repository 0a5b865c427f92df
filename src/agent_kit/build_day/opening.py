"""What is typed to open a day: its settings, and the request, which loses none of its words.

Settings count only where they stand apart: before the request, or as a last clause after it.
"""

from __future__ import annotations

import re

from agent_kit.build_day import clock, modes

_CLAUSE_BREAK = r"[.!?,;]\s+|\n\s*"


class Opening:
    def __init__(self, request: str) -> None:
        self.request = request
        self.demo_at = 0.0
        self.modes: list[str] = []


def read(typed: str) -> Opening:
    opening = _leading_settings(typed)
    _take_trailing_settings(opening)
    if not opening.demo_at:
        opening.demo_at = clock.mentioned_demo_time(opening.request)
    return opening


def _leading_settings(text: str, *, needs_word: bool = False) -> Opening:
    """Read the time and the modes, in either order, from the start of the text."""
    opening = Opening(text)
    opening.modes, opening.request = modes.take_modes(text)
    # "In 2 hours the cache expires. demo 16:30" has only one demo time.
    if opening.request.startswith("In ") and clock.mentions_demo_time(opening.request):
        needs_word = True
    if opening.request.lower().startswith("demo") or not needs_word:
        opening.demo_at, opening.request = clock.take_demo_time(opening.request)
    if opening.demo_at and not opening.modes:
        opening.modes, opening.request = modes.take_modes(opening.request)
    return opening


def _take_trailing_settings(opening: Opening) -> None:
    text = opening.request
    for match in re.finditer(_CLAUSE_BREAK, text):
        clause = text[match.end() :]
        if not re.match(r"(?i)demo|mode", clause) or (opening.demo_at and "demo" in clause.lower()):
            continue
        settings = _leading_settings(clause, needs_word=True)
        if settings.request or (settings.modes and opening.modes):
            continue
        opening.demo_at = opening.demo_at or settings.demo_at
        opening.modes = opening.modes or settings.modes
        opening.request = text[: match.end()].rstrip().rstrip(",;")
        return


def settings_only(typed: str) -> Opening | None:
    """Read text that changes a running day's time or modes. None if it says anything else."""
    opening = _leading_settings(typed, needs_word=True)  # without "demo", "12.50" is an answer
    if opening.request:
        return None
    return opening
