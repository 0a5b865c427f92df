"""Judge a call before it runs. Imports are late, so that one that only reads pays for little."""

from __future__ import annotations

from agent_kit import shell
from agent_kit.clients import Call
from agent_kit.guard.finding import Finding
from agent_kit.project import Project

TYPE_CHECKING = False
if TYPE_CHECKING:
    from agent_kit.guard.paths import Scope

_TYPED_BY_A_PERSON = ("/unlock", "/step", "/change", "/agent-starter:")
_KIT_PROGRAMS = ("kit.py", "agent-starter")
_PREVIEW_OPTIONS = ("--dry-run", "--check", "--help")


def judge(call: Call, cwd: str, project: Project, scope: Scope) -> Finding:
    """Work out what a call would write, and refuse it if any of that is guarded."""
    finding = Finding()
    finding.cwd = cwd
    for path in call.paths:
        from agent_kit.shell.paths import spellings

        finding.writes.update(dict.fromkeys(spellings(path), False))
    if call.command:
        _read_command(call, cwd, finding)
    if finding.writes:
        from agent_kit.guard import writes

        writes.judge(project, scope, finding)
    return finding


def _read_command(call: Call, cwd: str, finding: Finding) -> None:
    if call.powershell:
        from agent_kit.shell.powershell import read
    else:
        from agent_kit.shell.reader import read

    try:
        effects = read(call.command, cwd)
    except shell.TooBig:
        reason = (
            f"This command is too large to check: the limits are {shell.MAX_LENGTH:,} characters "
            f"and {shell.MAX_DEPTH} levels of nesting. Split it up, or write the file with Write."
        )
        finding.refuse("deny", reason)
        return
    finding.shell = effects
    finding.writes = effects.writes
    finding.reads_only = effects.reads_only
    if effects.background:
        call.background = True
        call.detached = True
    for argv in effects.commands:
        names = [shell.program_name(word) for word in argv[:8]]
        position = 0
        if names[0].startswith("py") and "kit.py" in names:
            position = names.index("kit.py")
        _judge_kit_command(names[position], argv[position + 1 :], finding)


def _judge_kit_command(program: str, arguments: list[str], finding: Finding) -> None:
    """Judge the kit's own commands, which change guarded files without naming them."""
    if not arguments:
        return
    if program.partition(".")[0] == "agent_starter":  # as in python -m
        program = "agent-starter"
    subcommand = arguments[0]
    calls_hook = program == "kit.py" and subcommand == "hook"
    types_command = program == "claude" and any(
        word.startswith(_TYPED_BY_A_PERSON) for word in arguments
    )
    if calls_hook or types_command:
        reason = "Only the client calls the hooks, and only a person types /step or /unlock."
        finding.refuse("deny", reason)
    elif program in _KIT_PROGRAMS and subcommand == "approve":
        if "--help" not in arguments:
            finding.refuse("deny", "Only a person at a terminal approves. Ask them, and wait.")
    elif any(option in arguments for option in _PREVIEW_OPTIONS):
        return
    elif program in _KIT_PROGRAMS and subcommand == "loop":
        reason = "The loop starts other agents that work unattended, so a person decides."
        finding.refuse("ask", reason)
    elif program in _KIT_PROGRAMS and subcommand == "restore" and len(arguments) > 1:
        finding.refuse("ask", "Restoring a named path may undo a person's save, so they decide.")
    elif program in _KIT_PROGRAMS and subcommand == "undo" and "--purge" in arguments:
        finding.refuse("ask", "That removes every copy that undo relies on, so a person decides.")
    elif program == "agent-starter" and subcommand in ("init", "update", "uninstall"):
        finding.refuse("ask", f"agent-starter {subcommand} changes the kit, so a person decides.")
        finding.proposed.append(".claude")
