"""When each phase of a day should start and end, from their shares of the hours."""

from __future__ import annotations

from agent_kit.workflow.gates.registry import GATES
from agent_kit.workflow.position import Position, Span
from agent_kit.workflow.state.run import Run

SHORT_DAY_SECONDS = 2 * 3600
SLACK_SECONDS = 30  # so that "in 2h" is not short
LEAST_SECONDS_AFTER_BUILD = 10 * 60  # that an extension has to leave
WARNING_SECONDS = 10 * 60  # before the freeze


def length_of_day(run: Run) -> float:
    return run.times.demo_at - run.times.started_at


def is_short(run: Run) -> bool:
    return 0 < length_of_day(run) < SHORT_DAY_SECONDS - SLACK_SECONDS


def phase_times(position: Position) -> dict[str, Span]:
    """Return the time for each of the phases in play, by its id."""
    times = _planned_times(position)
    run = position.run
    if not run.times.extension_seconds:
        return times
    planned = _window(position, times).end
    freeze = min(planned + run.times.extension_seconds, latest_freeze(run))
    if freeze <= planned:  # the demo has since been moved earlier
        return times
    # The phases after the freeze share what is left, in the same proportions.
    scale = (run.times.demo_at - freeze) / (run.times.demo_at - planned)
    for span in times.values():
        if span.start >= planned:
            span.start = freeze + (span.start - planned) * scale
        if span.end >= planned:
            span.end = freeze + (span.end - planned) * scale
    return times


def planned_freeze(position: Position) -> float:
    """Return when building would end with no extension."""
    return _window(position, _planned_times(position)).end


def latest_freeze(run: Run) -> float:
    return run.times.demo_at - LEAST_SECONDS_AFTER_BUILD


def _planned_times(position: Position) -> dict[str, Span]:
    phases = position.phases_in_play(position.main_workflow)
    shares = {phase.id: phase.share for phase in phases}
    for phase in phases:
        if phase.share_taken_from in shares:
            shares[phase.share_taken_from] -= phase.share
    seconds_per_share = length_of_day(position.run) / (sum(shares.values()) or 1)
    start = position.run.times.started_at
    times = {}
    for phase_id, share in shares.items():
        times[phase_id] = Span(start, start + share * seconds_per_share)
        start = times[phase_id].end
    return times


def build_window(position: Position) -> Span:
    """Return the hours for building: the phases that end in a commit of working code."""
    return _window(position, phase_times(position))


def _window(position: Position, times: dict[str, Span]) -> Span:
    spans: list[Span] = []
    for phase in position.phases_in_play(position.main_workflow):
        if (
            phase.starts_on_time and spans
        ):  # what is committed from here on, as in Ship, is not built
            break
        if not phase.starts_on_time and any(GATES[name].proves_commit for name in phase.gates):
            spans.append(times[phase.id])
    if not spans:
        return Span(position.run.times.started_at, position.run.times.demo_at)
    return Span(spans[0].start, spans[-1].end)


def is_past_building(position: Position) -> bool:
    if not position.run.times.building_since:
        return False
    return phase_times(position)[position.main_phase.id].start >= build_window(position).end - 1
