"""/change: a requirement has changed in the middle of a day."""

from __future__ import annotations

from agent_kit.control import active
from agent_kit.errors import KitError
from agent_kit.workflow import actions, engine, prompt_file, prompts, timeline
from agent_kit.workflow.position import Position


def begin(position: Position, text: str) -> str:
    run = position.run
    if not text:
        raise KitError("Say what changed: /change and the new requirement.")
    if builders := run.lanes.of_builders:
        raise KitError(
            f"Lanes {', '.join(builders)} are building to the old plan. Have them merged or "
            "dropped first."
        )
    if position.is_change_approved():
        raise KitError("The last change's tests are not locked yet. Finish that first, with /step.")
    if text != run.change.text:
        prompt_file.append(position.project, "Changes", text)
        timeline.add(position.project, run, f"Change asked for: {text}")
        run.change.set_text(text)
    if "plan" not in run.approvals.approved:  # nothing rests on the old requirement yet
        run.approvals.stop_waiting()
        return prompts.after_amendment(position)
    engine.interrupt_with(position, active.CHANGE)
    return prompts.current(position)


def abandon(position: Position) -> str:
    """Leave the change, and go back to the workflow that it interrupted."""
    if position.is_change_approved():
        # The tests are locked as they stand. Any that differ go to the person at the next check.
        actions.lock_acceptance_tests(position)
        message = "The change is left halfway, with its plan kept and the tests locked again."
    else:
        position.run.change.touch([])
        message = "The change is dropped. Undo its edits to PROMPT.md and PLAN.md."
    position.run.change.set_text("")
    engine.resume_after_change(position)
    return f"{message}\n{prompts.current(position)}"
