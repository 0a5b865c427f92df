"""After a batch of tool calls: test what changed, and say what is new.

Most batches change nothing, so whatever runs tests or formatters is imported late.
"""

from __future__ import annotations

import os
import re
import time

from agent_kit.clients import Call, Decision, Event
from agent_kit.config import MAX_TEST_SECONDS, Config
from agent_kit.conversation import Conversation
from agent_kit.guard.paths import Guarded
from agent_kit.journal.calls import KITS_TITLE, Calls, is_named_in, written_in_this_batch
from agent_kit.project import Project
from agent_kit.sessions import Session
from agent_kit.store import Busy
from agent_kit.testing import agent_runs, command, suites, untested_edits
from agent_kit.testing.state import history_file
from agent_kit.wording import listed

TYPE_CHECKING = False
if TYPE_CHECKING:
    from agent_kit.guard.paths import Scope
    from agent_kit.testing.project_tests import ProjectTests
    from agent_kit.testing.selection import RunScope
    from agent_kit.testing.suites import ProjectSuite

NO_COMMAND = f"Tests not checked: {command.NOT_FOUND}."


def after_batch(journal: Calls, config: Config, scope: Scope, edited: list[str]) -> list[str]:
    """Format and test the files that the batch edited. Return those that count as its edits."""
    event = journal.event
    project = journal.project
    deadline = time.monotonic() + MAX_TEST_SECONDS
    edited_by_tool = journal.written_by_tools()
    commands = [suite.command for suite in suites.find(project, config)]
    if any(agent_runs.only_run_tests(event.calls, text) for text in commands or [""]):
        edited = [file for file in edited if file in edited_by_tool or _is_test_data(file)]
    changed = note_untested(journal, scope, edited)
    if not changed:
        return []

    kits_call = _begin_kits_call(journal, scope)
    try:
        handwritten = [file for file in changed if file in edited_by_tool or _is_named(file, event)]
        _format(event, project, config, handwritten, journal.decision)
        if config.test_scope != "off":
            feedback = _Feedback(event, project, config, journal.decision, deadline)
            feedback.test(changed, config.test_scope)
    finally:
        journal.end(kits_call)
    return changed


def _begin_kits_call(journal: Calls, scope: Scope) -> Call:
    """The formatter and the tests act for the agent, so they are followed like its commands."""
    kits_call = Call(f"tests-{os.getpid()}")
    kits_call.tool = KITS_TITLE
    kits_call.is_kits = True
    journal.begin(kits_call, scope)
    return kits_call


def format_early(journal: Calls, config: Config, scope: Scope) -> None:
    """Format the batch's edits so far, since a check or a review in that batch is next."""
    project = journal.project
    written = written_in_this_batch(project)
    if not written or not project.may_run_code():
        return
    from agent_kit.journal import prose

    guarded = Guarded(project.root, scope)
    files = [file for file in prose.edited_code(project, written) if not guarded.rule(file)]
    kits_call = _begin_kits_call(journal, scope)
    try:
        _format(journal.event, project, config, files, journal.decision)
    finally:
        journal.end(kits_call)


def note_untested(journal: Calls, scope: Scope, edited: list[str]) -> list[str]:
    """Mark edits as untested. Return those that are new, less the guarded."""
    project = journal.project
    guarded = Guarded(project.root, scope)
    files = [file for file in edited if not guarded.rule(file)]
    changed = untested_edits.note_edits(project, files)
    if changed:
        Conversation(project, journal.event.session).mark_worked()
    return changed


def _is_test_data(file: str) -> bool:
    """Tell whether a file that a test run wrote, such as a snapshot, changes what tests expect."""
    from agent_kit.testing import test_files

    return test_files.belongs_to_tests(file) or bool(test_files.language_of(file))


def _format(
    event: Event, project: Project, config: Config, files: list[str], decision: Decision
) -> None:
    from agent_kit.testing import formatters
    from agent_kit.testing.door import Door

    outcome = formatters.apply(Door(project, config, event), files)
    conversation = Conversation(project, event.session)
    if outcome.refusal and conversation.update("formatter", outcome.refusal, event.agent):
        decision.to_agent.append(f"Not formatted. {outcome.refusal}")
    if formatted := outcome.changed:
        if event.kind == "after_batch":  # any earlier, the batch's end has yet to test them
            untested_edits.note_edits(project, formatted)
        decision.to_agent.append(f"Formatted {listed(formatted)}. Read again before the next edit.")


def _is_named(file: str, event: Event) -> bool:
    return any(is_named_in(call.command, file) for call in event.calls)


class _Feedback:
    """What the agent hears. Bad news is repeated in a line; good news is said once."""

    def __init__(
        self, event: Event, project: Project, config: Config, decision: Decision, deadline: float
    ) -> None:
        from agent_kit.testing.project_tests import ProjectTests

        self.event = event
        self.project = project
        self.decision = decision
        self.deadline = deadline
        self.tests: ProjectTests = ProjectTests(project, config, event)

    def test(self, changed: list[str], scope: RunScope) -> None:
        """Run each suite that owns or uses one of the changed files."""
        from agent_kit.testing import ownership, stale_builds, test_files

        tests = self.tests
        if not tests.suites:
            self._say_once("tests", NO_COMMAND)
            return
        concerns = tests.ownership.concerns
        suites = [suite for suite in tests.suites if any(concerns(suite, file) for file in changed)]
        edits = untested_edits.load(self.project)
        covered = {suite: self._run(suite, scope) for suite in suites}
        tests.mark_tested(edits, covered)
        if unowned := tests.unowned(filter(test_files.language_of, changed)):
            self._say_once("unowned", ownership.nothing_tests(unowned))
        if stale := stale_builds.describe(self.project, changed):
            self._say_once("stale", next(iter(stale.values())))

    def _run(self, suite: ProjectSuite, scope: RunScope) -> list[str] | None:
        """Return the edits that the run covers. None if it proves nothing."""
        from agent_kit.testing import history, report
        from agent_kit.testing.door import Closed
        from agent_kit.testing.recorded_run import RecordedRun

        config = self.tests.config
        not_checked = f"{report.heading(suite)} not checked"
        try:
            self.tests.door.admit(suite.command, suite.folder)
            file = history_file(suite.state_name)
            with file.locked(self.project, wait_seconds=config.test_seconds / 2) as state:
                limit = max(1, min(config.test_seconds, self.deadline - time.monotonic()))
                recorded_run = RecordedRun(self.tests, suite, state)
                outcome = recorded_run.after_edits(scope, limit)
        except Closed as closed:
            if self._say_once(suite.state_name, f"{not_checked}. {closed}") and closed.tell_person:
                self.decision.to_person.append(f"{not_checked}. {closed}")
            return None
        except Busy:
            self.decision.to_agent.append(
                f"{not_checked}: another run in this worktree is still going."
            )
            return None
        Session(self.project, self.event.session).count("test runs")
        is_new = self._is_new(suite.state_name, outcome.summary)
        owed_ids = history.ids_with(outcome.records, "broken", "not run")
        if is_new or outcome.changes or outcome.run.unchecked or owed_ids:
            self.decision.to_agent.append("\n".join([*outcome.changes, outcome.summary]))
        return outcome.covered

    def _say_once(self, topic: str, message: str) -> bool:
        is_new = self._is_new(topic, message)
        if is_new:
            self.decision.to_agent.append(message)
        return is_new

    def _is_new(self, topic: str, message: str) -> bool:
        """Store a message, and tell whether it differs from the last in more than its figures."""
        without_figures = re.sub(r"[\d.]+ s\b|\d+ pass", "", message)
        conversation = Conversation(self.project, self.event.session)
        return conversation.update("tests", without_figures, topic + self.event.agent)
