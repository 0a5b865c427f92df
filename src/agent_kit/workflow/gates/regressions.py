"""Gates on the whole suite: whatever should pass has to."""

from __future__ import annotations

from agent_kit.guard import locks
from agent_kit.journal import watch
from agent_kit.journal.state import WATCH
from agent_kit.step import Step
from agent_kit.testing.results import NOT_RUN, WHOLE, Result, renamed_cases
from agent_kit.wording import listed
from agent_kit.workflow import status
from agent_kit.workflow.gates import NOT_CHECKED, GateResult, doubt, failed, passed, receipts
from agent_kit.workflow.gates.acceptance import describe_failure, tests_that_did_not_run

TYPE_CHECKING = False
if TYPE_CHECKING:
    from agent_kit.testing.question import Answer
    from agent_kit.workflow.evidence import Evidence, Results


def no_regression(evidence: Evidence) -> GateResult:
    results = evidence.results
    start = _relevant_start(evidence, results)
    shown = []
    if results and not evidence.position.kind.has_clock:  # a day's cards count acceptance checks
        shown.append(f"{_count(evidence, results)}.")
        red = [test for test, result in results.items() if result.status == "failed"]
        if red_already := [test for test in red if start.is_known_not_to_pass(test)]:
            shown.append(f"Failing before this change too: {listed(red_already, 5)}.")
        shown += not_checked(evidence)
    return receipts.add_findings(evidence, GateResult(_faults(evidence, results, start), shown))


def not_checked(evidence: Evidence) -> list[str]:
    """Return a line for whatever the results do not speak for."""
    from agent_kit.testing import ownership

    lines = []
    if unowned := unowned_changes(evidence):
        lines.append(f"{NOT_CHECKED} {ownership.nothing_tests(unowned)}")
    for test, result in evidence.results.items():
        if test.startswith(WHOLE) and result.status == "failed":
            suite = evidence.suites.suite_of(test)
            lines.append(
                f"{NOT_CHECKED} A step of {suite} that is no test fails, as it did before."
            )
    if left_out := evidence.suites.left_out:
        lines.append(f"Not run, as none of its code changed: {listed(list(map(str, left_out)))}.")
    return lines


def unowned_changes(evidence: Evidence) -> list[str]:
    return evidence.suites.tests.unowned(evidence.changed_code(evidence.suites.start_tree))


def suite_passes_clean(evidence: Evidence) -> GateResult:
    results = evidence.suites.in_copy(evidence.head_copy, evidence.run.acceptance.still_red)
    if missing := find_regressions(evidence, results):
        return failed(
            "In a clean checkout of HEAD (is something uncommitted or ignored?):", *missing
        )
    if any(result.status == "passed" for result in results.values()):
        outcome = passed(f"On a fresh copy of the work, {_count(evidence, results)}.")
        outcome.shown += status.tests_beside_checks(evidence.position, results)
    else:
        outcome = failed("No test passes in a clean checkout of HEAD.")
    outcome.test_results = results
    return outcome


def find_regressions(evidence: Evidence, results: Results) -> list[str]:
    """Return a fault for each test that should pass by now and does not."""
    return _faults(evidence, results, _relevant_start(evidence, results))


def _relevant_start(evidence: Evidence, results: Results) -> Answer:
    """Return how it stood with the tests that do not pass now, and with any that may be gone."""
    from agent_kit.workflow.gates import missing_tests

    question = missing_tests.where_to_look(evidence, results)
    question.tests = [test for test, result in results.items() if result.status != "passed"]
    return evidence.at_start(question)


def _faults(evidence: Evidence, results: Results, start: Answer) -> list[str]:
    steps = evidence.position.steps
    state = evidence.run.steps
    proven = [step for step in steps if step.id in state.done and step.id not in state.waived]
    owners: dict[str, list[Step]] = {}
    for step in steps:
        for test in evidence.tests_of(step, results):
            owners.setdefault(test, []).append(step)
    faults = _tampering(evidence) + _locked_without_ids(evidence, results)
    for test, result in results.items():
        if result.status == "passed":
            continue
        if _should_pass(evidence, start, test, result, owners.get(test, []), proven):
            faults.append(describe_failure(test, result))
    for step in proven:
        faults += tests_that_did_not_run(evidence, step, results)
    if faults:
        return faults
    edited = set(evidence.changed_code(evidence.suites.start_tree))
    gone = _passed_and_gone(start, results)
    left_out = evidence.suites.left_out
    deselected = [
        test
        for test, result in gone.items()
        if result.file not in edited and not any(suite.holds(result.file) for suite in left_out)
    ]
    if deselected:
        return [
            f"Passed at the start and no longer run: {listed(deselected, 5)}. Undo the deselection."
        ]
    if doubts := _doubts_that_matter(start, results, edited):
        return [doubt.about_start(evidence, doubts)]
    if steps:  # whose tests are red by design, and are each looked for once they are built
        return []
    return doubt.about_runs_cut_short(evidence)


def _doubts_that_matter(start: Answer, results: Results, edited: set[str]) -> dict[str, str]:
    """Leave out the doubts about edited test files, from which a test may fairly be removed."""
    doubts = {}
    for key, cause in start.doubts.items():
        result = results.get(key)
        is_settled = result and result.status == "passed" and result.file in edited
        if key not in edited and not is_settled:
            doubts[key] = cause
    # The failures come first, since the message is about the first.
    failing = {key: doubts[key] for key in doubts if key in results and results[key].detail}
    return {**failing, **doubts}


def _passed_and_gone(start: Answer, results: Results) -> Results:
    still_there = renamed_cases(start.results, results).union(results)
    return {
        test: result
        for test, result in start.results.items()
        if result.status == "passed" and test not in still_there and not test.startswith(WHOLE)
    }


def _locked_without_ids(evidence: Evidence, results: Results) -> list[str]:
    if not evidence.locked_files:
        return []
    faults = []
    for suite in evidence.suites.suites:
        whole = results.get(suite.display_id(WHOLE))
        files = evidence.suites.tests.locked_files_of(suite)
        if whole and whole.status == "passed" and files:
            faults.append(
                f"Could not tell whether the locked {listed(files, 3)} ran: {suite} names no "
                "single test. Have it print TAP or write JUnit XML."
            )
    return faults


def _tampering(evidence: Evidence) -> list[str]:
    """Return a fault for each locked test or guarded file that has been changed."""
    project = evidence.project
    faults = []
    if not evidence.side_build:
        for path, how in locks.broken(project, evidence.locked_files).items():
            faults.append(
                f"{path} is locked, but {how}. Restore it, or ask the person to type /unlock {path}"
            )
    if changed := watch.unresolved(WATCH.load(project)):
        faults.append(
            f"Guarded files are changed: {listed(changed)}. Run `{project.command('restore')}`."
        )
    return faults


def _should_pass(
    evidence: Evidence,
    start: Answer,
    test: str,
    result: Result,
    owners: list[Step],
    proven: list[Step],
) -> bool:
    """Tell whether a test has to pass by now. `owners` are the steps that it belongs to."""
    run = evidence.run
    was_red = test in run.acceptance.seen_red
    unbuilt = [step for step in owners if step not in proven]
    if was_red and any(step.id in run.change.touched and not step.cut for step in unbuilt):
        return False  # a change reopened it, though a proven step may share its file
    if any(step in proven for step in owners):
        return True
    if test.startswith(WHOLE) and not owners and _is_all_that_ran(evidence, test):
        return True  # if it failed at the start too, it says nothing of what else has broken
    if start.has_passed(test) and not was_red:
        return True
    if result.detail == NOT_RUN:
        return not any(step.cut for step in unbuilt)
    if result.status == "flaky" and test in start.doubts:
        return True
    if test.startswith(WHOLE) and _fails_in_another_way(start.results.get(test), result):
        return not evidence.position.steps
    is_new = test not in start.results and test not in start.doubts
    return is_new and not unbuilt and result.status != "skipped"


def _fails_in_another_way(old: Result | None, new: Result) -> bool:
    from agent_kit.testing import history

    return old is not None and bool(old.detail) and not history.is_same_failure(old, new)


def _is_all_that_ran(evidence: Evidence, test: str) -> bool:
    return test in evidence.results and evidence.suites.is_exit_status(test)


def _count(evidence: Evidence, results: Results) -> str:
    statuses = [result.status for test, result in results.items() if not test.startswith(WHOLE)]
    parts = []
    if statuses:
        parts.append(f"{statuses.count('passed')} of {len(statuses)} tests pass")
    if skipped := statuses.count("skipped"):
        parts[0] += f" ({skipped} skipped)"
    for suite in evidence.suites.suites:
        whole = results.get(suite.display_id(WHOLE))
        if whole and whole.status == "passed":
            parts.append(f"{suite} passes, by its exit status alone")
    return "; ".join(parts)
