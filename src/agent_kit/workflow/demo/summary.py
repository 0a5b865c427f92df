"""The measurements and the stand-ins in words, for a card and for the handover."""

from __future__ import annotations

from agent_kit.step import Step
from agent_kit.workflow.position import Position

TYPE_CHECKING = False
if TYPE_CHECKING:
    from agent_kit.workflow.state.demo import Measurement


def describe(measurement: Measurement) -> str:
    verdict = "meets" if measurement["is_met"] else "misses"
    return (
        f"{measurement['name']} is {measurement['value']}, which {verdict} the target of "
        f"{measurement['threshold']}"
    )


def rests_on_stand_in(position: Position, step: Step) -> bool:
    """Tell whether something is faked for a step. What the whole plan fakes may be under any."""
    reported = position.run.demo.reported_stand_ins
    for_any_step = position.plan.stand_ins or reported.get("")
    return bool(step.stand_ins or reported.get(step.id) or for_any_step)


def misses_target(position: Position, step: Step) -> bool:
    """Tell whether a step has a threshold that it was not seen to meet."""
    measurement = position.run.demo.measurements.get(step.id)
    if not step.measure:
        return False
    if not measurement or measurement["threshold"] not in step.measure:  # PLAN.md has changed
        return True
    return not measurement["is_met"]


def measurement_line(position: Position, step: Step, measurement: Measurement | None) -> str:
    if not measurement:
        return f"Not measured: {step}."
    how = "Measured"
    if rests_on_stand_in(position, step):
        how = "Measured with a stand-in"
    return f"{how}, for {step}: {describe(measurement)}."


def measurement_lines(position: Position) -> list[str]:
    measurements = position.run.demo.measurements
    steps = [step for step in position.steps if step.measure and not step.cut]
    return [measurement_line(position, step, measurements.get(step.id)) for step in steps]


def stand_in_lines(position: Position) -> list[str]:
    return [f"Stand-in, not the real thing: {text}." for text in position.run.demo.stand_ins]
