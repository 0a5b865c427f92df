"""What the kit has seen of the product at work: the demo, the measurements, and what is faked."""

from __future__ import annotations

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import TypedDict, TypeVar

    from agent_kit.workflow.state.steps import Renumbering

    Value = TypeVar("Value")

    class Measurement(TypedDict):
        name: str  # such as "accuracy"
        value: str  # as the command printed it, with its unit: "85%"
        threshold: str  # as PLAN.md has it: "at least 80%"
        is_met: bool


class Demo:
    def __init__(self) -> None:
        self.latest_output = ""  # what the demo last printed, or the text of its page
        self.measurements: dict[str, Measurement] = {}  # the latest of each step, by its id
        self.measured_commits: dict[str, str] = {}  # where each was taken, by step id
        self.stand_ins: list[str] = []  # all that is faked, by PLAN.md and by the reviewer
        self.reported_stand_ins: dict[str, list[str]] = {}  # the reviewer's, by step id or ""

    def set_output(self, output: str) -> None:
        self.latest_output = output

    def note_measurement(
        self, step_id: str, measurement: Measurement | None, commit: str = ""
    ) -> None:
        """Keep a step's figure. With None there is no figure, so an earlier one is dropped."""
        self.measured_commits[step_id] = commit
        if measurement:
            self.measurements[step_id] = measurement
        else:
            self.measurements.pop(step_id, None)

    def set_stand_ins(self, stand_ins: list[str]) -> None:
        self.stand_ins = stand_ins

    def report_stand_in(self, step_id: str, stand_in: str) -> None:
        reported = self.reported_stand_ins.setdefault(step_id, [])
        if stand_in not in reported:
            reported.append(stand_in)

    def withdraw_stand_in(self, stand_in: str) -> None:
        """Forget one that the reviewer reported, now that the real thing has replaced it."""
        for reported in self.reported_stand_ins.values():
            reported[:] = [other for other in reported if other.lower() != stand_in.lower()]

    def renumber(self, new_ids: Renumbering) -> None:
        self.measurements = _renumbered(self.measurements, new_ids)
        self.measured_commits = _renumbered(self.measured_commits, new_ids)
        self.reported_stand_ins = _renumbered(self.reported_stand_ins, {**new_ids, "": ""})


def _renumbered(by_step: dict[str, Value], new_ids: Renumbering) -> dict[str, Value]:
    return {new_ids[id]: value for id, value in by_step.items() if id in new_ids}
