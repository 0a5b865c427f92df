"""Open the running workflow, and save it together with its board."""

from __future__ import annotations

from agent_kit.clients import Event
from agent_kit.control import seats
from agent_kit.errors import KitError
from agent_kit.project import Project
from agent_kit.workflow.gates.registry import GATES
from agent_kit.workflow.position import Position, RunKind
from agent_kit.workflow.state import storage
from agent_kit.workflow.state.run import Run

TYPE_CHECKING = False
if TYPE_CHECKING:
    from agent_kit.workflow.state.stored_form import StoredRun

BUILD_DAY = "build-day"
NEXT_STEP = "next"
CHANGE = "change"


class PlanStep(RunKind):
    """One step of the plan, which is handed over as a day is."""

    has_report = False
    follows_plan = True


def kind_of(run: Run) -> RunKind:
    if run.is_build_day:
        from agent_kit.build_day.kind import BuildDay

        return BuildDay()
    if run.workflow == NEXT_STEP:
        return PlanStep()
    return RunKind()


def position_of(project: Project, run: Run) -> Position:
    position = Position(project, run, kind_of(run), GATES)
    position.read_plan()
    return position


def current(project: Project) -> Position | None:
    position = current_without_plan(project)
    if position:
        position.read_plan()
    return position


def current_without_plan(project: Project) -> Position | None:
    """Open the run for a hook that fires all the time, and seldom needs the plan."""
    run = storage.load_running(project)
    if not run:
        return None
    return Position(project, run, kind_of(run), GATES)


def speaking_to(event: Event, project: Project) -> Position | None:
    """Open the run without its plan, unless it is another session's."""
    position = current_without_plan(project)
    if position and seats.speaks_to(position.run, event, project):
        return position
    return None


def require(project: Project) -> Position:
    position = current(project)
    if not position:
        raise KitError(idle(project))
    return position


def idle(project: Project) -> str:
    """Say that nothing is running in this worktree, and what is in the others."""
    others = storage.running_anywhere(project)
    if not others:
        return (
            "No workflow is running. The person starts one with /step (a build day) or /next (one "
            "step)."
        )
    places = [f"{seats.describe(run)} runs in {run.root}." for run in others]
    return " ".join(["No workflow is running in this worktree.", *places])


def begin(project: Project, workflow: str, modes: list[str]) -> Position:
    """Begin a run with no clock, without saving it."""
    return _begin(project, Run.new(workflow, project.root), modes)


def begin_day(project: Project, modes: list[str], demo_at: float) -> Position:
    """Begin a build day, without saving it."""
    run = Run.new(BUILD_DAY, project.root, is_build_day=True)
    run.times.set_demo(demo_at)
    return _begin(project, run, modes)


def _begin(project: Project, run: Run, modes: list[str]) -> Position:
    from agent_kit.workflow import engine

    run.set_modes(modes)
    return engine.begin(project, run, kind_of(run))


def save(position: Position) -> None:
    """Store the run. The caller holds the lock."""
    position.ensure_plan()  # so that a renumbering is stored before a step can be reworded too
    _note_open_step(position)
    storage.save(position.project, position.run)
    if position.run.is_build_day:
        from agent_kit.build_day import board

        board.write(position.project, position)


def _note_open_step(position: Position) -> None:
    """Keep a day's open step in NOTES.md. Other runs end on a commit, which this would follow."""
    run = position.run
    if not run.is_build_day or run.ended or run.change.interrupted:
        return
    text = ""
    if step := position.current_step():
        text = f"Building step {step}. Tests: {', '.join(step.tests)}."
    if text == run.notes.open_step:
        return
    from agent_kit.memory import notes_file
    from agent_kit.workflow.workspace import Workspace

    notes_file.set_open_step(position.project, Workspace(position).guarded, text)
    run.notes.set_open_step(text)


def save_changes(position: Position, before: StoredRun) -> None:
    """Store only what has changed since a snapshot, over whatever the hooks did meanwhile.

    This is for slow work, which is done without the lock so that hooks need not wait.
    """
    with storage.lock(position.project):
        stored = current(position.project)
        position.run = storage.merge(before, position.run, stored.run if stored else None)
        save(position)
