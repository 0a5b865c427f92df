"""Tell a new test that runs only under a condition from a test that has been switched off."""

from __future__ import annotations

import re

MAX_SKIPS = 100  # in one change to a file; each takes a pass over the file
_DEFINITION = (
    r"^\s*(?:(?:async )?def (test\w*)|class (\w+)|func (?:\([^)]*\) )?((?:Test|Benchmark|Fuzz)\w*)"
    r"|(?:it|test|describe|context|suite)(?:\.\w+(?:\([^\n]{0,200}?\)(?=\())?)*\([\"'`]([^\"'`]+))"
)
_CONDITION = (
    r"(?:skip(?:if|If|Unless)\(|test\.skip\((?!['\"`])|\{ ?skip:(?! ?['\"`])"
    r"|^\s*(?:\} ?)?(?:else )?(?:el)?if\b ?\(?|^\s*except\b)\s*(?:condition ?= ?)?(.*)"
)
_CONSTANT = r"(?:not |!)?(?:[Tt]rue|[Ff]alse|\d+(?: ?== ?\d+)?)\s*(?:[,):{}]|$)|\)"
_MIN_TELLING_LINE = 12  # characters; shorter lines are common to many tests


def conditional_in_new_tests(before: str, lines: list[str], skips: set[int]) -> set[int]:
    """Return those lines whose skip has a condition, and belongs to a test that is new."""
    conditional = [index for index in sorted(skips)[:MAX_SKIPS] if _has_condition(lines, index)]
    return {index for index in conditional if _is_in_new_test(before, lines, index)}


def _is_in_new_test(before: str, lines: list[str], index: int) -> bool:
    old_lines = before.split("\n")
    old_names = set(_definitions(old_lines).values())
    definitions = _definitions(lines)
    start = _definition_skipped(lines, index, list(definitions))
    if start is None:
        return not before.strip()  # it skips the whole file
    if definitions[start] in old_names:
        return False
    if old_names <= set(definitions.values()):
        return True
    # A test has gone, so this one may be that test under another name.
    end = min([position for position in definitions if position > start], default=len(lines))
    body = {line.strip() for line in lines[start:end] if len(line.strip()) >= _MIN_TELLING_LINE}
    return body.isdisjoint(line.strip() for line in old_lines)


def _has_condition(lines: list[str], index: int) -> bool:
    statement = lines[index]
    if "only" in statement.partition("(")[0]:
        return False  # a focus switches off every other test
    if statement.rstrip().endswith("("):
        statement = " ".join(lines[index : index + 2])
    for text in (statement, _enclosing_line(lines, index)):
        if match := re.search(_CONDITION, text):
            return not re.match(_CONSTANT, match[1])
    return False


def _indent(line: str) -> int:
    return len(line) - len(line.lstrip())


def _enclosing_line(lines: list[str], index: int) -> str:
    for line in reversed(lines[:index]):
        if line.strip() and _indent(line) < _indent(lines[index]):
            return line
    return ""


def _definitions(lines: list[str]) -> dict[int, str]:
    """Return the name of each test or group of tests, by the index of its line."""
    names = {}
    for index, line in enumerate(lines):
        if match := re.match(_DEFINITION, line):
            names[index] = match[match.lastindex or 0]
    return names


def _definition_skipped(lines: list[str], index: int, starts: list[int]) -> int | None:
    """Return the line of the test that a skip applies to. None if it is outside any test."""
    if index in starts:
        return index
    if lines[index].lstrip().startswith("@"):
        return min([start for start in starts if start > index], default=None)
    indent = _indent(lines[index])
    for position in reversed(range(index)):
        if lines[position].strip(" \t):") and _indent(lines[position]) < indent:
            if position in starts:
                return position
            indent = _indent(lines[position])
    return None
