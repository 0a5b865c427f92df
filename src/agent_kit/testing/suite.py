"""Run a test command once, and get its results by test id."""

from __future__ import annotations

import os
import re
import shlex
import tempfile
import time
from collections.abc import Iterable
from typing import NamedTuple

from agent_kit.testing import process
from agent_kit.testing.command import script_behind
from agent_kit.testing.runners import WHOLE, Result, Runner, junit, tap
from agent_kit.testing.runners.cargo import Cargo
from agent_kit.testing.runners.go import Go
from agent_kit.testing.runners.jest import Jest, Vitest
from agent_kit.testing.runners.mocha import Mocha
from agent_kit.testing.runners.node import Node
from agent_kit.testing.runners.pytest import Pytest
from agent_kit.testing.runners.unittest import Unittest

RUNNERS = (Pytest, Unittest, Vitest, Jest, Mocha, Node, Go, Cargo)
NO_TESTS = "no tests ran"
_MISSING = r": No module named pytest\b|is not recognized as an internal or external command"
_WORD = r"""(?:[^\s'";&|<>]|'[^']*'|"[^"]*")+"""


class Run(NamedTuple):
    results: dict[str, Result]
    seconds: float = 0
    unchecked: str = ""  # why the run proves nothing
    timed_out: bool = False
    files: list[str] | None = None  # what the runner was given; None for the whole suite
    left_out: int = 0  # related test files that did not fit the time

    def covered(self, files: Iterable[str]) -> set[str]:
        """Those of the files whose tests should have run."""
        if self.files is None:
            return set(files)
        return {*self.files, *(result.file for result in self.results.values())} & set(files)


class Suite:
    def __init__(self, command: str, root: str) -> None:
        self.command, self.root = command, root
        self.env = process.environment(root)
        self.kind: type[Runner] = Runner
        self.start = command
        self.words: list[str] = []
        script, post = script_behind(command, root)
        self.script = script or command
        for kind in RUNNERS:
            # Mocha's projects often lint in `posttest`, which has to count, ids or no ids.
            text = f"{script} && {post}" if post and kind is Mocha else self.script
            # Options can be added only where the runner is the last command, in the root.
            match = re.fullmatch(rf"(.*?{kind.pattern})((?:\s+{_WORD})*?)(\s+2>&1)?\s*", text)
            if match and not re.search(r"\bcd\s|\b(?:docker|ssh|tox|nox|make)\s", match[1]):
                self.kind, self.start, self.words = kind, match[1], re.findall(_WORD, match[2])
                break

    def run(self, files: list[str] | None, seconds: float | None) -> Run:
        """Run the whole suite, or the tests for `files`."""
        return self._run(self.words, files, seconds)._replace(files=files)

    def mark_flaky(
        self, results: dict[str, Result], files: list[str] | None, seconds: float | None
    ) -> dict[str, Result]:
        """Run again. A test that changes its mind on the same code is flaky."""
        again = self._run([*self.words, *self.kind.uncached], files, seconds).results
        marked = dict(results)
        for name, first in results.items():
            second = again.get(name, first)
            if {first.status, second.status} == {"passed", "failed"}:
                marked[name] = first._replace(status="flaky", detail=first.detail or second.detail)
        return marked

    def _run(self, words: list[str], files: list[str] | None, seconds: float | None) -> Run:
        with tempfile.TemporaryDirectory() as scratch:
            runner, env = self.kind(self.root, scratch), dict(self.env)
            command = runner.command(self.start, words, files)
            if self.kind is Runner:  # it may be pytest behind make or a script
                runner = Pytest(self.root, scratch)
                options = shlex.join(runner.options())  # pytest splits them as sh does, everywhere
                env["PYTEST_ADDOPTS"] = f"{env.get('PYTEST_ADDOPTS', '')} {options}"
            since, started = os.stat(scratch).st_mtime, time.monotonic()
            status, output = process.run(command, self.root, env, seconds)
            took = time.monotonic() - started
            if status is None:
                return Run({}, took, f"the tests were stopped after {took:.0f} s", timed_out=True)
            results = runner.results(output)
            reported = self.kind not in (Runner, Mocha) or os.path.exists(runner.report)
        if not reported:
            results = junit.find(self.root, command, since)
        if not reported and not results:
            results = tap.read(output, self.root)
            failed = any(result.status == "failed" for result in results.values())
            if failed and not status and "|" not in self.script:
                results = {}  # it was only text that a passing test printed
        if not results and (status in (126, 127) or re.search(_MISSING, output)):
            why = " ".join(output[-1000:].split())[-200:]
            return Run({}, took, f"`{self.command}` could not start ({why})")
        found_none = status == 5 and isinstance(runner, (Pytest, Unittest))
        if not results and reported and (found_none or not status):
            return Run({}, took, NO_TESTS)
        if (
            files
            and results
            and re.search(r"(?i)required test coverage|coverage.*threshold", output)
        ):
            status = 0  # part of the suite cannot reach the coverage that is asked of all of it
        # A build error, say, fails the run without failing any test.
        if status and all(result.status != "failed" for result in results.values()):
            results[WHOLE] = Result("failed", "", _ending(output) or f"exit status {status}")
        elif not results:
            results[WHOLE] = Result("passed")
        for name, result in results.items():
            results[name] = result._replace(detail=result.detail.replace(self.root + os.sep, ""))
        return Run(results, took)


def _ending(output: str) -> str:
    """From the first line that looks like a failure, or else the last lines."""
    first = re.search(r"(?m)^(?:error(\[\w+\])?:|FAIL\b|not ok | *\d+ failing)", output)
    text = output[first.start() :][:20_000] if first else output[-20_000:]
    lines = [line[:200] for line in text.splitlines() if not re.match(r"\s*$|\s+at ", line)]
    return "\n".join(lines[:12] if first else lines[-12:])
