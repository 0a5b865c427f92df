"""How late a day is, from the estimates that are left and the pace so far."""

from __future__ import annotations

from agent_kit.build_day import schedule
from agent_kit.step import Step
from agent_kit.workflow.position import REVIEW_MINUTES, Position
from agent_kit.workflow.state.run import Run

# How late, as a share of the day.
PROPOSE_CUT = 0.05
MUSTS_ONLY = 0.15
# Minutes taken for each minute estimated.
FASTEST_PACE = 0.5
SLOWEST_PACE = 3


def seconds_to_demo(run: Run) -> float:
    return run.times.demo_at - run.times.current()


def seconds_behind(position: Position) -> float:
    """Return how late the day is: for the freeze while it builds, and otherwise for this phase."""
    run = position.run
    if not run.times.building_since or schedule.is_past_building(position):
        return run.times.current() - schedule.phase_times(position)[position.main_phase.id].end
    in_lanes = [0.0]  # these run side by side
    in_turn = []
    for step in position.open_steps():
        if step.id in run.lanes.open:
            in_lanes.append(seconds_left_in(position, step))
        else:
            in_turn.append(seconds_left_in(position, step))
    finish = run.times.current() + max(in_lanes) + sum(in_turn)
    return finish - schedule.build_window(position).end


def lateness(position: Position) -> float:
    """Return how late the day is, as a share of its length."""
    return seconds_behind(position) / schedule.length_of_day(position.run)


def seconds_left_in(position: Position, step: Step) -> float:
    """Return a step's remaining time. One that is under way has had all since the last was done."""
    times = position.run.times
    whole = 60 * position.estimate(step) * _pace(position.run)
    least = min(whole, 60 * REVIEW_MINUTES)
    if position.works(step):
        return least
    if not _is_under_way(position, step):
        return whole
    spent = times.current() - (times.last_step_at or times.building_since)
    return max(least, whole - spent)


def _is_under_way(position: Position, step: Step) -> bool:
    if step.id in position.run.lanes.open:
        return True
    first_open = next(filter(position.is_open, position.steps), None)
    return step is first_open and not position.run.change.interrupted


def _pace(run: Run) -> float:
    if not run.steps.minutes_earned or not run.times.building_since:
        return 1
    minutes_taken = (run.times.last_step_at - run.times.building_since) / 60
    return min(SLOWEST_PACE, max(FASTEST_PACE, minutes_taken / run.steps.minutes_earned))
