"""The first layer: judge what a call would write, before it runs."""

from __future__ import annotations

import os

from agent_kit import shell
from agent_kit.clients import Call
from agent_kit.guard.finding import Finding
from agent_kit.guard.paths import Guarded
from agent_kit.project import Project, is_within
from agent_kit.shell.state import spellings

TYPE_CHECKING = False
if TYPE_CHECKING:
    from agent_kit.guard.paths import Scope

ADVICE = {
    "protected": (
        '{path} is protected ("{entry}" in .claude/guard.json), so that the inputs stay as they '
        "were handed over. Read it freely and write results elsewhere. If it really has to "
        "change, ask the person."
    ),
    "locked": (
        "{path} is a locked test: it says what done means, so change the code until it passes. "
        "A further test goes in a new file. If this one is wrong, explain why and ask the person "
        "to type /unlock {path}"
    ),
    "kit": (
        "{path} is part of the kit, which checks your work. Leave it out of this change. If the "
        "kit is in the way, tell the person."
    ),
    "team": (
        "{path} sets the rules that the agent works under, so a person has to agree to this "
        "change. If no one can be asked, describe the change instead."
    ),
}

_TYPED = ("/unlock", "/step", "/change", "/agent-starter:")
LESSONS = {
    "protected": "{entry} is protected: read it, and write results elsewhere.",
    "locked": "{entry} is locked: change the code, not the test.",
}


def judge(call: Call, cwd: str, project: Project, scope: Scope) -> Finding:
    finding = Finding()
    finding.writes = {each: False for path in call.paths for each in spellings(path)}
    if call.command:
        _read_command(call, cwd, finding)
    if finding.writes:
        guards = [Guarded(root, scope) for root in project.roots()]
        for path, tree in finding.writes.items():
            _judge_write(path, tree, project, guards, finding)
            if finding.verdict == "deny":
                break
    return finding


def _read_command(call: Call, cwd: str, finding: Finding) -> None:
    if call.powershell:
        from agent_kit.shell.powershell import read
    else:
        from agent_kit.shell.reader import read

    try:
        seen = read(call.command, cwd)
    except shell.TooBig:
        reason = (
            f"This command is too large to check: the limits are {shell.MAX_LENGTH:,} characters "
            f"and {shell.MAX_DEPTH} levels of nesting. Split it up, or write the file with Write."
        )
        return finding.refuse("deny", reason)
    finding.writes, finding.reads_only = seen.writes, seen.reads_only
    finding.shell = seen
    call.background = call.background or seen.background
    for argv in seen.commands:
        names = [shell.program_name(word) for word in argv[:8]]
        at = names.index("kit.py") if names[0].startswith("py") and "kit.py" in names else 0
        _judge_kit_command(names[at], argv[at + 1 :], finding)
    return None


def _judge_kit_command(name: str, rest: list[str], finding: Finding) -> None:
    """The kit's own commands change guarded files without naming them."""
    name = "agent-starter" if name.split(".")[0] == "agent_starter" else name  # python -m
    use = (name, *rest[:1])
    looks_only = {"--dry-run", "--check", "--help"} & set(rest)
    if use == ("kit.py", "hook") or (
        name == "claude" and any(word.startswith(_TYPED) for word in rest)
    ):
        reason = "Only the client calls the hooks, and only a person types /step or /unlock."
        finding.refuse("deny", reason)
    elif use in (("kit.py", "approve"), ("agent-starter", "approve")) and "--help" not in rest:
        finding.refuse("deny", "Only a person at a terminal approves. Ask them, and wait.")
    elif use == ("kit.py", "loop") and not looks_only:
        finding.refuse(
            "ask", "The loop starts other agents that work unattended, so a person decides."
        )
    elif use == ("kit.py", "restore") and rest[1:] and not looks_only:
        finding.refuse("ask", "Restoring a named path may undo a person's save, so they decide.")
    elif name == "agent-starter" and use[-1] in ("init", "update", "uninstall") and not looks_only:
        finding.refuse("ask", f"agent-starter {rest[0]} changes the kit, so a person decides.")
        finding.proposed.append(".claude")


def _judge_write(
    path: str, tree: bool, project: Project, guards: list[Guarded], finding: Finding
) -> None:
    found = [hit for guard in guards for hit in _hits(path, tree, guard)]
    for state in project.kit_folders():
        if is_within(path, state) or (tree and is_within(state, path)):
            found.append((path, "kit", ""))
    personal = os.path.join(os.path.expanduser("~"), ".claude", "settings.json")
    if os.path.normcase(path) == os.path.normcase(personal):
        found.append((path, "team", ""))
    for name, kind, entry in found:
        name = name.replace(shell.UNKNOWN, "*")
        reason = ADVICE[kind].format(path=name, entry=entry)
        finding.refuse("ask" if kind == "team" else "deny", reason, name, entry)
        finding.lesson = finding.lesson or LESSONS.get(kind, "").format(entry=entry)
        if kind == "team":
            finding.proposed.append(name)


def _hits(path: str, tree: bool, guard: Guarded) -> list[tuple[str, str, str]]:
    """The guarded things that a write reaches: their names, kinds and entries."""
    relative = guard.relative(path)
    if relative and (rule := guard.rule(relative)):
        return [(relative, *rule)]
    if not tree or (relative is None and not is_within(guard.root, path)):
        return []
    hits = []
    for name, _ in guard.files(relative or ""):
        if rule := guard.rule(name):
            hits.append((name, *rule))
            if rule[0] != "team":
                break
    return hits
