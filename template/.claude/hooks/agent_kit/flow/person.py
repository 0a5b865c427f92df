# fmt: off
# flake8: noqa  # isort: skip_file  # pylint: skip-file
"""The commands that a person types. Only these approve, cut or override."""

from __future__ import annotations

import os
import re

from agent_kit import KitError, edits, store
from agent_kit.flow import clock, engine, papers, progress, session, workflow
from agent_kit.flow import run as runs
from agent_kit.flow.evidence import Evidence
from agent_kit.flow.position import Position
from agent_kit.flow.run import log, now
from agent_kit.hosts import Decision, Event
from agent_kit.project import Project

DAY = "build-day"
MAX_TYPED = 20_000
_MODE = rf"(?i)\bmodes?:? ((?:(?:{'|'.join(workflow.MODES)})\b[ ,+]*(?:and )?)+)"


def typed(event: Event, project: Project, decision: Decision) -> None:
    name, text = event.name, event.text.strip()
    if name not in ("step", "checkin") and not workflow.exists(project, name):
        return None  # one of the user's own commands
    with runs.lock(project):
        try:
            if len(text) > MAX_TYPED:
                raise KitError(
                    f"That is over {MAX_TYPED:,} characters. Put it in PROMPT.md instead."
                )
            if name == "step" and text.lower() == "abandon":
                return _abandon(project, decision)
            at = session.current(project)
            at, said = (
                _continue(at, name, text, decision) if at else _start(project, name, text, decision)
            )
        except KitError as error:
            return decision.tell_both(f"Nothing changed. {error}")
        if at:
            session.save(at)
    decision.to_agent.append(said)
    return None


def _start(
    project: Project, name: str, text: str, decision: Decision
) -> tuple[Position | None, str]:
    if name == "step":
        return _start_day(project, text, decision)
    if name == "checkin":
        return (
            None,
            (
                "No workflow is running. Say in three lines what works, what is next and what is at"
                " risk."
            ),
        )
    if name == "change":
        return (
            None,
            (
                "No build day is running. Restate the change, add it to PROMPT.md, and say which "
                "steps and tests it touches. A locked test needs the person's /unlock."
            ),
        )
    at = engine.begin(project, name)
    at.run.request = text
    return at, progress.prompt(at)


def _start_day(project: Project, text: str, decision: Decision) -> tuple[Position | None, str]:
    demo, text = clock.take_demo_time(text)
    modes, text = _take_modes(text)
    with store.Locked(project.shared(), "flow-asked") as asked:
        if asked.get("at", 0) > now() - 3600:
            text, modes = text or asked["text"], modes or asked["modes"]
        asked.update(at=0 if demo else now(), text=text, modes=modes)
    if not demo:
        wanted = "the demo time" if text else "the problem, in their own words, and the demo time"
        example = "/step demo 16:30" + ("" if text else " THE PROBLEM")
        return (
            None,
            (
                f"No day is running yet. Ask the person for {wanted}, typed like `{example}` (or "
                "`demo 4:30pm`, `in 3h`). Do nothing else."
            ),
        )

    earlier = runs.load(project, runs.LAST_DAY)
    if earlier:
        folder = papers.file_away(
            project, earlier.id[:10], earlier.left, progress.handover(Position(project, earlier))
        )
        decision.to_person.append(f"The earlier day's documents are in {folder}.")
    at = engine.begin(project, DAY, _with_ground(project, modes))
    at.run.demo = demo
    _capture(at, text)
    decision.to_person.append(
        f"The clock is running: demo at {clock.shown(demo)}. For the room: agent-starter board"
    )
    return at, progress.prompt(at)


def _take_modes(text: str) -> tuple[list[str], str]:
    found = re.search(_MODE, text)
    if not found:
        return [], text
    return [mode for mode in workflow.MODES if mode in found[1].lower()], text.replace(
        found[0], ""
    ).strip()


def _with_ground(project: Project, modes: list[str]) -> list[str]:
    """A day is on a new problem or an existing codebase. Unless told, the files say which."""
    if {"new", "existing"} & set(modes):
        return modes
    source = r"\.(?:py|[mc]?[jt]sx?|go|rs|java|kt|cs|rb|php|swift|c|cc|cpp)$"
    has_code = any(
        edits.is_code(file) and re.search(source, file) for file in edits.files(project.root)
    )
    return ["existing" if has_code else "new", *modes]


def _capture(at: Position, text: str) -> None:
    if text:
        at.run.request = text
        papers.record(at.project, "The request", text)


def _abandon(project: Project, decision: Decision) -> None:
    """This has to work even when the workflow's own file no longer does."""
    run = runs.load(project)
    if not run:
        raise KitError(session.IDLE)
    changing = bool(run.outer)
    try:
        at = Position(project, run)
        if changing and run.phase == at.workflow.phases[0].id:
            engine.resume_outer(at)
            said = (
                "The change is dropped. Undo its edits to PROMPT.md and "
                f"PLAN.md.\n{progress.prompt(at)}"
            )
        else:
            said = engine.end(at, "abandoned")
        session.save(at)
    except KitError:
        run.ended, said = "abandoned", "The workflow is abandoned."
        runs.save(project, run)
    decision.to_agent.append(said)
    decision.to_person.append(said.partition(".")[0] + ". Every file stays as it is.")


def _continue(at: Position, name: str, text: str, decision: Decision) -> tuple[Position, str]:
    run = at.run
    if name == "checkin":
        return at, checkin(at, decision)
    if name == "change" and "plan" in run.approved:
        return at, _change(at, text)
    if name not in ("step", "change", "next", run.workflow):
        raise KitError(
            f"{at.main.title} is still running. Finish it with /step, or type /step abandon."
        )
    if name == "step" and not text:
        return at, _go_on(at, decision)
    if name == "step" and (note := _control(at, text)):
        log(at.project, run, note)
        decision.to_person.append(note)
        if not run.paused:
            run.pending, run.question = {}, ""
        return at, f"{note}\n{progress.prompt(at)}"
    if not text:
        return at, progress.prompt(at)
    log(at.project, run, f"Said: {text[:300]}")
    if run.demo and not run.request and not papers.request(at.project):
        _capture(at, text)
    run.pending, run.question = {}, ""
    return (
        at,
        (
            "Nothing is approved yet. Act on what the person typed, then check "
            f"again.\n{progress.prompt(at)}"
        ),
    )


def _go_on(at: Position, decision: Decision) -> str:
    run = at.run
    run.question = ""
    if run.paused:
        decision.to_person.append(_resume(at))
    elif run.pending and run.pending["shown"]:
        evidence = Evidence(at)
        if changed := engine.stale(at, evidence):
            run.pending = {}
            decision.tell_both(
                f"Nothing was approved: {', '.join(changed[:3])} changed after the card was shown."
            )
        else:
            decision.to_person.append(f"Approved: {run.pending['decision']}.")
            return engine.approve(at, evidence)
    engine.keep_time(at)
    return progress.prompt(at)


def _resume(at: Position) -> str:
    run, lost = at.run, now() - at.run.paused
    for name in ("started", "demo", "checked_in", "building", "last_done"):
        setattr(run, name, getattr(run, name) and getattr(run, name) + lost)
    run.paused = 0
    return f"Resumed after {clock.length(lost)}." + (
        f" The demo is now at {clock.shown(run.demo)}." if run.demo else ""
    )


def _control(at: Position, text: str) -> str:
    """Carry out a /step that steers the day, and say what it did. Empty if it is only an answer."""
    run = at.run
    word, _, rest = text.partition(" ")
    word, rest = word.lower().rstrip(":"), rest.strip()
    if word == "pause" and not rest:
        run.paused = run.paused or now()
        return "Paused. /step goes on."
    if word == "resume" and not rest and run.paused:
        return _resume(at)
    if word == "allow" and not rest:
        run.allow = True
        return "The test command, git add and git commit need no permission until this ends."
    if word == "override":
        if not run.failed or len(rest) < 4:
            raise KitError(
                "An override needs a gate that has just failed, and a reason: /step override REASON"
            )
        run.overrides.append(
            {"gate": run.failed[0], "place": engine.place(at), "reason": rest[:300]}
        )
        run.failed = []
        return f"Overridden in {engine.place(at)}: {run.overrides[-1]['gate']} ({rest[:300]})"
    if (word == "cut" and re.fullmatch(r"[\d, ]*", rest)) or (word == "park" and not rest):
        return _cut(at, word, re.findall(r"\d+", rest))
    if word == "examples" and rest:
        path = os.path.realpath(
            os.path.join(at.project.root, os.path.expanduser(rest.strip("\"'")))
        )
        if not os.path.exists(path) or not at.project.relative(path).startswith(".."):
            raise KitError(
                f"{path} has to exist, and be outside the project, where no search finds it."
            )
        run.examples = {"path": path}
        return (
            "The held-back examples will run once, at the freeze. They are not for the agent to "
            "read."
        )
    demo, left = clock.take_demo_time(text)
    modes, left = _take_modes(left)
    if left or not run.demo:
        return ""
    run.demo, run.modes = demo or run.demo, _with_ground(at.project, modes) if modes else run.modes
    return f"The demo is at {clock.shown(run.demo)}, in mode {' and '.join(run.modes)}."


def _cut(at: Position, word: str, ids: list[str]) -> str:
    chosen = (
        [at.step()]
        if word == "park"
        else [at.plan.step(id) for id in ids] or list(at.cut_order()[:1])
    )
    steps = [step for step in chosen if step and step in at.open_steps()]
    if not steps or len(steps) < len(chosen):
        raise KitError(
            "Name a step that is open: "
            f"{', '.join(step.id for step in at.open_steps()) or 'none is'}."
        )
    for step in steps:  # whatever builds on a cut step goes with it
        steps += [each for each in at.open_steps() if step.id in each.after and each not in steps]
    begun = at.step() in steps and at.run.good and Evidence(at).changed_code(at.run.good)
    engine.cut(at, steps, "parked" if word == "park" else "the person's choice")
    hint = f" Set its unfinished code aside with `{at.project.command('park')}`." if begun else ""
    return f"Cut: {'; '.join(map(str, steps))}.{hint}"


def _change(at: Position, text: str) -> str:
    run = at.run
    if not text:
        raise KitError("Say what changed: /change and the new requirement.")
    if run.lanes:
        raise KitError(
            f"Lanes {', '.join(run.lanes)} are building to the old plan. Have them merged or "
            "dropped first."
        )
    papers.record(at.project, "Changes", text)
    log(at.project, run, f"Change asked for: {text[:300]}")
    run.outer = run.outer or [run.workflow, run.phase]
    run.workflow, run.pending, run.question, run.touched = "change", {}, "", []
    at.reload()
    run.phase = at.workflow.phases[0].id
    return progress.prompt(at)


def checkin(at: Position, decision: Decision) -> str:
    lines = progress.checkin(at)
    at.run.checked_in, at.run.passed_at_checkin = now(), progress.tally(at)[0]
    decision.to_person.append("\n".join(lines))
    return "\n".join(
        [
            ('Check-in. Give the person these lines, and add "Risk:" and "Say:", a line each.'),
            *lines,
        ]
    )
