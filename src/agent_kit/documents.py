"""Read and edit the Markdown documents, which are the user's and may have any shape."""

from __future__ import annotations

import json
import os

from agent_kit.files import read_bytes, read_text, write_project_file
from agent_kit.project import Project

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any, Callable

MAX_READ = 1_000_000


def numbered(path: str, from_end: bool = False) -> list[tuple[int, str]]:
    """The lines that say something. The templates' hints are comments, so they say nothing."""
    if not os.path.isfile(path):
        return []
    with open(path, "rb") as file:
        file.seek(max(0, os.path.getsize(path) - MAX_READ) if from_end else 0)
        first, *rest = (
            file.read(MAX_READ).decode(errors="replace").removeprefix("\ufeff").split("<!--")
        )
    for piece in rest:
        comment, closed, after = piece.partition("-->")
        first += "\n" * comment.count("\n") + after if closed else piece
    found = enumerate(first.replace("\xa0", " ").split("\n"), 1)
    return [(number, line.rstrip()) for number, line in found if line.strip()]


def lines(path: str, from_end: bool = False) -> list[str]:
    return [line for _, line in numbered(path, from_end)]


def heading(line: str) -> str:
    return line.lstrip("#").strip(" \t:*").lower() if line.startswith("#") else ""


def section(found: list[str], word: str) -> list[str]:
    """The lines under each heading that has `word` in it."""
    inside, kept = False, []
    for line in found:
        if heading(line):
            inside = word in heading(line)
        elif inside:
            kept.append(line)
    return kept


def edit(path: str, change: Callable[[str], str]) -> None:
    """Rewrite a document with `change`. Bytes that are not UTF-8 pass through it untouched."""
    path = os.path.realpath(path)
    data = read_bytes(path)
    new = change((data or b"").decode(errors="surrogateescape")).encode(errors="surrogateescape")
    if new != data:
        mode = 0o666 if data is None else os.stat(path).st_mode & 0o777
        write_project_file(path, new, mode)


def installed(project: Project, name: str) -> dict[str, Any]:
    """The installer's record of a file: its pristine `base`, and its `state`, if "theirs"."""
    text = read_text(project.kit_file(".claude/agent-starter.lock"), -1)
    try:
        return dict(json.loads(text)["files"].get(name, {}))
    except (ValueError, KeyError):  # mid-merge, say: then nothing is known to be the kit's
        return {"state": "theirs"} if text else {}
