"""One scratch copy of the working tree, moved from tree to tree, and test runs in it."""

from __future__ import annotations

import time

from agent_kit.errors import KitError
from agent_kit.testing.scratch import ScratchCopy
from agent_kit.testing.suite_runner import SuiteRunner
from agent_kit.wording import listed

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable

    from agent_kit.guard.paths import Guarded
    from agent_kit.journal.snapshots import Snapshot
    from agent_kit.project import Project
    from agent_kit.testing.door import Door
    from agent_kit.testing.question import Question
    from agent_kit.testing.results import Result
    from agent_kit.testing.suite import SuiteRun
    from agent_kit.testing.suites import ProjectSuite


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


class CopyRuns:
    """Runs of one suite on a bench. `real` are its results in the real tree."""

    def __init__(self, bench: Bench, suite: ProjectSuite, real: dict[str, Result]) -> None:
        self.bench = bench
        self.suite = suite
        self.real = real

    def at(self, tree: str, question: Question) -> dict[str, Result]:
        copy = self.bench.copy_at(tree)
        return self.results_of(self.attempt(copy, question), copy)

    def attempt(self, copy: ScratchCopy, question: Question) -> SuiteRun:
        runner = SuiteRunner.in_copy(copy, self.suite, self.bench.door)
        if question.is_whole:
            return runner.run(None, self.bench.seconds())
        tests = {test: self.real[test] for test in question.tests if test in self.real}
        return runner.run_only(tests, question.files, self.bench.seconds())

    def results_of(self, run: SuiteRun, copy: ScratchCopy) -> dict[str, Result]:
        """Return a run's results. Raise if it did not end, or was seen to leave the copy."""
        if not run.has_finished():
            raise KitError(f"in a scratch copy, {run.unchecked}")
        if leaks := copy.leaks():
            raise KitError(f"the tests in a scratch copy load the real {listed(leaks, 3)}")
        return run.results
