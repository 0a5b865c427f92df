"""A build day as a kind of run: the engine's questions about time, answered by the day's clock."""

from __future__ import annotations

import re

from agent_kit import documents
from agent_kit.build_day import clock, modes, pace, schedule
from agent_kit.step import Step
from agent_kit.wording import duration
from agent_kit.workflow import plain_words, prompt_file, status
from agent_kit.workflow.definition import Phase
from agent_kit.workflow.position import Position, RunKind, Span
from agent_kit.workflow.state.times import now


class BuildDay(RunKind):
    has_clock = True
    has_report = False
    follows_plan = True
    closing = 'End each reply with two lines: "Say:" (a sentence for the room) and "Next:".'

    def eligible_steps(self, position: Position, steps: list[Step]) -> list[Step]:
        """When time is short, start only musts, and after them only what fits or was asked for."""
        if not pace.is_musts_only(position):
            return steps
        urgent = [step for step in steps if step.priority == "must" or position.works(step)]
        if urgent or pace.open_musts(position):
            return urgent
        wanted = position.run.steps.brought_back
        return [step for step in steps if step.title in wanted or pace.fits(position, step)]

    def hand_out_steps(self, position: Position) -> str:
        if not position.phase.repeats:
            return ""
        from agent_kit.build_day import lanes

        return lanes.open_for_teammates(position)

    def allows_lanes(self, position: Position) -> bool:
        return not schedule.is_short(position.run)

    def skips_stop(self, position: Position) -> bool:
        return position.phase.skips_stop_on_short_day and schedule.is_short(position.run)

    def overdue_phase(self, position: Position) -> Phase | None:
        run = position.run
        has_something_to_show = bool(run.baselines.last_good_commit)
        if not has_something_to_show or run.change.interrupted or run.times.paused_at:
            return None
        times = schedule.phase_times(position)
        for phase in position.later_phases():
            if phase.starts_on_time and now() >= times[phase.id].start:
                return phase
        return None

    def build_window(self, position: Position) -> Span:
        return schedule.build_window(position)

    def seconds_behind(self, position: Position) -> float:
        return pace.seconds_behind(position)

    def deadline(self, position: Position) -> str:
        if not position.phase.share or position.run.change.interrupted:
            return ""
        return clock.time_of_day(schedule.phase_times(position)[position.phase.id].end)

    def time_figures(self, position: Position) -> list[str]:
        left = pace.seconds_to_demo(position.run)
        remaining = f"{duration(left)} left" if left >= 0 else f"{duration(left)} over"
        if position.run.times.paused_at:
            return [remaining, "paused"]
        return [remaining, describe_pace(position)]

    def proposal(self, position: Position) -> str:
        if pace.are_musts_at_risk(position):
            return _advice_on_musts(position)
        cuttable = position.cut_order()
        if not cuttable or not position.run.times.building_since:
            return ""
        offer = f'Drop "{cuttable[0].title}"? Recommended: /step cut {cuttable[0].id}'
        if pace.open_musts(position) and pace.is_musts_only(position):
            return f"Musts only, until the day is back on time. {offer}"
        if pace.lateness(position) >= pace.PROPOSE_CUT:
            return offer
        return ""

    def prompt_lines(self, position: Position) -> list[str]:
        if "tests-red" in position.phase.gates:
            return position.run.gates.proofs.get("runner-works", [])[:1]
        if "plan-fits" not in position.phase.gates:
            return []
        from agent_kit.workflow.gates import planning

        return [f"The musts may take {planning.minutes_for_musts(position)} min in all."]

    def card_lines(self, position: Position) -> list[str]:
        """Return the day's settings at first, and at the end its gaps."""
        if position.run.change.interrupted:
            return []
        if not position.run.approvals.approved:
            return _settings(position)
        if schedule.is_past_building(position):
            return status.handover(position) + _other_gaps(position)
        return []

    def on_end(self, position: Position) -> None:
        from agent_kit.build_day import archive

        position.run.note_documents(archive.fingerprints(position.project))


ON_TIME = "on time"
_PLACE = r"^\S+:\d+(?:-\d+)? +"


def describe_pace(position: Position, at: float = 0) -> str:
    """Return how the day stands now, or how it will at a later time if nothing happens."""
    behind = pace.seconds_behind(position, at)
    parts = []
    if behind >= pace.NOTICEABLE_SECONDS:
        parts.append(f"{duration(behind)} behind")
    if pace.are_musts_at_risk(position, at):
        parts.append("musts at risk")
    return ", ".join(parts) or ON_TIME


def _advice_on_musts(position: Position) -> str:
    overrun = pace.musts_overrun(position)
    freeze = schedule.build_window(position).end
    minutes = int(overrun // 60) + 1
    if position.run.times.current() > freeze:  # an extension then counts from now
        minutes = int((freeze + overrun - position.run.times.current()) // 60) + 1
    more_time = f"Build for longer (/step extend {minutes})"
    if freeze + overrun + 60 > schedule.latest_freeze(position.run):
        more_time = "Move the demo (/step demo TIME)"
    last = pace.open_musts(position)[-1]
    return (
        f"Musts only, and they are at risk: they need {duration(overrun)} more than is left. "
        f'{more_time}, or drop "{last.title}" (/step cut {last.id})?'
    )


def _settings(position: Position) -> list[str]:
    run = position.run
    times = schedule.phase_times(position)
    deadlines = [
        f"{plain_words.phase_name(phase.title)} {clock.time_of_day(times[phase.id].end)}"
        for phase in position.phases_in_play(position.main_workflow)
        if phase.share
    ]
    permission = "ask permission; /step allow ends that"
    if run.commands_allowed:
        permission = "need no permission"
    lines = [f"Demo at {clock.time_of_day(run.times.demo_at)}."]
    lines += modes.describe(run.modes)
    return [
        " ".join(lines),
        f"Deadlines: {', '.join(deadlines)}.",
        *_ground(position),
        f"Tests and commits {permission}.",
    ]


def _other_gaps(position: Position) -> list[str]:
    """Return what was assumed and what the reviews left open, and say if nothing is cut."""
    from agent_kit.memory import notes_file

    lines = []
    if not any(step.cut or position.is_open(step) for step in position.steps):
        lines.append("Nothing is cut.")
    if not position.phase.starts_on_time:  # the gaps are accepted once
        return lines
    answers = documents.fields(documents.lines(position.project.path(prompt_file.FILE)))
    for question, answer in answers.items():
        if "(assumed)" in answer.lower():
            lines.append(f"{question.capitalize()}: {answer}")
    if suggestions := notes_file.suggestions(position.project):
        lines.append("Suggested in reviews, and not seen to be done:")
        # Each starts with a file and a line, which mean nothing to the room.
        lines += [f"  {re.sub(_PLACE, '', text)}" for text in suggestions]
    return [*lines, "Any case that the checks do not cover is untested."]


def _ground(position: Position) -> list[str]:
    """Return what the first phase found, which had no stop of its own."""
    from agent_kit.workflow import branches, repository

    project = position.project
    proofs = position.run.gates.proofs
    gates = position.main_workflow.phases[0].gates
    lines = [plain_words.without_test_ids(line) for gate in gates for line in proofs.get(gate, [])]
    if branch := repository.current_branch(project):
        lines.append(f"The work goes on the branch {branch}.")
    if not branches.has_author(project.root):
        lines.append('git has no name to commit under, so "agent-starter" stands in.')
    return lines
