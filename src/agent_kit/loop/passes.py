"""Pass after pass: through the plan, or in search of speed. The loop never approves anything."""

from __future__ import annotations

from agent_kit import git, store
from agent_kit.errors import KitError
from agent_kit.flow import engine, report, session, trees
from agent_kit.flow import run as runs
from agent_kit.flow.evidence import Evidence
from agent_kit.flow.park import park
from agent_kit.flow.position import Position
from agent_kit.loop.client import Client
from agent_kit.plan import Plan
from agent_kit.project import Project

PATIENCE = 2  # passes in a row with no progress


def repeat(project: Project, client: Client, limit: int, benchmark: str) -> bool:
    """Returns whether it ended well: the plan is done, or there was a gain."""
    idle = gains = 0
    for number in range(1, limit + 1):
        if reason := _reason_to_stop(project, client, benchmark):
            break
        progress, said = (
            _experiment(project, client, benchmark) if benchmark else _step(project, client)
        )
        client.say(f"Pass {number}: {said}")
        idle, gains = 0 if progress else idle + 1, gains + progress
        if idle == PATIENCE:
            reason = f"{PATIENCE} passes made no progress"
            break
    else:
        reason = (
            _reason_to_stop(project, client, benchmark) or f"that was the limit of {limit} passes"
        )
    client.say(f"Stopped: {reason}. The log is {client.log}")
    return gains > 0 if benchmark else not Plan(project).open_step() and not runs.load(project)


def _reason_to_stop(project: Project, client: Client, benchmark: str) -> str:
    at = session.current(project)
    if at and (at.run.pending or at.run.question or at.run.paused):
        return (
            "a person has to decide: "
            f"{at.run.question or at.run.pending.get('decision', 'it is paused')}"
        )
    if not at and not benchmark and not Plan(project).open_step():
        return "the plan is done"
    return "" if client.has_time() else "time is up"


def begin(project: Project, name: str) -> Position:
    if runs.load(project):
        raise KitError("Another workflow is running. Finish it, or type /step abandon.")
    at = engine.begin(project, name)
    at.run.good = trees.head(project)
    if files := Evidence(at).changed_code(at.run.good):
        raise KitError(
            "Commit these first, so that each pass's work can be told apart: "
            f"{', '.join(files[:8])}."
        )
    return at


def _work(at: Position, client: Client) -> Position:
    """One fresh client. Its leave to test and commit ends with it, however it ends."""
    project, allowed = at.project, at.run.allow
    with runs.lock(project):
        at.run.allow = True
        session.save(at)
    try:
        client.run("/next", project.root)
    finally:
        with runs.lock(project):
            after = Position(project, runs.load(project) or runs.load(project, runs.LAST) or at.run)
            if after.run.id == at.run.id and not after.run.ended:
                after.run.allow = allowed
                session.save(after)
    if after.run.id != at.run.id:
        raise KitError("Stopped: someone started another workflow.")
    return after


def _step(project: Project, client: Client) -> tuple[bool, str]:
    at = session.current(project)
    if not at or at.project.root != project.root or not (at.run.demo or at.run.workflow == "next"):
        at = begin(project, "next")
    step = at.step() or at.plan.open_step()
    run = _work(at, client).run
    # A tick is only the agent's word. What counts is that the gates let the workflow move on.
    moved_on = run.ended == "finished" or (run.demo and run.phase != at.run.phase)
    if run.done == at.run.done and not moved_on:
        return False, f"{step or at.phase.title} is not proven yet."
    # The kit's tick comes after the agent's commit.
    git.ask(project.root, "commit", "--quiet", "--message", f"Tick step {step}", "--", "PLAN.md")
    return True, f"{step or at.phase.title} is done."


def _experiment(project: Project, client: Client, benchmark: str) -> tuple[bool, str]:
    tried = store.untyped("loop").load(project).get(benchmark, [])
    at = begin(project, "experiment")
    at.run.notes = {"benchmark": [[benchmark]], "tried": list(tried), "inherited": tried}
    at = _work(at, client)
    if not at.run.ended:
        _set_aside(at)
    ideas = at.run.notes["tried"]
    store.untyped("loop").save(
        project, {**store.untyped("loop").load(project), benchmark: ideas[-50:]}
    )
    idea = "; ".join(text for (text,) in ideas[len(tried) :]) or "no hypothesis"
    if at.run.ended == "finished":
        return True, "\n".join([f"kept: {idea}.", *report.lines(at)])
    return False, f"not kept: {idea}. Any code is on a parked branch."


def _set_aside(at: Position) -> None:
    project = at.project
    with runs.lock(project):
        park(at)
        engine.end(at, "abandoned")
        at.run.report = ""  # the loop's log tells the person
        session.save(at)
    # Only these files: whatever else the person has staged stays staged.
    if files := Evidence(at).changed_code(trees.head(project)):
        undo = ("commit", "--quiet", "--message", "Undo an experiment with no proven gain")
        git.run(project.root, "--literal-pathspecs", *undo, "--", *files)
