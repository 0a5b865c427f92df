# fmt: off
# flake8: noqa  # isort: skip_file  # pylint: skip-file
"""Rules on text. Only lines that are new are judged, and a waiver beside one excuses it."""

from __future__ import annotations

import re
from collections import Counter

from agent_kit.rules.book import Hit, Rule, each

MAX_TEXT = 2_000_000  # characters of a file that are judged
_WAIVER = r"kit-allow: *([\w-]+) +[-\u2013\u2014]+ +(.*)"
MIN_REASON = 8


class Text:
    """A file before and after a change."""

    def __init__(self, path: str, before: str, after: str) -> None:
        self.path, self.before = path, before[:MAX_TEXT]
        self.after = after[:MAX_TEXT].removeprefix("\ufeff").replace("\r\n", "\n")

    def new_lines(self) -> set[int]:
        """From 0. A line that only moved, or was indented, is not new."""
        old = Counter(line.strip() for line in self.before.split("\n"))
        found = set()
        for index, line in enumerate(self.after.split("\n")):
            old[line.strip()] -= 1
            if old[line.strip()] < 0:
                found.add(index)
        return found


def judge(rules: list[Rule], text: Text) -> list[Hit]:
    hits, lowered = [], text.after.lower()
    for rule in each(rules, "text"):
        if not rule.covers(text.path):
            continue
        if rule.given.get("removed"):
            if text.before and len(rule.find(text.after)) < len(rule.find(text.before)):
                hits.append(Hit(rule, text.path))
        elif rule.hinted(lowered):
            hits += [Hit(rule, f"{text.path}:{index + 1}") for index in _lines_hit(rule, text)]
    return hits


def _lines_hit(rule: Rule, text: Text) -> list[int]:
    matches = rule.find(text.after)
    if not matches:
        return []
    lines, new, found = text.after.split("\n"), text.new_lines(), []
    first = counted = 0
    for match in matches:
        first, counted = first + text.after.count("\n", counted, match.start()), match.start()
        span = range(first, first + match[0].count("\n") + 1)
        if (
            new.isdisjoint(span)
            or rule.find(lines[first], "unless")
            or _is_placeholder(rule, match)
        ):
            continue
        beside = lines[max(0, first - 1) : first + 1]
        if not (rule.waivable and any(_waived(line) == rule.id for line in beside)):
            found.append(first)
    return list(dict.fromkeys(found))


def _is_placeholder(rule: Rule, match: re.Match[str]) -> bool:
    """The value is the group that matched last. All of it has to be a placeholder."""
    value = match[match.lastindex or 0]
    return "placeholder" in rule.given and bool(
        re.fullmatch(rule.given["placeholder"], value[:500])
    )


def _waived(line: str) -> str:
    found = re.search(_WAIVER, line) if "kit-allow:" in line else None
    return found[1] if found and len(found[2].rstrip(" \t*/->}")) >= MIN_REASON else ""


def new_waivers(text: Text) -> list[str]:
    if "kit-allow:" not in text.after:
        return []
    lines = text.after.split("\n")
    waivers = ((index, lines[index]) for index in sorted(text.new_lines()))
    return [
        f"{text.path}:{at + 1}: {line[line.index('kit-allow:') :][:200]}"
        for at, line in waivers
        if _waived(line)
    ]
