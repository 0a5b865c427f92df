"""An honest "done": when the agent stops after changing code, say what is still unproven."""

from __future__ import annotations

from agent_kit.clients import Decision, Event
from agent_kit.config import Config
from agent_kit.conversation import Conversation
from agent_kit.journal import watch
from agent_kit.journal.state import WATCH
from agent_kit.project import POLICY, Project
from agent_kit.testing.state import TEST_HISTORY
from agent_kit.wording import listed

_UNPROVEN = {
    "broken": "Tests that should pass do not: {}.",
    "not run": "Tests that have to run did not: {}.",
    "flaky": "Flaky tests are no proof: {}.",
}


def check(event: Event, project: Project, decision: Decision) -> None:
    conversation = Conversation(project, event.session)
    if not conversation.has_worked():
        return
    gaps = _gaps(project)
    with conversation.locked() as known:
        # The agent is sent back once for each set of gaps, and never twice in a row.
        send_back = bool(gaps) and not event.was_sent_back and known.get("gaps") != list(gaps)
        known["gaps"] = list(gaps)
        known["turn"] = "worked" if send_back else None
    if send_back:
        reason = "\n".join(f"- {gap} {remedy}".rstrip() for gap, remedy in gaps.items())
        decision.set_verdict(
            "deny",
            f"Before you finish:\n{reason}\nPut that right if you can. If you cannot, or it is "
            "meant to be so, tell the person plainly what is not verified.",
        )
    if gaps:
        decision.to_person.append("implemented, unverified. " + " ".join(gaps))


def _gaps(project: Project) -> dict[str, str]:
    """What is unproven, each with what the agent can do about it."""
    from agent_kit.testing import command, history, pending

    gaps = {}
    known = history.load(TEST_HISTORY.load(project))
    for standing, sentence in _UNPROVEN.items():
        if names := history.having(known, standing):
            gaps[sentence.format(listed(names, 5))] = ""
    if names := watch.unresolved(WATCH.load(project)):
        remedy = f"Run `{project.command('restore')}`, or ask the person to type /unlock."
        gaps[f"Guarded files are changed: {listed(names, 5)}."] = remedy
    if names := sorted(pending.untested(project)):
        if command.find(project, Config(project).test_command):
            remedy = f"Run `{project.command('test')}`."
            gaps[f"No test run has covered {listed(names, 5)}."] = remedy
        else:
            gaps["There are no tests to run."] = f"Add one, or set test_command in {POLICY}."
    return gaps
