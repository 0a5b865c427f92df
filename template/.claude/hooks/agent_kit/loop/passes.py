# fmt: off
# flake8: noqa  # isort: skip_file  # pylint: skip-file
"""Pass after pass: through the plan, or in search of speed. The loop never approves anything."""

from __future__ import annotations

from agent_kit import KitError, git, store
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
    return gains > 0 if benchmark else not Plan(project).open_step() and not project.has_workflow()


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
    at = engine.begin(project, name)
    at.run.allow, at.run.good = True, trees.head(project)
    if files := Evidence(at).changed_code(at.run.good):
        raise KitError(
            "Commit these first, so that each pass's work can be told apart: "
            f"{', '.join(files[:8])}."
        )
    return at


def _step(project: Project, client: Client) -> tuple[bool, str]:
    with runs.lock(project):
        at = session.current(project) or begin(project, "next")
        at.run.allow = True
        session.save(at)
    step = at.step() or at.plan.open_step()
    client.run("/next", project.root)
    # A tick is only the agent's word. What counts is that the gates let the workflow move on.
    run = runs.load(project)
    if run and run.done == at.run.done and not (run.demo and run.phase != at.run.phase):
        return False, f"{step or at.phase.title} is not proven yet."
    # The kit's tick comes after the agent's commit.
    git.ask(project.root, "commit", "--quiet", "--message", f"Tick step {step}", "--", "PLAN.md")
    return True, f"{step or at.phase.title} is done."


def _experiment(project: Project, client: Client, benchmark: str) -> tuple[bool, str]:
    tried = store.load(project, "loop").get(benchmark, [])
    with runs.lock(project):
        if project.has_workflow():
            raise KitError("Another workflow is running. Finish it, or type /step abandon.")
        at = begin(project, "experiment")
        at.run.notes = {"benchmark": [[benchmark]], "tried": list(tried), "inherited": tried}
        session.save(at)
    client.run("/next", project.root)
    with runs.lock(project):
        at = Position(project, runs.load(project) or runs.load(project, runs.LAST) or at.run)
        gained = at.run.ended == "finished"
        if not at.run.ended:
            park(at)
            if Evidence(at).changed_code(trees.head(project)):
                git.run(
                    project.root,
                    "commit",
                    "--quiet",
                    "--message",
                    "Undo an experiment with no proven gain",
                )
            engine.end(at, "abandoned")
            session.save(at)
    ideas = at.run.notes["tried"]
    store.save(project, "loop", {**store.load(project, "loop"), benchmark: ideas[-50:]})
    idea = "; ".join(text for (text,) in ideas[len(tried) :]) or "no hypothesis"
    if gained:
        return True, "\n".join([f"kept: {idea}.", *report.lines(at)])
    return False, f"not kept: {idea}. Any code is on a parked branch."
