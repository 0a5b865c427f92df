"""What the kit itself keeps in NOTES.md: review suggestions and the open step, beside the lessons.

Each of its lines ends in a comment that starts with "kit". No other line is ever touched.
"""

from __future__ import annotations

import os
import re

from agent_kit import documents, store
from agent_kit.files import read_bytes, read_text
from agent_kit.guard.paths import Guarded
from agent_kit.project import PLUGIN, Project

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable

SUGGESTIONS = "Review suggestions"
OPEN_STEP = "Open step"
MAX_SUGGESTIONS = 20
MAX_CHARACTERS = 300
_KITS_LINE = r"- .* <!-- kit(?: [\d-]+)? -->\s*"
_WORD = r"""(?:"[^"]*"|`[^`]*`|(?<!\w)'[^']*'|\S)+"""  # a quotation counts as one
_CUT_MARK = " ..."


def add_suggestions(project: Project, guarded: Guarded, suggestions: list[str]) -> None:
    def keep_newest(earlier: list[str]) -> list[str]:
        return list(dict.fromkeys(earlier + suggestions))[-MAX_SUGGESTIONS:]

    if suggestions:
        edit(project, guarded, lambda text: with_section(text, SUGGESTIONS, keep_newest))


def suggestions(project: Project) -> list[str]:
    lines = read_text(project.path("NOTES.md")).splitlines()
    start, end = _find_section(lines, SUGGESTIONS)
    return _kits_entries(lines[start:end])


def _kits_entries(lines: list[str]) -> list[str]:
    return [line[2:].rpartition(" <!--")[0] for line in lines if is_kits_line(line)]


def set_open_step(project: Project, guarded: Guarded, step: str) -> None:
    """Name the step that is being built. With no step, the line goes."""
    entries = [step] if step else []
    edit(project, guarded, lambda text: with_section(text, OPEN_STEP, lambda _: entries))


def edit(project: Project, guarded: Guarded, change: Callable[[str], str]) -> None:
    """Change NOTES.md, or a file on this machine if that is not the kit's to write."""
    with store.Lock(project, "lessons"):
        path = project.path("NOTES.md")
        if not _may_write(project, guarded):
            path = store.state_path(project, "lessons")
        documents.edit(path, change)


def _may_write(project: Project, guarded: Guarded) -> bool:
    if PLUGIN or guarded.rule("NOTES.md"):
        return False
    if documents.installed(project, "NOTES.md").get("state") == "theirs":
        return False
    path = project.path("NOTES.md")
    if os.path.islink(path) or not os.access(path, os.W_OK | os.R_OK):
        return False
    return b"\0" not in (read_bytes(path) or b"")


def is_kits_line(line: str) -> bool:
    return bool(re.fullmatch(_KITS_LINE, line))


def one_line(text: str, length: int) -> str:
    """Return a text on one line. A long one is cut between words, and never inside a quotation."""
    words = re.sub(r"<!--|-->", " ", text).split()
    line = " ".join(words).encode(errors="replace").decode()
    if len(line) <= length:
        return line
    room = length - len(_CUT_MARK)
    ends = [match.end() for match in re.finditer(_WORD, line[: 2 * length]) if match.end() <= room]
    return line[: max(ends, default=room)] + _CUT_MARK


def with_section(text: str, title: str, change: Callable[[list[str]], list[str]]) -> str:
    """Return a document with the kit's entries under a title changed. An emptied section goes."""
    newline = "\r\n" if "\r\n" in text else "\n"
    lines = text.splitlines(keepends=True)
    start, end = _find_section(lines, title)
    section = lines[start + 1 : end]
    earlier = _kits_entries(section)
    entries = dict.fromkeys(one_line(entry, MAX_CHARACTERS) for entry in change(earlier))
    if list(entries) == earlier:
        return text
    kits_text = "".join(f"- {entry} <!-- kit -->{newline}" for entry in entries)
    others_text = "".join(line for line in section if not is_kits_line(line)).lstrip("\r\n")
    before = "".join(lines[:start])
    after = "".join(lines[end:])
    if not kits_text and not others_text:
        return before + after
    heading = f"## {title}"
    if start < end:
        heading = lines[start].rstrip()
    elif before and lines[start - 1].strip():
        before = before.rstrip("\r\n") + newline * 2
    if kits_text and (others_text or after):
        kits_text += newline
    return before + heading + newline * 2 + kits_text + others_text + after


def _find_section(lines: list[str], title: str) -> tuple[int, int]:
    """Return where a section starts and ends, or twice the place for a new one.

    That is ahead of the other sections, since people and agents add their notes at the end.
    """
    headings = [index for index, line in enumerate(lines) if line.startswith("## ")]
    for start, end in zip(headings, [*headings[1:], len(lines)]):
        if documents.heading(lines[start].rstrip()) == title.lower():
            return start, end
    first_heading = min(headings, default=len(lines))
    return first_heading, first_heading


def written_lines(text: str) -> list[str]:
    """Return a document's lines, less its headings, hints and lessons, and what the kit wrote."""
    text = "\n".join(line for line in text.splitlines() if not is_kits_line(line))
    lines = [line.strip() for line in documents.without_comments(text).splitlines()]
    lessons = documents.section(lines, "lessons")
    return [line for line in lines if line and not documents.heading(line) and line not in lessons]
