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
    cut = ", cut" if step.cut else ""
    size = f"({step.priority or 'must'}, {step.minutes} min{cut})"
    return " | ".join([f"{step} {size}", *(line.lstrip("-*+ ") for line in step.details)])


def gist(line: str) -> str:
    """A step's line without what only sizes or orders it."""
    return " ".join(re.sub(_SIZING, "", line).split())


def void(at: Position) -> list[str]:
    """The approved artifacts that have changed, other than tests that /change has unlocked."""
    run = at.run
    changed = [name for name, agreed in run.approved.items() if text(at, name) != agreed]
    unlocked = run.outer and at.phase is not at.workflow.phases[0]
    return [name for name in changed if not (unlocked and name == "tests")]


def named(artifacts: list[str]) -> str:
    return " and ".join(_NAMES.get(artifact, artifact) for artifact in artifacts)


def shown(at: Position, artifact: str) -> list[str]:
    """For the card: the artifact, or what changed in it since it was approved."""
    now = text(at, artifact).splitlines()
    if artifact == "tests":
        agreed = at.run.approved.get(artifact, "")
        files = [line.rpartition(" ")[0] for line in now if line not in agreed]
        return [f"The expected answers are in {', '.join(files)}. Approving locks them."]
    if artifact in at.run.approved:
        was = at.run.approved[artifact].splitlines()
        gone = [f"was: {line.lstrip('-* ')}" for line in was if line not in now]
        new = [
            f"now: {line.lstrip('-* ')}"
            for line in now
            if line not in was and not documents.heading(line)
        ]
        return _block(f"Changed in {named([artifact])} since you approved it:", gone + new)
    lines = [line for line in now if not documents.heading(line)]
    if artifact == "plan" and at.cut_order():
        order = ", then ".join(step.id for step in at.cut_order())
        lines.append(f"Cut first, if time runs short: {order}")
    return _block(f"{named([artifact])}:", lines)


def _block(title: str, lines: list[str]) -> list[str]:
    if len(lines) > MAX_LINES:
        lines = [*lines[:MAX_LINES], f"...and {len(lines) - MAX_LINES} more lines; read the file"]
    return [title, *(f"  {line[:300]}" for line in lines)] if lines else []
