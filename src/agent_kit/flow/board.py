"""The board: one self-contained page for the room. Each change to the day writes it afresh."""

from __future__ import annotations

import os

from agent_kit import builtin, store
from agent_kit.files import write_bytes
from agent_kit.flow import clock, papers, progress
from agent_kit.flow.position import Position
from agent_kit.flow.run import timeline
from agent_kit.plan import Step
from agent_kit.project import Project


class Html(str):
    """Markup. Any other text is escaped on its way into a tag."""


def tag(name: str, *children: str) -> Html:
    """`name` is the tag with its attributes, and never holds the user's text."""
    escapes = {ord("&"): "&amp;", ord("<"): "&lt;", ord(">"): "&gt;"}
    inner = "".join(
        child if isinstance(child, Html) else child.translate(escapes) for child in children
    )
    return Html(f"<{name}>{inner}</{name.split()[0]}>")


def write(at: Position | None, project: Project) -> str:
    idle = tag("header", tag("h1", "No build day is running. Type /step to start one."))
    script = tag("script", Html(builtin.read(project, "board.js")))
    page = (
        '<!doctype html><html lang="en"><meta charset="utf-8">'
        '<meta name="viewport" content="width=device-width"><meta http-equiv="refresh" content="5">'
        + tag("title", progress.line(at) if at and not at.run.ended else "Build day")
        + tag("style", Html(builtin.read(project, "board.css")))
        + tag(
            "body",
            *(_body(at) if at else [idle]),
            script,
        )
    )
    path = store.private_file(project.home, "board.html")
    write_bytes(path, page.encode(errors="replace"), 0o666)
    return path


def _body(at: Position) -> list[Html]:
    run = at.run
    problem = run.request or papers.request(at.project) or at.main.title
    heading = tag(
        "h1" if len(problem) < 160 else 'h1 class="long"',
        problem[:420] + ("..." if problem[420:] else ""),
    )
    passed, total = progress.tally(at)
    score = tag("h2", "Acceptance checks ", tag("b", f"{passed} of {total}" if total else ""))
    in_hand = at.step() if run.building else None
    steps = [_step(at, step, step is in_hand) for step in at.steps] or [
        tag('p class="quiet"', "They appear with the plan.")
    ]
    checks = tag("section", score, tag('div class="steps"', *steps))
    return [
        tag("header", heading, _clock(at)),
        _phases(at),
        tag("main", checks, tag("aside", *_panels(at))),
    ]


def _clock(at: Position) -> Html:
    run = at.run
    if run.ended or not run.demo:
        return tag('div class="clock"', tag("b", run.ended.capitalize()))
    left, behind = run.demo - clock.moment(run), at.behind()
    ticking = not run.paused and not os.environ.get("AGENT_STARTER_CLOCK")
    figure = tag(f'b data-ends="{int(run.demo)}"' if ticking else "b", clock.length(left))
    caption = (
        "paused"
        if run.paused
        else f"to the demo at {clock.shown(run.demo)}"
        if left >= 0
        else "over time"
    )
    pace = (
        tag('em class="late"', f"{clock.length(behind)} behind")
        if behind >= 60
        else tag("em", "on time")
    )
    return tag('div class="clock"', figure, tag("span", caption), pace)


def _phases(at: Position) -> Html:
    phases, times, items = at.phases(at.main), at.schedule(), []
    here = [phase.id for phase in phases].index(at.main_phase.id) + (at.run.ended == "finished")
    for index, phase in enumerate(phases):
        state = "past" if index < here else "now" if index == here else "later"
        by = f"by {clock.shown(times[phase.id][1])}" if phase.share and at.run.demo else ""
        items.append(
            tag(
                f'li class="{state}" style="flex-grow:{phase.share + 12}"',
                phase.title,
                tag("small", by),
            )
        )
    return tag('ol class="phases"', *items)


def _step(at: Position, step: Step, in_hand: bool) -> Html:
    status = at.status_of(step)
    if status == "open":
        status = "building" if in_hand else step.priority
    rows = [
        tag(
            f'li class="{"cut" if step.cut else "pass" if result == "passed" else "fail"}"',
            progress.in_words(name),
        )
        for name, result in at.checks(step).items()
    ]
    title = tag("h3", tag("span", str(step)), tag("small", status))
    return tag(f'article class="{status.split()[-1] if status else ""}"', title, tag("ul", *rows))


def _panels(at: Position) -> list[Html]:
    run, panels = at.run, []
    if question := "" if run.ended else progress.decision(at):
        panels.append(tag('div class="question"', tag("h2", "Open question"), tag("p", question)))
    lists = {
        "Lanes": [
            f"{step.title} ({run.lanes[step.id]['owner'] or 'builder'})"
            for step in at.steps
            if step.id in run.lanes
        ],
        "Cut": [step.title for step in at.steps if step.cut],
        "Overridden": [f"{each['gate']}: {each['reason']}" for each in run.overrides],
    }
    panels += [
        tag("div", tag("h2", name), *(tag("p", row) for row in rows))
        for name, rows in lists.items()
        if rows
    ]
    events = timeline(at.project, run)
    rows = [
        tag("li", tag("time", clock.shown(when)), tag("span", text))
        for when, text in (events if run.ended else events[-4:])
    ]
    return [
        *panels,
        tag(
            "div",
            tag("h2", "Timeline" if run.ended else "Latest"),
            tag('ol class="timeline"', *rows),
        ),
    ]
