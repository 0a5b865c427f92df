"""Run the tests on the code as it stands, confirm surprises, and record what has changed."""

from __future__ import annotations

import glob
import os
import time

from agent_kit.project import Project
from agent_kit.testing import baseline, history, locked_tests, report, scratch, untested_edits
from agent_kit.testing.history import Record
from agent_kit.testing.results import NOT_RUN, WHOLE, enclosing_ids, ids_with_status
from agent_kit.testing.selection import Selector
from agent_kit.testing.suite import SuiteRun

TYPE_CHECKING = False
if TYPE_CHECKING:
    from agent_kit.testing.history import Change
    from agent_kit.testing.selection import RunScope
    from agent_kit.testing.state import HistoryState


class Outcome:
    """A run, in words."""

    def __init__(self, summary: str, unchecked: str = "") -> None:
        self.summary = summary
        self.unchecked = unchecked  # why the run proves nothing
        self.changes: list[str] = []  # lines about the tests that stand differently now
        self.by_id = False  # whether the runner named single tests


class RecordedRun:
    """A run that updates `state`, which the caller holds locked."""

    def __init__(
        self, project: Project, state: HistoryState, command: str, locked_files: list[str]
    ) -> None:
        self.project = project
        self.state = state
        self.locked_files = locked_files
        self.suite = scratch.project_suite(project, command)
        self.records = history.read_records(state)
        self.untested = untested_edits.load(project)
        if state.get("command") != command:
            state["command"] = command
            state["seconds"] = None
            state["file_seconds"] = {}
            state["seen_all"] = False
        # Until a whole run has seen every test, any earlier edit may be behind a failure.
        state["edited"] = sorted({*state.get("edited", ()), *self.untested})

    def run(self, scope: RunScope, limit: float) -> Outcome:
        deadline = time.monotonic() + limit
        self._remove_bytecode()
        run = Selector(self.project, self.suite, self.state).run(list(self.untested), scope, limit)
        if not run.has_finished():
            return self._unchecked(run, scope)

        unknown_ids = self._learn_from_baseline(run, deadline)
        seconds_left = deadline - time.monotonic()
        if history.needs_second_run(self.records, run.results) and seconds_left > 1.5 * run.seconds:
            run.results = self.suite.mark_flaky(run.results, run.files, seconds_left)
        locked_files = sorted(run.covered(self.locked_files))
        run.results = locked_tests.enforce(
            self.project.root, run.results, locked_files, self.records
        )
        if not run.results:
            return self._unchecked(run, scope)

        changes = self._record(run, unknown_ids)
        self._note_what_is_covered(run)
        outcome = Outcome(report.summary(self.suite.command, run, self.records))
        outcome.changes = report.describe_changes(changes, run.results)
        outcome.by_id = not run.is_anonymous()
        return outcome

    def _unchecked(self, run: SuiteRun, scope: RunScope) -> Outcome:
        summary = f"Tests not checked: {run.unchecked}."
        if scope != "all" or run.timed_out:
            summary += f" `{self.project.command('test')}` runs them all with no time limit."
        return Outcome(summary, run.unchecked)

    def _remove_bytecode(self) -> None:
        """Remove the edited files' caches: Python trusts one of the same size and second."""
        for file in self.untested:
            folder, name = os.path.split(glob.escape(self.project.path(file)))
            for cache in glob.glob(f"{folder}/__pycache__/{name.removesuffix('.py')}.*.pyc"):
                os.remove(cache)

    def _learn_from_baseline(self, run: SuiteRun, deadline: float) -> list[str]:
        """Find out how failures that no run has seen stood before. Return those it cannot tell."""
        previous = history.previous_records(self.records, run.results)
        unseen_failures = {
            test_id: result
            for test_id, result in run.results.items()
            if result.status == "failed" and not previous[test_id].status
        }
        if not unseen_failures or self.state.get("seen_all"):
            return []

        old_results = run.results
        if edited := self.state["edited"]:
            old_run = baseline.run(self.project, self.suite.command, edited, run.files, deadline)
            if old_run is None or (WHOLE in old_run.results and WHOLE not in run.results):
                return list(unseen_failures)
            old_results = old_run.results

        passed_before = enclosing_ids(ids_with_status(old_results, "passed"))
        unknown_ids = []
        for test_id, result in unseen_failures.items():
            old_result = old_results.get(test_id)
            if old_result and history.is_same_failure(old_result, result):
                self.records[test_id] = Record("red", result.file)
            elif test_id in passed_before:
                self.records[test_id] = Record("passed", result.file, must_pass=True)
            elif old_result:  # it may only miss something that was not copied
                unknown_ids.append(test_id)
        return unknown_ids

    def _record(self, run: SuiteRun, unknown_ids: list[str]) -> dict[str, Change]:
        """Take the run into the history, and return what has changed for each test."""
        new_records = {}
        changes: dict[str, Change] = {}
        for test_id, previous in history.previous_records(self.records, run.results).items():
            result = run.results[test_id]
            if previous.status == "flaky" and result.file in self.untested:
                previous = Record("red", must_pass=previous.must_pass)  # it may have been mended
            record = history.next_record(previous, result)
            change = history.change_between(previous, record)
            if change == "new" and result.file in self.locked_files:
                change = ""  # it is meant to be red until the work is done
            elif change == "new" and test_id in unknown_ids:
                record = history.next_record(Record(must_pass=True), result)
                change = "unknown"
            new_records[test_id] = record
            changes[test_id] = change

        if obsolete_ids := self._obsolete_ids(run):
            present_ids = enclosing_ids(run.results)
            for test_id in obsolete_ids:
                record = self.records.pop(test_id)
                if record.is_owed() and test_id not in present_ids:
                    changes[test_id] = "gone"
        self.records.update(new_records)
        history.write_records(self.state, self.records)
        return changes

    def _obsolete_ids(self, run: SuiteRun) -> list[str]:
        """Return the tests that were renamed or removed, and stand-ins for files that load now."""
        failed_ids = {
            test_id
            for test_id, result in run.results.items()
            if result.status == "failed" and result.detail != NOT_RUN
        }
        covered_files = run.covered(record.file for record in self.records.values())
        obsolete_ids = []
        for test_id, record in self.records.items():
            if test_id in run.results or failed_ids & enclosing_ids([test_id]):
                continue
            is_deleted = not os.path.exists(self.project.path(record.file))
            # A crash may only have cut the run short, so a pass is kept until its file changes.
            is_stale = record.status != "passed" or record.file in self.untested
            if test_id == WHOLE or is_deleted or (is_stale and record.file in covered_files):
                obsolete_ids.append(test_id)
        return obsolete_ids

    def _note_what_is_covered(self, run: SuiteRun) -> None:
        may_be_cut_short = WHOLE in run.results and self.records[WHOLE].status != "passed"
        if run.files is None and not may_be_cut_short:
            self.state["seen_all"] = True
            self.state["edited"] = []
        # A command that failed before and fails now says nothing about the edits.
        if not (run.is_anonymous() and self.records[WHOLE].status == "red"):
            untested_edits.mark_tested(self.project, self.untested)
