"""Run one of the project's suites, through the door, with every path from the project's root."""

from __future__ import annotations

import os
import posixpath

from agent_kit.project import POLICY
from agent_kit.testing import scratch
from agent_kit.testing.results import NOT_RUN, WHOLE
from agent_kit.testing.suite import Suite, SuiteRun

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Collection

    from agent_kit.project import Project
    from agent_kit.testing.door import Door
    from agent_kit.testing.results import Result
    from agent_kit.testing.scratch import ScratchCopy
    from agent_kit.testing.suites import ProjectSuite

PROJECT = "<project>"
WORKTREES = ".claude/worktrees/"


class SuiteRunner:
    def __init__(self, spec: ProjectSuite, suite: Suite, door: Door) -> None:
        self.spec = spec
        self.suite = suite
        self.door = door
        folder = os.sep + os.path.normpath(spec.folder)
        self._top = os.path.normpath(suite.root).removesuffix(folder)

    @classmethod
    def in_project(cls, project: Project, spec: ProjectSuite, door: Door) -> SuiteRunner:
        return cls(spec, scratch.project_suite(project, spec.command, spec.folder), door)

    @classmethod
    def in_copy(cls, copy: ScratchCopy, spec: ProjectSuite, door: Door) -> SuiteRunner:
        return cls(spec, copy.suite(spec.command, spec.folder), door)

    def run(self, files: list[str] | None, seconds: float | None) -> SuiteRun:
        """Run the whole suite, or the tests for `files`."""
        if missing := self._admit():
            return missing
        if files is not None:
            files = self._inside(files)
        return self._from_root(self.suite.run(files, seconds))

    def run_only(
        self, tests: dict[str, Result], files: list[str], seconds: float | None
    ) -> SuiteRun:
        """Run these tests and those of these files afresh, with as few others as can be."""
        if WHOLE in tests:
            return self.run(None, seconds)
        if missing := self._admit():
            return missing
        prefix = f"{self.spec.folder}/"
        wanted = {}
        for test_id, result in tests.items():
            file = "".join(self._inside([result.file]))
            own_id = test_id.removeprefix(prefix).replace(PROJECT, self._top.lstrip(os.sep))
            wanted[own_id] = result.with_file(file)
        return self._from_root(self.suite.run_only(wanted, self._inside(files), seconds))

    def results_in_output(self, output: str) -> dict[str, Result]:
        """Return the results of someone else's run. There are none unless it names every test."""
        return self._from_root(SuiteRun(self.suite.results_in_output(output) or {})).results

    def confirm(
        self, results: dict[str, Result], test_ids: Collection[str], seconds: float | None
    ) -> dict[str, Result]:
        """Run some tests again. One that both passes and fails on the same code is flaky."""
        doubted = {key: results[key] for key in test_ids if results[key].detail != NOT_RUN}
        if not doubted:
            return results
        second_results = self.run_only(doubted, [], seconds).results
        marked = dict(results)
        for test_id, first in doubted.items():
            second = second_results.get(test_id, first)
            if {first.status, second.status} == {"passed", "failed"}:
                marked[test_id] = first.as_flaky().with_detail(first.detail or second.detail)
        return marked

    def _admit(self) -> SuiteRun | None:
        """Raise Closed if the suite may not run. Return a run that says so if it cannot."""
        self.door.admit(self.spec.command, self.spec.folder)
        if os.path.isdir(self.suite.root):
            return None
        reason = f"there is no folder {self.spec.folder}, which a suite in {POLICY} names"
        return SuiteRun({}, unchecked=reason)

    def _portable(self, test_id: str) -> str:
        """Return an id without the project's own path, which a test may be named after."""
        if self._top.count(os.sep) < 2:  # such as /app, which an id may hold by chance
            return test_id
        return test_id.replace(self._top.lstrip(os.sep), PROJECT)

    def _inside(self, files: list[str]) -> list[str]:
        return [posixpath.relpath(file, self.spec.folder) for file in files if file]

    def _from_root(self, run: SuiteRun) -> SuiteRun:
        folder = self.spec.folder
        # A test and its failure have to read the same in a copy.
        for result in run.results.values():
            result.detail = result.detail.replace(self._top, ".")
        run.results = {
            self._portable(test): result
            for test, result in run.results.items()
            if not result.file.startswith(WORKTREES)  # some runners look into hidden folders
        }
        if folder == ".":
            return run
        if run.files is not None:
            run.files = [posixpath.normpath(f"{folder}/{file}") for file in run.files]
        results = {}
        for test_id, result in run.results.items():
            if result.file:
                result = result.with_file(posixpath.normpath(f"{folder}/{result.file}"))
            results[test_id if test_id == WHOLE else f"{folder}/{test_id}"] = result
        run.results = results
        return run
