"""Expand {a,b} and {1..3}."""

from __future__ import annotations

import re

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator

    from agent_kit.shell.state import State

_BRACES = r"\{(?:(?P<choices>[^{},]*,[^{}]*)|(?P<first>\d{1,9})\.\.(?P<last>\d{1,9}))\}"
_MAX_RANGE = 200  # how much of {1..1000} is expanded


def expand_braces(text: str, state: State) -> Iterator[str]:
    pending = [text]
    while pending:
        text = pending.pop()
        state.spend(1 + len(text) // 100)
        match = re.search(_BRACES, text)
        if not match:
            yield text
            continue
        if match["choices"] is not None:
            choices = match["choices"].split(",")
        else:
            choices = _expand_range(match["first"], match["last"])
        state.spend(len(choices) * len(text) // 100)
        for choice in reversed(choices):
            pending.append(text[: match.start()] + choice + text[match.end() :])


def _expand_range(first: str, last: str) -> list[str]:
    low, high = sorted((int(first), int(last)))
    high = min(high, low + _MAX_RANGE)
    width = len(first) if first.startswith("0") else 0
    return [str(number).zfill(width) for number in range(low, high + 1)]
