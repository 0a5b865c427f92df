"""After a batch of tool calls, or on request: test what changed, and say what is new.

Most batches change nothing, so whatever runs tests or formatters is imported late.
"""

from __future__ import annotations

import os
import re
import time

from agent_kit.clients import Call, Decision, Event
from agent_kit.config import Config
from agent_kit.conversation import Conversation
from agent_kit.errors import KitError
from agent_kit.guard.paths import Guarded
from agent_kit.journal.calls import Calls
from agent_kit.project import Project
from agent_kit.testing import agent_runs, command, untested_edits
from agent_kit.testing.state import TEST_HISTORY
from agent_kit.wording import listed

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Literal

    from agent_kit.guard.paths import Scope

    SuiteOutcome = Literal["passed", "failing", "no-tests", "not-run"]

NO_COMMAND = f"Tests not checked: {command.NOT_FOUND}."


def after_batch(journal: Calls, config: Config, scope: Scope, edited: list[str]) -> None:
    """Format and test the files that the batch edited."""
    event = journal.event
    project = journal.project
    deadline = time.monotonic() + config.test_seconds
    test_command = command.find(project, config.test_command)
    edited_by_tool = journal.written_by_tools()
    if agent_runs.only_run_tests(event.calls, test_command):
        edited = [file for file in edited if file in edited_by_tool]
    changed = note_untested(journal, scope, edited)
    if not changed:
        return

    # The formatter and the tests act for the agent, so they are followed like one of its commands.
    kits_call = Call(f"tests-{os.getpid()}")
    kits_call.tool = "the formatter and the tests"
    kits_call.is_kits = True
    journal.begin(kits_call, scope)
    try:
        handwritten = [file for file in changed if file in edited_by_tool or _is_named(file, event)]
        _format(event, project, config, handwritten, journal.decision)
        if message := _run_tests(event, project, config, test_command, scope["locked"], deadline):
            journal.decision.to_agent.append(message)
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


class SuiteReport:
    """How the whole suite stands."""

    def __init__(self, outcome: SuiteOutcome, summary: str) -> None:
        self.outcome = outcome
        self.summary = summary
        self.details: list[str] = []
        self.by_id = False  # whether the runner named single tests


def on_request(project: Project, config: Config, locked_files: list[str]) -> SuiteReport:
    """Run the whole suite with no time limit, and record the results."""
    from agent_kit.testing import report
    from agent_kit.testing.full_suite import FOREVER
    from agent_kit.testing.recorded_run import RecordedRun
    from agent_kit.testing.suite import NO_TESTS

    test_command = command.find(project, config.test_command)
    if not test_command:
        return SuiteReport("no-tests", NO_COMMAND)
    with TEST_HISTORY.locked(project, wait_seconds=FOREVER) as state:
        recorded_run = RecordedRun(project, state, test_command, locked_files)
        outcome = recorded_run.run("all", FOREVER)

    suite_report = SuiteReport("passed", outcome.summary)
    suite_report.details = outcome.changes
    suite_report.by_id = outcome.by_id
    not_passing = report.not_passing(recorded_run.records)
    if not_passing:
        suite_report.details.append(not_passing)
    if outcome.unchecked == NO_TESTS:
        suite_report.outcome = "no-tests"
    elif outcome.unchecked:
        suite_report.outcome = "not-run"
    elif not_passing:
        suite_report.outcome = "failing"
    return suite_report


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
        untested_edits.note_edits(project, formatted)
        decision.to_agent.append(f"Formatted {listed(formatted)}. Read again before the next edit.")


def _is_named(file: str, event: Event) -> bool:
    """Tell whether a command edited this file by name, unlike git or a generator."""
    # A search of the text, not of its words: the name may be inside a script or a heredoc.
    name = os.path.basename(file)
    commands = [call.command for call in event.calls]
    return any(name in text and not re.search(r"\bgit\s", text) for text in commands)


def _run_tests(
    event: Event,
    project: Project,
    config: Config,
    test_command: str,
    locked_files: list[str],
    deadline: float,
) -> str:
    """Return what to tell the agent. Bad news is repeated in a line; good news is said once."""
    if config.test_scope == "off":
        return ""
    if not test_command:
        if _remember_summary(event, project, NO_COMMAND):
            return NO_COMMAND
        return ""

    from agent_kit.testing import history
    from agent_kit.testing.recorded_run import RecordedRun

    try:
        with TEST_HISTORY.locked(project, wait_seconds=config.test_seconds / 2) as state:
            recorded_run = RecordedRun(project, state, test_command, locked_files)
            limit = max(1, deadline - time.monotonic())
            outcome = recorded_run.run(config.test_scope, limit)
    except KitError:
        return "Tests not checked: another run in this worktree is still going."

    is_new_summary = _remember_summary(event, project, outcome.summary)
    owed_ids = history.ids_with(recorded_run.records, "broken", "not run")
    if is_new_summary or outcome.changes or outcome.unchecked or owed_ids:
        return "\n".join([*outcome.changes, outcome.summary])
    return ""


def _remember_summary(event: Event, project: Project, summary: str) -> bool:
    """Store a summary, and tell whether it differs from the last in more than time and passes."""
    without_figures = re.sub(r"[\d.]+ s\b|\d+ pass", "", summary)
    return Conversation(project, event.session).update("tests", without_figures, event.agent)
