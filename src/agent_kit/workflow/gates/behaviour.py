"""Gates that compare the tests' results on the old code and the new."""

from __future__ import annotations

import os
import re

from agent_kit.files import read_text, write_bytes
from agent_kit.step import Step
from agent_kit.wording import listed
from agent_kit.workflow.gates import GateResult, failed, passed
from agent_kit.workflow.notes import Fault

TYPE_CHECKING = False
if TYPE_CHECKING:
    from agent_kit.workflow.evidence import Evidence, Results

_PLACE_IN_TRACE = r'^(\S+):\d+: |File "(.+?)", line'
_UNKNOWN_NAME = r"([\w$.]+)'? is not (?:defined|a function)"


def _passing(results: Results) -> list[str]:
    return [test for test, result in results.items() if result.status == "passed"]


def fails_on_old_code(evidence: Evidence) -> GateResult:
    candidates = [test for test in _passing(evidence.results) if _shows_a_fault(evidence, test)]
    if not candidates:
        return failed(
            "No test fails on the old code and passes on the new. Write one that shows the fault "
            "through code that was already there, then make it pass. The old code is the working "
            "tree as it was when the command was typed."
        )
    in_copy = evidence.results_in_copy
    passing_in_copy = set(_passing(in_copy))
    proof = [test for test in candidates if test in passing_in_copy]
    if not proof:
        details = (result.detail for result in in_copy.values() if result.status == "failed")
        return failed(
            f"{candidates[0]} fails in any clean checkout, with the fix too, so it shows nothing. "
            f"Make it independent of the files that git ignores.\n{next(details, '')}"
        )
    if len(proof) == 1:
        return passed(f"{proof[0]} fails on the old code and passes now.")
    return passed(f"{listed(proof, 3)} fail on the old code and pass now.")


def _shows_a_fault(evidence: Evidence, test: str) -> bool:
    """Tell whether a test fails on the old code, other than by asking it for something new."""
    from agent_kit.testing import test_files

    file = evidence.results[test].file
    old = evidence.results_on_old_code
    result = old.get(test) or old.get(file)  # a file that does not load has one result
    if not result or result.status != "failed":
        return False
    places = ["".join(groups) for groups in re.findall(_PLACE_IN_TRACE, result.detail)]
    if any(place != file and not test_files.belongs_to_tests(place) for place in places):
        return True  # the code itself crashed
    if test not in old:
        return False
    if unknown := re.search(_UNKNOWN_NAME, result.detail):
        # Some runners give only the test's line, so ask whether the test uses that name.
        name = unknown[1].rpartition(".")[2]
        return not re.search(rf"\b{re.escape(name)}\b", read_text(evidence.project.path(file)))
    return not test_files.is_load_error(result.detail)


def criteria_noted(evidence: Evidence) -> GateResult:
    if criteria := evidence.run.notes.of_kind("criterion"):
        return passed(*(f"{criterion} ({planned})" for criterion, planned in criteria))
    command = evidence.project.command("note criterion 'WHAT MUST HOLD' FILE::TEST")
    return failed(f"No acceptance criterion is noted. For each one, run `{command}`.")


def criteria_met(evidence: Evidence) -> GateResult:
    missing = []
    shown = []
    used: set[str] = set()
    for criterion, planned in evidence.run.notes.of_kind("criterion"):
        tests = evidence.tests_of(Step.of_tests([planned]))
        proof = [test for test in tests if _was_red(evidence, test) and _has_body(evidence, test)]
        if not tests:
            missing.append(f'"{criterion}": {planned} did not run.')
        elif len(_passing(tests)) < len(tests):
            missing.append(f'"{criterion}": {planned} does not pass.')
        elif not proof:
            missing.append(
                f'"{criterion}": {planned} passes on the old code or asserts nothing, so it proves '
                "nothing."
            )
        elif used.issuperset(proof):
            missing.append(
                f'"{criterion}" needs a test of its own; {planned} already stands for another.'
            )
        elif any(test in evidence.results_on_old_code for test in proof):
            shown.append(f"{criterion}: {planned} went from red to green.")
        else:
            shown.append(f"{criterion}: {planned} passes, and did not load on the old code.")
        used.update(proof)
    return GateResult(missing, shown)


def _was_red(evidence: Evidence, test: str) -> bool:
    if result := evidence.results_on_old_code.get(test):
        return result.status == "failed"
    # Its file imports something new, which does not make an old test in it a new one.
    return not evidence.passed_at_start(test)


def _has_body(evidence: Evidence, test: str) -> bool:
    """An empty test fails on the old code too, if its file imports the new."""
    from agent_kit.testing import test_files

    file = evidence.results[test].file
    return not test_files.is_empty_test(file, test, read_text(evidence.project.path(file)))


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


def tests_untouched(evidence: Evidence) -> GateResult:
    from agent_kit.testing import test_files

    changed = evidence.code_changed_in_run()
    files_with_tests = {result.file for result in evidence.results_at_start.values()}
    edited = []
    for file in changed:
        # Where tests are kept in the source file, only their results can be compared.
        is_test_file = file in files_with_tests and not test_files.keeps_tests_in_source(file)
        if is_test_file or test_files.belongs_to_tests(file):
            edited.append(file)
    if edited:
        return failed(
            f"A refactoring changes no test, and these changed: {listed(edited)}. Put them back."
        )
    if not changed:
        return failed("No code has changed yet.")
    return passed(f"Changed: {listed(changed)}.")


def same_results(evidence: Evidence) -> GateResult:
    before = {test: result.status for test, result in evidence.results_at_start.items()}
    after = {test: result.status for test, result in evidence.results.items()}
    if "passed" not in before.values():
        return failed(
            "No test passed before, so nothing would show a change. Ask the person for /harden "
            "first."
        )
    missing = [
        f"{test}: {before.get(test, 'absent')} before, {after.get(test, 'absent')} now."
        for test in {**before, **after}
        if before.get(test) != after.get(test) and not _needs_ignored_files(evidence, test)
    ]
    return GateResult(missing, [f"The same {len(before)} tests give the same results."])


def _needs_ignored_files(evidence: Evidence, test: str) -> bool:
    """Tell whether a test passes here, but in no clean checkout of the old code or the new."""
    before = evidence.results_at_start.get(test)
    here = evidence.results.get(test)
    if not before or before.status == "passed" or not here or here.status != "passed":
        return False
    in_copy = evidence.results_in_copy.get(test)
    return in_copy is not None and in_copy.status == before.status


def fault_caught(evidence: Evidence) -> GateResult:
    faults = [Fault(*words) for words in evidence.run.notes.of_kind("fault")]
    if not faults:
        command = evidence.project.command("note fault FILE OLD NEW")
        return failed(f"No fault is noted. Run `{command}`.")
    start_tree = evidence.run.baselines.start_tree
    old_tests = _passing(evidence.results_at_start)
    missing = []
    shown = []
    catches_more = False
    for fault in faults:
        if _tests_that_catch(evidence, fault, start_tree, old_tests):
            shown.append(f"{fault} was caught already.")
            continue
        new_tests = _passing(evidence.results_in_copy)
        if catchers := _tests_that_catch(evidence, fault, evidence.tree, new_tests):
            catches_more = True
            shown.append(f"{fault} survived before, and {listed(catchers, 2)} now catches it.")
        else:
            missing.append(
                f"{fault} still survives. Add a test that passes now, in a clean checkout too, and "
                "would fail then."
            )
    if not missing and not catches_more:
        return failed("The old tests catch every noted fault. Note one that they miss.")
    return GateResult(missing, shown)


def _tests_that_catch(evidence: Evidence, fault: Fault, tree: str, passing: list[str]) -> list[str]:
    """Return those of the passing tests that stop passing with the fault, in a scratch copy."""
    name, text = fault.inject(evidence.project, tree)
    root = evidence.check_out(tree)
    path = os.path.join(root, name)
    write_bytes(path, os.fsencode(text), os.stat(path).st_mode & 0o777)
    results = evidence.run_tests_and_remove(root)
    return [test for test in passing if test not in results or results[test].status == "failed"]
