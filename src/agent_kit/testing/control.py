"""Run old code in a scratch copy, and believe only what a control bears out.

A test that fares differently on the old code is run in the copy on the new code too, where it has
to fare as it does in the real tree. And the copy has to be seen to load its own code: otherwise
"the same as now" would mean nothing.
"""

from __future__ import annotations

import os
import time

from agent_kit import source
from agent_kit.errors import KitError
from agent_kit.journal import trees
from agent_kit.journal.snapshots import Snapshot
from agent_kit.testing import history, test_files
from agent_kit.testing.ledger import KnownRun
from agent_kit.testing.question import Question
from agent_kit.testing.results import NOT_RUN, WHOLE, Result, enclosing_ids
from agent_kit.testing.scratch import ScratchCopy
from agent_kit.testing.suite_runner import SuiteRunner
from agent_kit.wording import listed

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable

    from agent_kit.guard.paths import Guarded
    from agent_kit.project import Project
    from agent_kit.testing.door import Door
    from agent_kit.testing.suite import SuiteRun
    from agent_kit.testing.suites import ProjectSuite

    Results = dict[str, Result]

SPOILED = 'This file was spoiled, to see whether the tests load it: ((( "\n'
MAX_WITNESS_FILES = 3
_NOT_OWN_CODE = "the tests in a scratch copy were not seen to load that copy's code"


class Bench:
    """What trials have in common: one copy of the working tree, made when it is first needed."""

    def __init__(self, project: Project, guarded: Guarded, door: Door, now: Snapshot) -> None:
        self.project = project
        self.guarded = guarded
        self.door = door
        self.now = now
        self.changed_since = 0.0  # build output that is newer may hold the new code
        self.run_seconds: float | None = None  # for each run
        self.deadline: float | None = None  # for all of them, by the monotonic clock
        self.make_copy: Callable[[], ScratchCopy] = self._whole_copy
        self._copy: ScratchCopy | None = None

    def copy_at(self, tree: str) -> ScratchCopy:
        if not self._copy:
            self._copy = self.make_copy()
        self._copy.move_to(tree)
        return self._copy

    def seconds(self) -> float | None:
        if self.deadline is None:
            return self.run_seconds
        return max(0.1, self.deadline - time.monotonic())

    def close(self) -> None:
        if self._copy:
            self._copy.close()
            self._copy = None

    def _whole_copy(self) -> ScratchCopy:
        return ScratchCopy.whole(self.project, self.guarded, self.now.tree, self.changed_since)


class Trial:
    """One suite on one older tree. `real` are its results in the real tree."""

    def __init__(self, bench: Bench, suite: ProjectSuite, real: Results, tree: str) -> None:
        self.bench = bench
        self.suite = suite
        self.real = {test: result for test, result in real.items() if result.detail != NOT_RUN}
        self.tree = tree
        self.own_code: set[str] = set()  # changed files for which a copy has loaded its own code
        self.is_repeatable = True  # False if it was cut short, and may go better next time
        self._is_unreached = False
        differences = trees.differences(bench.project, tree, bench.now.tree)
        self._changed = [difference.name for difference in differences]

    def run(self, question: Question) -> KnownRun:
        now = self.bench.now
        run = KnownRun(Snapshot(self.tree, now.inputs, now.others), {})
        run.is_from_copy = True
        run.judged_from = now.tree
        try:
            run.results, run.doubts = self._judge(question)
        except (KitError, OSError) as error:
            self.is_repeatable = False
            run.doubts = dict.fromkeys(question.keys(self.real), _cause(error))
        run.absent = sorted(set(question.tests).difference(run.results, run.doubts))
        run.is_unreached = self._is_unreached
        run.own_code = sorted(self.own_code.intersection(self._changed))
        if not run.doubts:
            run.is_whole = question.is_whole
            run.whole_files = question.files
        return run

    def control_everything(self) -> str:
        """Run the whole suite in a copy of the new code. Return any reason not to believe it."""
        try:
            in_copy = self._run_at(self.bench.now.tree, Question.whole())
            for test, result in self.real.items():
                if result.status != "flaky" and not _is_same(in_copy.get(test), result, False):
                    return f"for {test}, {_describe_mismatch(test, in_copy, result)}"
            if not self._loads_own_code([]):
                return _NOT_OWN_CODE
        except (KitError, OSError) as error:
            return _cause(error)
        return ""

    def _judge(self, question: Question) -> tuple[Results, dict[str, str]]:
        """Return the old results that can be believed, and why the others cannot."""
        asked = question.tests_among(self.real)
        old = self._run_at(self.tree, question)
        differing = [test for test in asked if not _is_same(old.get(test), self.real[test])]
        doubts = self._control(Question(differing), old)
        if doubts and not question.is_whole and self._may_depend_on_order(doubts):
            return self._judge(Question.whole())
        if doubts and doubts.keys() >= set(asked):
            return {}, doubts
        borne_out = set(differing) - set(doubts)
        if self._has_shown_own_code(borne_out) or self._loads_own_code(asked):
            self.own_code.update(self._changed)
        else:
            self._is_unreached = True
            for test in asked:  # "it passed then too" excuses nothing, so that alone may stand
                if question.is_for_proof or test not in old or old[test].status != "passed":
                    doubts.setdefault(test, _NOT_OWN_CODE)
        return self._believed(old, question, borne_out, doubts), doubts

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
            if not is_wanted and test not in self.real and result.status != "failed":
                is_in_question = question.is_whole or result.file in question.files
                is_wanted = is_in_question or not borne_out.isdisjoint(enclosing_ids([test]))
            if is_wanted and test not in doubts:
                believed[test] = result
        return believed

    def _control(self, question: Question, old: Results) -> dict[str, str]:
        """Check the tests that fare differently on the old code. Return the doubts."""
        if question.is_empty():
            return {}
        failures = [test for test in question.tests if test in old and old[test].status == "failed"]
        again = {}
        if failures:
            again = self._run_at(self.tree, question)
        new = self._run_at(self.bench.now.tree, question)
        doubts = {}
        for test in question.tests:
            is_steady = test not in again or _is_same(old.get(test), again[test])
            if test in failures and test in again and again[test].status != "failed":
                doubts[test] = "it both passes and fails on the old code"
            elif not _is_same(new.get(test), self.real[test], exactly=is_steady):
                doubts[test] = _describe_mismatch(test, new, self.real[test])
        return doubts

    def _may_depend_on_order(self, doubts: dict[str, str]) -> bool:
        """Tell whether a test may fail in the real tree only because of those that ran before."""
        return any(self.real[test].status == "flaky" for test in doubts)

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

    def _loads_own_code(self, asked: list[str]) -> bool:
        """Spoil the copy's code. If no test minds, they load the code from somewhere else."""
        project = self.bench.project
        changed = [name for name in self._changed if self._is_product(name)]
        witnesses = Question([*asked[:50], *self._witnesses(changed)])
        expected = self._run_at(self.bench.now.tree, witnesses)
        for files in (changed, list(filter(self._is_product, source.files(project.root)))):
            copy = self.bench.copy_at(self.bench.now.tree)
            present = [name for name in files if os.path.isfile(os.path.join(copy.root, name))]
            for name in present:
                copy.write(name, SPOILED)
            if present and self._minds(copy, witnesses, expected):
                return True
        return False

    def _minds(self, copy: ScratchCopy, witnesses: Question, expected: Results) -> bool:
        run = self._attempt(copy, witnesses)
        if expected and run.unchecked and not run.timed_out:  # it could not even start
            return True
        spoiled = self._results_of(run, copy)
        return any(
            not _is_same(spoiled.get(test), result, exactly=False)
            for test, result in expected.items()
        )

    def _witnesses(self, changed: list[str]) -> list[str]:
        """Return the tests of the few passing files that are likeliest to load the code."""
        from agent_kit.testing import related

        passing = dict.fromkeys(item.file for item in self.real.values() if item.status == "passed")
        groups = related.rank_tests(self.bench.project, changed, [])
        ranked = [file for group in groups for file in group]
        files = [file for file in dict.fromkeys([*changed, *ranked, *passing]) if file in passing]
        chosen = set(files[:MAX_WITNESS_FILES])
        return [test for test, result in self.real.items() if result.file in chosen]

    def _is_product(self, name: str) -> bool:
        """Tell whether a file is source that the tests load, and not what starts them."""
        if not test_files.language_of(name) or test_files.is_config(name):
            return False
        starts_tests = os.path.basename(name) in self.suite.command
        return not starts_tests and not test_files.belongs_to_tests(name)

    def _run_at(self, tree: str, question: Question) -> Results:
        copy = self.bench.copy_at(tree)
        return self._results_of(self._attempt(copy, question), copy)

    def _attempt(self, copy: ScratchCopy, question: Question) -> SuiteRun:
        runner = SuiteRunner.in_copy(copy, self.suite, self.bench.door)
        if question.is_whole:
            return runner.run(None, self.bench.seconds())
        tests = {test: self.real[test] for test in question.tests if test in self.real}
        return runner.run_only(tests, question.files, self.bench.seconds())

    def _results_of(self, run: SuiteRun, copy: ScratchCopy) -> Results:
        if not run.has_finished():
            raise KitError(f"in a scratch copy, {run.unchecked}")
        if leaks := copy.leaks():
            raise KitError(f"the tests in a scratch copy load the real {listed(leaks, 3)}")
        return run.results


def _cause(error: Exception) -> str:
    """Return an error's cause without its remedy, since there is a better way on."""
    return str(error).removeprefix("Could not tell: ").partition(". Ask the person")[0].rstrip(".")


def _is_same(one: Result | None, other: Result, exactly: bool = True) -> bool:
    """Compare two outcomes. A message that differs from run to run is compared by its place."""
    if one is None:
        return False
    if other.status == "flaky":
        return one.status == "failed" and history.is_same_failure(one, other)
    if one.status != "failed" or other.status != "failed":
        return one.status == other.status
    if exactly:
        return history.is_same_failure(one, other)
    return one.failure == other.failure and _place(one) == _place(other)


def _place(result: Result) -> str:
    return result.detail.partition(": ")[0]


def _describe_mismatch(test: str, in_copy: Results, real: Result) -> str:
    """Say how a copy of the new code differs from the real tree."""
    names = [test, *sorted(enclosing_ids([test]) - {test, WHOLE}, key=len, reverse=True), WHOLE]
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
