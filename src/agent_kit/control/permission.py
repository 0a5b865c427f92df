"""What a running workflow adds to the guard: lanes, pushes, and commands that need no asking."""

from __future__ import annotations

from agent_kit.clients import Event
from agent_kit.config import Config
from agent_kit.guard.finding import Finding
from agent_kit.project import Project
from agent_kit.workflow.state import storage

# With one of these, even quoted, a command is left for the person to permit.
_NEVER_ROUTINE = set("$`\n#")
# PowerShell splits words as sh does, but for these.
_DIFFERENT_IN_POWERSHELL = set("\\{}@\r\u2018\u2019\u201a\u201b\u201c\u201d\u201e")


def judge(event: Event, project: Project, config: Config, finding: Finding) -> None:
    run = storage.load_running(project)
    if not run:
        return
    if run.lanes.open:
        from agent_kit.build_day import lane_guard

        lane_guard.judge(event, project, run.lanes.open, finding)
    if finding.shell and any(_is_push(argv) for argv in finding.shell.commands):
        finding.refuse("ask", "Nothing is pushed without a person.")
    if _is_routine(event, project, config, run.commands_allowed):
        finding.allow("The workflow allows this.")


def _is_push(argv: list[str]) -> bool:
    return argv[0] == "git" and "push" in argv[1:4] and "stash" not in argv


def _is_routine(event: Event, project: Project, config: Config, commands_allowed: bool) -> bool:
    """Tell whether a call is only notes and checks; or, once allowed, tests and commits too."""
    call = event.calls[0]
    command = call.command.strip()
    if not command or call.leaves_sandbox:
        return False
    if command.removesuffix(" --stop") == project.command("check"):
        return True
    if not commands_allowed and not command.startswith(project.command("note ")):
        return False
    if call.powershell and _DIFFERENT_IN_POWERSHELL.intersection(command):
        return False
    if _NEVER_ROUTINE.intersection(command):
        return False
    chain = _plain_chain(command)
    check = project.command_words("check")
    prefixes = [project.command_words("note")]
    if commands_allowed:
        prefixes.append(check)  # which may commit
        prefixes += [["git", "add"], ["git", "commit"], project.command_words("lane")]
        prefixes += [["cd", suite["folder"]] for suite in config.suites]
    others = [argv for argv in chain if argv != check and not _starts_with_any(argv, prefixes)]
    if not others:
        return bool(chain)
    if not commands_allowed:
        return False
    return all(_is_routine_test(argv, event, project, config) for argv in others)


def _plain_chain(command: str) -> list[list[str]]:
    """Return the words of each command joined by &&. Nothing if there is any other syntax."""
    from agent_kit.shell.split import split_commands

    commands = split_commands(command) or []
    for part in commands:
        is_literal = all(word.is_literal for word in part.words)  # unlike <(another command)
        if not is_literal or part.redirects or part.separator not in ("&&", ""):
            return []
    return [part.argv for part in commands]


def _starts_with_any(argv: list[str], prefixes: list[list[str]]) -> bool:
    return any(argv[: len(prefix)] == prefix for prefix in prefixes)


def _is_routine_test(argv: list[str], event: Event, project: Project, config: Config) -> bool:
    """Tell whether this is a test command, and the person's settings have nothing against it."""
    from agent_kit.testing import suites
    from agent_kit.testing.door import Door

    door = Door(project, config, event)
    found = suites.find(project, config)
    matching = [suite for suite in found if _plain_chain(suite.command) == [argv]]
    return bool(matching) and not any(
        door.rule_for(suite.command, suite.folder) or door.unapproved_databases(suite.folder)
        for suite in matching
    )
