"""Every gate, by the name that a workflow file gives it."""

from __future__ import annotations

from agent_kit.workflow.gates import (
    Gate,
    acceptance,
    behaviour,
    changes,
    demo,
    documents,
    planning,
    regressions,
    setup,
    shipping,
    speed,
)

GATES = {
    "in-git": Gate(setup.in_git),
    "guard-works": Gate(setup.guard_works),
    "runner-works": Gate(setup.runner_works),
    "facts-proven": Gate(setup.facts_proven, needs_commands=True),
    "request-captured": Gate(documents.request_captured, upholds="PROMPT.md"),
    "questions-answered": Gate(documents.questions_answered, upholds="PROMPT.md"),
    "plan-complete": Gate(planning.plan_complete, upholds="plan"),
    "plan-fits": Gate(planning.plan_fits),
    "plan-changed": Gate(planning.plan_changed),
    "step-planned": Gate(planning.step_planned),
    "notes-written": Gate(documents.notes_written),
    "pr-written": Gate(documents.pr_written, outcome="The pull request is written"),
    "tests-red": Gate(acceptance.tests_red),
    "one-test-green": Gate(acceptance.one_test_green),
    "step-green": Gate(acceptance.step_green, proves_step=True),
    "no-regression": Gate(regressions.no_regression, outcome="Nothing else broke"),
    "suite-passes-clean": Gate(regressions.suite_passes_clean),
    "in-paths": Gate(changes.in_paths),
    "reviewed": Gate(changes.reviewed, outcome="This diff was reviewed", proves_review=True),
    "committed": Gate(changes.committed, proves_commit=True),
    "tree-clean": Gate(changes.tree_clean),
    "demo-runs": Gate(demo.demo_runs),
    "examples-pass": Gate(demo.examples_pass),
    "walkthrough-true": Gate(demo.walkthrough_true),
    "checks-ran": Gate(setup.checks_ran, outcome="The team's checks pass", needs_commands=True),
    "fails-on-old-code": Gate(behaviour.fails_on_old_code, outcome="A test shows the fix"),
    "preview-ready": Gate(behaviour.preview_ready),
    "criteria-noted": Gate(behaviour.criteria_noted),
    "criteria-met": Gate(
        behaviour.criteria_met, outcome="Each acceptance criterion holds", proves_notes="criterion"
    ),
    "tests-untouched": Gate(behaviour.tests_untouched, outcome="No test was edited"),
    "same-results": Gate(behaviour.same_results, outcome="The tests see no change"),
    "fault-caught": Gate(behaviour.fault_caught, outcome="The tests catch more than they did"),
    "benchmark-noted": Gate(speed.benchmark_noted),
    "idea-noted": Gate(speed.idea_noted),
    "faster": Gate(speed.faster, outcome="It is faster"),
    "no-secrets": Gate(shipping.no_secrets, outcome="No secret is in the diff"),
}
