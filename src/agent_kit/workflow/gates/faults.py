"""The gate on hardening: a fault that the old tests missed is caught by the new."""

from __future__ import annotations

from agent_kit.errors import KitError
from agent_kit.testing.question import Question
from agent_kit.wording import listed
from agent_kit.workflow.gates import GateResult, doubt, failed
from agent_kit.workflow.gates.acceptance import with_command_failure
from agent_kit.workflow.notes import Fault

TYPE_CHECKING = False
if TYPE_CHECKING:
    from agent_kit.workflow.evidence import Evidence, Results


def fault_caught(evidence: Evidence) -> GateResult:
    faults = [Fault(*words) for words in evidence.run.notes.of_kind("fault")]
    if not faults:
        command = evidence.project.command("note fault FILE OLD NEW")
        return failed(f"No fault is noted. Run `{command}`.")
    start = evidence.at_start(Question.whole())
    if start.doubts:
        return failed(doubt.about_start(evidence, start.doubts))
    _control(evidence)
    missing = []
    shown = []
    catches_more = False
    for fault in faults:
        if _tests_that_catch(evidence, fault, evidence.suites.start_tree, start.results):
            shown.append(f"{fault} was caught already.")
        elif catchers := _tests_that_catch(evidence, fault, evidence.tree, evidence.results):
            catches_more = True
            shown.append(f"{fault} survived before, and {listed(catchers, 2)} now catches it.")
        else:
            missing.append(
                f"{fault} still survives. Add a test that passes now, and would fail then."
            )
    missing = with_command_failure(evidence.results, missing)
    if not missing and not catches_more:
        return failed("The old tests catch every noted fault. Note one that they miss.")
    return GateResult(missing, shown)


def _control(evidence: Evidence) -> None:
    """Raise unless a copy with no fault in it behaves as the real tree does."""
    from agent_kit.testing.control import Trial

    suites = evidence.suites
    for suite, results in suites.by_suite.items():
        trial = Trial(suites.bench, suite, results, evidence.tree)
        if results and (cause := trial.control_everything()):
            raise KitError(
                f"Could not tell. A fault is injected only in a scratch copy, and {cause}. Make "
                "the tests independent of where the project is, or ask the person to type /step "
                "override REASON."
            )


def _tests_that_catch(evidence: Evidence, fault: Fault, tree: str, results: Results) -> list[str]:
    """Return those of the passing tests that stop passing with the fault, in a scratch copy."""
    name, text = fault.inject(evidence.project, tree)
    copy = evidence.suites.bench.copy_at(tree)
    copy.write(name, text)
    red = {test for test, result in results.items() if result.status != "passed"}
    with_fault = evidence.suites.in_copy(copy, red)
    return [
        test
        for test in results
        if test not in red and (test not in with_fault or with_fault[test].status == "failed")
    ]
