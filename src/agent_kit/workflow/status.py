"""A run's progress in words: the status line, what waits for the person, and the handover."""

from __future__ import annotations

from agent_kit.step import Step
from agent_kit.testing.results import WHOLE
from agent_kit.workflow import plain_words
from agent_kit.workflow.position import Position

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Collection
    from typing import Literal

    Standing = Literal[
        "done",
        "earlier",
        "document",
        "refactoring",
        "broken",
        "overridden",
        "short",
        "faked",
        "cut",
        "unverified",
        "in a lane",
        "open",
    ]

_HANDOVER_TITLES = {
    "done": "Proven",
    "earlier": "Built earlier, by the plan's word, and its tests pass",
    "refactoring": "Restructured, and its tests still pass",
    "document": "Written, with no test to prove it",
    "faked": "Works with a stand-in, and is not proven on the real thing",
    "short": "Built, but not seen to meet its target",
    "broken": "Was done, and now fails",
    "overridden": "Accepted without full proof",
    "cut": "Cut",
    "unverified": "Ticked but unverified",
    "open": "Still open",
}
_LESSER_PROOFS: dict[str, Standing] = {
    "earlier": "earlier",
    "refactoring": "refactoring",
    "document": "document",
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


def standing(position: Position, step: Step) -> Standing:
    """Return a step's status, where "done" is only for one that was proven and still works."""
    from agent_kit.workflow.demo import summary

    step_status = position.status_of(step)
    if step_status != "done":
        return step_status
    if step.id in position.run.steps.waived:
        return "overridden"
    if failing_checks(position, step):
        return "broken"
    if any(outcome != "passed" for outcome in position.test_statuses(step).values()):
        return "unverified"  # a check has come to be skipped, or flaky
    places = [override["place"] for override in position.run.gates.overrides]
    if any(place.endswith(f", step {step.id}") for place in places):
        return "overridden"
    if summary.misses_target(position, step):
        return "short"
    if summary.rests_on_stand_in(position, step):
        return "faked"
    return _LESSER_PROOFS.get(position.run.steps.lesser_proofs.get(step.title, ""), "done")


def failing_checks(position: Position, step: Step) -> list[str]:
    """Name the checks of a step that failed when they last ran."""
    statuses = position.test_statuses(step)
    failing = [test for test, status in statuses.items() if status == "failed"]
    if not failing:
        return []
    names = plain_words.check_names(list(statuses))
    return [names[test] for test in failing]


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


def _check_tally(position: Position) -> list[str]:
    tally = Tally(position)
    if not tally.total:
        return []
    return [f"{tally.passed} of {tally.total} acceptance checks pass."]


def tests_beside_checks(position: Position, results: Collection[str]) -> list[str]:
    """Say why a count of all the tests is more than that of the acceptance checks."""
    checks = Tally(position).total
    others = len([test for test in results if not test.startswith(WHOLE)]) - checks
    if not checks or others <= 0:
        return []
    return [f"That count has the acceptance checks ({checks}) and other tests ({others})."]


def check_counts(position: Position) -> list[str]:
    """Return how many acceptance checks pass, and how many held-back examples."""
    lines = _check_tally(position)
    if "result" in position.run.acceptance.examples:
        lines.append(position.run.acceptance.examples["result"])
    return lines


def handover(position: Position) -> list[str]:
    """Return how the plan's steps stand, with every gap."""
    run = position.run
    lines = _check_tally(position) + standings(position)
    cut_steps = [step for step in position.steps if step.cut]
    if failing := [name for step in cut_steps for name in failing_checks(position, step)]:
        lines.append(f"Cut checks, which still fail: {'; '.join(failing)}.")
    lines += override_lines(position)
    if "result" in run.acceptance.examples:
        lines.append(f"{run.acceptance.examples['result']}.")
    if run.baselines.last_good_commit:
        lines.append(f"The demo runs from version {run.baselines.last_good_commit[:10]}.")
    if "ship" in run.modes and run.ended == "finished":
        lines.append("To publish it: git push -u origin HEAD. PR.md has the pull request's text.")
    return lines


def standings(position: Position) -> list[str]:
    from agent_kit.workflow.demo import summary

    lines = []
    for key, heading in _HANDOVER_TITLES.items():
        if steps := [str(step) for step in position.steps if standing(position, step) == key]:
            lines.append(f"{heading}: {'; '.join(steps)}.")
    return lines + summary.measurement_lines(position) + summary.stand_in_lines(position)


def override_lines(position: Position) -> list[str]:
    overrides = position.run.gates.overrides
    return [f"{plain_words.describe_override(position, **override)}." for override in overrides]
