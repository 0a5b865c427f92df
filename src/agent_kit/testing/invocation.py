"""Find the runner in a test command, so that options can be added to it."""

from __future__ import annotations

import posixpath
import re

from agent_kit.shell.split import split_commands
from agent_kit.testing import package_scripts
from agent_kit.testing.runners import registry
from agent_kit.testing.runners.protocol import Runner

# After one of these the runner is on another machine, or is only a target's name.
_RUNS_ELSEWHERE = r"\b(?:docker|ssh|tox|nox|make)\s"
_LAUNCHERS = (
    r"(?:\w+=\S*\s+|(?:npx|pnpm|yarn|cross-env|c8|nyc|exec|uv run|poetry run|\S*python\S* -m)\s+)*"
    r"(?:\S*/)?"
)
# These ship nothing, so it does no harm if they run although a test has failed.
_CHECKERS = (
    r"(?:cd|echo|exit|true|eslint|oxlint|biome|prettier|xo|standard|stylelint|tsc|vue-tsc|tsd"
    r"|svelte-check|publint|ruff|flake8|black|isort|pylint|mypy|pyright)(?!\S)"
)


class Invocation:
    """A test command, split around the arguments of its runner."""

    def __init__(
        self, runner_type: type[Runner], program: str, arguments: list[str], script: str
    ) -> None:
        self.runner_type = runner_type
        self.program = program  # all that comes before the arguments, earlier commands too
        self.arguments = arguments  # as written, with their quotes
        self.script = script  # the command, with the scripts of package.json written out
        self.takes_arguments = True  # False if the runner is behind a package manager
        self.later_commands = ""
        self.folder = ""  # where the runner starts, after a `cd`

    def command_with(self, arguments: list[str]) -> str:
        return " ".join([self.program, *arguments]) + self.later_commands

    def steps(self) -> list[str]:
        """Return the commands that the script is made of."""
        commands = split_commands(self.script)
        if commands is None:
            return [self.script]
        return [self.script[command.start : command.end] for command in commands]

    def count_test_steps(self) -> int:
        patterns = [runner.command_pattern for runner in registry.RUNNERS[:-1]]
        return sum(_starts_with(patterns, step) for step in self.steps())

    def may_go_past_failures(self) -> bool:
        """Tell whether it is a chain of tests and checks only, which a red test need not stop."""
        steps = self.steps()
        if len(steps) < 2 or "|" in self.script:
            return False
        patterns = [runner.command_pattern for runner in registry.RUNNERS if runner.preload_name]
        return all(_starts_with([*patterns, _CHECKERS], step) for step in steps)


def find_invocation(command: str, root: str) -> Invocation:
    """Return the first runner that is seen in the command or its scripts, or else the fallback."""
    script = package_scripts.expand(command, root)
    *runner_types, fallback = registry.RUNNERS
    for runner_type in runner_types:
        for name in re.finditer(rf"(?:{runner_type.command_pattern})(?!\S)", script):
            program = script[: name.end()]
            if "\n" in program or re.search(_RUNS_ELSEWHERE, program):
                break
            invocation = Invocation(runner_type, program, [], script)
            if runner_type.preload_name and script != command:
                invocation.program = command
                invocation.takes_arguments = False
                return invocation
            if _read_arguments(invocation, script[name.end() :]):
                return invocation
    return Invocation(fallback, command, [], script)


def _read_arguments(invocation: Invocation, text_after_name: str) -> bool:
    """Fill in the runner's arguments, and tell whether more can be added to them."""
    text = f"runner{text_after_name}"
    commands = split_commands(text)
    if not commands:
        return False
    command = commands[0]
    for redirect in command.redirects:
        if (redirect.operator, redirect.target.raw) != ("2>&", "1"):
            return False
    has_later_commands = len(commands) > 1 or command.separator not in ("", "\n")
    has_cd = bool(re.search(r"\bcd\s", invocation.program))
    if invocation.runner_type.preload_name:
        if has_later_commands or has_cd:
            return False  # its preload reaches it anyway
    elif has_later_commands and command.separator != "&&":
        return False
    if has_cd and not _read_folder(invocation):
        return False
    if has_later_commands:
        invocation.later_commands = text[command.end :]
    invocation.arguments = [word.raw for word in command.words[1:]]
    return True


def _read_folder(invocation: Invocation) -> bool:
    """Fill in where the runner starts, and tell whether that is known."""
    for command in split_commands(invocation.program) or ():
        if command.argv[:1] == ["cd"]:
            if len(command.words) != 2 or not command.words[1].is_literal:
                return False
            invocation.folder = posixpath.join(invocation.folder, command.argv[1])
    return bool(invocation.folder)


def _starts_with(patterns: list[str], step: str) -> bool:
    return any(re.match(rf"{_LAUNCHERS}(?:{pattern})", step) for pattern in patterns)
