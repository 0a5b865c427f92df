"""The whole suite's results by test id, for callers that judge them themselves."""

from __future__ import annotations

import os

from agent_kit.config import Config
from agent_kit.guard import locks
from agent_kit.project import Project
from agent_kit.testing import command, history, locked_tests, scratch
from agent_kit.testing.history import Record
from agent_kit.testing.results import Result
from agent_kit.testing.state import TEST_HISTORY
from agent_kit.testing.suite import SuiteRun

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Container

FOREVER = 10**6  # seconds


def run_all(project: Project, root: str = "", red: Container[str] = ()) -> SuiteRun:
    """Run every test with no time limit, in the project or in a copy of it at `root`.

    Each of the run's `results` is passed, failed, skipped or flaky. A locked test that did not run
    has failed. If the run proves nothing, there are none, and `unchecked` says why. The command and
    the locks are the project's, and nothing is recorded. A failure is confirmed by a second run,
    unless it is of a test that is meant to be `red` for now.
    """
    test_command = command.find(project, Config(project).test_command)
    if not test_command:
        return SuiteRun({}, unchecked=command.NOT_FOUND)
    root = os.path.realpath(root or project.root)
    if root == project.root:
        suite = scratch.project_suite(project, test_command)
    else:
        suite = scratch.suite_in(root, project, test_command)

    with TEST_HISTORY.locked(project, wait_seconds=FOREVER) as state:
        records = history.read_records(state)
        run = suite.run(None, None)
        if not run.has_finished():
            return run
        results = run.results
        if _needs_second_run(results, records, red):
            results = suite.mark_flaky(results, None, None)

    for test_id in history.ids_with(records, "flaky"):
        if test_id in results and results[test_id].status == "passed":
            results[test_id] = results[test_id].as_flaky()
    results = locked_tests.enforce(root, results, sorted(locks.require(project)), records)
    if not results:
        return run
    return SuiteRun(results, run.seconds)


def _needs_second_run(
    results: dict[str, Result], records: dict[str, Record], red: Container[str]
) -> bool:
    passed_before = set(history.ids_with(records, "passed"))
    for test_id, result in results.items():
        if result.status == "failed" and test_id not in red:
            return True
        if result.status != "failed" and test_id in red and test_id not in passed_before:
            return True
    return history.needs_second_run(records, results)
