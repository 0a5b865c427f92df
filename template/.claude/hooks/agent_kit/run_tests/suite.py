# fmt: off
# flake8: noqa  # isort: skip_file  # pylint: skip-file
"""Run a test command once, and get its results by test id."""

from __future__ import annotations

import os
import re
import tempfile
import time
from typing import NamedTuple

from agent_kit.run_tests import process
from agent_kit.run_tests.command import script_behind
from agent_kit.run_tests.runners import Result, Runner, junit
from agent_kit.run_tests.runners.cargo import Cargo
from agent_kit.run_tests.runners.go import Go
from agent_kit.run_tests.runners.jest import Jest, Vitest
from agent_kit.run_tests.runners.node import Node
from agent_kit.run_tests.runners.pytest import Pytest
from agent_kit.run_tests.runners.unittest import Unittest

RUNNERS = (Pytest, Unittest, Vitest, Jest, Node, Go, Cargo)
WHOLE = "the test command"  # stands for the run when no single test can be named
_WORD = r"""(?:[^\s'";&|<>]|'[^']*'|"[^"]*")+"""


class Run(NamedTuple):
    results: dict[str, Result]
    seconds: float = 0
    unchecked: str = ""  # why the run proves nothing
    timed_out: bool = False


class Suite:
    def __init__(self, command: str, root: str) -> None:
        self.command, self.root = command, root
        self.env = process.environment(root)
        self.kind: type[Runner] = Runner
        self.start = command
        self.words: list[str] = []
        text = script_behind(command, root) or command
        for kind in RUNNERS:
            # Options can be added only where the runner is the last command, in the root.
            match = re.fullmatch(rf"(.*?{kind.pattern})((?:\s+{_WORD})*?)(\s+2>&1)?\s*", text)
            if match and not re.search(r"\bcd\s|\b(?:docker|ssh|tox|nox|make)\s", match[1]):
                self.kind, self.start, self.words = kind, match[1], re.findall(_WORD, match[2])
                break

    def run(self, files: list[str] | None, seconds: float | None) -> Run:
        """Run the whole suite, or the tests for `files`."""
        with tempfile.TemporaryDirectory() as scratch:
            runner, env = self.kind(self.root, scratch), self.env
            command = runner.command(self.start, self.words, files)
            if not command:
                return Run({}, unchecked="no test is related to this change")
            if self.kind is Runner:  # it may be pytest behind make or a script
                runner = Pytest(self.root, scratch)
                env = {
                    **env,
                    "PYTEST_ADDOPTS": " ".join([env.get("PYTEST_ADDOPTS", ""), *runner.options()]),
                }
            since, started = os.stat(scratch).st_mtime, time.monotonic()
            status, output = process.run(command, self.root, env, seconds)
            took = time.monotonic() - started
            if status is None:
                return Run({}, took, f"the tests were stopped after {took:.0f} s", timed_out=True)
            results = runner.results(output)
            reported = self.kind is not Runner or os.path.exists(runner.report)
        if not reported:
            results = junit.find(self.root, command, since)
        if not results and (
            status in (126, 127) or re.search(r": No module named pytest\b", output)
        ):
            return Run({}, took, f"`{self.command}` could not start ({output.strip()[-200:]})")
        if not results and reported and status in (0, 5):  # 5: Python's runners found no tests
            return Run({}, took, "no tests ran")
        # A build error, say, fails the run without failing any test.
        unexplained = status and all(result.status != "failed" for result in results.values())
        if unexplained or not results:
            results[WHOLE] = Result("failed", "", _ending(output)) if status else Result("passed")
        return Run(results, took)


def _ending(output: str) -> str:
    lines = [line[:200] for line in output[-20_000:].splitlines() if line.strip()]
    first = next((at for at, line in enumerate(lines) if re.match(r"error(\[\w+\])?:", line)), None)
    return "\n".join(lines[-12:] if first is None else lines[first : first + 12])
