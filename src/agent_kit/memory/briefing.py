"""What the agent is told when a conversation starts, resumes, or is cleared or compacted."""

from __future__ import annotations

from agent_kit import documents
from agent_kit.files import read_text
from agent_kit.project import AGREEMENTS, PLUGIN, Project

MAX_CHARACTERS = 1500
MAX_STEP_CHARACTERS = 450
MAX_LESSON_CHARACTERS = 450
MAX_SUGGESTION_CHARACTERS = 350


class _Notes:
    """The lines of NOTES.md, sorted into its lessons, its review suggestions and the rest."""

    def __init__(self, lines: list[str]) -> None:
        self.notes: list[str] = []
        self.suggestions: list[str] = []
        lessons = []
        title = ""
        pending_heading = ""  # kept only if something stands under it
        for line in lines:
            if heading := documents.heading(line):
                title = heading
                pending_heading = line
            elif title.startswith("lessons"):
                lessons.append(line)
            elif title == "review suggestions" and line.startswith("- "):
                self.suggestions.append(line)
            elif title == "open step" and line.startswith("- Building step "):
                continue  # PLAN.md and the running workflow know better
            else:
                if pending_heading.startswith("##"):
                    self.notes.append(pending_heading)
                pending_heading = ""
                self.notes.append(line)
        self.lessons = list(dict.fromkeys(lessons))


def paragraphs(project: Project, with_step: bool) -> list[str]:
    """Return the open step, the newest notes, suggestions and lessons, within MAX_CHARACTERS."""
    shared = _Notes(documents.lines(project.path("NOTES.md"), from_end=True))
    private = _Notes(documents.lines(f"{project.state}/lessons"))
    step = ""
    if with_step:
        step = _excerpt("Open step in PLAN.md:", _open_step(project), MAX_STEP_CHARACTERS)
    all_lessons = shared.lessons + private.lessons
    lessons = _excerpt(
        "Lessons from earlier work:", all_lessons, MAX_LESSON_CHARACTERS, from_end=True
    )
    suggestions = _excerpt(
        "Newest review suggestions in NOTES.md, for when there is time:",
        shared.suggestions + private.suggestions,
        MAX_SUGGESTION_CHARACTERS,
        from_end=True,
    )
    room = MAX_CHARACTERS - len(step) - len(lessons) - len(suggestions)
    room -= 6  # blank lines will part the four
    is_newest_last = not _is_newest_first(shared.notes)
    notes = _excerpt("Newest in NOTES.md:", shared.notes, room, from_end=is_newest_last)
    texts = [step, notes, suggestions, lessons]
    if PLUGIN:
        from agent_kit.plugin import INTRODUCTION

        texts.insert(0, INTRODUCTION)
    return [text for text in texts if text]


def agreement(project: Project, loaded_files: tuple[str, ...]) -> list[str]:
    """Return the working agreement and the guide, less what the client loads by itself."""
    loaded = _read_first(project, loaded_files)
    if "kit.py check" in loaded:
        return []
    guide = read_text(project.kit_file(".claude/kit/ANY-AGENT.md"))
    if loaded == _read_first(project, AGREEMENTS):
        return [guide]
    return [_read_first(project, AGREEMENTS), guide]


def _read_first(project: Project, names: tuple[str, ...]) -> str:
    """Return the text of the first of these files that has any."""
    for name in names:
        if text := read_text(project.path(name)):
            return text
    return ""


def _open_step(project: Project) -> list[str]:
    if not any("[" in line for line in documents.lines(project.path("PLAN.md"))):
        return []  # the untouched template, which need not pay for the parser
    from agent_kit.plan import Plan

    step = Plan(project).open_step()
    if not step:
        return []
    return [str(step), *step.details]


def _is_newest_first(notes: list[str]) -> bool:
    dates = []
    for line in notes:
        start = line.lstrip("#-*[ ")[:10]
        if start[:4].isdigit() and start[4::3] == "--":  # as in 2026-12-31
            dates.append(start)
    return bool(dates) and dates[0] > dates[-1]


def _excerpt(title: str, lines: list[str], room: int, from_end: bool = False) -> str:
    """Return a title over as many whole lines as fit in `room` characters. Empty if no lines."""
    if not lines:
        return ""
    if from_end:
        lines = lines[::-1]
    room -= len(title)
    kept: list[str] = []
    for line in lines:
        if len(line) >= room:
            break
        kept.append(line)
        room -= len(line) + 1
    if not kept:
        kept.append(lines[0][: room - 4] + "...")
    if from_end:
        kept.reverse()
    return "\n".join([title, *kept])
