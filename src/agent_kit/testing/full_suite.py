"""Run whole suites on request: for `kit.py test`, and for the gates."""

from __future__ import annotations

from agent_kit.store import Busy
from agent_kit.testing import locked_tests, report, untested_edits
from agent_kit.testing.door import Closed
from agent_kit.testing.recorded_run import Outcome, RecordedRun
from agent_kit.testing.results import ids_with_status
from agent_kit.testing.state import history_file
from agent_kit.testing.suite import SuiteRun
from agent_kit.testing.suite_runner import SuiteRunner

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Container

    from agent_kit.testing.project_tests import ProjectTests
    from agent_kit.testing.scratch import ScratchCopy
    from agent_kit.testing.suites import ProjectSuite

FOREVER = 10**6  # seconds
MIN_GATE_SECONDS = 30


def gate_seconds(tests: ProjectTests, suite: ProjectSuite) -> float:
    """Return a gate's limit for one run. By default it ends before the client stops waiting."""
    known = history_file(suite.state_name).load(tests.project).get("seconds") or 0
    return max(MIN_GATE_SECONDS, 2.5 * tests.config.test_seconds, 3 * known)


def run(
    tests: ProjectTests, suites: list[ProjectSuite], for_gate: bool
) -> dict[ProjectSuite, Outcome]:
    """Run suites in the real tree. A gate has a time limit, and takes results that are known."""
    edits = untested_edits.load(tests.project)
    outcomes = {suite: _run_one(tests, suite, for_gate) for suite in suites}
    tests.mark_tested(edits, {suite: outcome.covered for suite, outcome in outcomes.items()})
    return outcomes


def _run_one(tests: ProjectTests, suite: ProjectSuite, for_gate: bool) -> Outcome:
    limit = gate_seconds(tests, suite) if for_gate else None
    try:
        tests.door.admit(suite.command, suite.folder)
        with history_file(suite.state_name).locked(tests.project, limit or FOREVER) as state:
            return RecordedRun(tests, suite, state).whole(limit, may_remember=for_gate)
    except Closed as closed:
        cause = str(closed)
    except Busy:
        cause = "Another run in this worktree is still going. Try again when it has ended."
    return Outcome(SuiteRun({}, unchecked=cause), f"{report.heading(suite)} not checked. {cause}")


def run_in_copy(
    tests: ProjectTests, suite: ProjectSuite, copy: ScratchCopy, red: Container[str]
) -> SuiteRun:
    """Run a suite in a copy, and record nothing. A failure is confirmed, unless it is `red`."""
    limit = gate_seconds(tests, suite)
    runner = SuiteRunner.in_copy(copy, suite, tests.door)
    suite_run = runner.run(None, limit)
    if suite_run.has_finished():
        failed_ids = ids_with_status(suite_run.results, "failed")
        failures = [test for test in failed_ids if test not in red]
        results = runner.confirm(suite_run.results, failures, limit)
        locked_files = tests.locked_files_of(suite)
        records = tests.records_of(suite)
        suite_run.results = locked_tests.enforce(copy.root, results, locked_files, records)
    return suite_run
