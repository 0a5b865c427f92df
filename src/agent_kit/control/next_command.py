"""/next with a step's number."""

from __future__ import annotations

import re

from agent_kit.errors import KitError
from agent_kit.step import Step
from agent_kit.workflow.position import Position

# In "/next 2 decimals are enough", the number is no step's.
_NAMED_STEP = r"(?i)(?:(?:step |#)(\d+)\b|(\d+)(?:$|[.,:;)](?!\d)| +[-\u2014(]| +please\b))"


def choose_step(position: Position, text: str) -> bool:
    """Make the step that the text starts with the next one. Tell whether it names one."""
    match = re.match(_NAMED_STEP, text)
    if not match:
        return False
    step = _ready_step(position, match[1] or match[2])
    steps = position.run.steps
    if position.run.is_build_day:
        steps.prefer(step.title)
        steps.take_over(step.title)
    elif position.is_in_first_phase():
        steps.choose(step.id)
    elif steps.chosen != step.id:
        raise KitError(f"Step {steps.chosen} is being built. Finish it, or type /step abandon.")
    return True


def _ready_step(position: Position, step_id: str) -> Step:
    open_steps = position.open_steps()
    step = position.plan.step(step_id)
    if not step or step not in open_steps:
        ids = ", ".join(other.id for other in open_steps) or "none"
        raise KitError(f"PLAN.md has no open step {step_id}. Open: {ids}.")
    if step.id in position.run.lanes.open:
        raise KitError(f"Step {step_id} is being built in a lane. Have that merged or dropped.")
    if first := [other.id for other in open_steps if other.id in step.after]:
        raise KitError(
            f"Step {step_id} comes after step {first[0]}, which is open. Type /next {first[0]}, or "
            "take out its After line."
        )
    return step
