"""Run old code in a scratch copy, and believe only what a control bears out.

A test that fares differently on the old code is run in the copy on the new code too, where it has
to fare as it does in the real tree. And the copy has to be seen to load its own code: otherwise
"the same as now" would mean nothing.
"""

from __future__ import annotations

import time

from agent_kit import source
from agent_kit.errors import KitError
from agent_kit.journal import trees
from agent_kit.journal.snapshots import Snapshot
from agent_kit.testing import test_files
from agent_kit.testing.bench import Bench, CopyRuns
from agent_kit.testing.canary import Canary
from agent_kit.testing.history import is_same_outcome
from agent_kit.testing.ledger import KnownRun
from agent_kit.testing.question import Question
from agent_kit.testing.results import NOT_RUN, WHOLE, Result, enclosing_ids, holders_of

TYPE_CHECKING = False
if TYPE_CHECKING:
    from agent_kit.testing.suites import ProjectSuite

    Results = dict[str, Result]

_HANGS = "It did not end."
_UNSTEADY = "it both passes and fails on the old code"
_NOT_OWN_CODE = "the tests in a scratch copy were not seen to load that copy's code"


class Trial:
    """One suite on one older tree. `real` are its results in the real tree."""

    def __init__(self, bench: Bench, suite: ProjectSuite, real: Results, tree: str) -> None:
        self.bench = bench
        self.real = {test: result for test, result in real.items() if result.detail != NOT_RUN}
        self.tree = tree
        self.own_code: set[str] = set()  # changed files for which a copy has loaded its own code
        self.is_repeatable = True  # False if it was cut short, and may go better next time
        self._is_unreached = False
        differences = trees.differences(bench.project, tree, bench.now.tree)
        self._changed = [difference.name for difference in differences]
        self.runs = CopyRuns(bench, suite, self.real)
        self._canary = Canary(self.runs, self._changed)

    def run(self, question: Question) -> KnownRun:
        now = self.bench.now
        run = KnownRun(Snapshot(self.tree, now.inputs, now.others), {})
        run.is_from_copy = True
        run.judged_from = now.tree
        try:
            run.results, run.doubts = self._judge(question)
        except (KitError, OSError) as error:
            self.is_repeatable = False
            run.doubts = dict.fromkeys(question.keys(self.real), cause_of(error))
        run.absent = sorted(set(question.tests).difference(run.results, run.doubts))
        run.is_unreached = self._is_unreached
        run.own_code = sorted(self.own_code.intersection(self._changed))
        run.is_whole = question.is_whole
        run.whole_files = question.files
        return run

    def control_everything(self) -> str:
        """Run the whole suite in a copy of the new code. Return any reason not to believe it."""
        try:
            in_copy = self.runs.at(self.bench.now.tree, Question.whole())
            for test, result in self.real.items():
                if result.status != "flaky" and not is_same_outcome(
                    in_copy.get(test), result, False
                ):
                    return f"for {test}, {_describe_mismatch(test, in_copy, result)}"
            if not self._canary.loads_own_code(self.tree, in_copy):
                return _NOT_OWN_CODE
        except (KitError, OSError) as error:
            return cause_of(error)
        return ""

    def _judge(self, question: Question) -> tuple[Results, dict[str, str]]:
        """Return the old results that can be believed, and why the others cannot."""
        asked = question.tests_among(self.real)
        old = self._run_old_code(question)
        differing = self._differing(asked, old)
        doubts = self._control(differing, old, Question(differing))
        if doubts and not question.is_whole and self._needs_the_other_tests(doubts):
            old = self.runs.at(self.tree, Question.whole())
            differing = self._differing(asked, old)
            doubts = self._control(differing, old, Question.whole())
        if doubts and doubts.keys() >= set(asked):
            return {}, doubts
        borne_out = set(differing) - set(doubts)
        if not asked and not old and not question.is_whole:
            return {}, {}  # the files had no tests there either, so there is nothing to believe
        if question.is_for_proof and not differing and self._fails_outside_tests(old, question):
            self.own_code.update(self._changed)
            return {**self._believed(old, question, set(), {}), WHOLE: old[WHOLE]}, {}
        if self._has_shown_own_code(borne_out) or self._canary.loads_own_code(self.tree, old):
            self.own_code.update(self._changed)
        else:
            self._is_unreached = True
            for test in asked:  # "it passed then too" excuses nothing, so that alone may stand
                if question.is_for_proof or test not in old or old[test].status != "passed":
                    doubts.setdefault(test, _NOT_OWN_CODE)
        return self._believed(old, question, borne_out, doubts), doubts

    def _fails_outside_tests(self, old: Results, question: Question) -> bool:
        """Tell whether only the old code ends in an error that no test takes for its own."""
        if WHOLE not in old or WHOLE in self.real:
            return False
        is_steady = WHOLE in self.runs.at(self.tree, question)
        return is_steady and WHOLE not in self.runs.at(self.bench.now.tree, question)

    def _believed(
        self, old: Results, question: Question, borne_out: set[str], doubts: dict[str, str]
    ) -> Results:
        """Return the old results that were asked for, and that nothing casts doubt on."""
        # A file's failure to load stands for its tests, on the old code or on the new.
        borne_out = borne_out.difference(doubts)
        wanted = {*question.tests_among(self.real), *enclosing_ids(borne_out)}
        believed = {}
        for test, result in old.items():
            is_wanted = test in wanted
            if not is_wanted and result.status != "failed":
                is_in_question = question.is_whole or result.file in question.files
                is_wanted = is_in_question or not borne_out.isdisjoint(enclosing_ids([test]))
            if is_wanted and test not in doubts:
                believed[test] = result
        return believed

    def _differing(self, tests: list[str], old: Results) -> list[str]:
        return [test for test in tests if not is_same_outcome(old.get(test), self.real[test])]

    def _run_old_code(self, question: Question) -> Results:
        copy = self.bench.copy_at(self.tree)
        run = self.runs.attempt(copy, question)
        # A hang is a fault like any other, where it is clear which test hangs.
        is_one_test = len(question.tests) == 1 and not question.files and not question.is_whole
        if run.timed_out and is_one_test and question.is_for_proof:
            test = question.tests[0]
            return {test: Result("failed", self.real[test].file, _HANGS, failure="behaviour")}
        return self.runs.results_of(run, copy)

    def _control(self, tests: list[str], old: Results, selection: Question) -> dict[str, str]:
        """Check the tests that fare differently on the old code. Return the doubts."""
        if not tests:
            return {}
        failures = [test for test in tests if test in old and old[test].status == "failed"]
        has_hung = any(old[test].detail == _HANGS for test in failures)
        again = {}
        if failures and not has_hung:
            again = self.runs.at(self.tree, selection)
        started = time.monotonic()
        new = self.runs.at(self.bench.now.tree, selection)
        if has_hung and time.monotonic() - started > (self.bench.seconds() or 0) / 5:
            raise KitError(
                "in a scratch copy the old code ran out of time, and the new is slow too"
            )
        doubts = {}
        for test in tests:
            is_steady = test not in again or is_same_outcome(old.get(test), again[test])
            if test in failures and test in again and again[test].status != "failed":
                doubts[test] = _UNSTEADY
            elif not is_same_outcome(new.get(test), self.real[test], exactly=is_steady):
                doubts[test] = _describe_mismatch(test, new, self.real[test])
        return doubts

    def _needs_the_other_tests(self, doubts: dict[str, str]) -> bool:
        """Tell whether a test fares as in the real tree once those before it have run too."""
        alone = [test for test in doubts if doubts[test] != _UNSTEADY]
        if not alone or len(self.real) == 1:
            return False
        new = self.runs.at(self.bench.now.tree, Question.whole())
        return any(is_same_outcome(new.get(test), self.real[test]) for test in alone)

    def _has_shown_own_code(self, differing: set[str]) -> bool:
        """Tell whether the product's code alone has made a difference, which is then the copy's."""
        product = [name for name in self._changed if not test_files.belongs_to_tests(name)]
        if self.own_code.issuperset(source.code_among(self.bench.project.root, product)):
            return True
        has_other_tests = any(
            test_files.belongs_to_tests(name) or test_files.keeps_tests_in_source(name)
            for name in self._changed
        )
        return bool(differing) and not has_other_tests


def cause_of(error: Exception) -> str:
    """Return an error's cause without its remedy, since there is a better way on."""
    return str(error).removeprefix("Could not tell: ").partition(". Ask the person")[0].rstrip(".")


def _describe_mismatch(test: str, in_copy: Results, real: Result) -> str:
    """Say how a copy of the new code differs from the real tree."""
    names = [test, *holders_of(test), WHOLE]
    result = next((in_copy[name] for name in names if name in in_copy), None)
    here = {"passed": "passes", "skipped": "is skipped"}.get(real.status, "fails")
    if result is None or (test not in in_copy and result.status != "failed"):
        there = "does not run"
    elif result.status == "failed":
        there = "fails" if real.status != "failed" else "fails in another way"
        there += f" ({' '.join(result.detail.split())[:300]})"
    else:
        there = f"is {result.status}".replace("is passed", "passes")
    return f"it {here} here, but in a scratch copy of the same code it {there}"
