"""Read what a failed assertion expected, and what it got."""

from __future__ import annotations

import re
from typing import NamedTuple

MAX_VALUE = 80  # characters
# Each runner's words for it. Where it says only left and right, the test's text decides.
_SIDES = (
    r"Expected(?: \w+)?: +(?P<was>.+)\s+(?:Received|Got|Actual)(?: \w+)?: +(?P<now>.+)",
    r"expected:? +(?P<was>.+)\s+(?:got|actual): +(?P<now>.+)",
    r"Failed asserting that (?P<now>.+) (?:is identical to|matches expected) (?P<was>.+)\.",
    r"expected (?P<now>.+?) to (?:be|(?:deeply |strictly )?equal) (?P<was>.+?)(?: //.*)?$",
    r"(?:\bgot:?| =) (?P<now>.+?)[,;]? (?:want|expected):? (?P<was>.+)",
    r"left: +(?P<now>.+?),?\s+right: +(?P<was>.+)",
    r"^(?:\S+:\d+: )?(?:E +)?(?:AssertionError: )?assert (?P<now>.+?) (?:==|is) (?P<was>.+)",
    r"^(?:\S+:\d+: )?(?:AssertionError.*?: )?(?P<now>[^\n]+?) !==? (?P<was>.+)",
    r"^\s*\+ (?!actual)(?P<now>.*[^\[{\n])\n\s*- (?!expected)(?P<was>.*[^\[{\n])$",
)


class Values(NamedTuple):
    was: str
    now: str


def read(detail: str, test_text: str) -> Values | None:
    # A failure quotes the test's own line, which has no values in it.
    source = {line.strip() for line in test_text.splitlines()}
    lines = [line for line in detail.splitlines() if _without_place(line) not in source]
    detail = "\n".join(lines)
    for pattern in _SIDES:
        if matches := list(re.finditer(pattern, detail, re.MULTILINE)):
            was, now = (matches[-1][side].strip() for side in ("was", "now"))
            if is_written(now, test_text) and not is_written(was, test_text):
                was, now = now, was
            return Values(was[:MAX_VALUE], now[:MAX_VALUE])
    return None


def is_written(value: str, text: str) -> bool:
    bare = value.partition(" ±")[0].strip("'\"")
    return bool(bare and re.search(rf"(?<![\w.]){re.escape(bare)}(?![\w.])", text))


def error_line(detail: str) -> str:
    """Return the line of a failure that says most, without its place."""
    lines = list(map(_without_place, detail.splitlines()))
    telling = [line for line in lines if re.search(r"(?i)error|assert|fail|raise|panic", line)]
    return (telling or [line for line in lines if line] or ["it fails"])[-1 if telling else 0][:160]


def _without_place(line: str) -> str:
    return re.sub(r"^\S+:\d+(?::\d+)?:? ?(?:E +)?", "", line).strip()
