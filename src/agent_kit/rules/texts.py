"""Rules on text. Only lines that are new are judged, and a waiver beside one excuses it."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Iterator

from agent_kit.rules.rule import Hit, Rule, rules_on

TYPE_CHECKING = False
if TYPE_CHECKING:
    from agent_kit.rules.skips import Skips

MAX_TEXT = 2_000_000  # characters of a file that are judged
MIN_REASON = 8  # characters of a waiver's reason
COPY_RULE = "secret-value"  # which a copy of a known secret breaks
_WAIVER_MARK = "kit-allow:"
_WAIVER = r"kit-allow: *([\w-]+) +[-\u2013\u2014]+ +(.*)"


class Text:
    """A file before and after a change."""

    def __init__(self, path: str, before: str, after: str) -> None:
        self.path = path
        self.before = _normalized(before)
        self.after = _normalized(after)

    def new_lines(self) -> set[int]:
        """Return the indexes of the new lines. One that only moved, or was indented, is not new."""
        before = [line.strip() for line in self.before.split("\n")]
        after = [line.strip() for line in self.after.split("\n")]
        unmatched = Counter(before)
        # Of lines that read alike, the old are those that are followed by the same lines as before.
        passages = Counter(_passages(before))
        displaced = set(range(len(after)))
        for index, passage in enumerate(_passages(after)):
            if passages[passage]:
                passages[passage] -= 1
                unmatched[after[index]] -= 1
                displaced.remove(index)
        indexes = set()
        for index in sorted(displaced):
            unmatched[after[index]] -= 1
            if unmatched[after[index]] < 0:
                indexes.add(index)
        return indexes


def _normalized(text: str) -> str:
    return text[:MAX_TEXT].removeprefix("\ufeff").replace("\r\n", "\n")


def _passages(lines: list[str]) -> Iterator[tuple[str, ...]]:
    """Yield each line with the next four. The last four lines have none."""
    return zip(lines, lines[1:], lines[2:], lines[3:], lines[4:])


def judge(rules: list[Rule], text: Text) -> list[Hit]:
    """Return the rules on text that a change to one file breaks."""
    hits = []
    lowercase_text = text.after.lower()
    for rule in rules_on(rules, "text"):
        if rule.fields.get("removed"):
            if _loses_a_match(rule, text):
                hits.append(Hit(rule, text.path))
        elif rule.has_hint(lowercase_text) and rule.covers(text.path):
            for index in _offending_lines(rule, text):
                hits.append(Hit(rule, f"{text.path}:{index + 1}"))
    return hits


def judge_copies(rules: list[Rule], text: Text, secret_values: list[str]) -> list[Hit]:
    """Return a hit if a file gains a value from a secret file, whatever its shape."""
    for value in secret_values:
        if value in text.after and value not in text.before:
            line = text.after.count("\n", 0, text.after.index(value)) + 1
            return [Hit(rule, f"{text.path}:{line}") for rule in rules if rule.id == COPY_RULE]
    return []


def new_waivers(rules: list[Rule], text: Text) -> list[str]:
    """List the new waivers with their reasons, unless a reason might repeat the file's secret."""
    if _WAIVER_MARK not in text.after:
        return []
    unwaivable_rules = [rule for rule in rules if not rule.is_waivable]
    has_secret = bool(judge(unwaivable_rules, Text(text.path, "", text.after)))
    lines = text.after.split("\n")
    waivers = []
    for index in sorted(text.new_lines()):
        if _waived_rule_id(lines[index]):
            wording = lines[index].partition(_WAIVER_MARK)[2].strip()[:200]
            if has_secret:
                wording = "(not shown)"
            waivers.append(f"{text.path}:{index + 1}: {_WAIVER_MARK} {wording}")
    return waivers


def _loses_a_match(rule: Rule, text: Text) -> bool:
    if not text.before or not rule.covers(text.path):
        return False
    return len(rule.find(text.after)) < len(rule.find(text.before))


def _offending_lines(rule: Rule, text: Text) -> list[int]:
    """Return the index of the line where each new match starts, unless it is excused."""
    matches = rule.find(text.after)
    if not matches:
        return []
    lines = text.after.split("\n")
    if rule.fields.get("existing_tests") and "except_conditional" not in rule.fields:
        return _skips(rule, text).put_on_existing_tests(lambda at: _is_excused(rule, lines, at))
    new_lines = text.new_lines()
    indexes = set()
    index = 0
    offset = 0
    for match in matches:
        index += text.after.count("\n", offset, match.start())
        offset = match.start()
        span = range(index, index + match[0].count("\n") + 1)
        if index in indexes or new_lines.isdisjoint(span):
            continue
        value = match[match.lastindex or 0]
        if not rule.find(value, "placeholder"):
            indexes.add(index)
    if indexes and rule.fields.get("except_conditional"):
        indexes -= _skips(rule, text).conditional_in_new_tests()
    return [
        index
        for index in sorted(indexes)
        if not _is_excused(rule, lines, index) and not _is_older_twin(rule, text, lines[index])
    ]


def _skips(rule: Rule, text: Text) -> Skips:
    from agent_kit.rules.skips import Skips

    return Skips(rule, text.path, text.before, text.after)


def _is_older_twin(rule: Rule, text: Text, line: str) -> bool:
    """Tell whether a line was only taken for new because one that reads the same came, waived."""
    if _WAIVER_MARK not in text.after:
        return False
    counts = []
    for version in (text.before, text.after):
        lines = version.split("\n")
        twins = [index for index, other in enumerate(lines) if other.strip() == line.strip()]
        counts.append((len(twins), sum(not _is_excused(rule, lines, index) for index in twins)))
    (old, old_unwaived), (new, new_unwaived) = counts
    return new > old and new_unwaived <= old_unwaived


def _is_excused(rule: Rule, lines: list[str], index: int) -> bool:
    line_and_previous = lines[max(0, index - 1) : index + 1]
    if rule.is_waivable and any(_waived_rule_id(line) == rule.id for line in line_and_previous):
        return True
    return bool(rule.find(lines[index], "unless"))


def _waived_rule_id(line: str) -> str:
    """Return the id of the rule that a line waives. Empty if none, or if it gives no reason."""
    if _WAIVER_MARK not in line:
        return ""
    match = re.search(_WAIVER, line)
    if not match:
        return ""
    reason = match[2].rstrip(" \t*/->}")  # without the end of its comment
    if len(reason) < MIN_REASON:
        return ""
    return match[1]
