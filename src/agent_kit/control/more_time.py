"""/step extend and /step uncut: give Build more time, and bring cut steps back."""

from __future__ import annotations

from agent_kit.build_day import clock, pace, schedule
from agent_kit.errors import KitError
from agent_kit.step import Step
from agent_kit.wording import duration
from agent_kit.workflow import engine
from agent_kit.workflow.position import Position

DEFAULT_MINUTES = 15


def extend(position: Position, minutes: int) -> str:
    """Move the freeze later, and bring back the steps that were cut for lack of time."""
    _refuse_during_change(position)
    out_of_time = position.run.steps.out_of_time
    steps = [step for step in position.steps if step.cut and step.title in out_of_time]
    if schedule.is_past_building(position) and not steps and not position.open_steps():
        raise KitError("No step ran out of time. To bring back one that you cut: /step uncut STEP")
    _build_until(position, _build_end_or_now(position) + 60 * minutes)
    return _bring_back(position, steps)


def uncut(position: Position, step_ids: list[str]) -> str:
    """Bring back cut steps, with those that they build on. After the freeze, make time for them."""
    _refuse_during_change(position)
    cut_steps = [step for step in position.steps if step.cut]
    steps = [step for step in cut_steps if step.id in step_ids]
    if not steps or len(steps) < len(set(step_ids)):
        ids = ", ".join(step.id for step in cut_steps)
        raise KitError(f"Name a step that is cut: {ids or 'none is'}.")
    for step in steps:  # the list grows
        steps += [other for other in cut_steps if other.id in step.after and other not in steps]
    run = position.run
    if run.is_build_day and _is_building_over(position):
        needed = pace.seconds_needed(position, steps, run.times.last_step_at)
        _build_until(position, run.times.current() + needed)
    return _bring_back(position, steps)


def _refuse_during_change(position: Position) -> None:
    if position.run.change.interrupted:
        raise KitError("A change is under way. Finish it with /step, or type /step abandon.")


def _build_end_or_now(position: Position) -> float:
    return max(schedule.build_window(position).end, position.run.times.current())


def _is_building_over(position: Position) -> bool:
    has_no_time = position.run.times.current() >= schedule.build_window(position).end
    return has_no_time or schedule.is_past_building(position)


def _build_until(position: Position, moment: float) -> None:
    """Let Build run at least until then, at the cost of the phases after it."""
    times = position.run.times
    end = schedule.build_window(position).end
    if moment <= end:
        return
    latest = schedule.latest_freeze(position.run)
    if moment > latest:
        way_on = "Move the demo first: /step demo TIME"
        spare_minutes = int((latest - _build_end_or_now(position)) / 60)
        if spare_minutes > 0:
            way_on = f"Type /step extend {spare_minutes}, or move the demo first: /step demo TIME"
        raise KitError(
            f"Building until {clock.time_of_day(moment)} leaves under "
            f"{duration(schedule.LEAST_SECONDS_AFTER_BUILD)} to get ready for the demo at "
            f"{clock.time_of_day(times.demo_at)}. {way_on}"
        )
    times.set_extension(moment - schedule.planned_freeze(position))


def _bring_back(position: Position, steps: list[Step]) -> str:
    sentences = []
    if steps:
        sentences.append(f"Back in the plan: {'; '.join(map(str, steps))}.")
    engine.bring_back(position, steps)
    run = position.run
    if run.is_build_day:
        end = clock.time_of_day(schedule.build_window(position).end)
        demo = clock.time_of_day(run.times.demo_at)
        sentences.append(f"Building runs until {end}, and the demo stays at {demo}.")
    return " ".join(sentences)
