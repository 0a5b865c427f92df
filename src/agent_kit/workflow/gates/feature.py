"""Gates on a feature: its preview, and a test for each acceptance criterion."""

from __future__ import annotations

import os

from agent_kit.files import read_text
from agent_kit.step import Step
from agent_kit.testing.question import Question
from agent_kit.workflow.gates import GateResult, doubt, failed, passed
from agent_kit.workflow.gates.acceptance import describe_failure, with_command_failure

TYPE_CHECKING = False
if TYPE_CHECKING:
    from agent_kit.testing.question import Answer
    from agent_kit.workflow.evidence import Evidence, Results


def preview_ready(evidence: Evidence) -> GateResult:
    path = ""
    for (file,) in evidence.run.notes.of_kind("preview"):
        path = os.path.abspath(file)
    if not path.endswith(".html") or "<" not in read_text(path):
        command = evidence.project.command("note preview FILE.html")
        return failed(f"Write the preview, then run `{command}`.")
    if evidence.code_changed_in_run():
        return failed(
            "The preview is to throw away: keep it outside the project, and change no code yet."
        )
    return passed(f"Open {path}. Type /step and the option you want; then /step to go on.")


def criteria_noted(evidence: Evidence) -> GateResult:
    if criteria := evidence.run.notes.of_kind("criterion"):
        return passed(*(f"{criterion} ({planned})" for criterion, planned in criteria))
    command = evidence.project.command("note criterion 'WHAT MUST HOLD' FILE::TEST")
    return failed(f"No acceptance criterion is noted. For each one, run `{command}`.")


def criteria_met(evidence: Evidence) -> GateResult:
    evidence.require_ids()
    criteria = evidence.run.notes.of_kind("criterion")
    tests_by_plan = {
        planned: evidence.tests_of(Step.of_tests([planned])) for _, planned in criteria
    }
    green = [tests for tests in tests_by_plan.values() if not _not_passing(tests)]
    old = _on_old_code(evidence, [test for tests in green for test in tests])
    missing = []
    shown = []
    used: set[str] = set()
    for criterion, planned in criteria:
        tests = tests_by_plan[planned]
        proof = [test for test in tests if old.is_known_not_to_pass(test)]
        proof = [test for test in proof if _has_body(evidence, test)]
        if fault := _fault(evidence, planned, tests, proof, old):
            missing.append(f'"{criterion}": {fault}')
        elif used.issuperset(proof):
            missing.append(
                f'"{criterion}" needs a test of its own; {planned} already stands for another.'
            )
        elif any(test in old.results for test in proof):
            shown.append(f"{criterion}: {planned} went from red to green.")
        else:
            shown.append(f"{criterion}: {planned} passes, and did not load on the old code.")
        used.update(proof)
    return GateResult(missing, shown)


def _on_old_code(evidence: Evidence, tests: list[str]) -> Answer:
    old = evidence.on_old_code(Question(tests), evidence.suites.start_tree)
    # A file that imports something new does not make an old test in it a new one.
    unloaded = [test for test in tests if test not in old.results and test not in old.doubts]
    start = evidence.at_start(Question(unloaded))
    for test in unloaded:
        if start.has_passed(test):
            old.results[test] = start.results[test]
        elif test in start.doubts:
            old.doubts[test] = start.doubts[test]
    return old


def _fault(evidence: Evidence, planned: str, tests: Results, proof: list[str], old: Answer) -> str:
    if not tests:
        file = planned.partition("::")[0]
        if file in evidence.results:
            return f"{planned} did not run: {describe_failure(file, evidence.results[file])}"
        fault = f"{planned} did not run."
        return "\n".join(with_command_failure(evidence.results, [fault]))
    if not_passing := _not_passing(tests):
        return f"{planned} does not pass: {describe_failure(not_passing[0], tests[not_passing[0]])}"
    if proof:
        return ""
    if doubts := {test: old.doubts[test] for test in tests if test in old.doubts}:
        return doubt.about_old_code(evidence, doubts, evidence.suites.start_tree)
    return f"{planned} passes on the old code or asserts nothing, so it proves nothing."


def _not_passing(tests: Results) -> list[str]:
    return [test for test, result in tests.items() if result.status != "passed"]


def _has_body(evidence: Evidence, test: str) -> bool:
    """An empty test fails on the old code too, if its file imports the new."""
    from agent_kit.testing import test_files

    file = evidence.results[test].file
    return not test_files.is_empty_test(file, test, read_text(evidence.project.path(file)))
