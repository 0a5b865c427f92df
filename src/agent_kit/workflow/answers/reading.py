"""Read a test file in any language. One with no reader of its own is shown as written."""

from __future__ import annotations

import re

from agent_kit.testing import test_files
from agent_kit.workflow.answers import javascript, python
from agent_kit.workflow.answers.check import Check, as_written

_READERS = {"python": python.read, "javascript": javascript.read}
_TEST_START = (
    r"\s*(?:(?:public|pub|async|static) )*(?:func|fn|fun|def|function|void|Task) +(\w+)"
    r"|\s*@?(?:it|test|specify)[ (]+[\"'](.+?)[\"']"
)
# An input or an answer is a text or a number. Some assertions have neither.
_MATTERS = r"(?i)assert|expect|should|must_|want|[!=]=|[\"'`]|\b\d"
_PREAMBLE = r"\s*(?:import|package|require|use|using|from)\b"


def read(file: str, source: str) -> list[Check]:
    checks = []
    if reader := _READERS.get(test_files.language_of(file)):
        try:
            checks = reader(source.removeprefix("\ufeff"))
        except (SyntaxError, ValueError, TypeError, IndexError, RecursionError):
            checks = []  # a malformed table, or syntax that is newer than the kit's Python
    return checks or _read_as_written(source)


def _read_as_written(source: str) -> list[Check]:
    checks = [Check("Shared by these checks")]
    for line in source.splitlines():
        if start := re.match(_TEST_START, line):
            checks.append(Check(start[1] or start[2]))
            line = line[start.end() :]
        if re.search(_MATTERS, line) and not re.match(_PREAMBLE, line):
            checks[-1].lines.append(as_written(line.strip()))
    return [check for check in checks if check.lines]
