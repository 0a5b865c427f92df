"""Recognise the shell commands with which the agent runs the tests itself."""

from __future__ import annotations

import os
import re

from agent_kit.clients import Call, Event
from agent_kit.config import Config
from agent_kit.project import Project

TYPE_CHECKING = False
if TYPE_CHECKING:
    from agent_kit.shell.split import Redirect, SimpleCommand
    from agent_kit.testing.suites import ProjectSuite

_PYTHON = r"(?:\S*python\S*|py)"
_KIT_TEST = rf"{_PYTHON}\s+\S*kit\.py['\"]?\s+test"
_VARIABLES_AND_TIMEOUT = r"(?:\w+=\S*\s+|timeout \d+\s+)*"
_LAUNCHERS_AND_FOLDER = rf"(?:(?:uv|poetry) run\s+|npx\s+|{_PYTHON}\s+-m\s+)*(?:\S*[/\\])?"
_HARMLESS_PROGRAMS = (
    "cd",
    "source",
    ".",
    "export",
    "echo",
    "tail",
    "head",
    "grep",
    "cat",
    "ls",
    "true",
)
_HARMLESS_GIT = (["git", "status"], ["git", "diff"])
_HARMLESS_SUBSTITUTION = r"\$\((?:pwd|nproc|git (?:rev-parse|ls-files|diff --name-only))[\w ./-]*\)"
_HARMLESS_ENDING = r"(?:\s+(?:-[qv]+|-rA|2>&1))*\s*$"
_CHANGE_OF_FOLDER = r"""(?:^|[;&(])\s*cd\s+["']?([^"';&|]*[^"';&|\s])"""
_PLACEHOLDER = "the-test-command"


def only_run_tests(calls: list[Call], test_command: str) -> bool:
    """Tell whether the calls only run tests, so that what they write is artefacts, not edits."""
    writers = [call for call in calls if call.command or call.tool]
    return bool(writers) and all(
        call.command and _only_runs_tests(call, test_command) for call in writers
    )


def passing_suites(event: Event, project: Project, config: Config) -> list[ProjectSuite]:
    """Return the suites whose whole command the batch ended with, if that passed."""
    call = event.calls[-1]
    if call.failed or call.background or not project.may_run_code():
        return []
    # Most batches end with some other command, and should not pay for what is imported here.
    configured = [config.test_command, *(suite["command"] for suite in config.suites)]
    commands = [command.strip() for command in configured if command.strip()]
    if commands and not any(text in call.command for text in (*commands, "kit.py")):
        return []
    from agent_kit.testing import suites

    found = suites.find(project, config)
    if re.search(rf"(?:^|&&)\s*{_KIT_TEST}{_HARMLESS_ENDING}", call.command):
        return found
    return [suite for suite in found if _ends_with_suite(call.command, suite, event.cwd, project)]


def is_plain_run(command: str, suite: ProjectSuite) -> bool:
    """Tell whether nothing but a change of folder came first, so that the run is like the kit's."""
    pattern = rf"\s*(?:cd\s+[^\s;&|$`]+\s*&&\s*)?{re.escape(suite.command)}{_HARMLESS_ENDING}"
    return bool(re.match(pattern, command))


def _ends_with_suite(command: str, suite: ProjectSuite, cwd: str, project: Project) -> bool:
    ending = re.search(rf"(?:^|&&)\s*{re.escape(suite.command)}{_HARMLESS_ENDING}", command)
    if not ending:
        return False
    folder = os.path.realpath(project.path(suite.folder))
    moves = re.findall(_CHANGE_OF_FOLDER, command[: ending.start()])
    # The client reports the folder that the command ended in. Others report where it began.
    place = os.path.join(cwd, *moves)
    if not os.path.isdir(place):
        place = cwd
    return os.path.realpath(place) == folder


def _only_runs_tests(call: Call, test_command: str) -> bool:
    # Imported late: only a command that has changed files comes this far.
    from agent_kit.shell.split import split_commands

    text = call.command
    if call.powershell:
        text = _as_sh(text)
        test_command = _as_sh(test_command)
    # The test command may itself hold && or a pipe, so it is made one word before the split.
    if any(operator in test_command for operator in ";&|()\n"):
        text = text.replace(test_command, _PLACEHOLDER)
        test_command = _PLACEHOLDER

    commands = split_commands(text)
    if commands is None:
        return False
    for command in commands:
        if _may_hide_commands(command):
            return False
        if _is_harmless(command):
            continue
        if not is_test_run(text[command.start : command.end], test_command):
            return False
    return True


def _as_sh(powershell: str) -> str:
    """Rewrite the PowerShell that sh would misread: backslashes, and `&` before a program."""
    return re.sub(r"(?m)(^|;)\s*& ", r"\1", powershell.replace("\\", "/"))


def _may_hide_commands(command: SimpleCommand) -> bool:
    """Tell whether it has a heredoc, or a substitution that is not known to be harmless."""
    if any("<<" in redirect.operator for redirect in command.redirects):
        return True
    for word in [*command.words, *(redirect.target for redirect in command.redirects)]:
        rest = re.sub(_HARMLESS_SUBSTITUTION, "", word.raw)
        if not word.is_literal and re.search(r"[(`]", rest):
            return True
    return False


def _is_harmless(command: SimpleCommand) -> bool:
    if not command.words or any(_writes_file(redirect) for redirect in command.redirects):
        return False
    return command.argv[0] in _HARMLESS_PROGRAMS or command.argv[:2] in _HARMLESS_GIT


def _writes_file(redirect: Redirect) -> bool:
    if ">" not in redirect.operator or redirect.target.value == "/dev/null":
        return False
    return (redirect.operator, redirect.target.value) != ("2>&", "1")


def is_test_run(text: str, test_command: str) -> bool:
    patterns = [_KIT_TEST]
    if test_command:
        patterns.append(re.escape(test_command))
    if _starts_with("|".join(patterns), text):
        return True

    # Imported late: the agent mostly runs the project's own command.
    from agent_kit.testing.runners import registry

    names = "|".join(name for runner in registry.RUNNERS for name in runner.agent_commands)
    return _starts_with(f"{_LAUNCHERS_AND_FOLDER}(?:{names})", text)


def _starts_with(pattern: str, text: str) -> bool:
    return bool(re.match(rf"{_VARIABLES_AND_TIMEOUT}(?:{pattern})(?![\w:-])", text))
