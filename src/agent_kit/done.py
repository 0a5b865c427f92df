"""An honest "done": when the agent stops after changing code, give the person a receipt."""

from __future__ import annotations

from agent_kit.clients import Decision, Event, registry
from agent_kit.config import MAX_TEST_SECONDS, Config
from agent_kit.conversation import Conversation
from agent_kit.files import read_bytes
from agent_kit.journal import watch
from agent_kit.journal.state import WATCH
from agent_kit.project import POLICY, WIRING, Project
from agent_kit.sessions import Session
from agent_kit.testing import untested_edits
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


def report(event: Event, project: Project, session: Session, decision: Decision) -> None:
    """Send the agent back once for what it can mend. Tell the person how its work stands."""
    conversation = Conversation(project, event.session)
    if not conversation.has_worked():
        return
    switched_off = f"This session has {session.describe_off()}, until /kit on."
    if session.is_off("tests"):
        conversation.update("turn", None)
        lines = [gap.description for gap in _changed_guarded_files(project)]
        decision.to_person.append(" ".join(["Not checked.", switched_off, *lines]))
        return
    # Imported late: a turn that changed nothing needs none of it.
    from agent_kit.testing.project_tests import ProjectTests
    from agent_kit.verify import receipt, remembered, turn, unreported

    tests = ProjectTests(project, Config(project), event)
    gaps = _find_gaps(tests)
    edits = unreported.by_session(project).get(event.session)
    found = turn.receipt_for(tests, edits, _seconds(tests, event)) if edits else receipt.Receipt()
    unsent = [] if event.was_sent_back else remembered.take_unsent(project, found.for_agent())
    descriptions = [gap.description for gap in gaps]
    with conversation.locked() as state:
        # The agent is sent back once for each set of gaps, and never twice in a row.
        is_for_agent = any(gap.is_for_agent for gap in gaps)
        has_new_gaps = is_for_agent and state.get("gaps") != descriptions
        send_back = bool(unsent) or (has_new_gaps and not event.was_sent_back)
        state["gaps"] = descriptions
        state["turn"] = "worked" if send_back else None
    lines = [" ".join(["implemented, unverified.", *descriptions])] if gaps else []
    if send_back:
        faults = receipt.describe(unsent)
        _send_back(
            [*(f"{gap.description} {gap.remedy}".rstrip() for gap in gaps), *faults], decision
        )
        lines += [f"Sent back: {listed(faults, 1)}"] if faults else []
    else:
        if closed := {file: stamp for gap in gaps for file, stamp in gap.closes.items()}:
            untested_edits.mark_tested(project, closed)
        lines.append(found.text(with_summary=not gaps))
        if not found.failed:
            decision.all_is_well = found.summary()
        unreported.forget(project, edits["files"] if edits else ())
        remembered.forget_sent(project)
    if text := "\n".join(filter(None, lines)):
        decision.to_person.append(f"{text} {switched_off}" if session.off else text)


def _send_back(faults: list[str], decision: Decision) -> None:
    bullets = "\n".join(f"- {fault}" for fault in faults)
    decision.set_verdict(
        "deny",
        f"Before you finish:\n{bullets}\nPut that right if you can. If you cannot, or it is "
        "meant to be so, tell the person plainly what is not verified, or why it is so.",
    )


def _seconds(tests: ProjectTests, event: Event) -> float:
    """Return the time for the receipt, within the limit that the client's hook has."""
    client = registry.in_use(event)
    names = WIRING if client is registry.DEFAULT else client.settings_files
    files = [read_bytes(tests.project.kit_file(name)) for name in names]
    hooks = [hook for data in files for hook in registry.DEFAULT.hook_settings(data).hooks]
    limits = [hook.seconds * 0.8 for hook in hooks if hook.is_stop and hook.seconds]
    return min(2 * tests.config.test_seconds, MAX_TEST_SECONDS, *limits)


def _find_gaps(tests: ProjectTests) -> list[Gap]:
    from agent_kit.testing import history

    project = tests.project
    records = {}
    for suite in tests.suites:
        known = tests.records_of(suite)
        records.update({suite.display_id(test_id): known[test_id] for test_id in known})
    gaps = []
    for status, sentence in _UNPROVEN.items():
        if test_ids := history.ids_with(records, status):
            gaps.append(Gap(sentence.format(listed(test_ids, 5))))
    gaps += _changed_guarded_files(project)
    if edits := untested_edits.load(project):
        gaps += _untested(tests, edits)
    return gaps


def _changed_guarded_files(project: Project) -> list[Gap]:
    files = watch.unresolved(WATCH.load(project))
    if not files:
        return []
    remedy = f"Run `{project.command('restore')}`, or ask the person to type /unlock."
    return [Gap(f"Guarded files are changed: {listed(files, 5)}.", remedy)]


def _untested(tests: ProjectTests, edits: Stamps) -> list[Gap]:
    from agent_kit.testing import ownership, test_files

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
