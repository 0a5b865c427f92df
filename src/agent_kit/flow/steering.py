"""A typed command while a workflow runs: approve, answer, change, cut, pause or abandon."""

from __future__ import annotations

import os
import re

from agent_kit.clients import Decision
from agent_kit.errors import KitError
from agent_kit.flow import (
    actions,
    clock,
    engine,
    moments,
    papers,
    progress,
    report,
    session,
    starting,
)
from agent_kit.flow import run as runs
from agent_kit.flow.position import Position
from agent_kit.flow.run import log, now
from agent_kit.plan import Step
from agent_kit.project import Project


def steer(at: Position, name: str, text: str, decision: Decision) -> str:
    """Carry out `/name text`, and return what the agent should do now."""
    if name == "checkin":
        return moments.check_in(at, decision)
    if name == "change":
        return _change(at, text)
    # A playbook's proof is reported beside its request, so it cannot take on a second one.
    is_another = name == at.run.workflow and report.is_due(at) and text not in ("", at.run.request)
    if is_another or name not in ("step", "next", at.run.workflow):
        about = f' ("{at.run.request[:80]}")' if at.run.request and not at.run.demo else ""
        raise KitError(
            f"{at.main.title} is still running{about}. Finish it with /step, or type /step abandon."
        )
    if not text:
        return _go_on(at, decision) if name == "step" else progress.prompt(at)
    if name == "step" and (note := _control(at, text)):
        log(at.project, at.run, note)
        decision.to_person.append(note)
        if not at.run.paused and text.lower() != "allow":  # neither changes what a card says
            at.run.stop_waiting()
        return f"{note}\n{progress.prompt(at)}"
    log(at.project, at.run, f"Said: {text[:300]}")
    if at.run.pending and not at.run.demo:  # a playbook has no PROMPT.md to keep the answer
        at.run.notes["answer"] = [[text[:300]]]
    if at.run.demo and not at.run.request and not papers.request(at.project):
        starting.capture(at, text)
    return _amend(at)


def _amend(at: Position) -> str:
    at.run.stop_waiting()
    return (
        "Nothing is approved yet. Act on what the person typed, then check again.\n"
        + progress.prompt(at)
    )


def _go_on(at: Position, decision: Decision) -> str:
    run = at.run
    run.question = ""
    if run.paused:
        decision.to_person.append(_resume(at))
    elif run.pending.get("shown"):
        evidence = engine.gather(at)
        changed = engine.stale(at, evidence)
        if not changed:
            decision.to_person.append(f"Approved: {run.pending['decision']}.")
            return engine.approve(at, evidence)
        run.stop_waiting()
        decision.tell_both(f"Nothing was approved: {changed} changed after the card was shown.")
    engine.keep_time(at)
    return progress.prompt(at)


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
        return _override(at, rest[:300])
    if word == "cut" and re.fullmatch(r"[\d, ]*", rest):
        named = [at.plan.step(id) for id in re.findall(r"\d+", rest)]
        return _cut(at, named or list(at.cut_order()[:1]), "the person's choice")
    if word == "park" and not rest:
        return _cut(at, [at.step()], "parked")
    if word == "examples" and rest:
        return _hold_back(at, rest)
    return _set_time_or_mode(at, text) if run.demo else ""


def _resume(at: Position) -> str:
    run, lost = at.run, now() - at.run.paused
    for name in ("started", "demo", "checked_in", "building", "last_done"):
        if when := getattr(run, name):
            setattr(run, name, when + lost)
    run.paused = 0
    if run.pending:  # the card is shown again before it can be approved
        run.pending["shown"] = False
    moved = f" The demo is now at {clock.shown(run.demo)}." if run.demo else ""
    return f"Resumed after {clock.length(lost)}.{moved}"


def _override(at: Position, reason: str) -> str:
    if not at.run.failed or len(reason) < 4:
        raise KitError(
            "An override needs a gate that has just failed, and a reason: /step override REASON"
        )
    gate, place = at.run.failed[0], at.place()
    at.run.overrides.append({"gate": gate, "place": place, "reason": reason})
    at.run.failed = []
    return f"Overridden in {place}: {gate} ({reason})"


def _cut(at: Position, chosen: list[Step | None], why: str) -> str:
    waiting = at.open_steps()
    steps = [step for step in chosen if step and step in waiting]
    if not steps or len(steps) < len(chosen):
        ids = ", ".join(step.id for step in waiting)
        raise KitError(f"Name a step that is open: {ids or 'none is'}.")
    for step in steps:  # whatever builds on a cut step goes with it
        steps += [each for each in waiting if step.id in each.after and each not in steps]
    begun = at.step() in steps and at.run.good and engine.gather(at).changed_code(at.run.good)
    engine.cut(at, steps, why)
    hint = f" Set its unfinished code aside with `{at.project.command('park')}`." if begun else ""
    return f"Cut: {'; '.join(map(str, steps))}.{hint}"


def _hold_back(at: Position, typed: str) -> str:
    path = os.path.realpath(at.project.path(os.path.expanduser(typed.strip("\"'"))))
    if not os.path.exists(path) or not at.project.relative(path).startswith(".."):
        raise KitError(
            f"{path} has to exist, and be outside the project, where no search finds it."
        )
    at.run.examples = {"path": path}
    return (
        "The held-back examples will run once, at the freeze. They are not for the agent to read."
    )


def _set_time_or_mode(at: Position, text: str) -> str:
    run, demo = at.run, 0.0
    modes, text = starting.take_modes(text)
    if text.lower().startswith("demo"):  # without that word, "12.50" is an answer
        demo, text = clock.take_demo_time(text)
    if text:
        return ""
    run.demo = demo or run.demo
    if modes:
        run.modes = modes if {"new", "existing"} & set(modes) else [run.modes[0], *modes]
    return f"The demo is at {clock.shown(run.demo)}, in mode {' and '.join(run.modes)}."


def _change(at: Position, text: str) -> str:
    run = at.run
    if not text:
        raise KitError("Say what changed: /change and the new requirement.")
    if run.lanes:
        raise KitError(
            f"Lanes {', '.join(run.lanes)} are building to the old plan. Have them merged or "
            "dropped first."
        )
    if _is_change_approved(at):
        raise KitError("The last change's tests are not locked yet. Finish that first, with /step.")
    if text != run.last_change:
        papers.record(at.project, "Changes", text)
        log(at.project, run, f"Change asked for: {text[:300]}")
        run.last_change = text
    if "plan" not in run.approved:  # nothing rests on the old requirement yet
        return _amend(at)
    if not run.outer:
        run.outer, run.changes = [run.workflow, run.phase], run.changes + 1
    run.workflow, run.touched, run.failed = "change", [], []
    run.stop_waiting()
    at.reload()
    run.phase = at.workflow.phases[0].id
    return progress.prompt(at)


def _is_change_approved(at: Position) -> bool:
    return bool(at.run.outer) and at.run.phase != at.workflow.phases[0].id


def abandon(project: Project, decision: Decision) -> str:
    """Leave a change, or else end the workflow, even one whose own file is broken."""
    run = runs.load(project)
    if not run:
        raise KitError(session.IDLE)
    try:
        at = Position(project, run)
        said = _leave_change(at) if run.outer else engine.end(at, "abandoned")
        session.save(at)
    except KitError:
        run.ended, said = "abandoned", "The workflow is abandoned."
        runs.save(project, run)
    decision.to_person.append(said.partition(".")[0] + ". Every file stays as it is.")
    return said


def _leave_change(at: Position) -> str:
    if _is_change_approved(at):
        # The tests are locked as they stand. Any that differ go to the person at the next check.
        actions.lock_acceptance(at)
        said = "The change is left halfway, with its plan kept and the tests locked again."
    else:
        at.run.touched = []
        said = "The change is dropped. Undo its edits to PROMPT.md and PLAN.md."
    at.run.last_change = ""
    engine.resume_outer(at)
    return f"{said}\n{progress.prompt(at)}"
