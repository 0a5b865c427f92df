"""`kit.py check`: judge the current phase, then stop for the person or move on."""

from __future__ import annotations

from itertools import takewhile

from agent_kit.workflow import (
    artifacts,
    branches,
    cards,
    engine,
    judge,
    old_builds,
    prompts,
    report,
    timeline,
)
from agent_kit.workflow.evidence import Evidence
from agent_kit.workflow.gates.registry import GATES
from agent_kit.workflow.position import Position

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable

    from agent_kit.workflow.workspace import Workspace

    Commit = Callable[[Workspace], bool]  # commits the work, and tells whether there was any

STUCK_AFTER = 3  # the same failure this many times in a row goes to the person


class Outcome:
    """Whether a command succeeded, and what the agent should do now."""

    def __init__(self, passed: bool, message: str) -> None:
        self.passed = passed
        self.message = message


def check(position: Position, commit: Commit | None = None) -> Outcome:
    run = position.run
    if run.times.paused_at:
        return Outcome(False, "The day is paused. The person types /step to go on.")
    if position.kind.follows_plan and (
        operation := branches.unfinished_operation(position.project)
    ):
        return Outcome(
            False,
            f"git is in the middle of a {operation}. If it is yours, finish it. If not, leave it "
            "as it is and ask the person to. Then check again.",
        )
    run.approvals.stop_waiting()
    evidence = Evidence(position)
    old_builds.take_in_fresh_build(evidence)
    void = artifacts.changed_since_approval(position)
    if void and (reason := _hold_for_void_approval(evidence, void)):
        return Outcome(False, _void_notice(position, void) + reason)
    is_overdue = position.kind.overdue_phase(position)
    if position.phase.repeats and not position.next_step():
        if is_overdue:
            return _end_building(position)
        prompt = engine.go_on(position)
        if run.lanes.open:
            return Outcome(False, prompt)
        return Outcome(True, engine.advance(position, evidence))
    if commit:
        judgement = judge.run_gates(evidence, _gates_before_commit(position))
        if judgement.missing and not is_overdue:
            return Outcome(False, _note_failure(position, judgement) + "\nNothing was committed.")
        if not judgement.missing and commit(evidence):
            evidence = Evidence(position)  # a git hook may have changed the files
            evidence.has_just_committed = True
    if is_overdue:
        return _end_building(position)
    judgement = judge.run_gates(evidence, position.phase.gates)
    if judgement.missing:
        return Outcome(False, _note_failure(position, judgement))
    return Outcome(True, _note_pass(evidence, judgement, void))


def _gates_before_commit(position: Position) -> list[str]:
    """Return the gates that work has to pass to be worth committing."""
    return list(takewhile(lambda name: not GATES[name].needs_commit, position.phase.gates))


def _end_building(position: Position) -> Outcome:
    from agent_kit.workflow import deadline

    done_before = set(position.run.steps.done)
    last_call = ""
    if position.phase.repeats:
        last_call = deadline.settle(position)
    proven = [step for step in position.steps if step.id in position.run.steps.done]
    heading = "".join(f"Step {step}: passed.\n" for step in proven if step.id not in done_before)
    if last_call:
        return Outcome(False, heading + last_call)
    return Outcome(True, heading + engine.stop_building(position))


def _note_pass(evidence: Evidence, judgement: judge.Judgement, void: list[str]) -> str:
    position = evidence.position
    phase = position.phase
    approvals = position.run.approvals
    position.run.gates.note_pass(judgement.proofs)
    heading = f"{position.label()}: passed.\n"
    if position.stops_for_person():
        if position.run.baselines.last_good_commit:  # so that the card names this version
            engine.note_good_commit(position, evidence)
        approves = [*approvals.carried, *phase.approves, *void]
        cards.draw_up(evidence, phase.stop, approves, judgement.shown(), advances=True)
        lines = [*judgement.shown(), prompts.current(position)]
        return heading + _void_notice(position, void) + "\n".join(lines)
    if position.kind.has_clock and position.is_in_first_phase():  # what is red already, say
        heading += "".join(f"{line}\n" for line in judgement.shown())
    if phase.stop:
        approvals.carry(phase.approves)
    return f"{heading}\n{engine.advance(position, evidence)}"


def _void_notice(position: Position, void: list[str]) -> str:
    if not void or position.run.change.interrupted:  # a change edits them on purpose
        return ""
    names = " and ".join(artifacts.display_name(artifact) for artifact in void)
    return f"The approval is void: {names} changed after the person agreed to it.\n"


def _hold_for_void_approval(evidence: Evidence, void: list[str]) -> str:
    """Return why changed artifacts hold the work up. Empty if they can wait for the next stop."""
    position = evidence.position
    gates = [name for artifact in void for name in GATES if GATES[name].upholds == artifact]
    judgement = judge.run_gates(evidence, gates)
    if judgement.missing:
        return _note_failure(position, judgement)
    if position.stops_for_person():
        return ""
    decision = "this change to what you approved"
    cards.draw_up(evidence, decision, void, judgement.shown(), advances=False)
    return "Put it back, or say why it has to change and end your turn, so that they can decide."


def _note_failure(position: Position, judgement: judge.Judgement) -> str:
    """Record a failed gate, and return what is missing. A repeated failure goes to the person."""
    run = position.run
    faults = "\n".join(f"- {fault}" for fault in judgement.missing)
    count = run.gates.note_failure(judgement.failed_gate, faults)
    message = f"{position.label()}: not yet ({judgement.failed_gate}).\n{faults}"
    if judgement.is_remembered:
        message += (
            "\nThese results are from the last run on the same files. If something else has "
            f"changed, run `{position.project.command('test')}` first."
        )
    if count % STUCK_AFTER or run.approvals.question:
        return message
    timeline.add(position.project, run, f"Stuck in {position.label()}")
    first_line = judgement.missing[0].splitlines()[0]
    run.approvals.ask(
        f"The same failure, {count} times: {first_line}\n"
        f"{_ways_out(position)} it (/step override REASON), or pair on it (/step and a hint)."
    )
    return f"{message}\nThat is the same failure {count} times. Stop here, and say what you tried."


def _ways_out(position: Position) -> str:
    if report.is_playbook(position):
        return "Drop it (/step abandon), waive"
    if position.current_step():
        return "Park the step (/step park), waive"
    return "Waive"
