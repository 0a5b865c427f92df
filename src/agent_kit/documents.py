"""Read and edit the Markdown documents, which are the user's and may have any shape."""

from __future__ import annotations

import json
import os
import re

from agent_kit.files import read_bytes, read_text, write_project_file
from agent_kit.project import Project

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Callable, Literal, TypedDict

    class LockEntry(TypedDict, total=False):
        """The installer's record of a file."""

        base: str  # the template's text
        state: Literal["theirs", "conflict"]  # "theirs": the user had this file first


MAX_READ = 1_000_000
_FIELD = r"[\s*+_-]*([\w ]{2,30}?)(?: ?\(assumed\))?[*_]*:[*_]*\s*(.*)"
_PLACEHOLDERS = {"tbd", "todo", "assumed"}


def numbered_lines(path: str, from_end: bool = False) -> list[tuple[int, str]]:
    """Return the lines that say something, with their numbers. A huge file is read only in part."""
    if not os.path.isfile(path):
        return []
    with open(path, "rb") as file:
        if from_end:
            file.seek(max(0, os.path.getsize(path) - MAX_READ))
        text = file.read(MAX_READ).decode(errors="replace").removeprefix("\ufeff")
    all_lines = without_comments(text).replace("\xa0", " ").split("\n")
    return [(number, line.rstrip()) for number, line in enumerate(all_lines, 1) if line.strip()]


def without_comments(text: str) -> str:
    """Drop comments, such as the templates' hints, keeping every other line at its number."""
    kept, *pieces = text.split("<!--")
    for piece in pieces:
        comment, end_marker, after = piece.partition("-->")
        if end_marker:
            kept += "\n" * comment.count("\n") + after
        else:
            kept += piece
    return kept


def lines(path: str, from_end: bool = False) -> list[str]:
    return [line for _, line in numbered_lines(path, from_end)]


def heading(line: str) -> str:
    """Return a heading's text in lower case. Empty for any other line."""
    if not line.startswith("#"):
        return ""
    return line.lstrip("#").strip(" \t:*").lower()


def section(document: list[str], word: str) -> list[str]:
    """Return the lines under each heading that has `word` in it."""
    is_inside = False
    kept = []
    for line in document:
        if heading(line):
            is_inside = word in heading(line)
        elif is_inside:
            kept.append(line)
    return kept


def fields(document: list[str]) -> dict[str, str]:
    """Return the values of lines like "- **Name:** value", by their name in lower case."""
    values = {}
    for line in document:
        if match := re.fullmatch(_FIELD, line[:2000]):
            values[match[1].lower()] = match[2].strip()
    return values


def count_words(text: str) -> int:
    """Count the different words that say something, unlike "x" or "TBD"."""
    return len(set(re.findall(r"\w\w+", text.lower())) - _PLACEHOLDERS)


def edit(path: str, change: Callable[[str], str]) -> None:
    """Rewrite a document with `change`. Bytes that are not UTF-8 pass through it untouched."""
    path = os.path.realpath(path)
    old = read_bytes(path)
    new = change((old or b"").decode(errors="surrogateescape")).encode(errors="surrogateescape")
    if old is None:
        write_project_file(path, new)
    elif new != old:
        write_project_file(path, new, os.stat(path).st_mode & 0o777)


def installed(project: Project, name: str) -> LockEntry:
    """Return what the installer's lock says of a file."""
    text = read_text(project.kit_file(".claude/agent-starter.lock"), -1)
    if not text:
        return {}
    try:
        entry: LockEntry = json.loads(text)["files"].get(name, {})
    except (ValueError, KeyError):  # mid-merge, say: then nothing is known to be the kit's
        return {"state": "theirs"}
    return entry
