"""After a batch of tool calls, or on request: test what changed and say what is new."""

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
from agent_kit.testing import command, own_runs, pending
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
    deadline = time.monotonic() + config.test_seconds
    test_command = command.find(project, config.test_command)
    named, by_shell = edits.named(event, project), edits.through_shell(event, project)
    if by_shell and own_runs.only_tests(event.calls, test_command):
        by_shell = []
    guarded = Guarded(project.root, scope)
    files = [file for file in named + by_shell if not guarded.rule(file)]
    if files and (changed := pending.note(project, files)):
        Conversation(project, event.session).mark_worked()
        _format(project, [f for f in changed if f in named or _is_named(f, event)], decision)
        # The tests are the agent's code too, so they are watched like one of its commands.
        run = Call(f"tests-{os.getpid()}")
        watch.begin(event, run, project, scope, decision)
        if said := _test(event, project, config, test_command, scope["locked"], deadline):
            decision.to_agent.append(said)
        watch.end(event, run, project, decision)
    if own_runs.passed_whole(event.calls, test_command):
        _accept_own_run(project)


class SuiteReport:
    """How the whole suite stands."""

    def __init__(self, outcome: SuiteOutcome, summary: str) -> None:
        self.outcome = outcome
        self.summary = summary
        self.details: list[str] = []
        self.by_id = False  # whether the runner named single tests


def on_request(project: Project, config: Config, locked: list[str]) -> SuiteReport:
    """Check the whole suite with no time limit."""
    from agent_kit.testing import report
    from agent_kit.testing.check import Check
    from agent_kit.testing.suite import NO_TESTS
    from agent_kit.testing.whole import FOREVER

    test_command = command.find(project, config.test_command)
    if not test_command:
        return SuiteReport("no-tests", NO_COMMAND)
    with TEST_HISTORY.locked(project, wait_seconds=FOREVER) as state:
        check = Check(project, state, test_command, locked)
        outcome = check.run("all", FOREVER)
    failing = report.not_passing(check.known)
    result = SuiteReport("passed", outcome.summary)
    result.details = [*outcome.news, *failing]
    result.by_id = outcome.by_id
    if outcome.unchecked == NO_TESTS:
        result.outcome = "no-tests"
    elif outcome.unchecked:
        result.outcome = "not-run"
    elif failing:
        result.outcome = "failing"
    return result


def _format(project: Project, files: list[str], decision: Decision) -> None:
    from agent_kit.testing import formatters

    if formatted := formatters.apply(project, files):
        pending.note(project, formatted)
        decision.to_agent.append(f"Formatted {listed(formatted)}. Read again before the next edit.")


def _is_named(file: str, event: Event) -> bool:
    """Whether a command edited this file by name, unlike git or a generator."""
    commands = [call.command for call in event.calls if not re.search(r"\bgit\s", call.command)]
    return any(os.path.basename(file) in each for each in commands)


def _test(
    event: Event,
    project: Project,
    config: Config,
    test_command: str,
    locked: list[str],
    deadline: float,
) -> str:
    """What to tell the agent. Bad news is repeated in a line; the same good news is noise."""

    def is_news(summary: str) -> bool:
        gist = re.sub(r"[\d.]+ s\b|\d+ pass", "", summary)
        return Conversation(project, event.session).update("tests", gist, event.agent)

    if config.test_scope == "off":
        return ""
    if not test_command:
        return NO_COMMAND if is_news(NO_COMMAND) else ""
    from agent_kit.testing import history
    from agent_kit.testing.check import Check

    try:
        with TEST_HISTORY.locked(project, wait_seconds=config.test_seconds / 2) as state:
            check = Check(project, state, test_command, locked)
            outcome = check.run(config.test_scope, max(1, deadline - time.monotonic()))
    except KitError:
        return "Tests not checked: another run in this worktree is still going."
    bad = outcome.unchecked or history.having(check.known, "broken", "not run")
    if is_news(outcome.summary) or outcome.news or bad:
        return "\n".join([*outcome.news, outcome.summary])
    return ""


def _accept_own_run(project: Project) -> None:
    """A pass covers every edit, and shows that nothing fails. It cannot show what did not run."""
    from agent_kit.testing import history

    pending.settle(project, pending.untested(project))
    if history.having(history.load(TEST_HISTORY.load(project)), "broken"):
        with TEST_HISTORY.locked(project) as state:
            known = history.load(state)
            for name in history.having(known, "broken"):
                state["known"][name] = known[name]._replace(standing="passed")
