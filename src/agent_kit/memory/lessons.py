"""Keep the list of lessons in NOTES.md: short, without repeats, and fading with age.

Only lines that end in the kit's dated comment are ever removed. Without it, a lesson stays.
"""

from __future__ import annotations

import re
import time

from agent_kit import documents
from agent_kit.guard.paths import Guarded
from agent_kit.memory import notes_file
from agent_kit.project import Project

MAX_LESSONS = 8
MAX_DAYS = 60
MAX_CHARACTERS = 220
_DATED_LESSON = r"- .* <!-- kit (\d{4}-\d\d-\d\d) -->\s*"


def add(project: Project, guarded: Guarded, lessons: list[str]) -> None:
    if lessons:
        notes_file.edit(project, guarded, lambda text: with_lessons(text, lessons))


def with_lessons(text: str, lessons: list[str]) -> str:
    """Return a document with the lessons added to its section for them, which is made if absent."""
    newline = "\r\n" if "\r\n" in text else "\n"
    if text and not text.endswith("\n"):
        text += newline
    lines = text.splitlines(keepends=True)
    start = _section_start(lines)
    if start is None:
        if lines:
            lines.append(newline)
        lines.append(f"## Lessons{newline}")
        start = len(lines)
    end = _section_end(lines, start)
    section = lines[start:end]
    for lesson in lessons:
        section = _with_lesson(section, notes_file.one_line(lesson, MAX_CHARACTERS), newline)
    return "".join(lines[:start] + _without_faded(section) + lines[end:])


def _section_start(lines: list[str]) -> int | None:
    for index, line in enumerate(lines):
        if documents.heading(line).startswith("lessons"):
            return index + 1
    return None


def _section_end(lines: list[str], start: int) -> int:
    """Return the index after the section's last line that is not blank."""
    end = start
    for index in range(start, len(lines)):
        if documents.heading(lines[index]):
            break
        if lines[index].strip():
            end = index + 1
    return end


def _with_lesson(section: list[str], lesson: str, newline: str) -> list[str]:
    """Add a lesson. One that the kit wrote before moves to the end; a person's stays as it is."""
    words = _comparable_words(lesson)
    kept = [line for line in section if not _date_of(line) or _comparable_words(line) != words]
    if any(_comparable_words(line) == words for line in kept):
        return kept
    if not kept or _is_prose(kept[-1]):
        kept.append(newline)  # a list starts after a blank line
    kept.append(f"- {lesson} <!-- kit {time.strftime('%Y-%m-%d')} -->{newline}")
    return kept


def _is_prose(line: str) -> bool:
    text = line.strip()
    return bool(text) and not text.startswith("-")


def _without_faded(section: list[str]) -> list[str]:
    oldest = time.strftime("%Y-%m-%d", time.localtime(time.time() - MAX_DAYS * 86400))
    recent = [line for line in dict.fromkeys(section) if _date_of(line) >= oldest]
    newest = recent[-MAX_LESSONS:]
    return [line for line in section if not _date_of(line) or line in newest]


def _date_of(line: str) -> str:
    """Return the date on a line that the kit wrote. Empty for a person's line."""
    if match := re.fullmatch(_DATED_LESSON, line):
        return match[1]
    return ""


def _comparable_words(line: str) -> list[str]:
    """Return a lesson's words, without case, punctuation or line numbers."""
    return re.findall(r"\w+", re.sub(r":\d+|<!--.*", "", line.lower()))
