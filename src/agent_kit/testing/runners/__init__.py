"""One module for each test runner: how to ask it for results by test id, and how to read them."""

from __future__ import annotations

import os
import re
from collections.abc import Iterable
from typing import NamedTuple

from agent_kit.testing import shells

WHOLE = "the test command"  # the id that stands for a run in which no single test can be named
NOT_RUN = "It is locked, and did not run."  # the detail of such a failure


class Result(NamedTuple):
    status: str  # passed, failed, skipped, or flaky once a second run disagrees
    file: str = ""  # from the project's root, where the runner says
    detail: str = ""  # of a failure: the line and the assertion
    seconds: float = 0


class Runner:
    """This base knows no runner: its results come from JUnit XML, or else the exit status."""

    pattern = ""  # the runner's place in a command
    chooses = ""  # "tests" if it can be given test files; "itself" if it finds related tests
    uncached: tuple[str, ...] = ()  # options that make it run a test again that just passed

    def __init__(self, root: str, scratch: str) -> None:
        self.root, self.report = root, f"{scratch}/report"

    def command(self, start: str, words: list[str], files: list[str] | None) -> str:
        """`start` is the command up to the runner's name, and `words` what follows it."""
        return line(start, words)

    def results(self, output: str) -> dict[str, Result]:
        return {}

    def relative(self, path: str) -> str:
        """A runner's path as test ids have it: from the root, with forward slashes."""
        try:
            path = os.path.relpath(os.path.join(self.root, path), self.root)
        except ValueError:  # it is on another drive
            path = os.path.normpath(path)
        return path.replace(os.sep, "/")


def holders(names: Iterable[str]) -> set[str]:
    """These ids, and each that one of them is within: its file, its class, its bare name."""
    found: set[str] = set()
    for name in names:
        found.update((WHOLE, name), (name[: at.start()] for at in re.finditer(r"::|[\[/]", name)))
    return found


def line(start: str, words: list[str]) -> str:
    """`words` are as the user wrote them, so that the shell still expands their globs."""
    return " ".join([start, *words])


def quoted(words: list[str] | None) -> list[str]:
    return [shells.quote(word) for word in words or ()]


def brief(place: str, message: str) -> str:
    """A failure in a few lines: where, and what was wrong."""
    plain = re.sub(r"\x1b\[[\d;]*m", "", message[:5000]).splitlines()
    lines = [
        text.strip()[:200] for text in plain if text.strip() and not text.lstrip().startswith("at ")
    ]
    return (f"{place}: " if place else "") + "\n".join(lines[:5])


def place_in(trace: str, file: str) -> str:
    """`file` with the line that a stack trace gives for it."""
    found = re.search(re.escape(file.rpartition("/")[2]) + r":(\d+)", trace)
    return f"{file}:{found[1]}" if found and file else file
