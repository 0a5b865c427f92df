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

TYPE_CHECKING = False
if TYPE_CHECKING:
    from agent_kit.testing.state import HistoryStatus

_UNPROVEN: dict[HistoryStatus, str] = {
    "broken": "Tests that should pass do not: {}.",
    "not run": "Tests that have to run did not: {}.",
    "flaky": "Flaky tests are no proof: {}.",
}


class Gap:
    """Something that is unproven, and what the agent can do about it."""

    def __init__(self, description: str, remedy: str = "") -> None:
        self.description = description
        self.remedy = remedy


def report_unproven(event: Event, project: Project, decision: Decision) -> None:
    """Tell the person what is unproven, and send the agent back to prove it."""
    conversation = Conversation(project, event.session)
    if not conversation.has_worked():
        return
    gaps = _find_gaps(project)
    descriptions = [gap.description for gap in gaps]
    with conversation.locked() as state:
        # The agent is sent back once for each set of gaps, and never twice in a row.
        has_new_gaps = bool(gaps) and state.get("gaps") != descriptions
        send_back = has_new_gaps and not event.was_sent_back
        state["gaps"] = descriptions
        state["turn"] = "worked" if send_back else None
    if send_back:
        bullets = "\n".join(f"- {gap.description} {gap.remedy}".rstrip() for gap in gaps)
        decision.set_verdict(
            "deny",
            f"Before you finish:\n{bullets}\nPut that right if you can. If you cannot, or it is "
            "meant to be so, tell the person plainly what is not verified.",
        )
    if gaps:
        decision.to_person.append("implemented, unverified. " + " ".join(descriptions))


def _find_gaps(project: Project) -> list[Gap]:
    # Imported late: a turn that changed nothing needs none of them.
    from agent_kit.testing import command, history, untested_edits

    gaps = []
    records = history.read_records(TEST_HISTORY.load(project))
    for status, sentence in _UNPROVEN.items():
        if test_ids := history.ids_with(records, status):
            gaps.append(Gap(sentence.format(listed(test_ids, 5))))
    if guarded_files := watch.unresolved(WATCH.load(project)):
        remedy = f"Run `{project.command('restore')}`, or ask the person to type /unlock."
        gaps.append(Gap(f"Guarded files are changed: {listed(guarded_files, 5)}.", remedy))
    if untested_files := sorted(untested_edits.load(project)):
        if command.find(project, Config(project).test_command):
            remedy = f"Run `{project.command('test')}`."
            gaps.append(Gap(f"No test run has covered {listed(untested_files, 5)}.", remedy))
        else:
            remedy = f"Add one, or set test_command in {POLICY}."
            gaps.append(Gap("There are no tests to run.", remedy))
    return gaps
