"""The board's clock and phases. Between writes, the page's script moves the clock and the pace."""

from __future__ import annotations

import json
import os

from agent_kit.build_day import clock, kind, pace, schedule
from agent_kit.build_day.board_markup import Html, tag
from agent_kit.wording import duration
from agent_kit.workflow import plain_words
from agent_kit.workflow.position import Position

FORECAST_SECONDS = 4 * 3600  # how far past the demo the pace is worked out
PRECISION_SECONDS = 10
_ENDINGS = {"finished": "Finished", "abandoned": "Stopped"}


def countdown(position: Position) -> Html:
    run = position.run
    if run.ended or not run.is_build_day:
        return tag('div class="clock ended"', tag("b", _ENDINGS.get(run.ended, "")))
    left = pace.seconds_to_demo(run)
    figure = tag("b", duration(left))
    if run.times.paused_at:
        caption = tag("span", "left" if left >= 0 else "over time")
        return tag('div class="clock"', figure, caption, tag('em class="paused"', "paused"))
    progress = kind.describe_pace(position)
    style = "good" if progress == kind.ON_TIME else "late"
    caption = tag("span", f"to the demo at {clock.time_of_day(run.times.demo_at)}")
    if left < 0:
        caption = tag("span", "over time")
        if progress == kind.ON_TIME:
            progress = ""
    opening = 'div class="clock"'
    if not os.environ.get("AGENT_STARTER_CLOCK"):  # a rehearsal's time is not the browser's
        opening += f" data-forecast='{_forecast(position)}'"
    return tag(opening, figure, caption, tag(f'em class="{style}"', progress))


def _forecast(position: Position) -> str:
    """Return how the pace will go if nothing happens, as JSON that holds only numbers."""
    times = position.run.times
    start = times.current()
    end = max(start, times.demo_at) + FORECAST_SECONDS
    behind = {moment: pace.seconds_behind(position, moment) for moment in (start, end)}
    _add_bends(position, behind, start, end)
    forecast = {
        "demoAt": times.demo_at,
        "behind": sorted(behind.items()),
        "noticeable": pace.NOTICEABLE_SECONDS,
        "mustsAtRiskFrom": _when_musts_are_at_risk(position, start, end),
    }
    return json.dumps(forecast)


def _add_bends(position: Position, behind: dict[float, float], start: float, end: float) -> None:
    """Add moments until a straight line from each to the next gives the lateness in between."""
    if end - start <= PRECISION_SECONDS:
        return
    middle = (start + end) / 2
    seconds = pace.seconds_behind(position, middle)
    if abs(seconds - (behind[start] + behind[end]) / 2) < 1:
        return
    behind[middle] = seconds
    _add_bends(position, behind, start, middle)
    _add_bends(position, behind, middle, end)


def _when_musts_are_at_risk(position: Position, start: float, end: float) -> float | None:
    if pace.are_musts_at_risk(position, start):
        return 0
    if not pace.are_musts_at_risk(position, end):
        return None
    while end - start > PRECISION_SECONDS:
        middle = (start + end) / 2
        if pace.are_musts_at_risk(position, middle):
            end = middle
        else:
            start = middle
    return end


def phases(position: Position) -> Html:
    run = position.run
    in_play = position.phases_in_play(position.main_workflow)
    times = schedule.phase_times(position)
    current = in_play.index(position.main_phase)
    if run.ended == "finished":
        current += 1
    items = []
    for index, phase in enumerate(in_play):
        state = "later"
        deadline = ""
        if index < current:
            state = "past"
        elif not run.ended:
            if index == current:
                state = "now"
            if phase.share and run.is_build_day:
                deadline = f"by {clock.time_of_day(times[phase.id].end)}"
        opening = f'li class="{state}" style="flex-grow:{phase.share + 12}"'
        items.append(tag(opening, plain_words.phase_name(phase.title), tag("small", deadline)))
    return tag('ol class="phases"', *items)
