"""Read what a linter or a type checker prints. Each form is tried, whatever the tool."""

from __future__ import annotations

import os
import re
from collections.abc import Iterator
from functools import cache
from typing import NamedTuple

from agent_kit.project import folder_and_parents, is_within, relative_path

MAX_MESSAGE = 300
_COLOURS = re.compile(r"\x1b\[[\d;]*[A-Za-z]|\x1b\]8;.*?(?:\x07|\x1b\\)")
_FILE = r"(?P<file>(?:[A-Za-z]:)?[^:\s][^:]*?)"
_PLACE = rf"{_FILE}:(?P<line>\d+)(?::\d+)?"
_ON_ONE_LINE = [
    re.compile(pattern)
    for pattern in (
        rf"{_FILE}\((?P<line>\d+),\d+\): (?P<message>.+)",  # tsc
        rf"{_FILE}:(?P<message>cell \d+):\d+:\d+: (?P<more>.+)",  # a notebook
        rf"(?:vet: )?{_PLACE}(?::| -|) (?P<message>.+)",
        rf"{_FILE}: (?P<message>error: .+)",
    )
]
_BIOME_HEADING = re.compile(rf"{_FILE}(?::(?P<line>\d+):\d+)? (?P<rule>[\w/]+) +(?:\w+ +)?━+")
_BIOME_MESSAGE = re.compile(r"[×✖!⚠iℹ] (.+)")  # noqa: RUF001
_ARROW = re.compile(rf"--> {_PLACE}")  # rustc's form, below the message
_UNDER_FILE = re.compile(r"(?P<line>\d+):\d+ +(?P<message>(?:error|warning) .+)")  # ESLint
_UNFORMATTED = re.compile(
    rf"(?:[Ww]ould reformat:?|\[warn\]|Diff in|ERROR:) {_FILE}(?::\d+:| Imports are .*)?"
)
_ADVICE = re.compile(r"(?:note|information|hint|help)\b")
_SEVERITY = re.compile(r"^(?:error|warning):? +|\[\*\] ")


class Problem(NamedTuple):
    file: str  # from the project's root
    line: int  # 0 if it is about the whole file
    message: str


def without_colours(output: str) -> str:
    return _COLOURS.sub("", output)


def problems_in(output: str, root: str, folder: str) -> list[Problem]:
    """Return the problems in the project's files, for a run in one of its folders."""
    root = os.path.realpath(root)
    cwd = os.path.normpath(os.path.join(root, folder))
    # Cargo's paths are from the workspace's root.
    bases = [base for base in folder_and_parents(cwd) if is_within(base, root)]

    @cache
    def name_of(printed: str) -> str:
        for base in bases:
            path = os.path.join(base, printed)
            if os.path.isfile(path):
                path = os.path.join(os.path.realpath(os.path.dirname(path)), os.path.basename(path))
                return relative_path(path, root)
        return ""

    problems = []
    for printed, line, message in _entries(output):
        if (file := name_of(printed)) and not _ADVICE.match(message):
            text = " ".join(_SEVERITY.sub("", message).replace(root, ".").split())
            problems.append(Problem(file, line, text[:MAX_MESSAGE]))
    return problems


def _entries(output: str) -> Iterator[tuple[str, int, str]]:
    """Yield all that looks like a file, a line and a message."""
    lines = [line.strip()[:2000] for line in output.splitlines() if line.strip()]
    heading = ""
    for before, line, after in zip(["", *lines], lines, [*lines[1:], ""]):
        if found := _UNDER_FILE.fullmatch(line):
            message = re.sub(r" {2,}([\w@/-]+)$", r" [\1]", found["message"])
            yield heading, int(found["line"]), message
        elif found := _ARROW.fullmatch(line):
            yield found["file"], int(found["line"]), before
        elif "━" in line and (found := _BIOME_HEADING.fullmatch(line)):
            said = _BIOME_MESSAGE.fullmatch(after)
            message = f"{found['rule']} {said[1] if said else ''}"
            yield found["file"], int(found["line"] or 0), message
        elif found := _UNFORMATTED.fullmatch(line):
            yield found["file"], 0, "is not formatted"
        elif entry := _on_one_line(line):
            yield entry
        elif os.path.isfile(line):
            heading = line


def _on_one_line(line: str) -> tuple[str, int, str] | None:
    for pattern in _ON_ONE_LINE:
        if found := pattern.fullmatch(line):
            parts = found.groupdict()
            message = f"{parts['message']} {parts.get('more', '')}"
            return parts["file"], int(parts.get("line", 0)), message
    return None
