"""The whole suite's results by test id, for callers that judge them themselves."""

from __future__ import annotations

import os
from collections.abc import Container

from agent_kit.config import Config
from agent_kit.guard import locks
from agent_kit.project import Project
from agent_kit.testing import command, history, locked, scratch
from agent_kit.testing.state import TEST_HISTORY
from agent_kit.testing.suite import NO_TESTS, Run

FOREVER = 10**6  # seconds


def run_all(project: Project, root: str = "", red: Container[str] = ()) -> Run:
    """Run every test with no time limit, in the project or in a copy of it at `root`.

    Each of the run's `results` is passed, failed, skipped or flaky. A locked test that did not run
    has failed. If the run proves nothing, there are none, and `unchecked` says why. The command and
    the locks are the project's, and nothing is recorded. A failure is confirmed by a second run,
    unless it is of a test that is meant to be `red` for now.
    """
    test_command = command.find(project, Config(project).test_command)
    if not test_command:
        return Run({}, unchecked=command.NOT_FOUND)
    root = os.path.realpath(root or project.root)
    if root == project.root:
        suite = scratch.own_suite(project, test_command)
    else:
        suite = scratch.suite_in(root, project, test_command)
    with TEST_HISTORY.locked(project, wait_seconds=FOREVER) as state:
        known = history.load(state)
        run = suite.run(None, None)
        if run.unchecked not in ("", NO_TESTS):
            return run
        results = run.results
        green = set(history.having(known, "passed"))
        failed = {name for name, result in results.items() if result.status == "failed"}
        turned = any(name in red and name not in green for name in results.keys() - failed)
        if turned or any(name not in red for name in failed) or history.surprising(known, results):
            results = suite.mark_flaky(results, None, None)
    for name in history.having(known, "flaky"):
        if name in results and results[name].status == "passed":
            results[name] = results[name]._replace(status="flaky")
    results = locked.enforce(root, results, sorted(locks.require(project)), known)
    return Run(results, run.seconds) if results else run
