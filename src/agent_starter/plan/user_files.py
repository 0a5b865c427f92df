"""What the user already has that a kit file must not displace, and what skipping ours means."""

import os
import re
from pathlib import Path

from agent_starter import clients, layout


def find_instructions(target: Path) -> str | None:
    """Return the project's own instructions file, if it has one."""
    for name in (layout.AGREEMENT, layout.AGENTS):
        if entry := _find_in_any_case(target, name):
            return entry
    if os.path.lexists(target / ".claude/CLAUDE.md"):
        return ".claude/CLAUDE.md"
    # In a monorepo, a new CLAUDE.md here would stop an AGENTS.md further up from loading.
    for folder in (target, *target.parents):
        if os.path.exists(folder / layout.AGENTS):
            return os.path.relpath(folder / layout.AGENTS, target)
        if os.path.exists(folder / ".git"):
            break
    return None


def find_rival(target: Path, path: str) -> str | None:
    """Return a file of the user's, at another path, that creating `path` would hide or hit."""
    if "/" not in path:
        return _find_in_any_case(target, path)
    for client in clients.CLIENTS:
        if rival := client.find_rival(target, path):
            return rival
    if skill := re.fullmatch(r"\.claude/skills/([^/]+)/SKILL\.md", path):
        command = f".claude/commands/{skill[1]}.md"
        if os.path.exists(target / command):
            return command
    if path.endswith("/SKILL.md"):
        return _find_in_any_case((target / path).parent, "SKILL.md")
    agent = re.fullmatch(r"\.claude/agents/([^/]+)\.md", path)
    if agent and (file := find_agent(target / ".claude/agents", agent[1])):
        return file.relative_to(target).as_posix()
    return None


def describe_skipping(path: str) -> str:
    """Say what it means for the user that our file is not installed."""
    if path in (layout.AGREEMENT, *layout.DOCUMENTS):
        return "the agent works with yours"
    if path == layout.AGENTS:
        return f'for agents without hooks, add "Read {layout.ANY_AGENT} first." to it'
    if path == layout.POLICY:
        return "the guard follows yours"
    if path == layout.GITATTRIBUTES:
        return (
            'so that merges leave the runtime whole, add "/hooks/kit.py -merge" and '
            '"/hooks/agent_kit/python.* -merge", and for its bundle, which reviews can fold away, '
            'add "/hooks/agent_kit/bundle.txt linguist-generated -merge"'
        )
    if path == layout.SETTINGS:
        return f"the hooks are wired in {layout.LOCAL_SETTINGS} alone"
    if match := re.match(r"\.\w+/(?P<kind>skill|agent)s/(?P<name>[^/.]+)", path):
        return f"the kit's {match['name']} {match['kind']} is not installed"
    return "the kit's version is not installed"


def _find_in_any_case(folder: Path, name: str) -> str | None:
    """Return the entry called `name` in any letter case: on macOS and Windows they are one file."""
    if not os.access(folder, os.R_OK) or not folder.is_dir():
        return None
    for entry in sorted(os.listdir(folder)):
        if entry.lower() == name.lower():
            return entry
    return None


def find_agent(folder: Path, name: str) -> Path | None:
    """Return the file that defines an agent, which is known by its name and not by its path."""
    name_line = re.compile(rb"""(?m)^name:\s*["']?%b["']?\s*$""" % re.escape(name.encode()))
    for file in folder.rglob("*.md"):
        is_readable = os.path.isfile(file) and os.access(file, os.R_OK)
        if is_readable and name_line.search(file.read_bytes()):
            return file
    return None
