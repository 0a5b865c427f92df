"""Gather what a finished test command left: its reports, its output and its exit status."""

from __future__ import annotations

import os
import re

from agent_kit.testing.invocation import Invocation
from agent_kit.testing.results import Result, add_repeat, ids_with_status
from agent_kit.testing.runners import failures, junit, registry, tap, workspace_output
from agent_kit.testing.runners.preload import Plan, Preloads
from agent_kit.testing.runners.protocol import Runner

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable

_CANNOT_EXECUTE = (126, 127)  # the shell's own exit statuses
# The numbered lines around an error, which an unrelated edit would change.
_QUOTED_SOURCE = r"(?m)^ *\d* *\|.*"


class Outcome:
    """A test command that has ended."""

    def __init__(self, invocation: Invocation, runner: Runner, status: int, output: str) -> None:
        self.invocation = invocation
        self.runner = runner
        self.status = status
        self.output = output
        self.results: dict[str, Result] = {}
        self._report_count = 0
        self._may_have_stopped = False  # a runner whose options were out of reach
        self._last_preloaded: Runner | None = None
        self._red_folders: list[str] = []  # where a runner that has a failing test ran
        self._has_unexplained_exit = False  # a runner failed, though none of its tests did

    def read_reports(self, preloads: Preloads, since: float) -> None:
        """Read the report of every runner that the command started."""
        runner_types = {runner.preload_name: runner for runner in registry.RUNNERS}
        for started in preloads.started_runners():
            runner = runner_types[started.name](self.runner.root, preloads.folder)
            runner.cwd = started.cwd
            runner.base_folder = started.base_folder
            runner.report_path = started.report_path
            results = self._read(runner)
            self._last_preloaded = runner
            if not ids_with_status(results, "failed") and started.status != runner.no_tests_status:
                self._has_unexplained_exit |= bool(started.status)
        if not self._report_count or not self.runner.preload_name:
            self._read(self.runner)
        if not self._report_count:
            self.results = junit.read_new_reports(self.runner, self.invocation.script, since)
        if not self._report_count and not self.results:
            self.results = self._read_plain_output()
        elif self._report_count and len(self.invocation.steps()) > self._report_count:
            self.results = {**self._read_tap(), **self.results}

    def could_not_start(self) -> bool:
        if self.status in _CANNOT_EXECUTE:
            return True
        return self._shows(runner.not_installed_errors for runner in registry.RUNNERS)

    def cause(self) -> str:
        """Return the end of the line that says what is not installed, or else of the output."""
        errors = [error for runner in registry.RUNNERS for error in runner.not_installed_errors]
        telling = re.search(f".*(?:{'|'.join(errors)}).*", self.output[-20_000:])
        text = telling[0] if telling else self.output
        return " ".join(text[-1000:].split())[-200:]

    def found_no_tests(self) -> bool:
        if not self._report_count or self._has_unexplained_exit:
            return False
        return self.status in (0, self.runner.no_tests_status)

    def failure_outside_tests(self, plan: Plan) -> Result | None:
        """Return the failure of a step that is no test, such as a build or a linter."""
        if not self._has_failed_outside_tests(plan):
            return None
        detail = self._describe_failure_outside_tests()
        if self.results and self._stray_errors() and not self._packages_without_red_tests():
            return Result("failed", detail=detail, failure="behaviour")
        if self.results:  # a step beside the tests says nothing of the product's behaviour
            return Result("failed", detail=detail, failure="load")
        runner = self._last_preloaded or self.runner
        return Result("failed", detail=detail, failure=runner.classify_crash(self.output))

    def has_stopped_early(self) -> bool:
        """Tell whether a failure is seen to have kept later tests from running."""
        if not self.status:
            return False
        if self._may_have_stopped or 0 < self._report_count < self.invocation.count_test_steps():
            return True
        return self._shows(runner.early_stop_marks for runner in registry.RUNNERS)

    def _has_failed_outside_tests(self, plan: Plan) -> bool:
        if not self.status and not (plan.goes_past_failures and self._has_unexplained_exit):
            return False
        coverage_errors = (runner.coverage_errors for runner in registry.RUNNERS)
        if self.results and plan.is_narrowed() and self._shows(coverage_errors):
            return False  # part of the suite cannot reach the coverage that is asked of all of it
        if not ids_with_status(self.results, "failed") or self._has_unexplained_exit:
            return True
        if self._stray_errors():
            return True
        if plan.goes_past_failures:
            return bool(self._last_preloaded)  # which exited with 0, so another step did not
        if not self._red_folders:
            return False  # the failing tests may be any package's
        return bool(self._packages_without_red_tests())

    def _describe_failure_outside_tests(self) -> str:
        """Return words that stay the same while that failure does, whatever the tests do."""
        excerpts = []
        for package in self._packages_without_red_tests():
            if lines := package.lines_in(self.output):
                excerpts.append(f"{package.prefix}: {failures.excerpt(lines).lstrip()}")
        if excerpts:
            return "\n".join(excerpts)
        if errors := self._stray_errors():
            return failures.beginning(re.sub(_QUOTED_SOURCE, "", "\n".join(errors)))
        has_failed_tests = bool(ids_with_status(self.results, "failed"))
        return failures.excerpt(self.output, has_failed_tests) or f"exit status {self.status}"

    def _stray_errors(self) -> list[str]:
        patterns = [pattern for runner in registry.RUNNERS for pattern in runner.stray_errors]
        return [error for pattern in patterns for error in re.findall(pattern, self.output)]

    def _packages_without_red_tests(self) -> list[workspace_output.FailedPackage]:
        """Return the workspace's packages that failed though none of their tests did."""
        packages = workspace_output.failed_packages(self.output)
        return [package for package in packages if not self._has_red_tests(package.folder)]

    def _has_red_tests(self, package_folder: str) -> bool:
        package = os.path.realpath(os.path.join(self.runner.root, package_folder))
        return any(f"{folder}{os.sep}".startswith(package + os.sep) for folder in self._red_folders)

    def _read(self, runner: Runner) -> dict[str, Result]:
        if not runner.has_reported():
            return {}
        results = runner.read_results(self.output)
        self._report_count += 1
        if ids_with_status(results, "failed"):
            self._red_folders.append(os.path.realpath(runner.cwd))
        for test_id, result in results.items():
            if result.status == "failed" and not result.failure:
                result.failure = "behaviour"  # the runner says no more than that it failed
            add_repeat(self.results, test_id, result)
        return results

    def _read_plain_output(self) -> dict[str, Result]:
        """Return the results of a runner that is behind make or a script, if it prints them."""
        if results := self._read_tap():
            return results
        for runner_type in registry.RUNNERS[:-1]:
            runner = runner_type(self.runner.root, "")
            if results := runner.read_plain_output(self.output) or {}:
                self._may_have_stopped = runner.may_have_stopped(
                    self.invocation.script, self.output
                )
                return self._unless_only_text(results)
        return {}

    def _read_tap(self) -> dict[str, Result]:
        return self._unless_only_text(tap.read(self.output, self.runner.root))

    def _unless_only_text(self, results: dict[str, Result]) -> dict[str, Result]:
        has_passed = self.status == 0 and "|" not in self.invocation.script  # a pipe hides it
        if has_passed and ids_with_status(results, "failed"):
            return {}  # it was only text that a passing test printed
        return results

    def _shows(self, pattern_groups: Iterable[tuple[str, ...]]) -> bool:
        patterns = {pattern for group in pattern_groups for pattern in group}
        return any(re.search(pattern, self.output) for pattern in patterns)
