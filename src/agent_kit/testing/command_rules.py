"""Match the person's deny and ask rules against all that a command would run.

The client matches the text. The person means the program, so `Bash(pytest *)` also covers
`uv run pytest`, and `Bash(jest *)` an `npm test` whose script runs Jest.
"""

from __future__ import annotations

import re

from agent_kit.clients import CommandRule
from agent_kit.rules import scripts
from agent_kit.shell import TooBig, program_name, reader
from agent_kit.shell.state import Invocation
from agent_kit.testing import portable, process

# What only starts the program that follows it, at the start of a rule.
_LAUNCHER = (
    r"(?:(?:uv|poetry|pdm|pipenv|hatch) run|(?:npm|pnpm|yarn|bundle) exec|npx|uvx|bunx"
    r"|(?:python[\d.]*|py)(?: -m)?) (?=[\w.])"
)
_RUN_SCRIPT = r"^(npm|pnpm|yarn) (?:run|run-script) (?=\w)"
# With these left out it is the same run, for a rule that has no wildcard.
_INCIDENTAL_ARGUMENTS = r" (?:-[qsv]+|--quiet|--silent|--verbose)(?!\S)| --(?: .*)?$"
_SCRIPT_ENDINGS = (".py", ".js", ".mjs", ".cjs", ".sh", ".rb")
# After another program these are its subcommands, and not programs of the same name.
_SUBCOMMANDS = ("test", "run", "exec", "format", "check", "build", "install")
# A rule on one of these is for what the agent types. Most scripts tidy up with them.
_HOUSEKEEPING = "rm rmdir mkdir cp mv ln touch chmod cat echo find grep sed awk head tail tee env"


def strictest_match(rules: list[CommandRule], command: str, cwd: str) -> CommandRule | None:
    """Return a rule that covers some part of the command. A denial outranks a question."""
    commands = {command, portable.adapt(command, cwd, process.environment(cwd)["PATH"])}
    texts = {text.strip() for text in commands}
    for text in commands:
        for argv in _programs_run_by(text, cwd):
            texts.update(_spellings(argv))
    matches = [rule for rule in rules if _covers(rule, texts)]
    for rule in matches:
        if rule.verdict == "deny":
            return rule
    if matches:
        return matches[0]
    return None


def _programs_run_by(command: str, cwd: str) -> list[list[str]]:
    """Return each call in the command, behind its wrappers, and in the scripts that it runs."""
    try:
        invocations = reader.read(command, cwd).invocations
    except TooBig:
        return []
    calls = [invocation for invocation in invocations if _is_program(invocation)]
    for invocation in scripts.commands_inside(invocations, read_every_script=True):
        is_housekeeping = program_name(invocation.argv[0]) in _HOUSEKEEPING.split()
        if _is_program(invocation) and not is_housekeeping:
            calls.append(invocation)
    return [invocation.argv for invocation in calls]


def _is_program(invocation: Invocation) -> bool:
    """Tell a program from an operand, as in `coverage run -m pytest` and `pytest tests/docker`."""
    word = invocation.argv[0]
    if not invocation.is_guess or word.endswith(_SCRIPT_ENDINGS):
        return word != scripts.NAME_PROGRAM
    is_data = "/" in word and "bin/" not in word
    return not is_data and word not in _SUBCOMMANDS


def _spellings(argv: list[str]) -> set[str]:
    """Return a call as it is written, and the plainer ways to write it."""
    name = program_name(argv[0])
    programs = {argv[0], name, name.removesuffix(".js")}
    texts = {" ".join([program, *argv[1:]]).strip() for program in programs}
    texts.update([re.sub(_INCIDENTAL_ARGUMENTS, "", text) for text in texts])
    texts.update([re.sub(_RUN_SCRIPT, r"\1 ", text) for text in texts])
    return texts


def _covers(rule: CommandRule, texts: set[str]) -> bool:
    patterns = {rule.pattern, _plain_pattern(rule.pattern)}
    if rule.ignores_case:
        patterns = {pattern.lower() for pattern in patterns}
        texts = {text.lower() for text in texts}
    return any(_fits(text, pattern) for pattern in patterns for text in texts)


def _plain_pattern(pattern: str) -> str:
    """Return a rule's pattern from the program's own name on."""
    while True:
        program, space, arguments = pattern.partition(" ")
        if "*" not in program:
            pattern = program_name(program) + space + arguments
        launcher = re.match(_LAUNCHER, pattern)
        if not launcher:
            return re.sub(_RUN_SCRIPT, r"\1 ", pattern)
        pattern = pattern[launcher.end() :]


def _fits(text: str, pattern: str) -> bool:
    """Match by hand: compiling an expression for each of a hundred rules would be slow."""
    if pattern.endswith(" *") and text == pattern.removesuffix(" *"):
        return True
    if "*" not in pattern:
        return text == pattern
    first, *middle, last = pattern.split("*")
    if not text.startswith(first):
        return False
    rest = text.removeprefix(first)
    for piece in filter(None, middle):
        _, found, rest = rest.partition(piece)
        if not found:
            return False
    return rest.endswith(last)
