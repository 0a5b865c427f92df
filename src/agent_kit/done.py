"""An honest "done": when the agent stops after changing code, say what is still unproven."""

from __future__ import annotations

from agent_kit.clients import Decision, Event
from agent_kit.config import Config
from agent_kit.conversation import Conversation
from agent_kit.journal import watch
from agent_kit.journal.state import WATCH
from agent_kit.project import POLICY, Project
from agent_kit.testing import untested_edits
from agent_kit.testing.state import history_file
from agent_kit.wording import listed

TYPE_CHECKING = False
if TYPE_CHECKING:
    from agent_kit.testing.project_tests import ProjectTests
    from agent_kit.testing.state import HistoryStatus
    from agent_kit.testing.untested_edits import Stamps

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
        self.is_for_agent = True  # whether it is worth sending the agent back for
        self.closes: Stamps = {}  # edits that no run can cover, so the person hears of them once


def report_unproven(event: Event, project: Project, decision: Decision) -> None:
    """Tell the person what is unproven, and send the agent back to prove it."""
    conversation = Conversation(project, event.session)
    if not conversation.has_worked():
        return
    gaps = _find_gaps(event, project)
    descriptions = [gap.description for gap in gaps]
    with conversation.locked() as state:
        # The agent is sent back once for each set of gaps, and never twice in a row.
        is_for_agent = any(gap.is_for_agent for gap in gaps)
        has_new_gaps = is_for_agent and state.get("gaps") != descriptions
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
    elif closed := {file: stamp for gap in gaps for file, stamp in gap.closes.items()}:
        untested_edits.mark_tested(project, closed)
    if gaps:
        decision.to_person.append("implemented, unverified. " + " ".join(descriptions))


def _find_gaps(event: Event, project: Project) -> list[Gap]:
    # Imported late: a turn that changed nothing needs none of them.
    from agent_kit.testing import history, suites

    config = Config(project)
    records = {}
    for suite in suites.find(project, config):
        known = history.read_records(history_file(suite.state_name).load(project))
        records.update({suite.display_id(test_id): known[test_id] for test_id in known})
    gaps = []
    for status, sentence in _UNPROVEN.items():
        if test_ids := history.ids_with(records, status):
            gaps.append(Gap(sentence.format(listed(test_ids, 5))))
    if guarded_files := watch.unresolved(WATCH.load(project)):
        remedy = f"Run `{project.command('restore')}`, or ask the person to type /unlock."
        gaps.append(Gap(f"Guarded files are changed: {listed(guarded_files, 5)}.", remedy))
    if edits := untested_edits.load(project):
        gaps += _untested(event, project, config, edits)
    return gaps


def _untested(event: Event, project: Project, config: Config, edits: Stamps) -> list[Gap]:
    from agent_kit.testing import ownership, test_files
    from agent_kit.testing.project_tests import ProjectTests

    tests = ProjectTests(project, config, event)
    if not tests.suites:
        return [Gap("There are no tests to run.", f"Add one, or set test_command in {POLICY}.")]
    gaps = []
    unowned = tests.unowned(edits)
    if owned := sorted(edits.keys() - unowned):
        gaps.append(_not_run(tests, owned))
    if unowned:
        gap = Gap(ownership.nothing_tests(unowned), ownership.REMEDY)
        gap.is_for_agent = any(map(test_files.language_of, unowned))
        gap.closes = {file: edits[file] for file in unowned}
        gaps.append(gap)
    return gaps


def _not_run(tests: ProjectTests, files: list[str]) -> Gap:
    from agent_kit.testing import stale_builds
    from agent_kit.testing.door import Closed

    remedy = f"Run `{tests.project.command('test')}`."
    gap = Gap(f"No test run has covered {listed(files, 5)}.", remedy)
    if stale := stale_builds.describe(tests.project, files):
        gap.remedy = f"{next(iter(stale.values()))} {remedy}"
    for suite in {suite for file in files for suite in tests.ownership.candidates(file)}:
        try:
            tests.door.admit(suite.command, suite.folder)
        except Closed as closed:
            if not closed.agent_can_run:
                gap.description += f" {closed}"
                gap.remedy = ""
                gap.is_for_agent = False
                break
    return gap
