"""The gate on one step of the plan. A step says what kind of proof it has.

tests        they fail without the step's change, and pass with it
refactoring  its code has changed, and its tests pass as they did
document     only prose has changed
earlier      like tests, for work that was committed before the run
"""

from __future__ import annotations

from agent_kit.testing.question import Question
from agent_kit.wording import listed
from agent_kit.workflow.gates import GateResult, doubt, earlier_work, failed, passed
from agent_kit.workflow.gates.acceptance import describe_failure, tests_that_did_not_run
from agent_kit.workflow.gates.changes import files_of_step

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
        result = _proved("tests", "It was built earlier. Its tests fail without that work.")
        result.earlier_work = work
        return result
    if doubts:
        return failed(doubt.about_old_code(evidence, doubts, base))
    if step.proof in ("refactoring", "document") or step.sounds_like_a_refactoring():
        return _without_new_behaviour(evidence, tests)
    if step.has_only_prose and not evidence.changed_code(base):
        return _document(evidence)
    return failed(
        f"Step {step.id}'s tests pass without its change too, so they prove nothing. Add one that "
        "fails on the old code. If the step is of another kind, say so under it in PLAN.md: "
        '"- Proof: refactoring", "- Proof: document" or "- Proof: built earlier".'
    )


def _base(evidence: Evidence) -> str:
    if evidence.base == evidence.run.baselines.start_tree:
        return evidence.suites.start_tree
    return evidence.base


def _without_new_behaviour(evidence: Evidence, tests: Results) -> GateResult:
    step = evidence.step
    result = _proved("refactoring", f"Passing before and after it: {listed(list(tests), 3)}.")
    if files_of_step(step, evidence.changed_code(_base(evidence))):
        return result
    if step.proof == "document":
        return _document(evidence)
    result.earlier_work = earlier_work.find(evidence, step)
    if result.earlier_work:
        return _check_earlier_refactoring(evidence, tests, result)
    return failed(f"No code has changed yet in {', '.join(step.paths)}.")


def _check_earlier_refactoring(evidence: Evidence, tests: Results, proof: GateResult) -> GateResult:
    assert proof.earlier_work
    tree = proof.earlier_work.tree_without
    old = evidence.on_old_code(Question(tests), tree, evidence.step.test_files())
    if old.doubts:
        return failed(doubt.about_old_code(evidence, old.doubts, tree))
    return proof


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
    if not files and (work := earlier_work.find(evidence, step)):
        files = work.files
    if not files:
        return failed(
            f"Nothing is written yet in {', '.join(step.paths)}. If it was committed before, say "
            'so under the step in PLAN.md: "- Proof: built earlier".'
        )
    result = _proved("document", f"Written: {listed(files, 5)}.")
    result.earlier_work = work
    return result
