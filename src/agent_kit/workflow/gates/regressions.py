"""Gates on the whole suite: whatever should pass has to."""

from __future__ import annotations

from agent_kit.guard import locks
from agent_kit.journal import watch
from agent_kit.journal.state import WATCH
from agent_kit.step import Step
from agent_kit.testing.results import NOT_RUN, Result
from agent_kit.wording import listed
from agent_kit.workflow.gates import GateResult, failed, passed
from agent_kit.workflow.gates.acceptance import describe_failure, tests_that_did_not_run

TYPE_CHECKING = False
if TYPE_CHECKING:
    from agent_kit.workflow.evidence import Evidence, Results


def no_regression(evidence: Evidence) -> GateResult:
    results = evidence.results
    shown = []
    if results and not evidence.position.kind.has_clock:  # a day's cards count acceptance checks
        shown.append(f"{_count(results)}.")
        if removed := _passed_and_gone(evidence, results):
            shown.append(f"Passed before, and now removed or renamed: {listed(list(removed))}.")
    return GateResult(find_regressions(evidence, results), shown)


def suite_passes_clean(evidence: Evidence) -> GateResult:
    results = evidence.run_tests(evidence.head_checkout)
    if missing := find_regressions(evidence, results):
        return failed(
            "In a clean checkout of HEAD (is something uncommitted or ignored?):", *missing
        )
    if any(result.status == "passed" for result in results.values()):
        outcome = passed(f"In a clean checkout, {_count(results)}.")
    else:
        outcome = failed("No test passes in a clean checkout of HEAD.")
    outcome.test_results = results
    return outcome


def find_regressions(evidence: Evidence, results: Results) -> list[str]:
    """Return a fault for each test that should pass by now and does not."""
    steps = evidence.position.steps
    state = evidence.run.steps
    proven = [step for step in steps if step.id in state.done and step.id not in state.waived]
    owners: dict[str, list[Step]] = {}
    for step in steps:
        for test in evidence.tests_of(step, results):
            owners.setdefault(test, []).append(step)
    faults = _tampering(evidence)
    for test, result in results.items():
        if result.status == "passed":
            continue
        if _should_pass(evidence, test, result, owners.get(test, []), proven):
            faults.append(describe_failure(test, result))
    for step in proven:
        faults += tests_that_did_not_run(evidence, step, results)
    edited = set(evidence.code_changed_in_run())
    gone = _passed_and_gone(evidence, results)
    deselected = [test for test, result in gone.items() if result.file not in edited]
    if deselected and not faults:
        faults.append(
            f"Passed at the start and no longer run: {listed(deselected, 5)}. Undo the deselection."
        )
    return faults


def _passed_and_gone(evidence: Evidence, results: Results) -> Results:
    return {
        test: result
        for test, result in evidence.results_at_start.items()
        if result.status == "passed" and test not in results
    }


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
    evidence: Evidence, test: str, result: Result, owners: list[Step], proven: list[Step]
) -> bool:
    """Tell whether a test has to pass by now. `owners` are the steps that it belongs to."""
    run = evidence.run
    was_red = test in run.acceptance.seen_red
    unbuilt = [step for step in owners if step not in proven]
    if was_red and any(step.id in run.change.touched and not step.cut for step in unbuilt):
        return False  # a change reopened it, though a proven step may share its file
    if any(step in proven for step in owners):
        return True
    if evidence.passed_at_start(test) and not was_red:
        return True
    if result.detail == NOT_RUN:
        return not any(step.cut for step in unbuilt)
    is_new = test not in evidence.results_at_start
    return is_new and not unbuilt and result.status != "skipped"


def _count(results: Results) -> str:
    statuses = [result.status for result in results.values()]
    count = f"{statuses.count('passed')} of {len(statuses)} tests pass"
    if skipped := statuses.count("skipped"):
        return f"{count} ({skipped} skipped)"
    return count
