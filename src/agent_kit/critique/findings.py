"""Read the reviewers' reports, one for each lens: merge their findings, and score the risk."""

from __future__ import annotations

import re
from typing import NamedTuple

from agent_kit.project import Project
from agent_kit.store import StateFile

MAX_LINES = 40
MAX_CONCERNS = 15
ROUNDS_KEPT = 5
# For each set of files, the residual risk after each earlier round.
ROUNDS: StateFile[dict[str, list[float]]] = StateFile("critique-rounds")
_FINDING = r"(?im)^[\W\d]{0,8}(blocker|suggestion)\W{0,3}: *\** *(.+)"
_CONCERN = (
    r"(?im)^[\W\d]{0,8}concern\W{0,3}: *\** *L ?= ?([1-8])\W+I ?= ?([1-8])\W+answered ?="
    r" ?(100|\d\d?)%\W*(.+)"
)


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
        for level, text in re.findall(_FINDING, report):
            if text.strip(" .*").lower() != "none":
                by_place.setdefault(_place(text), []).append(Remark(level.upper(), lens, text))
    lines = []
    for remarks in sorted(sorted(remarks) for remarks in by_place.values()):
        first = remarks[0]
        lenses = dict.fromkeys(remark.lens for remark in remarks)
        lines.append(f"{first.level} ({', '.join(lenses)}) {first.text}")
        texts = dict.fromkeys(remark.text for remark in remarks)
        lines += [f"    also: {text}" for text in texts if text != first.text]
    if len(lines) > MAX_LINES:
        return [*lines[:MAX_LINES], f"...and {len(lines) - MAX_LINES} more; ask for them."]
    return lines


def _place(text: str) -> str:
    """Return the file and line that a finding starts with, or else its text."""
    if match := re.match(r"`?(\S+:\d+)", text):
        return match[1]
    return text.lower()


def residual_risk(project: Project, reports: dict[str, str], targets: list[str]) -> list[str]:
    """Return what is left of each concern about a document, and the total beside earlier rounds."""
    concerns = []
    for likelihood, impact, answered, text in re.findall(_CONCERN, "\n".join(reports.values())):
        risk = int(likelihood) * int(impact) * (100 - int(answered)) / 100
        concerns.append(Concern(risk, f"{likelihood} x {impact}, {answered}% answered: {text}"))
    if not concerns:
        return ["Residual risk: unverified, as the reviewer scored no concern."]
    total = round(sum(concern.risk for concern in concerns), 1)
    with ROUNDS.locked(project) as rounds:
        earlier = rounds.get(" ".join(targets), [])
        rounds[" ".join(targets)] = [*earlier, total][-ROUNDS_KEPT:]
    summary = f"Residual risk: {total:g}."
    if earlier:
        summary += f" Earlier rounds: {', '.join(f'{risk:g}' for risk in earlier)}."
    worst = sorted(concerns, reverse=True)[:MAX_CONCERNS]
    return [*(f"{concern.risk:5.1f}  {concern.text}" for concern in worst), summary]


def unreadable_blocks(reports: dict[str, str]) -> list[str]:
    """Return each report that blocks with no finding that can be read, so that it is not lost."""
    lines = []
    for lens, report in reports.items():
        is_readable = re.search(_FINDING, report) or re.search(_CONCERN, report)
        if re.search(r"(?i)verdict\W+block", report) and not is_readable:
            heading = f"{lens}: the reviewer blocks, in a form that the kit cannot merge:"
            lines.append(f"{heading}\n{report[:1500]}")
    return lines
