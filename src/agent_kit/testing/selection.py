"""Run as much of the suite as the scope and the time allow."""

from __future__ import annotations

import os
import time

from agent_kit.project import Project
from agent_kit.testing import history, related, test_files
from agent_kit.testing.results import WHOLE
from agent_kit.testing.suite import SuiteRun

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Literal

    from agent_kit.testing.state import HistoryState
    from agent_kit.testing.suite_runner import SuiteRunner

    RunScope = Literal["auto", "all", "changed"]  # auto: all if the suite is quick, else changed

QUICK_SECONDS = 20  # a suite under this runs whole; for a slower one it is the budget


class Selector:
    """Chooses the tests to run, and keeps in `state` what the suite and each of its files took."""

    def __init__(self, project: Project, runner: SuiteRunner, state: HistoryState) -> None:
        self.project = project
        self.runner = runner
        self.state = state
        self.selection = runner.suite.invocation.runner_type.selection

    def run_whole(self, limit: float | None) -> SuiteRun:
        run = self.runner.run(None, limit)
        self._note_times(run)
        return run

    def run_after_edits(self, changed: list[str], scope: RunScope, limit: float) -> SuiteRun:
        """Run the tests for the changed files within `limit`. A time-out is waited for once."""
        if self.state.get("is_too_slow"):
            return SuiteRun({}, unchecked="they took too long last time, and were not started")
        run = self._choose_and_run(changed, scope, limit)
        self.state["is_too_slow"] = run.timed_out
        return run

    def note_time_allowed(self, limit: float) -> None:
        """After a whole run, let automatic runs start again if they can now fit the limit."""
        seconds = self.state.get("seconds")
        if seconds is not None and (seconds < limit * 0.95 or self.selection == "test_files"):
            self.state["is_too_slow"] = False

    def _choose_and_run(self, changed: list[str], scope: RunScope, limit: float) -> SuiteRun:
        deadline = time.monotonic() + limit
        suite_seconds = self.state.get("seconds")
        is_too_slow = suite_seconds is not None and suite_seconds >= limit * 0.95
        if scope == "all" or self.selection == "none":
            if is_too_slow:
                return SuiteRun({}, unchecked=f"the whole suite takes over {limit:.0f} s")
            return self.run_whole(limit)

        if scope == "auto":
            if suite_seconds is None:
                trial = self.run_whole(min(QUICK_SECONDS, limit / 2))
                if not trial.timed_out:
                    return trial
                self.state["seconds"] = QUICK_SECONDS
            elif suite_seconds < QUICK_SECONDS and not is_too_slow:
                return self.run_whole(limit)

        if self.selection == "changed_files":
            run = self._run_for_changed_files(changed, deadline)
        else:
            run = self._run_related_tests(changed, deadline)
        self._note_times(run)
        return run

    def _run_for_changed_files(self, changed: list[str], deadline: float) -> SuiteRun:
        # The runner follows imports, which lead neither to settings nor to deleted files.
        if any(test_files.is_config(file) or not self._exists(file) for file in changed):
            return self.runner.run(None, deadline - time.monotonic())
        candidates = dict.fromkeys(changed + self._failing_files())
        files = [file for file in candidates if self._exists(file)]
        return self.runner.run(files, deadline - time.monotonic())

    def _run_related_tests(self, changed: list[str], deadline: float) -> SuiteRun:
        groups = []
        for group in related.rank_tests(self.project, changed, self._failing_files()):
            groups.append([file for file in group if self._is_own_test(file)])
        budget = min(QUICK_SECONDS, (deadline - time.monotonic()) * 0.6)
        file_seconds = self.state.get("file_seconds", {})
        files = related.fit_budget(groups, file_seconds, budget)
        if not files:
            return SuiteRun({}, unchecked="no test is related to this change")
        if file_seconds.get(files[0], 0) > deadline - time.monotonic():
            return SuiteRun({}, unchecked=f"{files[0]} takes too long to run after each edit")
        run = self.runner.run(files, deadline - time.monotonic())
        run.left_out = sum(len(group) for group in groups) - len(files)
        return run

    def _failing_files(self) -> list[str]:
        records = history.read_records(self.state)
        failing_ids = history.ids_with(records, "broken", "not run", "red")
        return [records[test_id].file for test_id in failing_ids]

    def _is_own_test(self, file: str) -> bool:
        languages = self.runner.suite.languages()
        is_in_language = not languages or test_files.language_of(file) in languages
        return is_in_language and self.runner.spec.holds(file) and self._exists(file)

    def _exists(self, file: str) -> bool:
        return os.path.isfile(self.project.path(file))

    def _note_times(self, run: SuiteRun) -> None:
        self.state.setdefault("file_seconds", {}).update(_seconds_by_file(run))
        if run.files is not None:
            return
        did_not_build = WHOLE in run.results and run.results[WHOLE].failure == "load"
        if run.results and not did_not_build:
            self.state["seconds"] = run.seconds


def _seconds_by_file(run: SuiteRun) -> dict[str, float]:
    """Return what each file took. If the runner times no tests, they share the run equally."""
    has_times = any(result.seconds for result in run.results.values())
    seconds_by_file: dict[str, float] = {}
    for result in run.results.values():
        seconds = result.seconds
        if not has_times:
            seconds = run.seconds / len(run.results)
        seconds_by_file[result.file] = seconds_by_file.get(result.file, 0) + seconds
    return seconds_by_file
