"""Run a test command once, and get its results by test id."""

from __future__ import annotations

import os
import re
import tempfile
import time

from agent_kit.testing import languages, package_scripts, process
from agent_kit.testing.invocation import find_invocation
from agent_kit.testing.outcome import Outcome
from agent_kit.testing.results import WHOLE, Result, ids_with_status
from agent_kit.testing.runners import failures
from agent_kit.testing.runners.preload import Plan, Preloads
from agent_kit.testing.runners.protocol import Wanted

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable

NO_TESTS = "no tests ran"

# Snapshot libraries rewrite their files when one of these is set.
_SNAPSHOT_VARIABLES = r"UPDATE_(?:SNAP\w*|EXPECT\w*|GOLDEN\w*)|TAP_SNAPSHOT|SNAPSHOTS?(?:_UPDATE)?"
_VARIABLES = {
    "CI": "true",  # no watch mode, no prompts and no new snapshots
    "INSTA_UPDATE": "no",
    # A task's cached pass is no run, and a narrowed run must not be cached as a whole one.
    "TURBO_CACHE": "local:,remote:",
    "NX_SKIP_NX_CACHE": "true",
    "WIREIT_CACHE": "none",
    # A daemon would keep the run's variables after their files are gone.
    "NX_DAEMON": "false",
    "DISABLE_SPRING": "1",
}


class SuiteRun:
    """What one run of the test command showed."""

    def __init__(self, results: dict[str, Result], seconds: float = 0, unchecked: str = "") -> None:
        self.results = results
        self.seconds = seconds
        self.unchecked = unchecked  # why the run proves nothing
        self.timed_out = False
        self.stopped_early = False  # a failure kept later tests from running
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
    """A test command in one folder. Test ids and files are relative to that folder."""

    def __init__(self, command: str, root: str) -> None:
        self.command = command
        self.root = root
        self.env = process.environment(root)
        self.invocation = find_invocation(command, root)

    def run(self, files: list[str] | None, seconds: float | None) -> SuiteRun:
        """Run the whole suite, or the tests for `files`, within a number of seconds."""
        run = self._run(files, seconds)
        run.files = files
        return run

    def run_only(
        self, tests: dict[str, Result], files: list[str], seconds: float | None
    ) -> SuiteRun:
        """Run these tests and all tests of these files afresh, with as few others as can be.

        `tests` come from an earlier run, and need not exist here.
        """
        wanted = Wanted(tests, files)
        run = self._run(None, seconds, wanted)
        run.files = wanted.all_files()
        # Some runners report the tests that a filter left out as skipped.
        for test_id in ids_with_status(run.results, "skipped"):
            if not wanted.includes(test_id, run.results[test_id]):
                del run.results[test_id]
        if not run.results and not run.unchecked:
            run.unchecked = NO_TESTS
        return run

    def languages(self) -> set[str]:
        """Return the languages whose code the command tests. It is empty if that is not known."""
        if "cd " in self.command:  # its scripts are in another folder
            return languages.of_script(self.command, self.invocation.script)
        tested = set()
        for step in self.command.split("&&"):
            tested |= languages.of_script(step, package_scripts.expand(step, self.root))
        return tested

    def results_in_output(self, output: str) -> dict[str, Result] | None:
        """Return the results in the output of someone else's run, if it names every test."""
        test_steps = [step for step in self.invocation.steps() if not step.startswith("cd ")]
        if len(test_steps) > 1:
            return None  # the output does not show what became of the other steps
        runner = self.invocation.runner_type(self.root, "")
        runner.cwd = os.path.join(self.root, self.invocation.folder)
        output = failures.without_colours(output)
        results = runner.read_plain_output(output)
        if not results:
            return None
        if ids_with_status(results, "failed") and runner.may_have_stopped(test_steps[0], output):
            return None
        return self._with_short_paths(results)

    def _run(
        self,
        files: list[str] | None,
        limit: float | None,
        wanted: Wanted | None = None,
    ) -> SuiteRun:
        arguments = self.invocation.arguments
        with tempfile.TemporaryDirectory() as scratch_folder:
            runner = self.invocation.runner_type(self.root, scratch_folder)
            runner.cwd = os.path.join(self.root, self.invocation.folder)
            if self.invocation.takes_arguments and wanted:
                arguments = runner.arguments_for_only(arguments, wanted)
            elif self.invocation.takes_arguments:
                arguments = runner.arguments(arguments, files)
            plan = self._plan(files, wanted)
            preloads = Preloads(scratch_folder, plan, self._preloaded_languages())
            command = preloads.adapt_command(self.invocation.command_with(arguments))
            env = preloads.install(runner.environment(self._environment()))

            start_mtime = os.stat(scratch_folder).st_mtime
            start = time.monotonic()
            status, output = process.run(command, self.root, env, limit)
            seconds = time.monotonic() - start
            if status is None:
                run = SuiteRun({}, seconds, f"the tests were stopped after {seconds:.0f} s")
                run.timed_out = True
                return run
            outcome = Outcome(self.invocation, runner, status, failures.without_colours(output))
            outcome.read_reports(preloads, start_mtime)
        return self._conclude(outcome, plan, seconds)

    def _conclude(self, outcome: Outcome, plan: Plan, seconds: float) -> SuiteRun:
        results = outcome.results
        if not results and outcome.could_not_start():
            return SuiteRun({}, seconds, f"`{self.command}` could not start ({outcome.cause()})")
        if not results and outcome.found_no_tests():
            return SuiteRun({}, seconds, NO_TESTS)
        if failure := outcome.failure_outside_tests(plan):
            results[WHOLE] = failure
        elif not results:
            results[WHOLE] = Result("passed")
        run = SuiteRun(self._with_short_paths(results), seconds)
        run.stopped_early = outcome.has_stopped_early()
        return run

    def _plan(self, files: list[str] | None, wanted: Wanted | None) -> Plan:
        plan = Plan(self.root, self.invocation.may_go_past_failures())
        if wanted:
            plan.wanted = wanted
        elif files and self.invocation.runner_type.selection == "changed_files":
            plan.changed_files = files
        elif files is not None and self.invocation.runner_type.selection == "test_files":
            plan.wanted = Wanted({}, files)
        return plan

    def _preloaded_languages(self) -> set[str]:
        """Return the languages whose runners the command may start. Empty means any."""
        if len(self.invocation.steps()) > 1:
            return set()
        return languages.of_command(self.invocation.script)

    def _environment(self) -> dict[str, str]:
        env = {
            name: value
            for name, value in self.env.items()
            if not re.fullmatch(_SNAPSHOT_VARIABLES, name)
        }
        if "PYTHONIOENCODING" not in os.environ:
            env.pop("PYTHONIOENCODING", None)  # a test of a program's output would notice it
        if "pnpm" in self.invocation.script:  # one red package must not keep the rest from running
            env["npm_config_bail"] = "false"
            env["pnpm_config_bail"] = "false"
        return {**env, **_VARIABLES}

    def _with_short_paths(self, results: dict[str, Result]) -> dict[str, Result]:
        for result in results.values():
            result.detail = result.detail.replace(self.root + os.sep, "")
        return results
