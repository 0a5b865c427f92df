"""Any agent that reads AGENTS.md. It gets the working agreement, and runs no hooks."""

from collections.abc import Mapping
from pathlib import Path

from agent_starter import layout
from agent_starter.errors import Problem
from agent_starter.lock import Entry

NAME = "other"
DESCRIPTION = "any other agent that reads AGENTS.md"
TOP_LEVEL: tuple[str, ...] = (layout.AGENTS,)
HOOKS = None


def make_files(kit: Mapping[str, bytes]) -> dict[str, bytes]:
    if layout.ANY_AGENT not in kit:
        raise Problem("This template is for Claude Code alone. Use a newer one, or omit --agent.")
    # The added # makes the page's title a section of the agreement.
    return {layout.AGENTS: kit.get(layout.AGREEMENT, b"") + b"\n#" + kit[layout.ANY_AGENT]}


def why_skipped(target: Path, path: str, planned: Mapping[str, Entry]) -> str:
    return ""


def find_rival(target: Path, path: str) -> str | None:
    return None
