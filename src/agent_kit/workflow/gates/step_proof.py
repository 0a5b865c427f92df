"""The gate on one step of the plan, which has one of three kinds of proof.

tests        they fail without the step's change, and pass with it
refactoring  its code has changed, and no test expects another answer or has gone
document     only prose has changed
"""

from __future__ import annotations

from agent_kit.journal import trees
from agent_kit.testing.question import Question
from agent_kit.wording import listed
from agent_kit.workflow.gates import NOT_CHECKED, GateResult, doubt, earlier_work, failed, passed
from agent_kit.workflow.gates.acceptance import describe_failure, tests_that_did_not_run
from agent_kit.workflow.gates.changes import files_of_step
from agent_kit.workflow.gates.fix import is_wrong_answer

TYPE_CHECKING = False
if TYPE_CHECKING:
    from agent_kit.workflow.evidence import Evidence, Results


def step_green(evidence: Evidence) -> GateResult:
    step = evidence.step
    if step.proof == "document" and not step.tests:
        return _document(evidence)
    evidence.require_ids()
    tests = evidence.tests_of(step)
    not_passing = {test: result for test, result in tests.items() if result.status != "passed"}
    if not_passing:
        return GateResult([describe_failure(test, result) for test, result in not_passing.items()])
    if absent := tests_that_did_not_run(evidence, step, evidence.results):
        return GateResult(absent)
    if any(test in evidence.run.acceptance.seen_red for test in tests):
        return _proved("tests")
    if step.proof != "tests":
        return _without_new_behaviour(evidence, tests)
    return _compare_with_old_code(evidence, tests)


def _proved(kind: str, *shown: str) -> GateResult:
    result = passed(*shown)
    result.step_proof = kind
    return result


def _compare_with_old_code(evidence: Evidence, tests: Results) -> GateResult:
    """No gate saw them red. The stubs are tried too, as an earlier step may have solved it."""
    step = evidence.step
    base = _base(evidence)
    doubts = {}
    for tree in (base, *evidence.run.baselines.stub_trees[:1]):
        old = evidence.on_old_code(Question(tests), tree, step.test_files())
        if red := [test for test in tests if old.is_known_not_to_pass(test)]:
            return _proved(
                "tests", f"Failing without this step, and passing now: {listed(red, 3)}."
            )
        doubts.update(old.doubts)
    if work := earlier_work.seen_to_matter(evidence, step):
        # Code cannot tell that old tests are about this step. It has only the plan's word.
        kind = "earlier" if step.is_built_earlier else "tests"
        shown = f"It was built earlier, {work.origin}. Failing without that: {listed(work.red, 3)}."
        result = _proved(kind, shown)
        result.earlier_work = work
        return result
    if doubts:
        return failed(doubt.about_old_code(evidence, doubts, base))
    if step.has_only_prose and not evidence.changed_code(base):
        return _document(evidence)
    if step.is_built_earlier:
        return failed(
            f"Step {step.id}'s tests pass without the last commits to its paths too. Add one that "
            "fails without its work, or ask the person to type /step override REASON."
        )
    return failed(
        f"Step {step.id}'s tests pass without its change too, so they prove nothing. Add one that "
        "fails on the old code. If the step was committed before, or adds no behaviour, say so "
        'under it in PLAN.md: "- Proof: built earlier", "- Proof: refactoring" or '
        '"- Proof: document".'
    )


def _base(evidence: Evidence) -> str:
    if evidence.base == evidence.run.baselines.start_tree:
        return evidence.suites.start_tree
    return evidence.base


def _without_new_behaviour(evidence: Evidence, tests: Results) -> GateResult:
    step = evidence.step
    base = _base(evidence)
    work = None
    if not files_of_step(step, evidence.changed_code(base)):
        if step.proof == "document":
            return _document(evidence)
        work = next(earlier_work.candidates(evidence, step), None)
        if not work:
            return failed(f"No code has changed yet in {', '.join(step.paths)}.")
        base = work.tree_without
    result = _keeps_its_answers(evidence, tests, base)
    result.earlier_work = work
    return result


def _keeps_its_answers(evidence: Evidence, tests: Results, base: str) -> GateResult:
    """A test may follow a new name. It may not expect another answer, or go."""
    edited = trees.changed_code(evidence.project, base, evidence.suites.with_new_tests(base))
    in_edited = [test for test, result in evidence.results.items() if result.file in edited]
    old = evidence.on_old_code(Question({**tests, **dict.fromkeys(in_edited)}), base)
    before = evidence.suites.ask(base, Question([], edited))
    if doubts := {**old.doubts, **before.doubts}:
        return failed(doubt.about_old_code(evidence, doubts, base))
    way_on = 'If the step is meant to change behaviour, write "- Proof: tests" under it in PLAN.md.'
    for test in [*tests, *in_edited]:
        if test in old.results and is_wrong_answer(old.results[test]):
            return failed(f"{test} expects another answer than the old code gave. {way_on}")
    passing = [test for test in in_edited if evidence.results[test].status == "passed"]
    passed_before = [test for test, result in before.results.items() if result.file in edited]
    passed_before = list(filter(before.has_passed, passed_before))
    if len(passing) < len(passed_before):
        gone = [test for test in passed_before if test not in passing]
        return failed(f"Passed before, and now gone or not passing: {listed(gone)}. {way_on}")
    shown = [f"Passing after it: {listed(list(tests), 3)}."]
    if edited:
        shown.append(f"{NOT_CHECKED} These tests were edited with it: {listed(edited, 3)}.")
    return _proved("refactoring", *shown)


def _document(evidence: Evidence) -> GateResult:
    step = evidence.step
    base = _base(evidence)
    if code := files_of_step(step, evidence.changed_code(base)):
        return failed(
            f"Step {step.id} is a document, and it changes code too: {listed(code)}. Name the "
            'tests of that code on a line "- Tests:" under it.'
        )
    files = files_of_step(step, evidence.changed_files(base))
    work = None
    if not files and (work := next(earlier_work.candidates(evidence, step), None)):
        files = work.files
    if not files:
        return failed(
            f"Nothing is written yet in {', '.join(step.paths)}. If it was committed before, say "
            'so under the step in PLAN.md: "- Proof: built earlier".'
        )
    result = _proved("document", f"Written: {listed(files, 5)}.")
    result.earlier_work = work
    return result
