"""Run a suite on the code as it stands, confirm surprises, and record what has changed."""

from __future__ import annotations

import glob
import os
import time

from agent_kit import open_runs
from agent_kit.errors import KitError
from agent_kit.journal import history as journal_history
from agent_kit.testing import history, locked_tests, report, test_files, untested_edits
from agent_kit.testing.history import Record
from agent_kit.testing.ledger import KnownRun, Ledger
from agent_kit.testing.question import Answer, Question
from agent_kit.testing.results import NOT_RUN, WHOLE, enclosing_ids, ids_with_status
from agent_kit.testing.selection import Selector
from agent_kit.testing.suite import SuiteRun
from agent_kit.testing.suite_runner import SuiteRunner
from agent_kit.wording import listed

TYPE_CHECKING = False
if TYPE_CHECKING:
    from agent_kit.journal.snapshots import Snapshot
    from agent_kit.testing.history import Change
    from agent_kit.testing.project_tests import ProjectTests
    from agent_kit.testing.selection import RunScope
    from agent_kit.testing.state import HistoryState
    from agent_kit.testing.suites import ProjectSuite


class Outcome:
    """A run, and the words for it."""

    def __init__(self, run: SuiteRun, summary: str) -> None:
        self.run = run
        self.summary = summary
        self.changes: list[str] = []  # lines about the tests that stand differently now
        self.records: dict[str, Record] = {}
        self.covered: list[str] | None = None  # the edits that it speaks for, if it can
        self.is_remembered = False  # it is an earlier run's, on the same code


class RecordedRun:
    """A run that updates `state`, which the caller holds locked."""

    def __init__(self, tests: ProjectTests, suite: ProjectSuite, state: HistoryState) -> None:
        self.tests = tests
        self.project = tests.project
        self.suite = suite
        self.state = state
        self.runner = SuiteRunner.in_project(self.project, suite, tests.door)
        self.selector = Selector(self.project, self.runner, state)
        self.ledger = Ledger(self.project, suite)
        self.records = history.read_records(state)
        self.locked_files = tests.locked_files_of(suite)
        edits = untested_edits.load(self.project)
        self.untested = [file for file in edits if tests.ownership.concerns(suite, file)]
        self.deadline: float | None = None
        if state.get("command") != suite.command:
            state["command"] = suite.command
            state["seconds"] = None
            state["file_seconds"] = {}
            state["seen_all"] = False
            state["is_too_slow"] = False
        # Until a whole run has seen every test, any earlier edit may be behind a failure.
        if edits and not state.get("edited"):
            state["since_turn"] = journal_history.latest_turn(self.project)
        state["edited"] = sorted({*state.get("edited", ()), *edits})

    def after_edits(self, scope: RunScope, limit: float) -> Outcome:
        """Run as much as the scope and the time allow."""
        self.deadline = time.monotonic() + limit
        before = self.tests.snapshot()
        if outcome := self._remembered(before):
            return outcome
        self._remove_bytecode()
        return self._take_in(self.selector.run_after_edits(self.untested, scope, limit), before)

    def whole(self, limit: float | None, may_remember: bool) -> Outcome:
        """Run every test, unless `may_remember` and the results on this code are known."""
        before = self.tests.snapshot()
        if may_remember and (outcome := self._remembered(before)):
            return outcome
        self._remove_bytecode()
        run = self.selector.run_whole(limit)
        self.selector.note_time_allowed(self.tests.config.test_seconds)
        self.tests.run_seconds = limit
        return self._take_in(run, before)

    def _remembered(self, snapshot: Snapshot) -> Outcome | None:
        known = self.ledger.whole_run_on(snapshot)
        if not known or history.ids_with(self.records, "flaky"):  # only new runs can settle those
            return None
        outcome = self._judge(SuiteRun(known.results, known.seconds), [])
        outcome.is_remembered = True
        return outcome

    def _take_in(self, run: SuiteRun, before: Snapshot) -> Outcome:
        if not run.has_finished():
            return self._unchecked(run)
        # In a workflow a new test's failure may become proof, or an excuse.
        with_new = bool(open_runs.holder_in_force(self.project))
        self._follow_renames(run)
        surprises = history.surprises(self.records, run.results, with_new)
        unknown_ids = self._learn_from_old_code(run, before)
        surprises += history.surprises(self.records, run.results, with_new)
        self._confirm(run, set(surprises))
        # After an edit, the next one's run will follow. A check's run is the last word.
        if (changed := self._keep(run, before)) and self.deadline is None:
            reason = f"{listed(changed, 3)} changed while they ran. Run them again"
            return self._unchecked(SuiteRun({}, unchecked=reason))
        return self._judge(run, unknown_ids)

    def _keep(self, run: SuiteRun, before: Snapshot) -> list[str]:
        """Put a run in the ledger. Return the work that someone changed during it, if any."""
        if not run.results:
            return []
        known = KnownRun(before, run.results)
        known.is_whole = run.files is None and not run.stopped_early
        if run.files and not run.stopped_early:
            known.whole_files = test_files.tests_among(run.files)
        known.seconds = run.seconds
        rewritten = self.state.get("rewritten", [])  # twice in a row, it is the run's own doing
        self.state["rewritten"] = self.ledger.add_real(known, self.tests.snapshot(), rewritten)
        return [file for file in self.state["rewritten"] if file not in rewritten]

    def _follow_renames(self, run: SuiteRun) -> None:
        """Give a test that passed its record, where it has moved from a file that is gone."""
        moved = self._gone_names(self.records)
        for test_id in run.results.keys() - self.records.keys():
            if record := moved.get(test_id.partition("::")[2]):
                self.records[test_id] = Record("passed", record.file, must_pass=True)

    def _gone_names(self, records: dict[str, Record]) -> dict[str, Record]:
        files = {record.file for record in records.values() if record.file}
        gone = {file for file in files if not self._exists(file)}
        return {
            test_id.partition("::")[2]: record
            for test_id, record in records.items()
            if record.file in gone and record.must_pass and "::" in test_id
        }

    def _confirm(self, run: SuiteRun, surprises: set[str]) -> None:
        seconds = self.tests.run_seconds
        if self.deadline is not None:
            seconds = self.deadline - time.monotonic()
            if seconds < 1.5 * run.seconds or seconds <= 0:
                return
        run.results = self.runner.confirm(run.results, surprises, seconds)

    def _judge(self, run: SuiteRun, unknown_ids: list[str]) -> Outcome:
        locked_files = sorted(run.covered(self.locked_files))
        run.results = locked_tests.enforce(
            self.project.root, dict(run.results), locked_files, self.records
        )
        if not run.results:
            return self._unchecked(run)
        changes = self._record(run, unknown_ids)
        outcome = Outcome(run, report.summary(self.suite, run, self.records))
        outcome.changes = report.describe_changes(changes, run.results)
        outcome.records = self.records
        outcome.covered = self._note_what_is_covered(run)
        return outcome

    def _unchecked(self, run: SuiteRun) -> Outcome:
        summary = f"{report.heading(self.suite)} not checked: {run.unchecked}."
        if self.deadline is not None or run.timed_out:
            summary += f" `{self.project.command('test')}` runs them all with no time limit."
        return Outcome(run, summary)

    def _exists(self, file: str) -> bool:
        return os.path.exists(self.project.path(file))

    def _remove_bytecode(self) -> None:
        """Remove the edited files' caches: Python trusts one of the same size and second."""
        for file in self.untested:
            folder, name = os.path.split(glob.escape(self.project.path(file)))
            for cache in glob.glob(f"{folder}/__pycache__/{name.removesuffix('.py')}.*.pyc"):
                os.remove(cache)

    def _learn_from_old_code(self, run: SuiteRun, now: Snapshot) -> list[str]:
        """Find out how failures that no run has seen stood before. Return those it cannot tell."""
        previous = history.previous_records(self.records, run.results)
        failed_ids = ids_with_status(run.results, "failed")
        unseen = [test for test in run.results if test in failed_ids and not previous[test].status]
        if not unseen or self.state.get("seen_all"):
            return []
        answer = Answer()
        answer.results = run.results
        if self.state["edited"]:
            answer = self._before_the_edits(run, now, unseen)
        passed_before = enclosing_ids(ids_with_status(answer.results, "passed"))
        gone_ids = ids_with_status(answer.results, "passed").difference(run.results)
        moved = {test.partition("::")[2] for test in gone_ids} - {""}
        unknown_ids = []
        for test_id in unseen:
            file = run.results[test_id].file
            old = answer.results.get(test_id)
            if test_id in answer.doubts:
                unknown_ids.append(test_id)
            elif old and old.status == "failed":
                self.records[test_id] = Record("red", file)
            elif test_id in passed_before or test_id.partition("::")[2] in moved:
                self.records[test_id] = Record("passed", file, must_pass=True)
        return unknown_ids

    def _before_the_edits(self, run: SuiteRun, now: Snapshot, tests: list[str]) -> Answer:
        from agent_kit.testing.old_code import OldCode
        from agent_kit.testing.old_trees import BeforeEdits

        unknown = Answer()
        unknown.doubts = dict.fromkeys(tests, "the code before the edits is not known")
        if not now.tree:
            return unknown
        bench = self.tests.bench(now)
        try:
            turn = self.state.get("since_turn", 0)
            before = BeforeEdits(self.project, now.tree, set(self.state["edited"]), turn)
            if not before.tree:
                return unknown
            bench.changed_since = before.since
            bench.deadline = self.deadline
            # A failing test may have moved from a file that is gone.
            files = test_files.tests_among(
                [file for file in self.untested if not self._exists(file)]
            )
            return OldCode(bench, self.suite, run.results).ask(before.tree, Question(tests, files))
        except KitError:
            return unknown
        finally:
            bench.close()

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
            is_deleted = not self._exists(record.file)
            # A crash may only have cut the run short, so a pass is kept until its file changes.
            is_stale = record.status != "passed" or record.file in self.untested
            was_looked_for = record.file in covered_files and not run.stopped_early
            if test_id == WHOLE or is_deleted or (is_stale and was_looked_for):
                obsolete_ids.append(test_id)
        return obsolete_ids

    def _note_what_is_covered(self, run: SuiteRun) -> list[str] | None:
        if run.stopped_early:
            return None
        may_be_cut_short = WHOLE in run.results and self.records[WHOLE].status != "passed"
        if run.files is None and not may_be_cut_short:
            self.state["seen_all"] = True
            self.state["edited"] = []
        # A command that failed before and fails now says nothing about the edits.
        if run.is_anonymous() and self.records[WHOLE].status == "red":
            return None
        tested_files = {record.file for record in self.records.values()}
        reaches = self.tests.ownership.reaches
        return [file for file in self.untested if reaches(self.suite, file, tested_files)]
