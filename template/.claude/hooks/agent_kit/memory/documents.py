# fmt: off
# flake8: noqa  # isort: skip_file  # pylint: skip-file
"""Read PLAN.md and NOTES.md, forgivingly: people edit them, and may have had their own first."""

from __future__ import annotations

import os

from agent_kit.project import Project

MAX_READ = 1_000_000


def lines(path: str, from_end: bool = False) -> list[str]:
    """The lines that say something. The templates' hints are comments, so they say nothing."""
    if not os.path.isfile(path):
        return []
    with open(path, "rb") as file:
        file.seek(max(0, os.path.getsize(path) - MAX_READ) if from_end else 0)
        text = file.read(MAX_READ).decode(errors="replace").removeprefix("\ufeff")
    first, *rest = text.split("<!--")
    text = first + "".join(piece.partition("-->")[2] if "-->" in piece else piece for piece in rest)
    return [line.rstrip().replace("\xa0", " ") for line in text.splitlines() if line.strip()]


def heading(line: str) -> str:
    return line.lstrip("#").strip(" \t:*").lower() if line.startswith("#") else ""


def open_step(project: Project) -> list[str]:
    """The first unticked item of PLAN.md, with the lines that belong to it."""
    step: list[str] = []
    fenced, indent = False, 0
    for line in lines(project.path("PLAN.md")):
        fenced ^= line.lstrip().startswith(("```", "~~~"))
        box = "" if fenced else line.lstrip(" \t#-*+.)0123456789").replace(" ", "")[:3]
        depth = len(line) - len(line.lstrip())
        if not step and box.startswith("[]") and box != "[](":
            step, indent = [line], depth
        elif step:
            under_heading = step[0].startswith("#") and (fenced or not heading(line))
            if depth <= indent and not under_heading:
                break
            step.append(line)
    return step
