"""What a running workflow does at the hooks other than a typed command."""

from __future__ import annotations

import os
import re

from agent_kit.clients import Decision, Event
from agent_kit.errors import KitError
from agent_kit.flow import progress, report, session
from agent_kit.flow import run as runs
from agent_kit.flow.position import Position
from agent_kit.project import Project
from agent_kit.testing.state import TEST_HISTORY

CHECKIN_SECONDS = 30 * 60


def recall(project: Project) -> str:
    at = session.current(project)
    return _standing(at) if at else ""


def _standing(at: Position) -> str:
    question = [f"The person was asked: {at.run.question}"] if at.run.question else []
    return "\n".join([progress.line(at), *question, progress.prompt(at)])


def tick(event: Event, project: Project, decision: Decision) -> None:
    """Between tool calls: keep the board true, the freeze on time, and the check-ins coming."""
    if event.agent:
        return
    commands = [call.command for call in event.calls if call.command and not call.failed]
    with runs.lock(project):
        at = session.current(project)
        if not at or at.run.paused:
            return
        if event.kind == "prompt" and not event.proves_person:
            # The person steers from a terminal, which the agent does not see.
            decision.to_agent.append(_standing(at))
        run, before = at.run, session.fields(at.run)
        run.checks.update(_latest_checks(project, run))
        if commands and {"facts-proven", "checks-ran"} & set(at.phase.gates):
            _note_commands(at, commands)
        if run.demo and run.good and runs.now() >= at.build_window()[1]:
            _keep_time(at, decision)
        if run.demo and runs.now() - run.checked_in >= CHECKIN_SECONDS:
            decision.to_agent.append(check_in(at, decision))
        if vars(run) != before:
            session.save(at)


def _keep_time(at: Position, decision: Decision) -> None:
    from agent_kit.flow import engine

    if engine.keep_time(at):
        decision.to_agent.append(
            f"Time is up for building. Stop what you are doing.\n{progress.prompt(at)}"
        )


def check_in(at: Position, decision: Decision) -> str:
    figures = "\n".join(progress.checkin(at))
    at.run.checked_in, at.run.passed_at_checkin = runs.now(), progress.tally(at)[0]
    decision.to_person.append(figures)
    ask = 'Check-in. The person has seen these figures. Add "Risk:" and "Say:", a line each.'
    return f"{ask}\n{figures}"


def _latest_checks(project: Project, run: runs.Run) -> dict[str, list[str]]:
    """What the runs after edits have shown. They turn the board green, but pass no gate."""
    tested, saved = f"{project.state}/tests.json", f"{project.shared_state}/{runs.BACKUP}.json"
    if project.root != run.root or not run.checks or not os.path.exists(tested):
        return {}
    if os.path.getmtime(tested) < os.path.getmtime(saved):
        return {}  # a gate may have run since, and then knows better
    return {
        name: ["passed" if row[0] == "passed" else "failed", row[1]]
        for name, row in TEST_HISTORY.load(project).get("known", {}).items()
        if name in run.checks
    }


def _note_commands(at: Position, commands: list[str]) -> None:
    from agent_kit.flow import papers
    from agent_kit.flow.evidence import Evidence

    tree = Evidence(at).tree
    at.run.ran.update({papers.fingerprint(command): tree for command in commands})


def stop(event: Event, project: Project, decision: Decision) -> bool:
    """Show the person what waits for them. Returns whether the agent must be left to wait too."""
    with runs.lock(project):
        at = session.current(project)
        if not at:
            decision.to_person += filter(None, [runs.take_report(project)])
            return False
        run = at.run
        if run.pending:
            try:
                how = "/step approves this. /step and some text amends it."
                decision.to_person.append(f"{_show_card(at)}\n{how}")
            except KitError as error:
                decision.to_person.append(str(error))
    if run.question:
        decision.to_person.append(run.question)
    asks = event.text.rstrip(' \n*_"').endswith("?")
    if run.pending or run.question or run.paused or run.lanes or event.has_background_work or asks:
        return True
    if report.is_due(at) and project.root == run.root:
        decision.to_person.append(
            f"{at.main.title} has not passed its checks, so it is unverified. /step goes on, and "
            "/step abandon ends it."
        )
    closed = all(re.search(rf"(?im)^\W*{word}\W{{0,2}}:", event.text) for word in ("say", "next"))
    if run.demo and not closed and not event.was_sent_back:
        decision.set_verdict("deny", f"{progress.CLOSING} Add just those two now.")
    return False


def card_for_terminal(project: Project) -> str:
    """The waiting card, which from now on counts as shown. Empty if there is none."""
    with runs.lock(project):
        at = session.require(project)
        return _show_card(at) if at.run.pending else ""


def _show_card(at: Position) -> str:
    from agent_kit.flow import engine

    pending = at.run.pending
    changed = engine.stale(at, engine.gather(at))
    at.run.pending = {} if changed else {**pending, "shown": True}
    session.save(at)
    if changed:
        raise KitError(f"{changed} changed after the check. Type /step to have it checked again.")
    return "\n".join([f"{at.phase.title}. You decide: {pending['decision']}.", *pending["card"]])
