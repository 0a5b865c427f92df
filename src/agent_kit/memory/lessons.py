"""Keep the list of lessons in NOTES.md: short, without repeats, and fading with age.

Only lines that end in the kit's dated comment are ever removed. Without it, a lesson stays.
"""

from __future__ import annotations

import os
import re
import time

from agent_kit import documents, store
from agent_kit.files import read_bytes
from agent_kit.guard.paths import Guarded
from agent_kit.project import PLUGIN, Project

KEPT, DAYS, LONGEST = 8, 60, 160
_OURS = r"- .* <!-- kit (\d{4}-\d\d-\d\d) -->\s*"


def blockers(review: str) -> list[str]:
    found = re.findall(r"(?im)^[-*\d. ]{0,8}\[?blocker\]?[ *]*:[ *]*(.+)", review)
    return [text for text in found if not re.fullmatch(r"(?i)\W*none\W*", text)]


def add(project: Project, guarded: Guarded, texts: list[str]) -> None:
    if texts:
        with store.Lock(project, "lessons"):
            documents.edit(_file(project, guarded), lambda text: _with_lessons(text, texts))


def _file(project: Project, guarded: Guarded) -> str:
    """NOTES.md, unless it is not the kit's to write in: then a file on this machine."""
    path = project.path("NOTES.md")
    theirs = PLUGIN or documents.installed(project, "NOTES.md").get("state") == "theirs"
    plain = os.access(path, os.W_OK | os.R_OK) and not os.path.islink(path)
    if theirs or not plain or guarded.rule("NOTES.md") or b"\0" in (read_bytes(path) or b""):
        return store.state_path(project, "lessons")
    return path


def _with_lessons(text: str, texts: list[str]) -> str:
    eol = "\r\n" if "\r\n" in text else "\n"
    if text and not text.endswith("\n"):
        text += eol
    lines = text.splitlines(keepends=True)
    if not any(map(_is_title, lines)):
        if lines:
            lines.append(eol)
        lines.append(f"## Lessons{eol}")
    start = next(i for i, line in enumerate(lines) if _is_title(line)) + 1
    end = next((i for i in range(start, len(lines)) if documents.heading(lines[i])), len(lines))
    while end > start and not lines[end - 1].strip():
        end -= 1
    section = lines[start:end]
    for lesson in texts:
        section = _with_lesson(section, _one_line(lesson), eol)
    return "".join(lines[:start] + _without_faded(section) + lines[end:])


def _is_title(line: str) -> bool:
    return documents.heading(line).startswith("lessons")


def _one_line(lesson: str) -> str:
    words = re.sub(r"<!--|-->", " ", lesson).split()
    return " ".join(words)[:LONGEST].encode(errors="replace").decode()


def _with_lesson(section: list[str], lesson: str, eol: str) -> list[str]:
    """One that the kit wrote before moves to the end with a new date. A person's stays as it is."""
    gist = _gist(lesson)
    kept = [line for line in section if not (re.fullmatch(_OURS, line) and _gist(line) == gist)]
    if gist in map(_gist, kept):
        return kept
    if not kept or kept[-1].strip()[:1] not in ("", "-"):
        kept.append(eol)  # a list starts after a blank line
    return [*kept, f"- {lesson} <!-- kit {time.strftime('%Y-%m-%d')} -->{eol}"]


def _without_faded(section: list[str]) -> list[str]:
    oldest = time.strftime("%Y-%m-%d", time.localtime(time.time() - DAYS * 86400))
    dated = {line: match[1] for line in section if (match := re.fullmatch(_OURS, line))}
    fresh = [line for line in dated if dated[line] >= oldest][-KEPT:]
    return [line for line in section if line not in dated or line in fresh]


def _gist(line: str) -> list[str]:
    """Its words, without case, punctuation or line numbers."""
    return re.findall(r"\w+", re.sub(r":\d+|<!--.*", "", line.lower()))
