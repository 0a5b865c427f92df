"""Run a test command once, and get its results by test id."""

from __future__ import annotations

import os
import re
import tempfile
import time

from agent_kit.testing import languages, process
from agent_kit.testing.invocation import find_invocation
from agent_kit.testing.results import WHOLE, Result, ids_with_status
from agent_kit.testing.runners import failures, junit, registry, tap
from agent_kit.testing.runners.protocol import Wanted

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable

NO_TESTS = "no tests ran"
_CANNOT_EXECUTE = (126, 127)  # the shell's own exit statuses
_FIRST_FAILURE = r"(?m)^(?:error(\[\w+\])?:|FAIL\b|not ok | *\d+ failing)"


class SuiteRun:
    """What one run of the test command showed."""

    def __init__(self, results: dict[str, Result], seconds: float = 0, unchecked: str = "") -> None:
        self.results = results
        self.seconds = seconds
        self.unchecked = unchecked  # why the run proves nothing
        self.timed_out = False
        self.files: list[str] | None = None  # what the runner was given; None for the whole suite
        self.left_out = 0  # related test files that did not fit the time

    def has_finished(self) -> bool:
        """Tell whether the command ran to its end, even if it found no tests."""
        return self.unchecked in ("", NO_TESTS)

    def is_anonymous(self) -> bool:
        """Tell whether the only result is that of the command as a whole."""
        return list(self.results) == [WHOLE]

    def covered(self, files: Iterable[str]) -> set[str]:
        """Return those of the files whose tests should have run."""
        if self.files is None:
            return set(files)
        reported_files = {result.file for result in self.results.values()}
        return reported_files.union(self.files).intersection(files)


class Suite:
    """A test command in one folder."""

    def __init__(self, command: str, root: str) -> None:
        self.command = command
        self.root = root
        self.env = process.environment(root)
        self.invocation = find_invocation(command, root)

    def run(self, files: list[str] | None, seconds: float | None) -> SuiteRun:
        """Run the whole suite, or the tests for `files`, within a number of seconds."""
        run = self._run(self.invocation.arguments, files, seconds)
        run.files = files
        return run

    def run_only(
        self, tests: dict[str, Result], files: list[str], seconds: float | None
    ) -> SuiteRun:
        """Run these tests and all tests of these files afresh, with as few others as can be.

        `tests` come from an earlier run, and need not exist here.
        """
        wanted = Wanted(tests, files)
        arguments = [*self.invocation.arguments, *self.invocation.runner_type.uncached_options]
        run = self._run(arguments, None, seconds, wanted)
        run.files = wanted.all_files()
        return run

    def languages(self) -> set[str]:
        """Return the languages whose code the command tests. It is empty if that is not known."""
        return languages.of_command(self.invocation.script)

    def results_in_output(self, output: str) -> dict[str, Result] | None:
        """Return the results in the output of someone else's run, if it names every test."""
        return self.invocation.runner_type(self.root, "").read_plain_output(output)

    def mark_flaky(
        self, results: dict[str, Result], files: list[str] | None, seconds: float | None
    ) -> dict[str, Result]:
        """Run again. A test that both passes and fails on the same code is flaky."""
        arguments = [*self.invocation.arguments, *self.invocation.runner_type.uncached_options]
        second_results = self._run(arguments, files, seconds).results
        marked = dict(results)
        for test_id, first in results.items():
            second = second_results.get(test_id, first)
            if {first.status, second.status} == {"passed", "failed"}:
                marked[test_id] = first.replace(
                    status="flaky", detail=first.detail or second.detail
                )
        return marked

    def _run(
        self,
        arguments: list[str],
        files: list[str] | None,
        limit: float | None,
        wanted: Wanted | None = None,
    ) -> SuiteRun:
        with tempfile.TemporaryDirectory() as scratch_folder:
            runner = self.invocation.runner_type(self.root, scratch_folder)
            if wanted:
                arguments = runner.arguments_for_only(arguments, wanted)
            else:
                arguments = runner.arguments(arguments, files)
            command = " ".join([self.invocation.program, *arguments])
            start_mtime = os.stat(scratch_folder).st_mtime
            start = time.monotonic()
            status, output = process.run(command, self.root, runner.environment(self.env), limit)
            seconds = time.monotonic() - start
            if status is None:
                run = SuiteRun({}, seconds, f"the tests were stopped after {seconds:.0f} s")
                run.timed_out = True
                return run
            results = runner.read_results(output)
            has_reported = runner.has_reported()

        if not has_reported:
            results = junit.read_new_reports(self.root, command, start_mtime)
            if not results:
                results = self._read_tap(output, status)
        if not results:
            if _could_not_start(status, output):
                last_words = " ".join(output[-1000:].split())[-200:]
                return SuiteRun({}, seconds, f"`{self.command}` could not start ({last_words})")
            if has_reported and status in (0, runner.no_tests_status):
                return SuiteRun({}, seconds, NO_TESTS)
        elif (files or wanted) and _lacks_coverage(output):
            status = 0  # part of the suite cannot reach the coverage that is asked of all of it

        # A build error, say, fails the run without failing any test.
        if status and not ids_with_status(results, "failed"):
            detail = _failure_excerpt(output) or f"exit status {status}"
            results[WHOLE] = Result(
                "failed", detail=detail, failure=failures.kind_in_output(output)
            )
        elif not results:
            results[WHOLE] = Result("passed")
        for result in results.values():
            result.detail = result.detail.replace(self.root + os.sep, "")
            if result.status == "failed" and not result.failure:
                result.failure = failures.kind_in_output(result.detail)
        return SuiteRun(results, seconds)

    def _read_tap(self, output: str, status: int) -> dict[str, Result]:
        results = tap.read(output, self.root)
        has_passed = status == 0 and "|" not in self.invocation.script  # a pipe hides the status
        if has_passed and ids_with_status(results, "failed"):
            return {}  # it was only text that a passing test printed
        return results


def _could_not_start(status: int, output: str) -> bool:
    if status in _CANNOT_EXECUTE:
        return True
    patterns = {pattern for runner in registry.RUNNERS for pattern in runner.not_installed_errors}
    return any(re.search(pattern, output) for pattern in patterns)


def _lacks_coverage(output: str) -> bool:
    patterns = {pattern for runner in registry.RUNNERS for pattern in runner.coverage_errors}
    return any(re.search(pattern, output, re.IGNORECASE) for pattern in patterns)


def _failure_excerpt(output: str) -> str:
    """Return the output from the first line that looks like a failure, or else its last lines."""
    if failure := re.search(_FIRST_FAILURE, output):
        lines = _telling_lines(output[failure.start() :][:20_000])[:12]
    else:
        lines = _telling_lines(output[-20_000:])[-12:]
    return "\n".join(lines)


def _telling_lines(text: str) -> list[str]:
    """Return the lines that are neither blank nor stack frames."""
    return [line[:200] for line in text.splitlines() if not re.match(r"\s*$|\s+at ", line)]
