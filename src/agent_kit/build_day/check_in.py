"""The check-in: the figures for the room, every half hour and on /checkin."""

from __future__ import annotations

import re

from agent_kit.build_day import clock, pace
from agent_kit.build_day.schedule import phase_times
from agent_kit.clients import Decision
from agent_kit.step import Step
from agent_kit.wording import duration
from agent_kit.workflow import plain_words, status
from agent_kit.workflow.position import Position
from agent_kit.workflow.state.run import Run
from agent_kit.workflow.state.times import now

INTERVAL_SECONDS = 30 * 60


def is_due(run: Run) -> bool:
    return run.is_build_day and now() - run.times.checked_in_at >= INTERVAL_SECONDS


def show(position: Position, decision: Decision) -> str:
    """Show the person the figures, and return what the agent is to add."""
    figures = "\n".join(_figures(position))
    position.run.times.note_check_in(status.Tally(position).passed)
    decision.to_person.append(figures)
    request = 'Check-in. The person has seen these figures. Add "Risk:" and "Say:", a line each.'
    return f"{request}\n{figures}"


def announce_freeze(position: Position, decision: Decision) -> None:
    """Tell both, once, that the time for building is nearly over."""
    times = position.run.times
    steps = position.open_steps()
    if not steps:
        return
    times.announce_freeze()
    end = position.kind.build_window(position).end
    notice = (
        f"Building ends at {clock.time_of_day(end)}, in {duration(end - times.current())}. "
        f"What is not finished then is cut. Still open: {'; '.join(step.title for step in steps)}."
    )
    decision.to_person.append(f"{notice} For more time: /step extend MINUTES")
    decision.to_agent.append(f"{notice} Get what works reviewed, committed and checked first.")


def _figures(position: Position) -> list[str]:
    times = position.run.times
    summary = status.line(position, times.passed_at_check_in)
    phase, bar, rest = summary.partition(" | ")
    lines = [f"{clock.time_of_day(times.current())}  {plain_words.phase_name(phase)}{bar}{rest}"]
    if working := [step.title for step in position.steps if position.works(step)]:
        lines.append(f"Works: {'; '.join(working)}"[:400])
    if next_up := _next_up(position):
        lines.append(f"Next: {next_up}")
    if decision := status.open_decision(position):
        lines.append(f"Decide: {decision}")
    return lines


def _next_up(position: Position) -> str:
    run = position.run
    if run.change.interrupted:
        return ""
    steps = _steps_under_way(position)
    if steps and run.times.building_since:
        due = run.times.current() + pace.seconds_needed(position, steps)
        work = "; ".join(step.title for step in steps)
        if all(map(position.works, steps)):
            work = f"the review of {work}"
        return f"{work}, by {clock.time_of_day(due)}"
    if run.is_build_day:
        due = phase_times(position)[run.phase].end
        return f"finish {plain_words.phase_name(position.phase.title)}, by {clock.time_of_day(due)}"
    return ""


def _steps_under_way(position: Position) -> list[Step]:
    lanes = position.run.lanes
    step = position.next_step()
    if step and not position.is_waiting_for_lanes():
        return [step]
    return [step for step in position.open_steps() if step.id in lanes.open]


def missing_closing(position: Position, reply: str) -> str:
    """Return whichever of the two closing lines a reply lacks."""
    if position.run.times.paused_at:
        return ""
    lines = {"Say": _for_the_room(position), "Next": _what_comes_next(position)}
    return "\n".join(
        f"{word}: {text}"
        for word, text in lines.items()
        if not re.search(rf"(?im)^\W*{word}\W{{0,2}}:", reply)
    )


def _for_the_room(position: Position) -> str:
    card = position.run.approvals.pending
    if card and card["advances"] and position.phase.say:
        return position.phase.say
    if card:
        return f"Please decide: {card['decision']}."
    if position.run.change.interrupted:
        return "We are working your change in."
    if position.is_waiting_for_lanes():
        return f"Now under way: {'; '.join(step.title for step in _steps_under_way(position))}."
    work = plain_words.phase_name(position.phase.title)
    if step := position.current_step():
        work = step.title
    return " ".join([f"Now under way: {work}.", *status.check_counts(position)[:1]])


def _what_comes_next(position: Position) -> str:
    approvals = position.run.approvals
    if approvals.pending:
        return f"you decide {approvals.pending['decision']}."
    if approvals.question:
        return "you answer the question above."
    lanes = position.run.lanes
    if position.is_waiting_for_lanes() and not lanes.of_builders:
        steps = [f"{lane['owner']}'s step {step_id}" for step_id, lane in lanes.open.items()]
        return f"you tell the agent when {' or '.join(steps)} is ready."
    return f"{_next_up(position) or 'work the change into the plan'}."
