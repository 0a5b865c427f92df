"""Run the tests as they were against the code as it is."""

from __future__ import annotations

from agent_kit.errors import KitError
from agent_kit.journal.snapshots import Snapshot
from agent_kit.testing import test_files
from agent_kit.testing.bench import CopyRuns
from agent_kit.testing.control import cause_of
from agent_kit.testing.ledger import KnownRun
from agent_kit.testing.old_code import OldCode
from agent_kit.testing.question import Answer, Question
from agent_kit.testing.results import WHOLE, ids_with_status
from agent_kit.testing.suites import ProjectSuite
from agent_kit.verify import current
from agent_kit.verify.change import Change
from agent_kit.verify.current import Results, Standing
from agent_kit.verify.old_tree import OldTestsTree
from agent_kit.wording import listed

_NO_CONTROL = "they fail in a scratch copy, where nothing shows that they could pass"


def run(change: Change, old: OldTestsTree, suite: ProjectSuite, standing: Standing) -> Answer:
    """Return the results of one suite's old tests, as far as the real tree has not run them."""
    files = [file for file in old.files if suite in change.tests.ownership.candidates(file)]
    question = Question([], files)
    names_no_files = files and standing.results and not any(standing.by_file)
    if old.shared or names_no_files:
        affordable = current.affordable_files(change, suite, standing)
        question = Question([], sorted({*files, *(affordable or ())}))
        if affordable is None:
            question = Question.whole()
        elif names_no_files or question.is_empty():
            raise KitError("the suite is too slow to run twice, and no part of it is related")
    return _OldTests(change, suite, standing.results).ask(old.tree, question)


class _OldTests(OldCode):
    """The product is the real tree's, so all that a control has to show is that tests can pass."""

    def __init__(self, change: Change, suite: ProjectSuite, results: Results) -> None:
        super().__init__(change.bench, suite, results)
        self._start = change.old
        self._runs = CopyRuns(change.bench, suite, results)

    def about_existing_files(self, tree: str, question: Question) -> Question:
        return question

    def try_in_copy(self, tree: str, question: Question) -> KnownRun:
        known = KnownRun(Snapshot(tree, self.now.inputs, self.now.others), {})
        known.is_from_copy = True
        known.judged_from = self.now.tree
        known.is_whole = question.is_whole
        known.whole_files = question.files
        known.is_unreached = True  # no one looked whether the product that ran was the copy's
        try:
            known.results = self._run(tree, question)
            known.doubts = self._doubts(tree, known.results)
        except (KitError, OSError) as error:
            known.doubts = dict.fromkeys(question.keys(self.results), cause_of(error))
            known.results = {}
            return known
        for test_id in known.doubts:
            file = known.results.pop(test_id).file
            known.doubts = {**known.doubts, file or WHOLE: known.doubts[test_id]}
        self.ledger.add(known)
        return known

    def _run(self, tree: str, question: Question) -> Results:
        copy = self.bench.copy_at(tree)
        run = self._runs.attempt(copy, question)
        if not run.has_finished():
            raise KitError(f"in a scratch copy, {run.unchecked}")
        if real_tests := list(filter(test_files.belongs_to_tests, copy.leaks())):
            raise KitError(f"a scratch copy loads the real {listed(real_tests, 3)}")
        return run.results

    def _doubts(self, tree: str, results: Results) -> dict[str, str]:
        """Return the failures that may be the copy's doing, or chance."""
        failing_now = ids_with_status(self.results, "failed")
        failed = sorted(ids_with_status(results, "failed") - failing_now)
        if not failed:
            return {}
        question = Question.whole()
        if all(results[test_id].file for test_id in failed):
            question = Question([], sorted({results[test_id].file for test_id in failed}))
        again = self._run(tree, question)
        unsteady = ids_with_status(again, "passed").intersection(failed)
        doubts = dict.fromkeys(unsteady, "they both pass and fail")
        in_question = [test_id for test_id in failed if test_id not in doubts]
        for test_id in self._without_a_control(in_question, results, question):
            doubts[test_id] = _NO_CONTROL
        return doubts

    def _without_a_control(
        self, failed: list[str], results: Results, question: Question
    ) -> list[str]:
        """A control is today's version of the test or of its file, or else the old code."""
        passing = ids_with_status(self.results, "passed")
        expected = passing.intersection(question.tests_among(self.results))
        if expected:
            passing_there = ids_with_status(self._run(self.now.tree, question), "passed")
            files = {self.results[test_id].file for test_id in expected}
            files -= {self.results[test_id].file for test_id in expected - passing_there}
            failed = [
                test_id
                for test_id in failed
                if test_id not in passing_there
                and results[test_id].file not in files
                and (test_id != WHOLE or not expected <= passing_there)
            ]
        if not failed:
            return []
        passing_at_start = ids_with_status(self._run(self._start, question), "passed")
        return [test_id for test_id in failed if test_id not in passing_at_start]
