"""A typed command that is a new task: start a day, or another workflow."""

from __future__ import annotations

from agent_kit.build_day import archive, clock, modes, opening
from agent_kit.clients import Decision, Event
from agent_kit.config import Config
from agent_kit.control import active, next_command, set_aside
from agent_kit.project import PLUGIN, Project
from agent_kit.store import NUMBER, StateFile
from agent_kit.workflow import prompt_file, prompts
from agent_kit.workflow.state import storage
from agent_kit.workflow.state.times import now

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import TypedDict

    class HalfStarted(TypedDict, total=False):
        """A /step that gave no demo time. The time may follow once it is asked for."""

        at: float
        text: str
        modes: list[str]


HALF_STARTED: StateFile[HalfStarted] = StateFile(
    "flow-asked", {"at": NUMBER, "text": str, "modes": [str]}
)
REMEMBERED_SECONDS = 3600
_WITHOUT_A_DAY = {
    "checkin": (
        "No workflow is running. Say in three lines what works, what is next and what is at risk."
    ),
    active.CHANGE: (
        "No build day is running. Restate the change, add it to PROMPT.md, and say which steps and "
        "tests it touches. A locked test needs the person's /unlock."
    ),
}


def start(event: Event, project: Project, decision: Decision) -> str:
    """Start what a typed command asks for, and return the first prompt."""
    name = event.name
    text = event.text
    if name in _WITHOUT_A_DAY:
        return _WITHOUT_A_DAY[name]
    if name == "step":
        return _start_day(event, project, decision)
    wants_preview = text.lower().split()[:1] == ["ui"]
    position = active.begin(project, name, ["ui"] if wants_preview else [])
    position.run.set_request(text)
    if name == active.NEXT_STEP:
        next_command.choose_step(position, text)
    set_aside.open_instead(position, event, decision)
    return prompts.current(position)


def _start_day(event: Event, project: Project, decision: Decision) -> str:
    typed = opening.read(event.text)
    demo_at = typed.demo_at
    day_modes = typed.modes
    problem = typed.request
    with HALF_STARTED.locked(project.shared()) as earlier:
        if earlier.get("at", 0) > now() - REMEMBERED_SECONDS:
            problem = problem or earlier.get("text", "")
            day_modes = day_modes or earlier.get("modes", [])
        earlier["at"] = 0 if demo_at else now()
        earlier["text"] = problem
        earlier["modes"] = day_modes
    if not demo_at:
        decision.to_person += set_aside.waiting(project)
        return _ask_for_demo_time(has_problem=bool(problem))
    if last_day := storage.last_day(project):
        folder = archive.file_away(project, active.position_of(project, last_day))
        decision.to_person.append(f"The earlier day's documents are in {folder}.")
    if not modes.says_new_or_existing(day_modes):
        day_modes = [modes.detect_new_or_existing(project), *day_modes]
    position = active.begin_day(project, day_modes, demo_at)
    if problem:
        prompt_file.capture_request(position, problem)
    set_aside.open_instead(position, event, decision)
    board = project.command("board") if PLUGIN else "agent-starter board"
    decision.to_person.append(
        f"The clock is running: demo at {clock.time_of_day(demo_at)}. For the room: {board}"
    )
    if not Config(project).protected:
        decision.to_person.append(
            "Does today have input files that must not change? None are protected. If so, type "
            "/step protect PATH"
        )
    return prompts.current(position)


def _ask_for_demo_time(*, has_problem: bool) -> str:
    if has_problem:
        wanted = "the demo time, typed like `/step demo 16:30`"
    else:
        wanted = (
            "the problem, in their own words, and the demo time, typed like "
            "`/step demo 16:30 THE PROBLEM`"
        )
    return (
        f"No day is running yet. Ask the person for {wanted} (or `demo 4:30pm`, `in 3h`). "
        "Do nothing else."
    )
