"""Move a run through its workflow: begin it, close a phase, cut steps, and end it."""

from __future__ import annotations

from agent_kit import plan
from agent_kit.project import Project
from agent_kit.step import Step
from agent_kit.testing import suites
from agent_kit.workflow import actions, artifacts, prompts, report, status, timeline
from agent_kit.workflow.gates.registry import GATES
from agent_kit.workflow.position import Position
from agent_kit.workflow.state.run import Run
from agent_kit.workflow.workspace import Workspace

TYPE_CHECKING = False
if TYPE_CHECKING:
    from agent_kit.workflow.position import RunKind
    from agent_kit.workflow.state.run import Ending


def begin(project: Project, run: Run, kind: RunKind) -> Position:
    """Put a new run in its first phase, and note how the code and the plan stand."""
    run.times.start()
    position = Position(project, run, kind, GATES)
    run.enter(position.phases_in_play(position.workflow)[0].id)
    run.steps.start([step.title for step in position.plan.steps if step.ticked])
    position.read_plan()
    if project.git_dir:
        workspace = Workspace(position)
        run.baselines.start(workspace.tree, workspace.head)
        run.baselines.note_suites([str(suite) for suite in suites.find(project, workspace.config)])
    timeline.add(project, run, f"{position.workflow.title} began")
    return position


def advance(position: Position, workspace: Workspace) -> str:
    """Close the phase, or the step in one that repeats. Return the next prompt."""
    phase = position.phase
    for action in phase.actions:
        actions.ACTIONS[action](position, workspace)
    _move_baselines(position, workspace)
    if phase.repeats:
        if position.next_step() or position.run.lanes.open:
            return prompts.current(position)
        _cut_open_steps(position)
    if later := position.later_phases():
        _enter(position, later[0].id)
    elif position.run.change.interrupted:
        resume_after_change(position)
    else:
        return end(position, "finished")
    return prompts.current(position)


def _move_baselines(position: Position, workspace: Workspace) -> None:
    run = position.run
    gates = [GATES[name] for name in position.phase.gates]
    if not run.change.interrupted:
        run.baselines.begin_step(workspace.tree)
    if any(gate.proves_commit for gate in gates):
        run.baselines.note_good_commit(workspace.head)
    if any(gate.proves_review for gate in gates):
        run.baselines.note_reviewed(workspace.tree)
        run.reviews.set_latest(None)


def _enter(position: Position, phase_id: str) -> None:
    position.run.enter(phase_id)
    if any(GATES[name].proves_commit for name in position.phase.gates):
        position.run.times.start_building()
    timeline.add(position.project, position.run, f"{position.phase.title} began")


def interrupt_with(position: Position, workflow: str) -> None:
    """Set the main workflow aside, and work through a change with another."""
    run = position.run
    run.change.begin(run.workflow, run.phase)
    run.switch_workflow(workflow)
    run.approvals.stop_waiting()
    position.read_workflows()
    run.enter(position.workflow.phases[0].id)


def resume_after_change(position: Position) -> None:
    """Go back to where the main workflow was, or to building if the change reopened a step."""
    run = position.run
    phase_id = run.main_phase
    run.switch_workflow(run.main_workflow)
    run.change.end()
    position.read_workflows()
    if position.open_steps():
        phases = position.workflow.phases
        earlier = phases[: phases.index(position.workflow.phase(phase_id))]
        if building := [phase for phase in earlier if phase.repeats]:
            phase_id = building[0].id
    _enter(position, phase_id)


def end(position: Position, how: Ending) -> str:
    """End the run, and return what the agent should tell the person."""
    run = position.run
    run.end(how)
    position.kind.on_end(position)
    timeline.add(position.project, run, f"{position.main_workflow.title} {how}")
    title = f"{position.main_workflow.title}: {how}."
    if position.kind.has_clock or run.steps.chosen:
        lines = status.handover(position)
    else:
        lines = report.lines(position)
    request = "Tell the person how it stands:"
    if report.is_playbook(position):
        run.set_report("\n".join([title, *lines]))
        request = "The kit shows the person this report. Add what it leaves out, and claim no more:"
    return "\n".join([f"{title} {request}", *lines])[: prompts.MAX_PROMPT]


def keep_time(position: Position) -> bool:
    """Move to a phase whose time has come, cutting what is unfinished. Return whether it moved."""
    phase = position.kind.overdue_phase(position)
    if not phase:
        return False
    _cut_open_steps(position)
    position.run.approvals.withdraw_question()
    _enter(position, phase.id)
    return True


def cut(position: Position, steps: list[Step], reason: str) -> None:
    """Mark steps as cut. That is the kit's or the person's doing, so the plan's approval stands."""
    run = position.run
    was_approved = run.approvals.approved.get("plan") == artifacts.text(position, "plan")
    for step in steps:
        plan.mark(position.project, step, "-")
        entry = f"Cut {step} ({reason})"
        if lane_root := run.lanes.close(step.id):
            entry += f". Its lane's work stays in {lane_root}"
        timeline.add(position.project, run, entry)
    position.read_plan()
    if was_approved:
        run.approvals.renew("plan", artifacts.text(position, "plan"))


def _cut_open_steps(position: Position) -> None:
    cut(position, position.open_steps(), "out of time")
