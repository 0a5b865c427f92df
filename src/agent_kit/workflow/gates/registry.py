"""Every gate, by the name that a workflow file gives it.

Hooks read this table and run no gate. So an entry names its function through a lambda, which the
type checker follows, and the modules are imported only when a gate is run.
"""

from __future__ import annotations

from agent_kit.workflow import gates
from agent_kit.workflow.gates import Gate

TYPE_CHECKING = False
if TYPE_CHECKING:
    from agent_kit.workflow.gates import Check

GATES = {
    "in-git": Gate(lambda: gates.setup.in_git, proof="a history of the work"),
    "guard-works": Gate(
        lambda: gates.setup.guard_works, proof="proof that your files are protected"
    ),
    "runner-works": Gate(lambda: gates.setup.runner_works, proof="proof that checks can run"),
    "facts-proven": Gate(
        lambda: gates.setup.facts_proven,
        needs_commands=True,
        proof="proof of how the project is run",
        outcome="The project facts are recorded",
    ),
    "request-captured": Gate(
        lambda: gates.documents.request_captured, upholds="PROMPT.md", proof="the request on record"
    ),
    "questions-answered": Gate(
        lambda: gates.documents.questions_answered,
        upholds="PROMPT.md",
        proof="answers to the opening questions",
    ),
    "plan-complete": Gate(
        lambda: gates.planning.plan_complete, upholds="plan", proof="a complete plan"
    ),
    "plan-fits": Gate(lambda: gates.planning.plan_fits, proof="a plan that fits the time"),
    "plan-changed": Gate(lambda: gates.planning.plan_changed, proof="a change to the plan"),
    "step-planned": Gate(lambda: gates.planning.step_planned, proof="a planned step"),
    "notes-written": Gate(
        lambda: gates.documents.notes_written, proof="notes for whoever comes next"
    ),
    "pr-written": Gate(
        lambda: gates.documents.pr_written,
        outcome="The pull request is written",
        proof="the pull request's text",
    ),
    "tests-red": Gate(lambda: gates.acceptance.tests_red, proof="seeing the checks fail first"),
    "one-test-green": Gate(lambda: gates.acceptance.one_test_green, proof="any check passing"),
    "step-green": Gate(
        lambda: gates.step_proof.step_green, proves_step=True, proof="proof from its own checks"
    ),
    "no-regression": Gate(
        lambda: gates.regressions.no_regression,
        outcome="Nothing else broke",
        proof="proof that nothing else broke",
    ),
    "suite-passes-clean": Gate(
        lambda: gates.regressions.suite_passes_clean,
        needs_commit=True,
        proof="the checks passing on a fresh copy",
    ),
    "in-paths": Gate(lambda: gates.changes.in_paths, proof="keeping to the planned files"),
    "reviewed": Gate(
        lambda: gates.changes.reviewed,
        outcome="This diff was reviewed",
        proves_review=True,
        proof="a passed review",
    ),
    "committed": Gate(
        lambda: gates.changes.committed,
        proves_commit=True,
        needs_commit=True,
        proof="the work being saved",
    ),
    "tree-clean": Gate(
        lambda: gates.changes.tree_clean, needs_commit=True, proof="all the work being saved"
    ),
    "measured": Gate(
        lambda: gates.measurements.measured, needs_commit=True, proof="meeting the target figure"
    ),
    "demo-runs": Gate(lambda: gates.demo.demo_runs, needs_commit=True, proof="a working demo"),
    "examples-pass": Gate(
        lambda: gates.demo.examples_pass, needs_commit=True, proof="every held-back example passing"
    ),
    "walkthrough-true": Gate(
        lambda: gates.demo.walkthrough_true, needs_commit=True, proof="a checked walkthrough"
    ),
    "checks-ran": Gate(
        lambda: gates.setup.checks_ran,
        outcome="The team's checks pass",
        needs_commands=True,
        proof="the team's own checks",
    ),
    "fails-on-old-code": Gate(lambda: gates.fix.fails_on_old_code, outcome="A test shows the fix"),
    "preview-ready": Gate(lambda: gates.feature.preview_ready),
    "criteria-noted": Gate(lambda: gates.feature.criteria_noted),
    "criteria-met": Gate(
        lambda: gates.feature.criteria_met,
        outcome="Each acceptance criterion holds",
        proves_notes="criterion",
    ),
    "tests-untouched": Gate(
        lambda: gates.refactoring.tests_untouched,
        outcome="No test was edited, except to follow a new name",
    ),
    "same-results": Gate(lambda: gates.refactoring.same_results, outcome="The tests see no change"),
    "fault-caught": Gate(
        lambda: gates.faults.fault_caught, outcome="The tests catch more than they did"
    ),
    "benchmark-noted": Gate(lambda: gates.speed.benchmark_noted),
    "idea-noted": Gate(lambda: gates.speed.idea_noted),
    "faster": Gate(lambda: gates.speed.faster, outcome="It is faster"),
    "no-secrets": Gate(
        lambda: gates.shipping.no_secrets,
        outcome="No secret is in the diff",
        proof="a clean search for secrets",
    ),
}


def load_check(name: str) -> Check:
    """Return a gate's function."""
    from agent_kit.workflow.gates import (  # noqa: F401
        acceptance,
        changes,
        demo,
        documents,
        faults,
        feature,
        fix,
        measurements,
        planning,
        refactoring,
        regressions,
        setup,
        shipping,
        speed,
        step_proof,
    )

    return GATES[name].find_check()
