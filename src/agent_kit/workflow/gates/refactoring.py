"""Gates on a refactoring: the tests are as they were, and give the results that they gave."""

from __future__ import annotations

from agent_kit.journal import trees
from agent_kit.testing.question import Question
from agent_kit.testing.results import WHOLE, function_of, renamed_cases
from agent_kit.wording import listed
from agent_kit.workflow.gates import (
    NOT_CHECKED,
    GateResult,
    doubt,
    failed,
    passed,
    receipts,
    regressions,
)
from agent_kit.workflow.gates.acceptance import describe_failure

TYPE_CHECKING = False
if TYPE_CHECKING:
    from agent_kit.workflow.evidence import Evidence, Results


def tests_untouched(evidence: Evidence) -> GateResult:
    start = evidence.suites.start_tree
    changed = evidence.changed_code(start)
    if not changed:
        return failed("No code has changed yet.")
    edited = trees.changed_code(evidence.project, start, evidence.suites.with_new_tests(start))
    followed = _followed(evidence) if edited else []
    if rewritten := [file for file in edited if file not in followed]:
        return failed(
            "A refactoring changes no test, except to follow a new name, place or signature, and "
            f"those in {listed(rewritten)} changed in more than that. Put the rest back as it was."
        )
    return passed(f"Changed: {listed(changed)}.")


def _followed(evidence: Evidence) -> list[str]:
    """List the test files whose edits only follow a rename."""
    from agent_kit.verify.old_tree import OldTestsTree

    return OldTestsTree(receipts.change_of(evidence)).followed


def _renamed_tests(evidence: Evidence, before: Results, after: Results) -> set[str]:
    """Return the old and new ids that follow a rename, if as many of them pass as did."""
    if before.keys() == after.keys():
        return set()
    followed = _followed(evidence)
    gone = [test for test in before if test not in after and before[test].file in followed]
    come = [test for test in after if test not in before and after[test].file in followed]
    if sorted(before[test].status for test in gone) != sorted(after[test].status for test in come):
        return set()
    return {*gone, *come}


def same_results(evidence: Evidence) -> GateResult:
    from agent_kit.testing import ownership, test_files

    after = evidence.results
    start = evidence.at_start(Question.whole())
    if start.doubts:
        failing = {test: cause for test, cause in start.doubts.items() if _fails(after, test)}
        return failed(doubt.about_start(evidence, {**failing, **start.doubts}))
    left_out = evidence.suites.left_out
    before = {
        test: result
        for test, result in start.results.items()
        if test in after or not any(suite.holds(result.file) for suite in left_out)
    }
    if not any(result.status == "passed" for result in before.values()):
        return failed(
            "No test passed before, so nothing would show a change. Ask the person for /harden "
            "first."
        )
    renamed = _renamed_tests(evidence, before, after)
    other_cases = renamed_cases(before, after) - renamed
    if changes := _changes(before, after, renamed | other_cases) or doubt.about_runs_cut_short(
        evidence
    ):
        return GateResult(changes)
    if unowned := list(filter(test_files.language_of, regressions.unowned_changes(evidence))):
        return failed(
            f"Could not tell. {ownership.nothing_tests(unowned)} {ownership.REMEDY} If not, put "
            "it back, or ask them to type /step override REASON."
        )
    shown = _what_is_the_same(evidence, after) + regressions.not_checked(evidence)
    if functions := sorted(set(map(function_of, other_cases))):
        shown.append(f"{NOT_CHECKED} These ran other cases than before: {listed(functions, 3)}.")
    if start.is_unreached:
        shown.append(f"{NOT_CHECKED} No test was seen to load the project's code.")
    return receipts.add_findings(evidence, passed(*shown), is_strict=True)


def _fails(results: Results, test: str) -> bool:
    return test in results and results[test].status == "failed"


def _changes(before: Results, after: Results, renamed: set[str]) -> list[str]:
    """Describe each test that stands differently, with the failures first."""
    failures = []
    others = []
    for test in {**before, **after}:
        was = before[test].status if test in before else "absent"
        now = after[test].status if test in after else "absent"
        if was == now or test in renamed:
            continue
        change = f"{test}: {was} before, {now} now."
        if now == "failed":
            details = describe_failure(test, after[test]).splitlines()[1:]
            failures.append("\n".join([change, *details]))
        else:
            others.append(change)
    return failures + others


def _what_is_the_same(evidence: Evidence, results: Results) -> list[str]:
    named = [test for test in results if not test.startswith(WHOLE)]
    lines = []
    if named:
        lines.append(f"The same {len(named)} tests give the same results.")
    for test in results.keys() - named:
        suite = evidence.suites.suite_of(test)
        if results[test].status == "passed":
            lines.append(f"{suite} passes as it did, and its exit status is all that the kit had.")
    if failing := [test for test in results if _fails(results, test)]:
        lines.append(f"Failing before and now: {listed(failing, 5)}.")
    return lines
