"""What a person approves, as text. An approval holds for as long as that text stays the same.

An artifact is "plan" (without its ticks), "tests" (the acceptance tests), or the name of a file.
"""

from __future__ import annotations

import re

from agent_kit import documents
from agent_kit.guard import locks
from agent_kit.step import Step
from agent_kit.workflow import differences
from agent_kit.workflow.position import Position

_TITLES = {
    "plan": "The plan",
    "PROMPT.md": "The request and its scope",
    "DEMO.md": "The walkthrough",
    "PR.md": "The pull request",
}
_NAMES = {"plan": "PLAN.md", "tests": "an acceptance test"}
_SIZING = (
    r"(?i)\((?:must|should|could).*?\)|\|"
    r" \W*(?:minutes|priority|time|estimate|owner|after)\W*:[^|]*"
)


def text(position: Position, artifact: str) -> str:
    if artifact == "plan":
        lines = [step_line(step) for step in position.steps]
        demo = f"Demo: {position.plan.demo}"
        if position.plan.demo_address:
            demo += f" at {position.plan.demo_address}"
        if position.plan.demo_status:
            demo += f", which exits {position.plan.demo_status}"
        lines.append(demo)
        lines += [f"Stand-in: {stand_in}" for stand_in in position.plan.stand_ins]
    elif artifact == "tests":
        files = position.run.acceptance.files
        lines = [f"{file} {locks.fingerprint(position.project, file)[:16]}" for file in files]
    else:
        lines = documents.lines(position.project.path(artifact))
    return "\n".join(lines)


def step_line(step: Step) -> str:
    size = f"{step.priority or 'must'}, {step.minutes} min"
    if step.cut:
        size += ", cut"
    details = [line.lstrip("-*+ ") for line in step.details]
    return " | ".join([f"{step} ({size})", *details])


def without_sizing(line: str) -> str:
    """Return a step's line without what only sizes or orders it."""
    return " ".join(re.sub(_SIZING, "", line).split())


def changed_since_approval(position: Position) -> list[str]:
    """Return the artifacts whose approval is void. Tests that /change unlocked may change."""
    changed = []
    for artifact, approved in position.run.approvals.approved.items():
        if artifact == "tests" and position.is_change_approved():
            continue
        if text(position, artifact) != approved:
            changed.append(artifact)
    return changed


def unapproved_test_files(position: Position) -> list[str]:
    """Return the acceptance test files that are new or have changed since their approval."""
    approved = position.run.approvals.approved.get("tests", "").splitlines()
    lines = text(position, "tests").splitlines()
    return [line.rpartition(" ")[0] for line in lines if line not in approved]


def display_name(artifact: str) -> str:
    return _NAMES.get(artifact, artifact)


def card_lines(position: Position, artifact: str) -> list[str]:
    """Return the whole artifact for a card, or what changed in it since it was approved."""
    if artifact == "tests":
        from agent_kit.workflow.answers import card

        answers = card.lines(position, unapproved_test_files(position))
        return [*answers, "Once you approve these answers, they cannot change without you."]
    title = _TITLES.get(artifact, artifact)
    lines = text(position, artifact).splitlines()
    if artifact in position.run.approvals.approved:
        approved = position.run.approvals.approved[artifact].splitlines()
        changes = differences.was_and_now(_readable(approved), _readable(lines))
        # A new section's heading is no change of its own, unless nothing else has changed.
        headings = [differences.NOW + _as_label(line) for line in lines if documents.heading(line)]
        changes = [change for change in changes if change not in headings] or changes
        return _block(f"{title} (changed since you approved it):", changes)
    if artifact == "plan":
        return _block(f"{title}:", _plan_lines(position, lines[len(position.steps) :]))
    return _block(f"{title}:", _readable(lines))


def _plan_lines(position: Position, other_lines: list[str]) -> list[str]:
    lines = []
    for step in position.steps:
        summary, _, details = step_line(step).partition(" | ")
        lines.append(summary)
        if details:
            lines.append(f"  {details}")
    lines += other_lines
    if cuttable := position.cut_order():
        order = ", then ".join(step.id for step in cuttable)
        lines.append(f"Cut first, if time runs short: {order}")
    return lines


def _readable(lines: list[str]) -> list[str]:
    """Drop the marks of Markdown, and each heading that has nothing under it."""
    readable = []
    heading = ""
    for line in lines:
        if documents.heading(line):
            heading = _as_label(line)
        elif content := re.sub(r"^(?:> ?|[-*+] )", "", line):
            if heading:
                readable.append(heading)
                heading = ""
            readable.append(content.replace("<\\!--", "<!--"))
    return readable


def _as_label(heading: str) -> str:
    return heading.lstrip("# ").removesuffix(":") + ":"


def _block(title: str, lines: list[str]) -> list[str]:
    if not lines:
        return []
    return [title, *(f"  {line}" for line in lines)]
