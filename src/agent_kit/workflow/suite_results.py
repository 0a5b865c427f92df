"""The test results that one check judges: on the code as it is, and on older code."""

from __future__ import annotations

from functools import cached_property

from agent_kit.errors import KitError
from agent_kit.step import TestIndex
from agent_kit.testing import full_suite, history, old_trees, report, stale_builds, test_files
from agent_kit.testing.old_code import OldCode
from agent_kit.testing.project_tests import ProjectTests
from agent_kit.testing.question import Answer, Question
from agent_kit.testing.results import WHOLE, Result
from agent_kit.wording import listed
from agent_kit.workflow import other_tasks

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Collection, Container

    from agent_kit.testing.bench import Bench
    from agent_kit.testing.scratch import ScratchCopy
    from agent_kit.testing.suites import ProjectSuite
    from agent_kit.workflow.workspace import Workspace

    Results = dict[str, Result]

_WITHOUT_TESTS = "To go on without the tests, the person types /step override REASON."


class SuiteResults:
    """Ids here are unique in the project. A side build's tests run in a clean copy of its work."""

    def __init__(self, workspace: Workspace, is_side_build: bool) -> None:
        self.workspace = workspace
        self.is_side_build = is_side_build
        self.tests = ProjectTests(workspace.position.project, workspace.config)
        self.left_out: list[ProjectSuite] = []  # the suites that no change of this run can reach
        self.cut_short: list[ProjectSuite] = []  # those in which a failure stopped the run
        self.is_remembered = False  # whether a failure is an earlier run's, on the same code
        self._with_new_tests: dict[tuple[str, ...], str] = {}

    @cached_property
    def suites(self) -> list[ProjectSuite]:
        """The suites to run. With no plan, only those that the changes could reach."""
        suites = self.tests.suites
        if len(suites) < 2 or self.workspace.position.steps or self.workspace.run.is_build_day:
            return suites
        changed = self.workspace.code_changed_in_run()
        may_feel = self.tests.ownership.may_feel
        reached = [suite for suite in suites if any(may_feel(suite, file) for file in changed)]
        if not reached:
            return suites
        self.left_out = [suite for suite in suites if suite not in reached]
        return reached

    @cached_property
    def by_suite(self) -> dict[ProjectSuite, Results]:
        if self.is_side_build:
            with self.workspace.clean_copy(self.workspace.tree) as copy:
                return self._in_copy(copy, ())
        by_suite = {}
        for suite, outcome in full_suite.run(self.tests, self.suites, for_gate=True).items():
            if not outcome.run.has_finished():
                raise KitError(f"Could not tell. {outcome.summary} {_WITHOUT_TESTS}")
            results = dict(outcome.run.results)
            for test in history.ids_with(outcome.records, "flaky"):
                if test in results and results[test].status == "passed":
                    results[test] = results[test].as_flaky()
            by_suite[suite] = results
            if outcome.run.stopped_early:
                self.cut_short.append(suite)
            if outcome.is_remembered and report.not_passing(outcome.records):
                self.is_remembered = True
        if stale := stale_builds.describe(self.tests.project, self.workspace.code_changed_in_run()):
            raise KitError(f"Could not tell. {next(iter(stale.values()))}")
        return by_suite

    @cached_property
    def results(self) -> Results:
        results = _merged(self.by_suite)
        if others_code := self.workspace.others_code():
            return self._without_others_code(results, others_code)
        return results

    def _without_others_code(self, results: Results, others_code: list[str]) -> Results:
        """Return the results as they would be without what other people have not committed."""
        position = self.workspace.position
        index = TestIndex({test: result.file for test, result in results.items()})
        current = position.current_step()
        unbuilt = [step for step in position.open_steps() if step is not current]
        red_by_design = {test for step in unbuilt for test in index.tests_of(step)}
        has_source = any(map(test_files.language_of, others_code))
        in_question = []
        for test, result in results.items():
            if current and current.has_test(test, result.file):
                if has_source or result.status != "passed":
                    in_question.append(test)
            elif result.status == "failed" and test not in red_by_design:
                in_question.append(test)
        answer = self.ask(self.workspace.tree, Question(in_question))
        own = {**answer.results, **results}
        for test in set(in_question).difference(answer.doubts):
            alone = answer.results.get(test) or answer.stand_in(test)
            if not alone:
                del own[test]
            elif alone.status == "failed" and results[test].status == "passed":
                cause = f"It needs {listed(others_code, 3)}: someone else's, and not committed."
                own[test] = Result("failed", results[test].file, cause)
            else:
                own[test] = alone
        return own

    def in_copy(self, copy: ScratchCopy, red: Container[str] = ()) -> Results:
        """Run the suites in a copy. A failure is confirmed, unless it is meant to be `red`."""
        return _merged(self._in_copy(copy, red))

    def _in_copy(self, copy: ScratchCopy, red: Container[str]) -> dict[ProjectSuite, Results]:
        by_suite = {}
        for suite in self.suites:
            run = full_suite.run_in_copy(self.tests, suite, copy, red)
            if not run.has_finished():
                heading = report.heading(suite)
                raise KitError(f"Could not tell. {heading} not checked in a copy: {run.unchecked}.")
            by_suite[suite] = run.results
        return by_suite

    def suite_of(self, test: str) -> ProjectSuite:
        return self._places[test][0]

    def is_exit_status(self, test: str) -> bool:
        """Tell whether an id stands for a suite that names no single test."""
        suite, own_id = self._places[test]
        return list(self.by_suite[suite]) == [own_id] and not self.results[test].file

    @cached_property
    def _places(self) -> dict[str, tuple[ProjectSuite, str]]:
        """Each test's suite, and its id there."""
        return {
            suite.display_id(test): (suite, test)
            for suite, results in self.by_suite.items()
            for test in results
        }

    @cached_property
    def start_tree(self) -> str:
        """The code from the start of the run, with the work of others that has come since."""
        workspace = self.workspace
        if workspace.run.is_build_day:  # whose lanes arrive by merges
            return workspace.run.baselines.start_tree
        return other_tasks.start_with_all_other_work(
            workspace.project, workspace.run, workspace.tree
        )

    def with_new_tests(self, tree: str, more_files: Collection[str] = ()) -> str:
        """Return an older tree with the tests as they are now."""
        key = (tree, *more_files)
        if key not in self._with_new_tests:
            own_files = {result.file for result in self.results.values() if not result.is_inline}
            self._with_new_tests[key] = old_trees.with_new_tests(
                self.workspace.project, tree, self.workspace.tree, {*more_files, *own_files}
            )
        return self._with_new_tests[key]

    def ask(self, tree: str, question: Question) -> Answer:
        """Find out how some tests fare on another tree."""
        answer = Answer()
        for suite, results in self.by_suite.items():
            places = [self._places[test] for test in question.tests if test in self._places]
            files = [
                file for file in question.files if suite in self.tests.ownership.candidates(file)
            ]
            part = question.narrowed([test for owner, test in places if owner is suite], files)
            if part.is_empty():
                continue
            self.bench.run_seconds = full_suite.gate_seconds(self.tests, suite)
            found = OldCode(self.bench, suite, results).ask(tree, part)
            answer.results.update(_merged({suite: found.results}))
            answer.whole_ids.update(dict.fromkeys(results, suite.display_id(WHOLE)))
            answer.is_unreached = answer.is_unreached or found.is_unreached
            answer.doubts.update({suite.display_id(key): found.doubts[key] for key in found.doubts})
        return answer

    @cached_property
    def bench(self) -> Bench:
        workspace = self.workspace
        tests = self.tests
        if self.is_side_build:
            tests = ProjectTests(workspace.project, workspace.config)
        bench = tests.bench(tests.snapshot())
        bench.changed_since = workspace.run.baselines.started_at
        if self.is_side_build:
            bench.make_copy = lambda: workspace.clean_copy(workspace.tree)
        return bench


def _merged(by_suite: dict[ProjectSuite, Results]) -> Results:
    """Put the suites' results together. If two run one test, a failure in either stands."""
    merged: Results = {}
    for suite, results in by_suite.items():
        for test, result in results.items():
            earlier = merged.get(suite.display_id(test))
            if not earlier or earlier.status in ("passed", "skipped"):
                merged[suite.display_id(test)] = result
    return merged
