# fmt: off
# flake8: noqa  # isort: skip_file  # pylint: skip-file
"""What a person approves, as text. An approval holds for as long as that text stays the same."""

from __future__ import annotations

import re

from agent_kit import documents
from agent_kit.flow.position import Position
from agent_kit.guard import locks
from agent_kit.plan import Step

MAX_LINES = 30
_NAMES = {"plan": "PLAN.md", "tests": "an acceptance test"}
_SIZING = (
    r"(?i)\((?:must|should|could).*?\)|\|"
    r" \W*(?:minutes|priority|time|estimate|owner|after)\W*:[^|]*"
)


def text(at: Position, artifact: str) -> str:
    """`artifact` is "plan" (without its ticks), "tests", or the name of a file."""
    if artifact == "plan":
        return "\n".join([*map(step_line, at.steps), f"Demo: {at.plan.demo}"])
    if artifact == "tests":
        return "\n".join(
            f"{file} {locks.fingerprint(at.project, file)[:16]}" for file in at.run.acceptance
        )
    return "\n".join(documents.lines(at.project.path(artifact)))


def step_line(step: Step) -> str:
    size = f"({step.priority or 'must'}, {step.minutes} min{', cut' if step.cut else ''})"
    return " | ".join([f"{step} {size}", *(line.lstrip("-*+ ") for line in step.details)])


def gist(line: str) -> str:
    """A step's line without what only sizes or orders it."""
    return " ".join(re.sub(_SIZING, "", line).split())


def void(at: Position) -> list[str]:
    return [
        artifact for artifact, agreed in at.run.approved.items() if text(at, artifact) != agreed
    ]


def named(artifacts: list[str]) -> str:
    return " and ".join(_NAMES.get(artifact, artifact) for artifact in artifacts)


def shown(at: Position, artifact: str) -> list[str]:
    """For the card: the artifact, or what changed in it since it was approved."""
    now = text(at, artifact).splitlines()
    if artifact in at.run.approved:
        was = at.run.approved[artifact].splitlines()
        lines = [f"- {line}" for line in was if line not in now] + [
            f"+ {line}" for line in now if line not in was
        ]
        title = f"Changed in {named([artifact])} since you approved it:"
    elif artifact == "tests":
        return [
            f"Read the expected answers in {', '.join(at.run.acceptance)}. Approving locks them."
        ]
    else:
        lines, title = (
            [line for line in now if not documents.heading(line)],
            f"{named([artifact])}:",
        )
        if artifact == "plan" and at.cut_order():
            lines.append(
                "Cut first, if time runs short: "
                f"{', then '.join(step.id for step in at.cut_order())}"
            )
    more = (
        [f"...and {len(lines) - MAX_LINES} more lines; read the file"] if lines[MAX_LINES:] else []
    )
    return [title, *(f"  {line[:300]}" for line in lines[:MAX_LINES] + more)] if lines else []
