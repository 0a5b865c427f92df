"""How late a day is, from the estimates that are left and the pace so far.

Nothing here reads the clock unless `at` is left out. So the board can ask how the day will stand at
any later moment, if nothing happens meanwhile.
"""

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
# Until this much work is timed, the rest of it counts as on pace: one short step says little.
TRUSTED_MINUTES = 30
NOTICEABLE_SECONDS = 60


def seconds_to_demo(run: Run) -> float:
    return run.times.demo_at - run.times.current()


def seconds_behind(position: Position, at: float = 0) -> float:
    """Return how late the day is: for the freeze while it builds, and otherwise for this phase."""
    run = position.run
    at = _moment(run, at)
    if not run.times.building_since or schedule.is_past_building(position):
        return at - schedule.phase_times(position)[position.main_phase.id].end
    return _overrun(position, position.open_steps(), at)


def lateness(position: Position, at: float = 0) -> float:
    """Return how late the day is, as a share of its length."""
    return seconds_behind(position, at) / schedule.length_of_day(position.run)


def musts_overrun(position: Position, at: float = 0) -> float:
    """Return the seconds by which the musts would miss the freeze, with all else dropped."""
    run = position.run
    musts = open_musts(position)
    has_plan = run.times.building_since or "plan" in run.approvals.approved
    if not musts or not has_plan or schedule.is_past_building(position):
        return 0
    at = _moment(run, at)
    # The time since the last step has gone into a must only if one was next then.
    is_on_a_must = musts[0] is position.open_steps()[0]
    if run.times.last_step_at and is_musts_only(position, run.times.last_step_at):
        is_on_a_must = True
    return _overrun(position, musts, at, is_first_begun=is_on_a_must)


def are_musts_at_risk(position: Position, at: float = 0) -> bool:
    return musts_overrun(position, at) >= NOTICEABLE_SECONDS


def is_musts_only(position: Position, at: float = 0) -> bool:
    """Tell whether the day is far behind, or a must would miss the freeze in the plan's order."""
    if lateness(position, at) >= MUSTS_ONLY:
        return True
    musts = open_musts(position)
    if not musts or not position.run.times.building_since:
        return False
    steps = position.open_steps()
    up_to_last_must = steps[: steps.index(musts[-1]) + 1]
    return _overrun(position, up_to_last_must, _moment(position.run, at)) >= NOTICEABLE_SECONDS


def open_musts(position: Position) -> list[Step]:
    return [step for step in position.open_steps() if step.priority == "must"]


def fits(position: Position, step: Step) -> bool:
    """Tell whether a step, if it is the only one built, ends before the freeze."""
    return _overrun(position, [step], position.run.times.current()) <= 0


def seconds_needed(position: Position, steps: list[Step], at: float = 0) -> float:
    """Return the time that some steps still need. The first outside a lane is under way."""
    return _seconds_needed(position, steps, _moment(position.run, at), is_first_begun=True)


def _moment(run: Run, at: float) -> float:
    """Return the time that the run would see then: a pause stops it."""
    if at and not run.times.paused_at:
        return at
    return run.times.current()


def _overrun(
    position: Position, steps: list[Step], at: float, *, is_first_begun: bool = True
) -> float:
    needed = _seconds_needed(position, steps, at, is_first_begun=is_first_begun)
    return at + needed - schedule.build_window(position).end


def _seconds_needed(
    position: Position, steps: list[Step], at: float, *, is_first_begun: bool
) -> float:
    run = position.run
    spent = 0.0
    if run.times.building_since:
        spent = at - (run.times.last_step_at or run.times.building_since)
    in_lanes = [0.0]  # these run side by side
    in_turn: list[float] = []
    for step in steps:
        if step.id in run.lanes.open:
            in_lanes.append(_seconds_left_in(position, step, spent))
        elif is_first_begun and not (in_turn or run.lanes.of_builders or run.change.interrupted):
            in_turn.append(_seconds_left_in(position, step, spent))
        else:
            in_turn.append(_seconds_left_in(position, step, 0))
    return max(in_lanes) + sum(in_turn)


def _seconds_left_in(position: Position, step: Step, spent: float) -> float:
    whole = 60 * position.estimate(step) * _pace(position.run)
    least = min(whole, 60 * REVIEW_MINUTES)
    if position.works(step):
        return least
    left = whole - spent
    statuses = list(position.test_statuses(step).values())
    if statuses and step.title in position.run.steps.begun_early:
        left = min(left, whole * (1 - statuses.count("passed") / len(statuses)))
    return max(least, left)


def _pace(run: Run) -> float:
    """Return the minutes taken for each one estimated, by the steps that were timed whole."""
    times = run.times
    earned = run.steps.minutes_earned
    if not earned or not times.building_since:
        return 1
    taken = (times.last_step_at - times.building_since - times.untimed_seconds) / 60
    on_pace = max(0, TRUSTED_MINUTES - earned)
    return min(SLOWEST_PACE, max(FASTEST_PACE, (taken + on_pace) / (earned + on_pace)))
