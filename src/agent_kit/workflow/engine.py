"""Move a run through its workflow: begin it, close a phase, cut steps, and end it."""

from __future__ import annotations

from agent_kit import plan
from agent_kit.journal import trees
from agent_kit.project import Project
from agent_kit.step import Step
from agent_kit.testing import stale_builds, suites
from agent_kit.workflow import actions, artifacts, prompts, report, status, timeline
from agent_kit.workflow.gates.registry import GATES
from agent_kit.workflow.position import Position
from agent_kit.workflow.state.run import Run
from agent_kit.workflow.workspace import Workspace

TYPE_CHECKING = False
if TYPE_CHECKING:
    from agent_kit.workflow.position import RunKind
    from agent_kit.workflow.state.run import Ending

LAST_CALL_SECONDS = 5 * 60  # to get a green step reviewed and committed, undisturbed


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
        run.baselines.note_builds(stale_builds.older_than_their_source(project), workspace.tree)
        run.baselines.note_suites([str(suite) for suite in suites.find(project, workspace.config)])
    timeline.add(project, run, f"{position.workflow.title} began")
    return position


def advance(position: Position, workspace: Workspace) -> str:
    """Close the phase, or the step in one that repeats. Return the next prompt."""
    step = position.current_step()
    record_pass(position, workspace)
    notices = _commit_tick(position, workspace, step) if step else []
    if position.phase.repeats:
        prompt = go_on(position)
        if position.next_step() or position.run.lanes.open:
            return prompt
        _cut_open_steps(position)
    if later := position.later_phases():
        _enter(position, later[0].id)
        _start_timing_steps(position)
    elif position.run.change.interrupted:
        resume_after_change(position)
    else:
        return end(position, "finished", *notices)
    return go_on(position)


def go_on(position: Position) -> str:
    """Hand out any step that has become a teammate's to start, and return the agent's prompt."""
    notice = position.kind.hand_out_steps(position)
    return f"{notice}\n{prompts.current(position)}".lstrip()


def _commit_tick(position: Position, workspace: Workspace, step: Step) -> list[str]:
    """Return what is left undone. In a day, a tick can wait for the next step's commit."""
    if position.phase.repeats and not workspace.has_just_committed:
        return []
    from agent_kit.workflow import repository

    left = repository.commit_tick(workspace, step, amends=workspace.has_just_committed)
    position.run.baselines.note_good_commit(workspace.head)
    return [left] if left else []


def record_pass(position: Position, workspace: Workspace) -> None:
    """Do what follows from passing the phase's gates, without leaving the phase."""
    for action in position.phase.actions:
        actions.ACTIONS[action](position, workspace)
    _move_baselines(position, workspace)


def _start_timing_steps(position: Position) -> None:
    """Keep what went before, such as the thin slice, out of the pace of the steps."""
    if not position.phase.repeats:
        return
    position.run.times.leave_out_of_pace()
    begun = [
        step.title
        for step in position.open_steps()
        if "passed" in position.test_statuses(step).values()
    ]
    position.run.steps.note_begun_early(begun)


def _move_baselines(position: Position, workspace: Workspace) -> None:
    run = position.run
    gates = [GATES[name] for name in position.phase.gates]
    if not run.change.interrupted:
        run.baselines.begin_step(workspace.tree)
    note_good_commit(position, workspace)
    if any(gate.proves_review for gate in gates):
        run.baselines.note_reviewed(workspace.tree)
        run.reviews.set_latest(None)


def note_good_commit(position: Position, workspace: Workspace) -> None:
    """Make HEAD the demo's version, if the phase proves it. Papers alone make no new version."""
    if not any(GATES[name].proves_commit for name in position.phase.gates):
        return
    baselines = position.run.baselines
    earlier = baselines.last_good_commit
    is_after_building = earlier and position.kind.has_clock and not position.phase.builds_a_step
    if not is_after_building or trees.changed_code(position.project, earlier, workspace.head):
        baselines.note_good_commit(workspace.head)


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
    run.enter(phase_id)
    if not _return_to_open_steps(position):
        _enter(position, phase_id)


def _return_to_open_steps(position: Position) -> bool:
    """Go back to the phase that builds steps, if one is open again. Tell whether it did."""
    phases = position.workflow.phases
    building = [phase for phase in phases[: phases.index(position.phase)] if phase.repeats]
    if not building or not position.open_steps():
        return False
    _enter(position, building[0].id)
    position.run.acceptance.outdate_examples()
    position.run.gates.withdraw_overrides([phase.title for phase in position.later_phases()])
    _start_timing_steps(position)
    return True


def end(position: Position, how: Ending, *notices: str) -> str:
    """End the run, and return what the agent should tell the person."""
    run = position.run
    run.end(how)
    position.kind.on_end(position)
    timeline.add(position.project, run, f"{position.main_workflow.title} {how}")
    title = f"{position.main_workflow.title}: {how}."
    if position.kind.has_clock:
        lines = status.handover(position)
    elif run.steps.chosen:
        lines = report.of_one_step(position)
    else:
        lines = report.lines(position)
    lines += notices
    request = "Tell the person how it stands:"
    if report.is_playbook(position) or (run.steps.chosen and how == "finished"):
        run.set_report("\n".join([title, *lines]))
        request = "The kit shows the person this report. Add what it leaves out, and claim no more:"
    return "\n".join([f"{title} {request}", *lines])[: prompts.MAX_PROMPT]


def keep_time(position: Position) -> str:
    """Move to a phase whose time has come, and return what to tell the agent, if anything.

    This runs no tests. So if a step may be finished, it cuts nothing and asks for a check.
    """
    if not position.kind.overdue_phase(position):
        return ""
    times = position.run.times
    if times.current() < times.last_call_at + LAST_CALL_SECONDS:
        return ""
    if may_have_finished_steps(position):
        return (
            "Time is up for building. Start nothing new, and run "
            f"`{position.project.command('check')}` now: it ticks what is finished first."
        )
    return stop_building(position)


def may_have_finished_steps(position: Position) -> bool:
    """Tell whether an open step's tests have passed, or code was committed since the last gate."""
    steps = position.open_steps()
    if not position.phase.repeats or not steps:
        return False
    run = position.run
    if any(position.works(step) for step in steps if step.id not in run.lanes.open):
        return True
    project = position.project
    return bool(trees.changed_code(project, run.baselines.last_good_commit, trees.head(project)))


def stop_building(position: Position) -> str:
    """Cut what is open and enter the overdue phase. Return a notice, and the prompt."""
    notice = "Time is up for building."
    if steps := position.open_steps():
        notice += (
            f" Cut: {'; '.join(map(str, steps))}. Stop work on that. The person can type "
            "/step extend MINUTES to go on with it."
        )
    if phase := position.kind.overdue_phase(position):
        _cut_open_steps(position)
        position.run.approvals.withdraw_question()
        _enter(position, phase.id)
    return f"{notice}\n{prompts.current(position)}"


def cut(position: Position, steps: list[Step], reason: str) -> None:
    """Mark steps as cut."""
    run = position.run
    if position.current_step() in steps:
        run.times.leave_out_of_pace()
    for step in steps:
        entry = f"Cut {step} ({reason})"
        if lane_root := run.lanes.close(step.id):
            entry += f". Its lane's work stays in {lane_root}"
        timeline.add(position.project, run, entry)
    _mark(position, steps, "-")


def bring_back(position: Position, steps: list[Step]) -> None:
    """Open cut steps again, and go back to building if that is over."""
    position.run.steps.bring_back([step.title for step in steps])
    _mark(position, steps, " ")
    _return_to_open_steps(position)


def _mark(position: Position, steps: list[Step], sign: str) -> None:
    """Set the steps' boxes. That is the kit's or the person's doing, so the approval stands."""
    approvals = position.run.approvals
    was_approved = approvals.approved.get("plan") == artifacts.text(position, "plan")
    for step in steps:
        plan.mark(position.project, step, sign)
    position.read_plan()
    if was_approved:
        approvals.renew("plan", artifacts.text(position, "plan"))


def _cut_open_steps(position: Position) -> None:
    steps = position.open_steps()
    position.run.steps.note_out_of_time([step.title for step in steps])
    cut(position, steps, "out of time")
