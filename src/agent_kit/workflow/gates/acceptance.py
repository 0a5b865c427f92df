"""Gates on the acceptance tests: red before the work, and green after it."""

from __future__ import annotations

import os

from agent_kit.step import Step, is_planned_as
from agent_kit.testing.question import Question
from agent_kit.testing.results import NOT_RUN, WHOLE, Result
from agent_kit.workflow import plain_words
from agent_kit.workflow.gates import GateResult, RedTests, failed, passed

TYPE_CHECKING = False
if TYPE_CHECKING:
    from agent_kit.workflow.evidence import Evidence, Results

MAX_COMMAND_LINES = 15


def tests_red(evidence: Evidence) -> GateResult:
    """Each step needs a test that fails on behaviour. Others beside it may pass already."""
    evidence.require_ids()
    change = evidence.run.change
    missing = []
    new_tests: dict[Step, Results] = {}
    for step in evidence.position.open_steps():
        if step.proof in ("document", "refactoring"):
            continue
        tests = _not_passing_at_start(evidence, step)
        if change.interrupted and step.id not in change.touched:
            if _was_seen_red(evidence, step):
                missing += tests_that_did_not_run(evidence, step, evidence.results)
        elif tests:
            new_tests[step] = tests
            missing += _faults_in_red_tests(tests)
        elif step.priority == "must":
            fault = (
                f"Step {step.id} has no new test that runs. Write it in {', '.join(step.tests)}."
            )
            missing += with_command_failure(evidence.results, [fault])
    result = GateResult(missing)
    files = _test_files(evidence, new_tests)
    # Even if the gate fails, so that after an override the rest are still locked.
    result.red_tests = _red_tests(evidence, new_tests, files)
    if not missing:
        result.files_to_format = [file for file in files if file not in evidence.locked_files]
    return result


def _not_passing_at_start(evidence: Evidence, step: Step) -> Results:
    tests = evidence.tests_of(step)
    start = evidence.at_start(Question(tests))
    return {test: result for test, result in tests.items() if not start.has_passed(test)}


def _was_seen_red(evidence: Evidence, step: Step) -> bool:
    return any(step.has_test(test, file) for test, file in evidence.run.acceptance.seen_red.items())


def _is_red(test: str, result: Result) -> bool:
    """Tell whether a test ran, and failed on the behaviour that it checks."""
    has_run = test != result.file and result.detail != NOT_RUN
    return result.status == "failed" and has_run and result.failure == "behaviour"


def _faults_in_red_tests(tests: Results) -> list[str]:
    any_fails = any(result.status == "failed" for result in tests.values())
    faults = []
    for test, result in tests.items():
        if _is_red(test, result) or (result.status == "passed" and any_fails):
            continue
        if result.status != "failed":
            faults.append(
                f"{test} is {result.status} before anything is built, so it proves nothing. "
                "Assert an answer that a stub gets wrong."
            )
        elif result.detail == NOT_RUN:
            faults.append(describe_failure(test, result))
        else:
            faults.append(
                f"{describe_failure(test, result)}\n  It must fail on behaviour: add a stub that "
                "it can call, and assert the real answer."
            )
    return faults


def _test_files(evidence: Evidence, new_tests: dict[Step, Results]) -> list[str]:
    files = []
    for step, tests in new_tests.items():
        for result in tests.values():
            if result.file:
                files.append(result.file)
            else:  # some runners name no file
                files += step.test_files()
    return [file for file in dict.fromkeys(files) if os.path.isfile(evidence.project.path(file))]


def _red_tests(evidence: Evidence, new_tests: dict[Step, Results], files: list[str]) -> RedTests:
    """Return the new red tests, with the earlier ones if those were locked."""
    acceptance = evidence.run.acceptance
    red = {}
    if acceptance.is_locked:
        red.update(acceptance.seen_red)
        files = list(dict.fromkeys(acceptance.files + files))
    for tests in new_tests.values():
        red.update({test: result.file for test, result in tests.items() if _is_red(test, result)})
    # A test may be renamed while its file is unlocked, but not vanish from a locked one.
    remaining = {
        test: file
        for test, file in red.items()
        if test in evidence.results or file in evidence.locked_files
    }
    return RedTests(remaining, files)


def one_test_green(evidence: Evidence) -> GateResult:
    evidence.require_ids()
    acceptance = evidence.run.acceptance
    rewritten = set(acceptance.files) - set(acceptance.seen_red.values())  # after an /unlock
    tests = {
        test: result
        for test, result in evidence.results.items()
        if test in acceptance.seen_red or result.file in rewritten
    }
    if green := [test for test, result in tests.items() if result.status == "passed"]:
        names = plain_words.check_names(list(tests))
        return passed("Works already:", *(f"  {names[test]}" for test in green))
    if not tests:
        fault = "No acceptance test passes yet. None of them ran."
        return GateResult(with_command_failure(evidence.results, [fault]))
    first = next(iter(tests))
    return failed(f"No acceptance test passes yet. {describe_failure(first, tests[first])}")


def describe_failure(test: str, result: Result) -> str:
    if result.detail == NOT_RUN:
        how = "did not run"
    elif result.status == "failed":
        how = "fails"
    elif result.status == "skipped":
        how = "is skipped, and has to run. Look for a skip, an expected failure or a focus."
    else:
        how = (
            "is flaky: it passed and failed on the same code. Mend it, or ask the person to type "
            "/step override REASON."
        )
    return "\n    ".join([f"{test} {how}", *result.detail.splitlines()[:4]])


def tests_that_did_not_run(evidence: Evidence, step: Step, results: Results) -> list[str]:
    """Return a fault for each test that has no result, though it was seen red or is planned."""
    absent = [
        test
        for test, file in evidence.run.acceptance.seen_red.items()
        if test not in results and step.has_test(test, file)
    ]
    if not absent:
        ran = evidence.tests_of(step, results)
        for planned in step.tests:
            if not any(is_planned_as(planned, test, result.file) for test, result in ran.items()):
                absent.append(planned)
    faults = [
        f"{test} did not run (step {step.id}). Write it, or look for a skip, a deselection or a "
        "changed test command."
        for test in absent
    ]
    return with_command_failure(results, faults)


def with_command_failure(results: Results, faults: list[str]) -> list[str]:
    """Put a failure outside the tests, such as a linter's, ahead of faults about absent tests.

    If no test ran at all, it is the only fault that is known to be true.
    """
    failures = {
        test: result
        for test, result in results.items()
        if test.startswith(WHOLE) and result.status == "failed"
    }
    if not faults or not failures:
        return faults
    stopped_all = len(failures) == len(results)
    how = "fails before any test runs. Mend that first:"
    if not stopped_all:
        how = "fails outside any test, which may keep some from running:"
    causes = [
        "\n    ".join([f"{test} {how}", *result.detail.splitlines()[:MAX_COMMAND_LINES]])
        for test, result in failures.items()
    ]
    if stopped_all:
        return causes
    return causes + faults
