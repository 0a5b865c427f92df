"""Give credit for a passing run of a whole suite that the agent made itself."""

from __future__ import annotations

from agent_kit.clients import Call
from agent_kit.testing import agent_runs, history, untested_edits
from agent_kit.testing.ledger import KnownRun, Ledger
from agent_kit.testing.project_tests import ProjectTests
from agent_kit.testing.results import ids_with_status
from agent_kit.testing.state import history_file
from agent_kit.testing.suite_runner import SuiteRunner

TYPE_CHECKING = False
if TYPE_CHECKING:
    from agent_kit.testing.suites import ProjectSuite


def keep_results(tests: ProjectTests, suites: list[ProjectSuite], call: Call) -> None:
    """Keep the results where the output names every test, so that the kit need not run them."""
    for suite in suites:
        if not agent_runs.is_plain_run(call.command, suite):
            continue
        ledger = Ledger(tests.project, suite)
        runner = SuiteRunner.in_project(tests.project, suite, tests.door)
        results = runner.results_in_output(_text_of(call.output))
        if results and not ids_with_status(results, "failed"):
            run = KnownRun(tests.snapshot(), results)
            run.is_whole = True
            ledger.add(run)
        else:  # it may pass now because a service has been started
            ledger.forget_failures_on(tests.snapshot())


def cover_edits(tests: ProjectTests, suites: list[ProjectSuite]) -> None:
    """Take a pass to cover the suites' edits and mend their failures. It cannot show a skip."""
    edits = untested_edits.load(tests.project)
    unowned = tests.unowned(edits)
    owned = [file for file in edits if file not in unowned]
    tests.mark_tested(edits, dict.fromkeys(suites, owned))
    for suite in suites:
        if not history.ids_with(tests.records_of(suite), "broken"):
            continue
        with history_file(suite.state_name).locked(tests.project) as state:
            records = history.read_records(state)
            for test_id in history.ids_with(records, "broken"):
                records[test_id].status = "passed"
            history.write_records(state, records)


def _text_of(output: object) -> str:
    if isinstance(output, dict):
        return "\n".join(part for part in output.values() if isinstance(part, str))
    return output if isinstance(output, str) else ""
