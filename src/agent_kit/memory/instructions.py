"""Tell the agent when its instructions change under it: the client reads them only at the start."""

from __future__ import annotations

import os

from agent_kit.clients import Decision, Event
from agent_kit.conversation import Conversation
from agent_kit.files import read_text
from agent_kit.project import Project

FILES = ("CLAUDE.md", "CLAUDE.local.md", "AGENTS.md", ".claude/CLAUDE.md")
MAX_READ, MAX_DIFF, MAX_FILES = 100_000, 1100, 4


def check(event: Event, project: Project, decision: Decision) -> None:
    if event.agent:
        return
    names = list(FILES)
    for folder, _, files in os.walk(project.path(".claude/rules")):
        names += [
            project.relative(os.path.join(folder, file)) for file in files if file.endswith(".md")
        ]
    now = {name: text for name in names if (text := read_text(project.path(name), MAX_READ))}
    was = Conversation(project, event.session).load().get("instructions")
    if not Conversation(project, event.session).update("instructions", now) or was is None:
        return
    if event.kind == "session_start" and event.name != "resume":
        return
    own = {project.relative(path) for call in event.calls if not call.failed for path in call.paths}
    changed = sorted(name for name in {*was, *now} - own if was.get(name) != now.get(name))
    if changed:
        shown = changed[:MAX_FILES]
        diffs = [
            _diff(name, was.get(name, ""), now.get(name, ""), MAX_DIFF // len(shown))
            for name in shown
        ]
        more = [f"...and {len(changed) - MAX_FILES} more."] if changed[MAX_FILES:] else []
        title = "Your instructions changed since you read them. Follow the new text."
        decision.to_agent.append("\n".join([title, *diffs, *more]))


def _diff(name: str, was: str, now: str, room: int) -> str:
    from difflib import unified_diff

    lines = list(unified_diff(was.splitlines(), now.splitlines(), n=0, lineterm=""))[2:]
    text = "\n".join(line for line in lines if not line.startswith("@@"))
    return f"{name}:\n{text[:room]}" + ("\n[cut; read the file]" if text[room:] else "")
