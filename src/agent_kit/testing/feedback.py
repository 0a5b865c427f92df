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
from agent_kit.journal import edits, watch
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


def after_batch(
    event: Event, project: Project, config: Config, scope: Scope, decision: Decision
) -> None:
    """Format and test the files that the batch edited."""
    deadline = time.monotonic() + config.test_seconds
    test_command = command.find(project, config.test_command)
    edited_by_tool = edits.named(event, project)
    edited_by_shell = edits.through_shell(event, project)
    if edited_by_shell and agent_runs.only_run_tests(event.calls, test_command):
        edited_by_shell = []
    guarded = Guarded(project.root, scope)
    files = [file for file in edited_by_tool + edited_by_shell if not guarded.rule(file)]

    if files and (changed := untested_edits.note_edits(project, files)):
        Conversation(project, event.session).mark_worked()
        handwritten = [file for file in changed if file in edited_by_tool or _is_named(file, event)]
        _format(project, handwritten, decision)
        # The tests are the agent's code too, so they are watched like one of its commands.
        test_call = Call(f"tests-{os.getpid()}")
        watch.begin(event, test_call, project, scope, decision)
        if message := _run_tests(event, project, config, test_command, scope["locked"], deadline):
            decision.to_agent.append(message)
        watch.end(event, test_call, project, decision)

    if agent_runs.ended_with_passing_suite(event.calls, test_command):
        _accept_agent_run(project)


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


def _format(project: Project, files: list[str], decision: Decision) -> None:
    from agent_kit.testing import formatters

    if formatted := formatters.apply(project, files):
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


def _accept_agent_run(project: Project) -> None:
    """Take a pass to cover every edit and mend every failure. It cannot show what did not run."""
    from agent_kit.testing import history

    untested_edits.mark_tested(project, untested_edits.load(project))
    if not history.ids_with(history.read_records(TEST_HISTORY.load(project)), "broken"):
        return
    with TEST_HISTORY.locked(project) as state:
        records = history.read_records(state)
        for test_id in history.ids_with(records, "broken"):
            records[test_id].status = "passed"
        history.write_records(state, records)
