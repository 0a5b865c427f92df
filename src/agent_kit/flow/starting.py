"""A typed command when nothing is running: start a day, or another workflow."""

from __future__ import annotations

import re

from agent_kit import source, store
from agent_kit.clients import Decision
from agent_kit.flow import clock, engine, papers, progress, session, workflow
from agent_kit.flow import run as runs
from agent_kit.flow.position import Position
from agent_kit.project import PLUGIN, Project

DAY = "build-day"
_REMEMBERED_SECONDS = 3600
_MODE = rf"(?i)\bmodes?:? ((?:(?:{'|'.join(workflow.MODES)})\b[ ,+]*(?:and )?)+)"
_SOURCE = r"\.(?:py|[mc]?[jt]sx?|go|rs|java|kt|cs|rb|php|swift|c|cc|cpp)$"
_WITHOUT_A_DAY = {
    "checkin": (
        "No workflow is running. Say in three lines what works, what is next and what is at risk."
    ),
    "change": (
        "No build day is running. Restate the change, add it to PROMPT.md, and say which steps and "
        "tests it touches. A locked test needs the person's /unlock."
    ),
}


def start(project: Project, name: str, text: str, decision: Decision) -> str:
    if name in _WITHOUT_A_DAY:
        return _WITHOUT_A_DAY[name]
    if name == "step":
        return _start_day(project, text, decision)
    at = engine.begin(project, name, ["ui"] if text.lower().split()[:1] == ["ui"] else [])
    at.run.request = text
    session.save(at)
    return progress.prompt(at)


def _start_day(project: Project, text: str, decision: Decision) -> str:
    demo, text = clock.take_demo_time(text)
    modes, text = take_modes(text)
    # The problem may be typed first, and the time when it is asked for.
    with store.untyped("flow-asked").locked(project.shared()) as asked:
        if asked.get("at", 0) > runs.now() - _REMEMBERED_SECONDS:
            text, modes = text or asked.get("text", ""), modes or asked.get("modes", [])
        asked.update(at=0 if demo else runs.now(), text=text, modes=modes)
    if not demo:
        wanted = "the demo time" if text else "the problem, in their own words, and the demo time"
        example = "/step demo 16:30" if text else "/step demo 16:30 THE PROBLEM"
        return (
            f"No day is running yet. Ask the person for {wanted}, typed like `{example}` (or "
            "`demo 4:30pm`, `in 3h`). Do nothing else."
        )

    if earlier := runs.load(project, runs.LAST_DAY):
        handover = progress.handover(Position(project, earlier))
        folder = papers.file_away(project, earlier.id[:10], earlier.left, handover)
        decision.to_person.append(f"The earlier day's documents are in {folder}.")
    at = engine.begin(project, DAY, with_ground(project, modes))
    at.run.demo = demo
    if text:
        capture(at, text)
    session.save(at)
    board = project.command("board") if PLUGIN else "agent-starter board"
    decision.to_person.append(
        f"The clock is running: demo at {clock.shown(demo)}. For the room: {board}"
    )
    return progress.prompt(at)


def take_modes(text: str) -> tuple[list[str], str]:
    """The modes in what was typed, and the rest of the text."""
    found = re.search(_MODE, text)
    if not found:
        return [], text
    modes = [mode for mode in workflow.MODES if mode in found[1].lower()]
    return modes, text.replace(found[0], "").strip()


def with_ground(project: Project, modes: list[str]) -> list[str]:
    """A day is on a new problem or an existing codebase. Unless told, the files say which."""
    if {"new", "existing"} & set(modes):
        return modes
    files = source.files(project.root)
    has_code = any(source.is_code(file) and re.search(_SOURCE, file) for file in files)
    return ["existing" if has_code else "new", *modes]


def capture(at: Position, request: str) -> None:
    at.run.request = request
    papers.record(at.project, "The request", request)
