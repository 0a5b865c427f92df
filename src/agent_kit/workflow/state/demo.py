"""What the kit has seen of the product at work: the demo, the measurements, and what is faked."""

from __future__ import annotations

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import TypedDict

    from agent_kit.workflow.state.steps import Renumbering

    class Measurement(TypedDict):
        name: str  # such as "accuracy"
        value: str  # as the command printed it, with its unit: "85%"
        threshold: str  # as PLAN.md has it: "at least 80%"
        is_met: bool


class Demo:
    def __init__(self) -> None:
        self.latest_output = ""  # what the demo last printed, or the text of its page
        self.measurements: dict[str, Measurement] = {}  # the latest of each step, by its id
        self.stand_ins: list[str] = []  # what PLAN.md says is faked

    def set_output(self, output: str) -> None:
        self.latest_output = output

    def note_measurement(self, step_id: str, measurement: Measurement | None) -> None:
        """Keep a step's figure. With None there is no figure, so an earlier one is dropped."""
        if measurement:
            self.measurements[step_id] = measurement
        else:
            self.measurements.pop(step_id, None)

    def set_stand_ins(self, stand_ins: list[str]) -> None:
        self.stand_ins = stand_ins

    def renumber(self, new_ids: Renumbering) -> None:
        self.measurements = {
            new_ids[id]: measurement
            for id, measurement in self.measurements.items()
            if id in new_ids
        }
