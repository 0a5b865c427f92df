"""What the gates judge. The kit gathers it itself, once for each check, and takes no one's word.

The test machinery is imported late, since many gates run no test.
"""

from __future__ import annotations

from functools import cached_property

from agent_kit.errors import KitError
from agent_kit.project import Project
from agent_kit.step import Step, TestIndex
from agent_kit.store import StateFile
from agent_kit.testing.question import Answer, Question
from agent_kit.testing.results import WHOLE, Result
from agent_kit.workflow.position import Position
from agent_kit.workflow.workspace import Workspace

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Collection
    from typing import TypedDict

    from agent_kit.testing.results import Status
    from agent_kit.testing.scratch import ScratchCopy
    from agent_kit.testing.suite import Suite
    from agent_kit.workflow.suite_results import SuiteResults

    Results = dict[str, Result]

    class StartResults(TypedDict, total=False):
        run: str  # its id, and the tree that it started from
        tests: dict[str, tuple[Status, str]]  # each test's status and file


# Every test's result in the real tree, if a gate ran them before the run had changed any code.
START_RESULTS: StateFile[StartResults] = StateFile("flow-tests", {"tests": {str: [str, str]}})
STALE_BUILD = "was older than its source when this began, so the old build may be what fails"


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
    def suites(self) -> SuiteResults:
        from agent_kit.workflow.suite_results import SuiteResults

        return SuiteResults(self, is_side_build=bool(self.side_build))

    @cached_property
    def results(self) -> Results:
        """Every test's result, on the code as it stands."""
        is_unchanged = not self.side_build and not self.code_changed_in_run()
        results = self.suites.results
        if not self.side_build:
            self._unrecorded = results
        if is_unchanged:
            rows = {test: (result.status, result.file) for test, result in results.items()}
            START_RESULTS.save(self.position.project, {"run": self._start_key(), "tests": rows})
        return results

    def _start_key(self) -> str:
        return f"{self.run.id} {self.run.baselines.start_tree}"  # resuming moves the start

    def has_results(self) -> bool:
        """Tell whether a gate has had the tests run."""
        return "results" in vars(self)

    def cites_remembered_failures(self, faults: list[str]) -> bool:
        """Tell whether faults rest on failures from an earlier run on the same code."""
        if not self.has_results() or "suites" not in vars(self) or not self.suites.is_remembered:
            return False
        text = "\n".join(faults)
        return any(
            test in text for test, result in self.results.items() if result.status != "passed"
        )

    def take_new_results(self) -> Results | None:
        """Return `results` once, if they have been gathered, for the engine to record."""
        results = self._unrecorded
        self._unrecorded = None
        return results

    def require_ids(self) -> None:
        """Raise unless some suite names its tests, for a gate that follows single tests."""
        results = self.results
        if results and all(_is_bare_pass(test, result) for test, result in results.items()):
            raise KitError(
                "The test command ended well, but no test ids ran. It has to be a runner that the "
                "kit can read, or one that prints TAP or writes JUnit XML."
            )

    def at_start(self, question: Question) -> Answer:
        """Find out how some tests stood before this run changed anything."""
        if question.is_empty():
            return Answer()
        if "results" not in vars(self):
            _ = self.results  # which are the start's, if nothing has changed
        stored = START_RESULTS.load(self.position.project)
        is_stored = stored.get("run") == self._start_key() and "tests" in stored
        if not is_stored or self.suites.start_tree != self.run.baselines.start_tree:
            return self.suites.ask(self.suites.start_tree, question)
        answer = Answer()
        answer.results = {test: Result(*row) for test, row in stored["tests"].items()}
        return answer

    def on_old_code(
        self, question: Question, tree: str, more_files: Collection[str] = ()
    ) -> Answer:
        """Find out how the tests, and `more_files`, as they are now fare on older code."""
        question.is_for_proof = True
        old_tree = self.suites.with_new_tests(tree, more_files)
        answer = self.suites.ask(old_tree, question)
        if self.run.baselines.stale_builds:
            self._doubt_the_old_build(old_tree, question, answer)
        return answer

    def _doubt_the_old_build(self, old_tree: str, question: Question, answer: Answer) -> None:
        """Set aside each failure that goes away with no change but a new build."""
        from agent_kit.workflow import old_builds

        rebuilt = old_builds.with_todays_build(self, old_tree)
        failing = list(filter(answer.is_known_not_to_pass, question.tests_among(self.results)))
        if rebuilt == old_tree or not failing:
            return
        again = self.suites.ask(rebuilt, question.narrowed(failing, []))
        folders = ", ".join(f"{folder}/" for folder in self.run.baselines.stale_builds)
        for test in failing:
            if not again.is_known_not_to_pass(test):
                answer.doubts[test] = f"{folders} {STALE_BUILD}"

    def tests_of(self, step: Step, results: Results | None = None) -> Results:
        """Return a step's part of some results, which by default are `self.results`."""
        if results is None:
            results = self.results
        if self._indexed_results is not results:
            self._index = TestIndex({test: result.file for test, result in results.items()})
            self._indexed_results = results
        return {test: results[test] for test in self._index.tests_of(step)}

    def prepare_command(
        self, command: str, copy: ScratchCopy
    ) -> Callable[[int], tuple[int | None, str]]:
        """Return a function that runs a command in a copy, within a number of seconds."""
        from agent_kit.testing import process

        suite = self.admit(command, copy)
        return lambda seconds: process.run(suite.command, suite.root, suite.env, seconds)

    def admit(self, command: str, copy: ScratchCopy) -> Suite:
        """Return a command that is ready to run in a copy. Raise if the door is closed to it."""
        from agent_kit.testing.door import Door

        Door(self.position.project, self.config).admit(command)
        return copy.suite(command)


def _is_bare_pass(test: str, result: Result) -> bool:
    return test.startswith(WHOLE) and result.status == "passed"
