"""The end of the time for building: prove the steps that are finished, and only then cut."""

from __future__ import annotations

import contextlib

from agent_kit.errors import KitError
from agent_kit.step import Step
from agent_kit.workflow import engine, judge, park
from agent_kit.workflow.evidence import Evidence
from agent_kit.workflow.position import Position


def settle(position: Position) -> str:
    """Tick each open step that passes its gates. Return a last call if one nearly does."""
    faults: list[str] = []
    judged: list[str] = []
    while step := _next_green_step(position, judged):
        judged.append(step.id)
        faults += _prove(position, step)
    if position.run.times.last_call_at:
        return ""
    evidence = Evidence(position)
    if park.reviewed_head(evidence) and evidence.changed_code(evidence.head):
        faults = [
            "Reviewed work is committed, with other changes on top. Set those aside with "
            f"`{position.project.command('park')}`."
        ]
    if not faults:
        return ""
    position.run.times.note_last_call()
    lines = "\n".join(f"- {fault}" for fault in dict.fromkeys(faults))
    return (
        "Time is up for building, and some work is nearly proven. Build nothing more. Do only "
        f"this, then check again, which cuts whatever is still unproven:\n{lines}"
    )


def _next_green_step(position: Position, judged: list[str]) -> Step | None:
    """Return an open step, outside any lane, whose tests pass on the code as it stands."""
    run = position.run
    steps = [
        step
        for step in position.open_steps()
        if step.id not in judged and step.id not in run.lanes.open
    ]
    if not steps:
        return None
    evidence = Evidence(position)
    # If the tests cannot run, their last results choose the step, and its gates name the error.
    with contextlib.suppress(KitError, OSError):
        judge.record_results(evidence, evidence.results)
    for step in steps:
        if position.works(step) and run.lanes.merged in ("", step.id):
            return step
    return None


def _prove(position: Position, step: Step) -> list[str]:
    """Run the phase's gates on a step, and tick it if they pass. Return what is missing."""
    run = position.run
    chosen = run.steps.chosen
    run.steps.choose(step.id)
    # Several steps may have been built since the last check, and so share one diff.
    step.paths = [
        path for other in position.open_steps() for path in other.paths + other.test_files()
    ]
    evidence = Evidence(position)
    judgement = judge.run_gates(evidence, position.phase.gates)
    if judgement.missing:
        run.gates.note_failure(judgement.failed_gate, "\n".join(judgement.missing))
    else:
        run.gates.note_pass(judgement.proofs)
        engine.record_pass(position, evidence)
    run.steps.choose(chosen)
    position.read_plan()
    return [f"Step {step.id}: {fault}" for fault in judgement.missing]
