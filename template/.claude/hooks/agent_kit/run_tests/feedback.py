# fmt: off
# flake8: noqa  # isort: skip_file  # pylint: skip-file
"""After a batch of tool calls, or on request: test what changed and say what is new."""

from __future__ import annotations

import os
import re
import time

from agent_kit import KitError, edits, store
from agent_kit.config import Config
from agent_kit.guard.paths import Guarded
from agent_kit.guard.watch import listed
from agent_kit.hosts import Decision, Event
from agent_kit.project import Project
from agent_kit.run_tests import command, formatters

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

NO_COMMAND = "no test command was found. Add a test, or set test_command in .claude/guard.json"
FOREVER = 10**6


def after_batch(
    event: Event, project: Project, config: Config, scope: dict[str, list[str]], decision: Decision
) -> None:
    started, guarded = time.monotonic(), Guarded(project.root, scope)
    edited = [file for file in edits.named(event, project) if not guarded.rule(file)]
    by_shell = [file for file in edits.through_shell(event, project) if not guarded.rule(file)]
    test_command = command.find(project, config.test_command)
    ran_itself = _ran_the_tests(event, test_command)
    if not (edited or by_shell or ran_itself):
        return
    try:
        with store.Locked(project, "tests", patience=config.test_seconds) as state:
            stamps = state.get("stamps", {})
            changed = [
                f for f in dict.fromkeys(edited + by_shell) if stamps.get(f) != _stamp(project, f)
            ]
            if changed and not (
                ran_itself and len(event.calls) == 1 and "&&" not in event.calls[0].command
            ):
                store.is_news(project, event.session, "turn", "worked")
                own = [f for f in changed if f in edited or _is_named(f, event)]
                if formatted := formatters.apply(project, own):
                    decision.to_agent.append(
                        f"Formatted {listed(formatted)}. Read it again before the next edit."
                    )
                state["stamps"] = {file: _stamp(project, file) for file in changed}
                state.update(
                    untested=sorted({*state.get("untested", ()), *changed}),
                    runnable=bool(test_command),
                )
                store.save(project, "tests", state)  # if the run is cut short, it stays untested
                if config.test_scope != "off":
                    left = max(
                        config.test_seconds / 2, config.test_seconds - (time.monotonic() - started)
                    )
                    _tell(
                        event,
                        project,
                        decision,
                        *_check(
                            project, state, test_command, scope["locked"], config.test_scope, left
                        ),
                    )
                    return
            if ran_itself:
                state["untested"] = []
    except KitError:
        decision.to_agent.append("Tests not checked: another run in this worktree is still going.")


def on_request(project: Project, config: Config, locked: list[str]) -> tuple[str, bool]:
    with store.Locked(project, "tests", patience=FOREVER) as state:
        test_command = command.find(project, config.test_command)
        said, summary = _check(project, state, test_command, locked, "all", FOREVER)
    failing = [
        name
        for name, (was, _) in state.get("known", {}).items()
        if was not in ("passed", "skipped")
    ]
    said += [f"Not passing: {listed(failing)}."] if failing else []
    return "\n".join([*said, summary]), not failing and "not checked" not in summary


def _check(
    project: Project,
    state: dict[str, Any],
    test_command: str,
    locked: list[str],
    scope: str,
    limit: float,
) -> tuple[list[str], str]:
    if not test_command:
        return [], f"Tests not checked: {NO_COMMAND}."
    from agent_kit.run_tests.check import Check

    return Check(project, state, test_command, locked).run(scope, limit)


def _tell(
    event: Event, project: Project, decision: Decision, said: list[str], summary: str
) -> None:
    """The same good news after every edit is noise, so a run with nothing new is told only once."""
    gist = re.sub(r"[\d.]+ s\b|\d+ pass", "", summary)
    repeats = (
        "broken" in gist or "failed" in gist or ("not checked" in gist and NO_COMMAND not in gist)
    )
    if store.is_news(project, event.session, f"tests{event.agent}", gist) or said or repeats:
        decision.to_agent.append("\n".join([*said, summary]))


def _stamp(project: Project, file: str) -> list[int]:
    try:
        status = os.lstat(project.path(file))
    except OSError:
        return []
    return [status.st_mtime_ns, status.st_ctime_ns, status.st_size]


def _is_named(file: str, event: Event) -> bool:
    """Whether a command edited this file by name, unlike git or a generator."""
    commands = [call.command for call in event.calls if not re.search(r"\bgit\s", call.command)]
    return any(os.path.basename(file) in each for each in commands)


def _ran_the_tests(event: Event, test_command: str) -> bool:
    """Whether the batch ended with the agent running the whole test command, and it passing."""
    if not (event.calls and test_command) or event.calls[-1].failed or event.calls[-1].background:
        return False
    ending = rf"(?:^|&&)\s*{re.escape(test_command)}(?:\s+(?:-[qv]+|2>&1))*\s*$"
    return bool(re.search(ending, event.calls[-1].command))
