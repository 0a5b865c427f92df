"""Run as much of the suite as the scope and the time allow."""

from __future__ import annotations

import os
import time

from agent_kit.project import Project
from agent_kit.testing import history, related, test_files
from agent_kit.testing.results import WHOLE
from agent_kit.testing.suite import Suite, SuiteRun

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Literal

    from agent_kit.testing.state import HistoryState

    RunScope = Literal["auto", "all", "changed"]  # auto: all if the suite is quick, else changed

QUICK_SECONDS = 20  # a suite under this runs whole; for a slower one it is the budget


class Selector:
    """Chooses the tests to run, and keeps in `state` what the suite and each of its files took."""

    def __init__(self, project: Project, suite: Suite, state: HistoryState) -> None:
        self.project = project
        self.suite = suite
        self.state = state
        self.selection = suite.invocation.runner_type.selection

    def run(self, changed: list[str], scope: RunScope, limit: float) -> SuiteRun:
        """Run the tests for the changed files, within `limit` seconds."""
        if scope == "all":
            return self._run_whole(limit)
        deadline = time.monotonic() + limit
        suite_seconds = self.state.get("seconds")
        is_too_slow = suite_seconds is not None and suite_seconds >= limit * 0.95
        if self.selection == "none":
            if is_too_slow:
                reason = f"the suite takes over {limit:.0f} s, and cannot be run in part"
                return SuiteRun({}, unchecked=reason)
            return self._run_whole(limit)

        if scope == "auto":
            if suite_seconds is None:
                trial = self._run_whole(min(QUICK_SECONDS, limit / 2))
                if not trial.timed_out:
                    return trial
                self.state["seconds"] = QUICK_SECONDS
            elif suite_seconds < QUICK_SECONDS and not is_too_slow:
                return self._run_whole(limit)

        if self.selection == "changed_files":
            run = self._run_for_changed_files(changed, deadline)
        else:
            run = self._run_related_tests(changed, deadline)
        self._note_times(run)
        return run

    def _run_whole(self, limit: float) -> SuiteRun:
        run = self.suite.run(None, limit)
        self._note_times(run)
        return run

    def _run_for_changed_files(self, changed: list[str], deadline: float) -> SuiteRun:
        # The runner follows imports, which lead neither to settings nor to deleted files.
        if any(test_files.is_config(file) or not self._exists(file) for file in changed):
            return self.suite.run(None, deadline - time.monotonic())
        candidates = dict.fromkeys(changed + self._failing_files())
        files = [file for file in candidates if self._exists(file)]
        return self.suite.run(files, deadline - time.monotonic())

    def _run_related_tests(self, changed: list[str], deadline: float) -> SuiteRun:
        groups = []
        for group in related.rank_tests(self.project, changed, self._failing_files()):
            groups.append([file for file in group if self._exists(file)])
        budget = min(QUICK_SECONDS, (deadline - time.monotonic()) * 0.6)
        files = related.fit_budget(groups, self.state.get("file_seconds", {}), budget)
        if not files:
            return SuiteRun({}, unchecked="no test is related to this change")
        run = self.suite.run(files, deadline - time.monotonic())
        run.left_out = sum(len(group) for group in groups) - len(files)
        return run

    def _failing_files(self) -> list[str]:
        records = history.read_records(self.state)
        failing_ids = history.ids_with(records, "broken", "not run", "red")
        return [records[test_id].file for test_id in failing_ids]

    def _exists(self, file: str) -> bool:
        return os.path.isfile(self.project.path(file))

    def _note_times(self, run: SuiteRun) -> None:
        self.state.setdefault("file_seconds", {}).update(_seconds_by_file(run))
        if run.files is not None:
            return
        # One time-out may be a hang or a cold build. Two in a row are a slow suite.
        is_slow = run.timed_out and self.state.get("timed_out")
        did_not_build = WHOLE in run.results and run.results[WHOLE].status == "failed"
        if is_slow or (run.results and not did_not_build):
            self.state["seconds"] = run.seconds
        self.state["timed_out"] = run.timed_out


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
