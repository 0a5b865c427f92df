"""What the gates judge. The kit gathers it itself, once for each check, and takes no one's word.

The test machinery is imported late, since many gates run no test.
"""

from __future__ import annotations

import os
from functools import cached_property

from agent_kit.errors import KitError
from agent_kit.project import Project
from agent_kit.step import Step, TestIndex
from agent_kit.store import StateFile
from agent_kit.testing.results import WHOLE, Result
from agent_kit.workflow.position import Position
from agent_kit.workflow.workspace import Workspace

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Collection, Container
    from typing import TypedDict

    from agent_kit.testing.results import Status

    Results = dict[str, Result]

    class StartResults(TypedDict, total=False):
        run: str  # its id
        tests: dict[str, tuple[Status, str]]  # each test's status and file


START_RESULTS: StateFile[StartResults] = StateFile("flow-tests", {"tests": {str: [str, str]}})


class SideBuild:
    """A step that is built in a worktree of its own: a lane, or an attempt."""

    def __init__(self, project: Project, step: Step, base: str) -> None:
        self.project = project
        self.step = step
        self.base = base  # the commit that it started from


class Evidence(Workspace):
    def __init__(self, position: Position, side_build: SideBuild | None = None) -> None:
        self.side_build = side_build
        if side_build:
            super().__init__(position, side_build.project)
            self.base = side_build.base
        else:
            super().__init__(position)
            self.base = position.run.baselines.step_tree
        self._unrecorded: Results | None = None
        self._indexed_results: Results | None = None
        self._index = TestIndex({})

    @property
    def step(self) -> Step:
        """The step that is judged."""
        if self.side_build:
            return self.side_build.step
        if step := self.position.next_step():
            return step
        raise KitError("No step of PLAN.md is open to work on.")

    @cached_property
    def results(self) -> Results:
        """The whole suite's results, on the code as it stands."""
        from agent_kit.testing import untested_edits

        if self.side_build:
            return self.results_in_copy
        edits = untested_edits.load(self.project)
        self._unrecorded = self.run_tests(self.project.root, self._expected_to_fail())
        untested_edits.mark_tested(self.project, edits)
        return self._unrecorded

    def take_new_results(self) -> Results | None:
        """Return `results` once, if they have been gathered, for the engine to record."""
        results = self._unrecorded
        self._unrecorded = None
        return results

    def _expected_to_fail(self) -> set[str]:
        if not self.position.current_step():
            return set()
        acceptance = self.run.acceptance
        return {test for test in acceptance.seen_red if acceptance.status_of(test) != "passed"}

    @cached_property
    def results_in_copy(self) -> Results:
        """The same in a clean checkout, which imports its own code and lacks what git ignores."""
        return self.run_tests_and_remove(self.check_out(self.tree))

    @cached_property
    def results_on_old_code(self) -> Results:
        """The results of the tests as they are now, on the code from the start of the run."""
        return self.run_new_tests_on(self.run.baselines.start_tree)

    @cached_property
    def results_at_start(self) -> Results:
        """Each test's status and file before this run changed anything. It is stored once known."""
        shared = self.project.shared()
        stored = START_RESULTS.load(shared)
        if stored.get("run") != self.run.id or "tests" not in stored:
            if self.code_changed_in_run():
                results = self.run_tests_and_remove(self.check_out(self.run.baselines.start_tree))
            else:
                results = self.results
            rows = {test: (result.status, result.file) for test, result in results.items()}
            stored = {"run": self.run.id, "tests": rows}
            START_RESULTS.save(shared, stored)
        return {test: Result(status, file) for test, (status, file) in stored["tests"].items()}

    def passed_at_start(self, test: str) -> bool:
        result = self.results_at_start.get(test)
        return result is not None and result.status == "passed"

    def tests_of(self, step: Step, results: Results | None = None) -> Results:
        """Return a step's part of some results, which by default are `self.results`."""
        if results is None:
            results = self.results
        if self._indexed_results is not results:
            self._index = TestIndex({test: result.file for test, result in results.items()})
            self._indexed_results = results
        return {test: results[test] for test in self._index.tests_of(step)}

    def run_tests(self, root: str, expected_to_fail: Container[str] = ()) -> Results:
        """Run the whole suite in the project or a checkout of it."""
        from agent_kit.testing import command, full_suite, suite

        outcome = full_suite.run_all(self.position.project, root, expected_to_fail)
        if outcome.unchecked not in ("", suite.NO_TESTS, command.NOT_FOUND):
            raise KitError(f"Tests not checked: {outcome.unchecked}.")
        if WHOLE in outcome.results and outcome.results[WHOLE].status == "passed":
            raise KitError(
                "The test command ended well, but no test ids ran. It has to be a runner that the "
                "kit can read, or one that prints TAP or writes JUnit XML."
            )
        return outcome.results

    def run_tests_and_remove(self, root: str) -> Results:
        """Run the whole suite in a checkout that is not needed afterwards."""
        results = self.run_tests(root)
        self.remove_checkout(root)
        return results

    def run_new_tests_on(self, tree: str, more_files: Collection[str] = ()) -> Results:
        """Run the tests as they are now, and `more_files` as they are now, on older code."""
        import shutil

        root = self.check_out(tree)
        for file in self.changed_code(tree):
            current = self.project.path(file)
            if (self.belongs_to_tests(file) or file in more_files) and os.path.isfile(current):
                copy = os.path.join(root, file)
                os.makedirs(os.path.dirname(copy), exist_ok=True)
                shutil.copy(current, copy)
        return self.run_tests_and_remove(root)

    def prepare_command(self, command: str, root: str) -> Callable[[int], tuple[int | None, str]]:
        """Return a function that runs a command in a checkout, within a number of seconds."""
        from agent_kit.testing import process, scratch

        suite = scratch.suite_in(root, self.position.project, command)
        return lambda seconds: process.run(suite.command, root, suite.env, seconds)

    def belongs_to_tests(self, file: str) -> bool:
        from agent_kit.testing import test_files

        return test_files.belongs_to_tests(file)
