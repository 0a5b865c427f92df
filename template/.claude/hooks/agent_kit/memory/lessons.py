# fmt: off
# flake8: noqa  # isort: skip_file  # pylint: skip-file
"""Keep the list of lessons in NOTES.md: short, without repeats, and fading with age.

Only lines that end in the kit's dated comment are ever removed. Without it, a lesson stays.
"""

from __future__ import annotations

import os
import re
import time

from agent_kit import documents, store
from agent_kit.guard.paths import Guarded
from agent_kit.project import Project

KEPT, DAYS, LONGEST = 8, 60, 160
_OURS = r"- .* <!-- kit (\d{4}-\d\d-\d\d) -->\s*"


def blockers(review: str) -> list[str]:
    found = re.findall(r"(?im)^[-*\d. ]{0,8}\[?blocker\]?[ *]*:[ *]*(.+)", review)
    return [text for text in found if not re.fullmatch(r"(?i)\W*none\W*", text)]


def add(project: Project, guarded: Guarded, texts: list[str]) -> None:
    if texts:
        with store.Locked(project, "lessons"):
            documents.edit(_file(project, guarded), lambda text: _with_lessons(text, texts))


def _file(project: Project, guarded: Guarded) -> str:
    """NOTES.md, unless it is not the kit's to write in: then a file on this machine."""
    path = project.path("NOTES.md")
    theirs = documents.installed(project, "NOTES.md").get("state") == "theirs"
    plain = os.access(path, os.W_OK | os.R_OK) and not os.path.islink(path)
    if theirs or not plain or guarded.rule("NOTES.md") or b"\0" in (store.read_bytes(path) or b""):
        return store.place(project, "lessons")
    return path


def _with_lessons(text: str, texts: list[str]) -> str:
    eol = "\r\n" if "\r\n" in text else "\n"
    lines = (text + eol * (not text.endswith("\n") and bool(text))).splitlines(keepends=True)
    if not any(documents.heading(line).startswith("lessons") for line in lines):
        lines += [eol] * bool(lines) + [f"## Lessons{eol}"]
    start = (
        next(i for i, line in enumerate(lines) if documents.heading(line).startswith("lessons")) + 1
    )
    end = next((i for i in range(start, len(lines)) if documents.heading(lines[i])), len(lines))
    while end > start and not lines[end - 1].strip():
        end -= 1
    section = lines[start:end]

    for lesson in texts:
        lesson = (
            " ".join(re.sub(r"<!--|-->", " ", lesson).split())[:LONGEST]
            .encode(errors="replace")
            .decode()
        )
        section = [x for x in section if not (re.fullmatch(_OURS, x) and _gist(x) == _gist(lesson))]
        if _gist(lesson) not in map(_gist, section):
            section += [eol] * (not section or section[-1].strip()[:1] not in ("", "-"))
            section.append(f"- {lesson} <!-- kit {time.strftime('%Y-%m-%d')} -->{eol}")
    oldest = time.strftime("%Y-%m-%d", time.localtime(time.time() - DAYS * 86400))
    dated = {line: match[1] for line in section if (match := re.fullmatch(_OURS, line))}
    fresh = [line for line in dated if dated[line] >= oldest][-KEPT:]
    return "".join(
        lines[:start] + [x for x in section if x not in dated or x in fresh] + lines[end:]
    )


def _gist(line: str) -> list[str]:
    """Its words, without case, punctuation or line numbers."""
    return re.findall(r"\w+", re.sub(r":\d+|<!--.*", "", line.lower()))
