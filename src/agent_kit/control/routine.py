"""Tell whether a shell command only does what a workflow may do unasked: check, test and commit.

It is judged by each program that it runs. Whatever is not plainly one of those is left to the
client's own permissions.
"""

from __future__ import annotations

import os
import re

from agent_kit.clients import Event
from agent_kit.config import Config
from agent_kit.project import Project, is_within
from agent_kit.shell.split import Redirect, SimpleCommand, Word, split_commands

# PowerShell splits words as sh does, but for these.
_DIFFERENT_IN_POWERSHELL = set("$`#\\{}@\r\n\u2018\u2019\u201a\u201b\u201c\u201d\u201e")
# How the client says to pass a commit message. The marker is quoted, so the text is only text.
_MESSAGE = (
    r"""(?s)(?:-a?m|--message=|--commit=)?"\$\(cat <<-? ?(['"])(\w+)\1\n(.*\n)?\t*\2\n\s*\)\""""
)
_KIT_COMMANDS = ("check", "lane", "lint", "note", "status", "test")
_GIT_COMMANDS = ("add", "commit", "diff", "log", "show", "status")
_PLAIN_VARIABLE = r"(?:CI|NO_COLOR|FORCE_COLOR|PYTHONDONTWRITEBYTECODE)=\w*"
_TASK_RUNNER = r"make|just|task|rake|tox|nox|turbo|nx|sbt|gradlew?|mvnw?"
# Options that write a file, rewrite a commit, run another program or upload the output.
_REACHES_FURTHER = r"--(?:output|ext-diff|no-index|am|pastebin|exec|toolexec)|-(?:tool)?exec\b"
_FILTER = r"(?:tail|head)(?: -n)?(?: -?\d+)?|grep(?: -[EFciv]+| -[ABC] ?\d+)* [^-].*"


class Routine:
    """With `is_allowed`, the person has let tests and commits run. `benchmark` is an agreed one."""

    def __init__(
        self, event: Event, project: Project, config: Config, is_allowed: bool, benchmark: str
    ) -> None:
        self.event = event
        self.project = project
        self.config = config
        self.is_allowed = is_allowed
        self.benchmark = benchmark
        self.folder = os.path.realpath(event.cwd)

    def covers(self, text: str) -> bool:
        if self.event.calls[0].powershell and _DIFFERENT_IN_POWERSHELL.intersection(text):
            return False
        if self.is_allowed and text == self.benchmark:
            return self._has_nothing_against(text, ".")
        commands = split_commands(text) or []
        is_piped = False
        for command in commands:
            if not _is_plain(command) or command.separator == "&":
                return False
            if not (is_piped and _is_filter(command)) and not self._covers_one(command, text):
                return False
            is_piped = command.separator == "|"
        return bool(commands)

    def _covers_one(self, command: SimpleCommand, text: str) -> bool:
        argv = command.argv
        if argv[:3] == self.project.command_words("note"):
            return True
        if argv == self.project.command_words("check"):
            return True
        if not self.is_allowed:
            return False
        if argv[0] == "cd":
            return len(argv) == 2 and self._enter(argv[1])
        if argv[0] == "git":
            return _is_plain_git(argv)
        if self._calls_kit(argv):
            return True
        if argv == _only_argv(self.benchmark):
            return self._has_nothing_against(self.benchmark, ".")
        return self._runs_tests(argv, text[command.start : command.end])

    def _enter(self, folder: str) -> bool:
        self.folder = os.path.realpath(os.path.join(self.folder, folder))
        return not folder.startswith(("-", "~")) and is_within(self.folder, self.project.root)

    def _calls_kit(self, argv: list[str]) -> bool:
        python, entry = self.project.command_words()
        if len(argv) < 3 or argv[0] != python or argv[2] not in _KIT_COMMANDS:
            return False
        return os.path.realpath(os.path.join(self.folder, argv[1])) == os.path.realpath(entry)

    def _runs_tests(self, argv: list[str], text: str) -> bool:
        """Tell whether it is a suite's command, or a test runner on files of the project."""
        from agent_kit.testing import agent_runs, suites

        found = suites.find(self.project, self.config)
        matching = [suite for suite in found if _only_argv(suite.command) == argv]
        if not matching:
            own_words = {word for suite in found for word in _only_argv(suite.command)}
            added = [word for word in argv if word not in own_words]
            if _asks_for_more(argv, added) or not all(map(self._stays_inside, added)):
                return False
            matching = [suite for suite in found if agent_runs.is_test_run(text, suite.command)]
        return bool(matching) and all(
            self._has_nothing_against(command, suite.folder)
            for suite in matching
            for command in (suite.command, text)
        )

    def _stays_inside(self, word: str) -> bool:
        path = word.rpartition("=")[2]
        place = os.path.normpath(os.path.join(self.folder, os.path.expanduser(path)))
        return is_within(place, self.project.root)

    def _has_nothing_against(self, command: str, folder: str) -> bool:
        """Tell whether the person's settings leave a command to run."""
        from agent_kit.testing.door import Door

        door = Door(self.project, self.config, self.event)
        return not door.rule_for(command, folder) and not door.unapproved_databases(folder)


def _asks_for_more(argv: list[str], added: list[str]) -> bool:
    """A variable can point the tests at another database, and a further word be another task."""
    if any(re.match(_REACHES_FURTHER, word) for word in added):
        return True
    if any(re.match(r"\w+=", word) and not re.fullmatch(_PLAIN_VARIABLE, word) for word in added):
        return True
    runs_tasks = any(re.fullmatch(_TASK_RUNNER, os.path.basename(word)) for word in argv)
    return runs_tasks and not all(word.startswith("-") for word in added)


def _only_argv(text: str) -> list[str]:
    """Return the words of a command line that is one command. Nothing if it is more."""
    commands = split_commands(text) or []
    if len(commands) != 1:
        return []
    return commands[0].argv


def _is_plain(command: SimpleCommand) -> bool:
    """Tell whether it hides no other command, and writes no file by a redirect."""
    has_plain_words = all(word.is_literal or _is_message(word) for word in command.words)
    return bool(command.words) and has_plain_words and all(map(_is_harmless, command.redirects))


def _is_message(word: Word) -> bool:
    match = re.fullmatch(_MESSAGE, word.raw)
    # Some shells end a heredoc at a line that only starts with its marker.
    return bool(match and not re.search(rf"(?m)^\s*{match[2]}", match[3] or ""))


def _is_harmless(redirect: Redirect) -> bool:
    target = redirect.target
    if redirect.operator in ("<<", "<<-"):
        return target.is_literal
    return target.raw == "/dev/null" or (redirect.operator, target.raw) == ("2>&", "1")


def _is_filter(command: SimpleCommand) -> bool:
    """Tell whether it only trims what is piped to it. A second word would be a file to read."""
    operands = [word for word in command.argv[1:] if not re.fullmatch(r"-.*|\d+", word)]
    is_known = bool(re.fullmatch(_FILTER, " ".join(command.argv)))
    return is_known and operands in ([], command.argv[-1:])


def _is_plain_git(argv: list[str]) -> bool:
    subcommand, *words = [word for word in argv[1:] if word != "--no-pager"] or [""]
    if any(re.match(_REACHES_FURTHER, word) for word in words):
        return False
    is_forced = subcommand == "add" and any(re.match(r"--f|-[a-zA-Z]*f", word) for word in words)
    return subcommand in _GIT_COMMANDS and not is_forced
