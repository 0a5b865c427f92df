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
        if rule.given.get("removed"):
            if (
                text.before
                and rule.covers(text.path)
                and len(rule.find(text.after)) < len(rule.find(text.before))
            ):
                hits.append(Hit(rule, text.path))
        elif rule.hinted(lowered) and rule.covers(text.path):
            hits += [Hit(rule, f"{text.path}:{index + 1}") for index in _lines_hit(rule, text)]
    return hits


def _lines_hit(rule: Rule, text: Text) -> list[int]:
    matches = rule.find(text.after)
    if not matches:
        return []
    lines, new, found = text.after.split("\n"), text.new_lines(), set()
    first = counted = 0
    for match in matches:
        first, counted = first + text.after.count("\n", counted, match.start()), match.start()
        span = range(first, first + match[0].count("\n") + 1)
        value = match[match.lastindex or 0]
        if first not in found and not new.isdisjoint(span) and not rule.find(value, "placeholder"):
            found.add(first)
    return [index for index in sorted(found) if not _is_excused(rule, lines, index)]


def _is_excused(rule: Rule, lines: list[str], index: int) -> bool:
    beside = lines[max(0, index - 1) : index + 1]
    return (rule.waivable and rule.id in map(_waived, beside)) or bool(
        rule.find(lines[index], "unless")
    )


def _waived(line: str) -> str:
    """The id of the rule that a line waives, if any."""
    found = re.search(_WAIVER, line) if "kit-allow:" in line else None
    return found[1] if found and len(found[2].rstrip(" \t*/->}")) >= MIN_REASON else ""


def new_waivers(rules: list[Rule], text: Text) -> list[str]:
    """Each with its reason, unless the file holds a secret, which a reason might repeat."""
    if "kit-allow:" not in text.after:
        return []
    secret = judge([rule for rule in rules if not rule.waivable], Text(text.path, "", text.after))
    lines, found = text.after.split("\n"), []
    for index in sorted(text.new_lines()):
        if _waived(lines[index]):
            said = (
                "(not shown)" if secret else lines[index].partition("kit-allow:")[2].strip()[:200]
            )
            found.append(f"{text.path}:{index + 1}: kit-allow: {said}")
    return found
