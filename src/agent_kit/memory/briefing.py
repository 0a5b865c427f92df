"""What the agent is told when a conversation starts, resumes, or is cleared or compacted."""

from __future__ import annotations

from agent_kit import documents
from agent_kit.files import read_text
from agent_kit.project import AGREEMENTS, PLUGIN, Project

MAX_CHARACTERS = 1500
STEP_SHARE, LESSONS_SHARE = 450, 450


def lines(project: Project, with_step: bool) -> list[str]:
    notes, lessons = _sections(documents.lines(project.path("NOTES.md"), from_end=True))
    lessons += _sections(documents.lines(f"{project.state}/lessons"))[1]
    step = _fit(
        "Open step in PLAN.md:", _open_step(project) if with_step else [], STEP_SHARE, newest=False
    )
    learnt = _fit("Lessons from earlier work:", lessons, LESSONS_SHARE, newest=True)
    room = MAX_CHARACTERS - len(step) - len(learnt) - 4
    parts = [
        step,
        _fit("Newest in NOTES.md:", notes, room, newest=not _newest_first(notes)),
        learnt,
    ]
    if PLUGIN:
        from agent_kit.plugin import INTRODUCTION

        parts.insert(0, INTRODUCTION)
    return list(filter(None, parts))


def agreement(project: Project) -> list[str]:
    """For a client that loads AGENTS.md alone, where that file is the user's own or is missing."""

    def first(*names: str) -> str:
        return next(filter(None, (read_text(project.path(name)) for name in names)), "")

    if "kit.py check" in first("AGENTS.override.md", "AGENTS.md"):
        return []
    return [first(*AGREEMENTS), read_text(project.kit_file(".claude/kit/ANY-AGENT.md"))]


def _open_step(project: Project) -> list[str]:
    if not any("[" in line for line in documents.lines(project.path("PLAN.md"))):
        return []  # the untouched template, which need not pay for the parser
    from agent_kit.plan import Plan

    step = Plan(project).open_step()
    return [str(step), *step.details] if step else []


def _sections(found: list[str]) -> tuple[list[str], list[str]]:
    """The notes and the lessons. A heading is kept only if something stands under it."""
    notes: list[str] = []
    lessons: list[str] = []
    title, waiting = "", []
    for line in found:
        if documents.heading(line):
            title, waiting = documents.heading(line), [line] if line.startswith("##") else []
        elif title.startswith("lessons"):
            lessons.append(line)
        else:
            notes += [*waiting, line]
            waiting = []
    return notes, list(dict.fromkeys(lessons))


def _newest_first(notes: list[str]) -> bool:
    starts = (line.lstrip("#-*[ ")[:10] for line in notes)
    dates = [text for text in starts if text[:4].isdigit() and text[4::3] == "--"]
    return bool(dates) and dates[0] > dates[-1]


def _fit(title: str, found: list[str], room: int, newest: bool) -> str:
    """Whole lines, from the end if `newest`, within `room` characters."""
    kept: list[str] = []
    room -= len(title)
    for line in reversed(found) if newest else found:
        if len(line) >= room:
            kept = kept or [line[: room - 4] + "..."]
            break
        kept.append(line)
        room -= len(line) + 1
    return "\n".join([title, *(reversed(kept) if newest else kept)]) if kept else ""
