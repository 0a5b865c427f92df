"""Pass after pass: through the plan, or in search of speed. The loop never approves anything."""

from __future__ import annotations

from agent_kit.config import Config
from agent_kit.control import active, consent
from agent_kit.errors import KitError
from agent_kit.loop.experiment import Experiment
from agent_kit.loop.headless import NO_HOOKS, HeadlessClient
from agent_kit.plan import Plan
from agent_kit.project import Project
from agent_kit.store import StateFile
from agent_kit.testing.door import Door
from agent_kit.workflow import branches, engine, report, repository
from agent_kit.workflow.check import Outcome
from agent_kit.workflow.position import Position
from agent_kit.workflow.state import storage
from agent_kit.workflow.state.run import Run
from agent_kit.workflow.workspace import Workspace

MAX_IDLE_PASSES = 2  # in a row with no progress
IDEAS_KEPT = 50
# For each benchmark command, the ideas that were tried, as notes.
TRIED: StateFile[dict[str, list[list[str]]]] = StateFile("loop")


def repeat(project: Project, client: HeadlessClient, limit: int, benchmark: str) -> bool:
    """Run up to `limit` passes. Return whether the plan is done, or there was a gain."""
    admit_unattended(project, benchmark)
    idle_passes = 0
    has_gained = False
    reason = _reason_to_stop(project, client, benchmark)
    for number in range(1, limit + 1):
        if reason:
            break
        if benchmark:
            outcome = _try_an_idea(project, client, benchmark)
        else:
            outcome = _build_a_step(project, client)
        client.report(f"Pass {number}: {outcome.message}")
        if outcome.passed:
            has_gained = True
            idle_passes = 0
        else:
            idle_passes += 1
        if outcome.passed and not client.ran_hooks:
            client.report(f"Look at that pass: {NO_HOOKS}.")
        if not outcome.passed and client.fault():
            reason = client.fault()
        elif idle_passes == MAX_IDLE_PASSES:
            reason = f"{MAX_IDLE_PASSES} passes made no progress"
        else:
            reason = _reason_to_stop(project, client, benchmark)
    reason = reason or f"that was the limit of {limit} passes"
    client.report(f"Stopped: {reason}. The log is {client.log_path}")
    if benchmark:
        return has_gained
    return Plan(project).is_done() and not storage.load_running(project)


def admit_unattended(project: Project, benchmark: str = "") -> None:
    """Raise Closed if every pass would fail at a rule, or at a question that no one answers."""
    door = Door(project, Config(project))
    for command in consent.test_commands(project, door.config):
        door.admit_unattended(command.text, command.folder)
    if benchmark:
        door.admit_unattended(benchmark)


def _reason_to_stop(project: Project, client: HeadlessClient, benchmark: str) -> str:
    position = active.current(project)
    if position and (decision := _waiting_decision(position.run)):
        return f"a person has to decide: {decision}"
    if not position and not benchmark and not Plan(project).open_step():
        return _why_no_step_is_open(Plan(project))
    if not client.has_time():
        return "time is up"
    return ""


def _why_no_step_is_open(plan: Plan) -> str:
    if plan.is_done():
        return "the plan is done"
    if plan.faults:
        return f"the plan cannot be read in full. {' '.join(plan.faults[:5]).removesuffix('.')}"
    return 'PLAN.md has no steps. Write each like "- [ ] 1. What will work"'


def _waiting_decision(run: Run) -> str:
    if run.approvals.question:
        return run.approvals.question
    if run.approvals.pending:
        return run.approvals.pending["decision"]
    if run.times.paused_at:
        return "it is paused"
    return ""


def begin(project: Project, workflow: str) -> Position:
    """Begin a run from committed code, without saving it."""
    if storage.load_running(project):
        raise KitError("Another workflow is running. Finish it, or type /step abandon.")
    position = active.begin(project, workflow, modes=[])
    workspace = Workspace(position)
    commit = workspace.head
    if not commit:
        raise KitError("Nothing is committed yet.")
    position.run.baselines.note_good_commit(commit)
    changed = workspace.changed_code(commit)
    unfit = branches.unfit_files(project, commit, changed)
    if files := [file for file in changed if file not in unfit]:
        raise KitError(
            "Commit these first, so that each pass's work can be told apart: "
            f"{', '.join(files[:8])}."
        )
    return position


def _run_client(
    position: Position, client: HeadlessClient, env: dict[str, str] | None = None
) -> Position:
    """Let one fresh client work, and return where the run stands afterwards.

    Its leave to test and commit ends with it, however it ends.
    """
    project = position.project
    run = position.run
    was_allowed = run.commands_allowed
    session = run.session
    with storage.lock(project):
        run.allow_commands(True)
        run.give_to("")  # the client's session, which has no id yet
        active.save(position)
    try:
        client.run("/next", project.root, env)
    finally:
        with storage.lock(project):
            latest = storage.load_running(project) or storage.load(project, storage.LAST_ENDED)
            after = active.position_of(project, latest or run)
            if after.run.id == run.id and not after.run.ended:
                after.run.allow_commands(was_allowed)
                after.run.give_to(session)
                active.save(after)
    if after.run.id != run.id:
        raise KitError("Stopped: someone started another workflow.")
    return after


def _build_a_step(project: Project, client: HeadlessClient) -> Outcome:
    position = active.current(project)
    was_running = bool(position)
    if not position or not _builds_steps_here(position, project):
        position = begin(project, active.NEXT_STEP)
    step = position.next_step() or position.plan.open_step()
    subject = step or position.phase.title
    before = position.run
    after = _run_client(position, client).run
    # A tick is only the agent's word. What counts is that the gates let the workflow move on.
    day_moved_on = after.is_build_day and after.phase != before.phase
    if after.steps.done == before.steps.done and after.ended != "finished" and not day_moved_on:
        stopped = active.position_of(project, after)
        is_untouched = not after.ended and not Workspace(stopped).code_changed_in_run()
        if client.fault() and is_untouched and not was_running:
            _abandon(stopped)  # or it would be left open, with nothing to go on with
        return Outcome(False, f"{subject} is not proven yet.")
    # In a day, the kit's tick would wait for the next step's commit.
    left = repository.commit_tick(Workspace(active.position_of(project, after)), step)
    return Outcome(True, f"{subject} is done. {left}".strip())


def _builds_steps_here(position: Position, project: Project) -> bool:
    run = position.run
    builds_steps = run.is_build_day or run.workflow == active.NEXT_STEP
    return builds_steps and position.project.root == project.root


def _try_an_idea(project: Project, client: HeadlessClient, benchmark: str) -> Outcome:
    earlier_ideas = TRIED.load(project).get(benchmark, [])
    experiment = Experiment(begin(project, "experiment"))
    notes = experiment.position.run.notes
    notes.replace("benchmark", [[benchmark]])
    notes.replace("tried", list(earlier_ideas))
    notes.replace("inherited", earlier_ideas)
    position = _run_client(experiment.position, client, experiment.env)
    if not position.run.ended:
        _abandon(position)
    ideas = position.run.notes.of_kind("tried")
    TRIED.save(project, {**TRIED.load(project), benchmark: ideas[-IDEAS_KEPT:]})
    new_ideas = "; ".join(idea for (idea,) in ideas[len(earlier_ideas) :]) or "no hypothesis"
    outcome = experiment.finish(has_gained=position.run.ended == "finished")
    if outcome.passed:
        return Outcome(True, "\n".join([f"kept: {new_ideas}.", *report.lines(position)]))
    return Outcome(False, f"not kept: {new_ideas}. {outcome.message}".strip())


def _abandon(position: Position) -> None:
    with storage.lock(position.project):
        engine.end(position, "abandoned")
        position.run.set_report("")  # the loop's log tells the person
        active.save(position)
