"""A run's progress in words: the status line, what waits for the person, and the handover."""

from __future__ import annotations

import re

from agent_kit.workflow.position import Position

_HANDOVER_TITLES = {
    "done": "Proven",
    "cut": "Cut",
    "unverified": "Ticked but unverified",
    "open": "Still open",
}


class Tally:
    """How many acceptance checks pass, and how many there are. Cut steps' do not count."""

    def __init__(self, position: Position) -> None:
        statuses = {}
        for step in position.steps:
            if not step.cut:
                statuses.update(position.test_statuses(step))
        self.passed = list(statuses.values()).count("passed")
        self.total = len(statuses)


def title(position: Position) -> str:
    if position.workflow.title == position.phase.title:
        return position.phase.title
    return f"{position.workflow.title}: {position.phase.title}"


def in_plain_words(test_id: str) -> str:
    name = re.split(r"::|\.(?=test)", test_id)[-1]
    name = re.sub(r"^[Tt]est_?", "", name)
    if " " in name:
        return name
    return re.sub(r"_|(?<=[a-z])(?=[A-Z])", " ", name).lower()


def line(position: Position, passed_before: int | None = None) -> str:
    """Return one line of figures. With `passed_before`, it shows the gain in passing checks."""
    parts = [position.phase.title if position.kind.has_clock else title(position)]
    tally = Tally(position)
    if tally.total:
        checks = f"{tally.passed} of {tally.total} checks pass"
        if passed_before is not None and passed_before != tally.passed:
            checks += f" ({tally.passed - passed_before:+})"
        parts.append(checks)
    parts += position.kind.time_figures(position)
    if position.run.approvals.is_waiting():
        parts.append("waiting for you")
    return " | ".join(parts)


def open_decision(position: Position) -> str:
    """Return what waits for the person. Empty if nothing does."""
    approvals = position.run.approvals
    if approvals.question:
        return approvals.question
    if approvals.pending:
        return f"{approvals.pending['decision'].capitalize()}: /step approves it."
    return position.kind.proposal(position)


def handover(position: Position) -> list[str]:
    """Return how the plan's steps stand, with every gap."""
    run = position.run
    lines = []
    tally = Tally(position)
    if tally.total:
        lines.append(f"{tally.passed} of {tally.total} acceptance checks pass.")
    for status, heading in _HANDOVER_TITLES.items():
        if steps := [str(step) for step in position.steps if position.status_of(step) == status]:
            lines.append(f"{heading}: {'; '.join(steps)}.")
    cut_tests = [
        test
        for step in position.steps
        for test, outcome in position.test_statuses(step).items()
        if step.cut and outcome == "failed"
    ]
    if cut_tests:
        lines.append(f"Cut tests, which still fail: {', '.join(cut_tests)}.")
    for override in run.gates.overrides:
        lines.append(
            f"Overridden in {override['place']}: {override['gate']} ({override['reason']})."
        )
    if "result" in run.acceptance.examples:
        lines.append(f"{run.acceptance.examples['result']}.")
    if run.baselines.last_good_commit:
        lines.append(f"Last good commit: {run.baselines.last_good_commit[:10]}.")
    return lines
