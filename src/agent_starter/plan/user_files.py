"""What the user already has that a kit file must not displace, and what skipping ours means."""

import os
import re
from pathlib import Path

from agent_starter import layout


def sibling(folder: Path, name: str) -> str | None:
    """The entry called `name` in any letter case: on macOS and Windows they are one file."""
    entries = os.listdir(folder) if os.access(folder, os.R_OK) and folder.is_dir() else []
    return next((entry for entry in sorted(entries) if entry.lower() == name.lower()), None)


def instructions(target: Path) -> str | None:
    """The project's own instructions file, if it has one."""
    for name in ("CLAUDE.md", "AGENTS.md"):
        if found := sibling(target, name):
            return found
    if os.path.lexists(target / ".claude/CLAUDE.md"):
        return ".claude/CLAUDE.md"
    # In a monorepo, a new CLAUDE.md here would stop an AGENTS.md further up from loading.
    for folder in (target, *target.parents):
        if os.path.exists(folder / "AGENTS.md"):
            return os.path.relpath(folder / "AGENTS.md", target)
        if os.path.exists(folder / ".git"):
            break
    return None


def rival(target: Path, path: str) -> str | None:
    """A file of theirs, at another path, that creating `path` would hide or collide with."""
    if "/" not in path:
        return sibling(target, path)
    if skill := re.fullmatch(r"\.claude/skills/([^/]+)/SKILL\.md", path):
        command = f".claude/commands/{skill[1]}.md"
        if os.path.exists(target / command):
            return command
        return sibling((target / path).parent, "SKILL.md")
    if skill := re.fullmatch(r"\.agents/(skills/[^/]+/SKILL\.md)", path):
        if os.path.exists(target / ".codex" / skill[1]):
            return f".codex/{skill[1]}"
        return sibling((target / path).parent, "SKILL.md")
    if agent := re.fullmatch(r"\.claude/agents/([^/]+)\.md", path):
        named = re.compile(rb"""(?m)^name:\s*["']?%b["']?\s*$""" % re.escape(agent[1].encode()))
        for file in (target / ".claude/agents").rglob("*.md"):
            if (
                os.path.isfile(file)
                and os.access(file, os.R_OK)
                and named.search(file.read_bytes())
            ):
                return file.relative_to(target).as_posix()
    return None


def meaning(path: str) -> str:
    """What it means for the user that ours is not installed."""
    if path in (layout.AGREEMENT, *layout.DOCUMENTS):
        return "the agent works with yours"
    if path == layout.AGENTS:
        return f'for agents without hooks, add "Read {layout.ANY_AGENT} first." to it'
    if path == layout.POLICY:
        return "the guard follows yours"
    if path == layout.SETTINGS:
        return f"the hooks are wired in {layout.LOCAL_SETTINGS} alone"
    if match := re.match(r"\.\w+/(skill|agent)s/([^/.]+)", path):
        return f"the kit's {match[2]} {match[1]} is not installed"
    return "the kit's version is not installed"
