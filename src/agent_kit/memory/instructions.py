"""Tell the agent when its instructions change under it: the client reads them only at the start."""

from __future__ import annotations

import os

from agent_kit.clients import Decision, Event
from agent_kit.conversation import Conversation
from agent_kit.files import read_text
from agent_kit.journal.calls import Calls
from agent_kit.project import Project

FILES = ("CLAUDE.md", "CLAUDE.local.md", "AGENTS.md", ".claude/CLAUDE.md")
MAX_FILE_BYTES = 100_000
MAX_DIFF_CHARACTERS = 1100
MAX_FILES_SHOWN = 4


def check(event: Event, project: Project, decision: Decision) -> None:
    """Show the agent how its instructions differ from those it knows, apart from its own edits."""
    if event.agent:
        return
    conversation = Conversation(project, event.session)
    current = _read_instructions(project)
    known = conversation.load().get("instructions")
    has_changed = conversation.update("instructions", current)
    if not has_changed or known is None:
        return
    if event.kind == "session_start" and event.name != "resume":
        return
    written = Calls(event, project, decision).written_by_tools()
    names = {*known, *current}.difference(written)
    changed = sorted(name for name in names if known.get(name) != current.get(name))
    if changed:
        decision.to_agent.append(_describe_changes(changed, known, current))


def _read_instructions(project: Project) -> dict[str, str]:
    names = list(FILES)
    for folder, _, files in os.walk(project.path(".claude/rules")):
        for file in files:
            if file.endswith(".md"):
                names.append(project.relative(os.path.join(folder, file)))
    texts = {}
    for name in names:
        if text := read_text(project.path(name), MAX_FILE_BYTES):
            texts[name] = text
    return texts


def _describe_changes(names: list[str], known: dict[str, str], current: dict[str, str]) -> str:
    shown = names[:MAX_FILES_SHOWN]
    room = MAX_DIFF_CHARACTERS // len(shown)
    lines = ["Your instructions changed since you read them. Follow the new text."]
    for name in shown:
        diff = _diff(known.get(name, ""), current.get(name, ""))
        lines.append(f"{name}:\n{diff[:room]}")
        if len(diff) > room:
            lines.append("[cut; read the file]")
    if len(names) > len(shown):
        lines.append(f"...and {len(names) - len(shown)} more.")
    return "\n".join(lines)


def _diff(before: str, after: str) -> str:
    """Return only the removed and added lines."""
    from difflib import unified_diff

    lines = list(unified_diff(before.splitlines(), after.splitlines(), n=0, lineterm=""))
    without_header = lines[2:]
    return "\n".join(line for line in without_header if not line.startswith("@@"))
