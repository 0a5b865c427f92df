"""Find the runner in a test command, so that options can be added to it."""

from __future__ import annotations

import re

from agent_kit.shell.split import split_commands
from agent_kit.testing.package_scripts import package_script
from agent_kit.testing.runners import registry
from agent_kit.testing.runners.protocol import Runner

# After one of these the runner is in another folder or machine, or is only a target's name.
_RUNS_ELSEWHERE = r"\bcd\s|\b(?:docker|ssh|tox|nox|make)\s"


class Invocation:
    """A test command, split after the name of its runner."""

    def __init__(
        self, runner_type: type[Runner], program: str, arguments: list[str], script: str
    ) -> None:
        self.runner_type = runner_type
        self.program = program  # all that comes before the arguments, earlier commands too
        self.arguments = arguments  # as written, with their quotes
        self.script = script  # what the command stands for, if it is one such as `npm test`


def find_invocation(command: str, root: str) -> Invocation:
    """Return the first runner that can be given options, or else the fallback."""
    script = command
    post_script = ""
    if from_package := package_script(command, root):
        script = from_package.text
        post_script = from_package.post

    *runner_types, fallback = registry.RUNNERS
    for runner_type in runner_types:
        text = script
        if post_script and runner_type.defers_to_posttest:
            text = f"{script} && {post_script}"
        for name in re.finditer(rf"(?:{runner_type.command_pattern})(?!\S)", text):
            program = text[: name.end()]
            if "\n" in program or re.search(_RUNS_ELSEWHERE, program):
                break
            arguments = _final_arguments(text[name.end() :])
            if arguments is not None:
                return Invocation(runner_type, program, arguments, script)
    return Invocation(fallback, command, [], script)


def _final_arguments(text_after_name: str) -> list[str] | None:
    """Return the runner's arguments, or None if a redirect or another command follows them."""
    commands = split_commands(f"runner{text_after_name}")
    if commands is None or len(commands) > 1:
        return None
    command = commands[0]
    if command.separator not in ("", "\n"):
        return None
    for redirect in command.redirects:
        if (redirect.operator, redirect.target.raw) != ("2>&", "1"):
            return None
    return [word.raw for word in command.words[1:]]
