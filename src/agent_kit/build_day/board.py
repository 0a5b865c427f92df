"""The board: one self-contained page for the room. Each change to the day writes it afresh."""

from __future__ import annotations

import os
import re

from agent_kit import builtin, store
from agent_kit.build_day import clock, kind, pace, schedule
from agent_kit.files import write_bytes
from agent_kit.project import Project
from agent_kit.secrets.display import Masker, mask_secrets
from agent_kit.step import Step
from agent_kit.wording import duration
from agent_kit.workflow import plain_words, prompt_file, status, timeline
from agent_kit.workflow.position import Position

LONG_PROBLEM = 160  # characters, from which it is set smaller
MAX_PROBLEM = 420
LATEST_ENTRIES = 4
_HEAD = (
    '<!doctype html><html lang="en"><meta charset="utf-8">'
    '<meta name="viewport" content="width=device-width"><meta http-equiv="refresh" content="5">'
)
_ESCAPES = {ord("&"): "&amp;", ord("<"): "&lt;", ord(">"): "&gt;"}


class Html(str):
    """Markup. Any other text is escaped on its way into a tag."""


def tag(opening: str, *children: str) -> Html:
    """Return an element. `opening` is its name and attributes, and never holds the user's text."""
    content = "".join(_escape(child) for child in children)
    return Html(f"<{opening}>{content}</{opening.split()[0]}>")


def _escape(text: str) -> str:
    if isinstance(text, Html):
        return text
    return text.translate(_ESCAPES)


def write(project: Project, position: Position | None) -> str:
    """Write the page, and return its path."""
    title = "Build day"
    if position and not position.run.ended:
        title = status.line(position)
    if position:
        body = _body(position)
    else:
        body = [tag("header", tag("h1", "No build day is running. Type /step to start one."))]
    style = tag("style", Html(builtin.read(project, "board.css")))
    script = tag("script", Html(builtin.read(project, "board.js")))
    masker = Masker(project)
    body = [_without_secrets(part, masker) for part in body]
    page = _HEAD + tag("title", masker.mask(title)) + style + tag("body", *body, script)
    path = store.private_file(project.home, "board.html")
    write_bytes(path, page.encode(errors="replace"), 0o666)
    return path


def _without_secrets(markup: Html, masker: Masker) -> Html:
    """Mask the text between tags, whichever panel put it there."""

    def mask(match: re.Match[str]) -> str:
        text = match[0].replace("&lt;", "<").replace("&gt;", ">").replace("&amp;", "&")
        return _escape(masker.mask(text))

    return Html(re.sub(r"(?<=>)[^<]+", mask, markup))


def _body(position: Position) -> list[Html]:
    return [
        tag("header", _problem(position), _clock(position)),
        _phases(position),
        tag("main", _checks(position), tag("aside", *_panels(position))),
    ]


def _problem(position: Position) -> Html:
    problem = (
        position.run.request
        or prompt_file.request(position.project)
        or position.main_workflow.title
    )
    problem = mask_secrets(position.project, problem)  # before a cut leaves half of one
    if len(problem) < LONG_PROBLEM:
        return tag("h1", problem)
    if len(problem) > MAX_PROBLEM:
        problem = f"{problem[:MAX_PROBLEM]}..."
    return tag('h1 class="long"', problem)


def _clock(position: Position) -> Html:
    run = position.run
    if run.ended or not run.is_build_day:
        return tag('div class="clock"', tag("b", run.ended.capitalize()))
    left = pace.seconds_to_demo(run)
    if run.times.paused_at or os.environ.get("AGENT_STARTER_CLOCK"):
        figure = tag("b", duration(left))
    else:  # the page's script counts this down
        figure = tag(f'b data-ends="{int(run.times.demo_at)}"', duration(left))
    if run.times.paused_at:
        caption = "paused"
    elif left < 0:
        caption = "over time"
    else:
        caption = f"to the demo at {clock.time_of_day(run.times.demo_at)}"
    progress = kind.describe_pace(position)
    badge = "em" if progress == kind.ON_TIME else 'em class="late"'
    return tag('div class="clock"', figure, tag("span", caption), tag(badge, progress))


def _phases(position: Position) -> Html:
    phases = position.phases_in_play(position.main_workflow)
    times = schedule.phase_times(position)
    current = phases.index(position.main_phase)
    if position.run.ended == "finished":
        current += 1
    items = []
    for index, phase in enumerate(phases):
        if index < current:
            state = "past"
        elif index == current:
            state = "now"
        else:
            state = "later"
        deadline = ""
        if phase.share and position.run.is_build_day:
            deadline = f"by {clock.time_of_day(times[phase.id].end)}"
        opening = f'li class="{state}" style="flex-grow:{phase.share + 12}"'
        items.append(tag(opening, phase.title, tag("small", deadline)))
    return tag('ol class="phases"', *items)


def _checks(position: Position) -> Html:
    tally = status.Tally(position)
    score = f"{tally.passed} of {tally.total}" if tally.total else ""
    being_built = position.next_step() if position.run.times.building_since else None
    steps = [_step(position, step, step is being_built) for step in position.steps]
    if not steps:
        steps = [tag('p class="quiet"', "They appear with the plan.")]
    heading = tag("h2", "Acceptance checks ", tag("b", score))
    return tag("section", heading, tag('div class="steps"', *steps))


def _step(position: Position, step: Step, is_being_built: bool) -> Html:
    label: str = position.status_of(step)
    if label == "open":
        label = "building" if is_being_built else step.priority
    rows = []
    for test, test_status in position.test_statuses(step).items():
        if step.cut:
            style = "cut"
        elif test_status == "passed":
            style = "pass"
        else:
            style = "fail"
        rows.append(tag(f'li class="{style}"', plain_words.check_name(test)))
    heading = tag("h3", tag("span", str(step)), tag("small", label))
    last_word = label.rpartition(" ")[2]
    return tag(f'article class="{last_word}"', heading, tag("ul", *rows))


def _panels(position: Position) -> list[Html]:
    run = position.run
    panels = []
    if not run.ended and (question := status.open_decision(position)):
        panels.append(tag('div class="question"', tag("h2", "Open question"), tag("p", question)))
    lists = {
        "Lanes": [
            f"{step.title} ({run.lanes.open[step.id]['owner'] or 'builder'})"
            for step in position.steps
            if step.id in run.lanes.open
        ],
        "Cut": [step.title for step in position.steps if step.cut],
        "Overridden": [f"{item['gate']}: {item['reason']}" for item in run.gates.overrides],
    }
    for heading, rows in lists.items():
        if rows:
            panels.append(tag("div", tag("h2", heading), *(tag("p", row) for row in rows)))
    return [*panels, _timeline(position)]


def _timeline(position: Position) -> Html:
    heading = "Timeline"
    entries = timeline.read(position.project, position.run)
    if not position.run.ended:
        heading = "Latest"
        entries = entries[-LATEST_ENTRIES:]
    rows = [
        tag("li", tag("time", clock.time_of_day(entry.time)), tag("span", entry.text))
        for entry in entries
    ]
    return tag("div", tag("h2", heading), tag('ol class="timeline"', *rows))
