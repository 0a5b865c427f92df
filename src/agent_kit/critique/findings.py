"""Read the reviewers' reports, one for each lens: merge their findings, and score the risk."""

from __future__ import annotations

import re
from typing import NamedTuple

from agent_kit import review_lines
from agent_kit.project import Project
from agent_kit.store import StateFile

MAX_LINES = 40
MAX_CONCERNS = 15
MAX_OTHER_TEXT = 1500  # characters, of each report
ROUNDS_KEPT = 5
# For each set of files, the residual risk after each earlier round.
ROUNDS: StateFile[dict[str, list[float]]] = StateFile("critique-rounds")
_SCORES = r"(?i)\W*L ?= ?([1-8])\W+I ?= ?([1-8])\W+answered ?= ?(100|\d\d?) ?%\W*(.+)"
_LEVELS = ("blocker", "suggestion")


class Remark(NamedTuple):
    """One reviewer's finding. They sort with blockers first."""

    level: str  # BLOCKER or SUGGESTION
    lens: str
    text: str


class Concern(NamedTuple):
    risk: float  # likelihood times impact, less the share that is answered
    text: str


def merge(reports: dict[str, str]) -> list[str]:
    """Return the findings, blockers first. Those at one place become one, with all their lenses."""
    by_place: dict[str, list[Remark]] = {}
    for lens, report in reports.items():
        for level in _LEVELS:
            for text in review_lines.findings(report, level):
                by_place.setdefault(_place(text), []).append(Remark(level.upper(), lens, text))
    lines = []
    for remarks in sorted(sorted(remarks) for remarks in by_place.values()):
        first = remarks[0]
        lenses = dict.fromkeys(remark.lens for remark in remarks)
        lines.append(f"{first.level} ({', '.join(lenses)}) {first.text}")
        texts = dict.fromkeys(remark.text for remark in remarks)
        lines += [f"    also: {text}" for text in texts if text != first.text]
    return _first(lines, MAX_LINES)


def _first(lines: list[str], most: int) -> list[str]:
    if len(lines) > most:
        return [*lines[:most], f"...and {len(lines) - most} more; ask for them."]
    return lines


def _place(text: str) -> str:
    """Return the file and line that a finding starts with, or else its text."""
    if match := re.match(r"`?(\S+:\d+)", text):
        return match[1]
    return text.lower()


def residual_risk(project: Project, reports: dict[str, str], targets: list[str]) -> list[str]:
    """Return what is left of each concern about a document, and the total beside earlier rounds."""
    concerns = []
    texts = [
        text for report in reports.values() for text in review_lines.findings(report, "concern")
    ]
    for match in filter(None, (re.fullmatch(_SCORES, text) for text in texts)):
        likelihood, impact, answered, text = match.groups()
        risk = int(likelihood) * int(impact) * (100 - int(answered)) / 100
        concerns.append(Concern(risk, f"{likelihood} x {impact}, {answered}% answered: {text}"))
    if not concerns:
        return ["Residual risk: unverified, as the reviewer scored no concern."]
    total = round(sum(concern.risk for concern in concerns), 1)
    unscored = len(texts) - len(concerns)
    with ROUNDS.locked(project) as rounds:
        earlier = rounds.get(" ".join(targets), [])
        if not unscored:  # a part of the total would look like progress
            rounds[" ".join(targets)] = [*earlier, total][-ROUNDS_KEPT:]
    summary = f"Residual risk: {total:g}."
    if unscored:
        summary = (
            f"Residual risk: at least {total:g}, with {unscored} more that could not be scored."
        )
    if earlier:
        summary += f" Earlier rounds: {', '.join(f'{risk:g}' for risk in earlier)}."
    lines = [f"{concern.risk:5.1f}  {concern.text}" for concern in sorted(concerns, reverse=True)]
    return [*_first(lines, MAX_CONCERNS), summary]


def left_over(reports: dict[str, str]) -> list[str]:
    """Return whatever else each reviewer wrote, so that a finding in another form is not lost."""
    lines = []
    for lens, report in reports.items():
        unread = [line for line in review_lines.read(report) if not _is_shown(line, reports)]
        text = "\n".join("    " + f"{line.label.upper()} {line.text}".strip() for line in unread)
        if len(text) > MAX_OTHER_TEXT:
            text = f"{text[:MAX_OTHER_TEXT]}... (ask for the rest)"
        has_blocker = any(review_lines.findings(report, label) for label in ("blocker", "concern"))
        if review_lines.verdict(report) == "block" and not has_blocker:
            lines.append(
                f"{lens}: the reviewer blocks, and names no blocker that the kit can read."
            )
        if text:
            lines.append(f"Also from the {lens} reviewer:\n{text}")
    return lines


def _is_shown(line: review_lines.Line, reports: dict[str, str]) -> bool:
    if line.label == "concern":
        return "document" in reports and bool(re.fullmatch(_SCORES, line.text))
    if line.label == "verdict":
        return bool(re.fullmatch(r"(?i)\W*(?:pass|block)\W*", line.text))
    return line.label in _LEVELS
