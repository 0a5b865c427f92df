"""The clients that `init --agent` sets up beside Claude Code.

To add one, write a module that follows protocol.Client, and list it in CLIENTS.
"""

from collections.abc import Mapping

from agent_starter import layout
from agent_starter.clients import agents_md, claude, codex, copilot, cursor, gemini
from agent_starter.clients.protocol import Client, Guard, Hooks

CLIENTS: tuple[Client, ...] = (codex, copilot, cursor, gemini, agents_md)

# Always set up, since the template is written for it.
DEFAULT = "claude"
DEFAULT_GUARD: Guard = claude.ClaudeGuard()

# By each client's name, for those that run hooks.
HOOKS: dict[str, Hooks] = {client.NAME: client.HOOKS for client in CLIENTS if client.HOOKS}

# Committed files that hold the user's own hooks beside ours.
SHARED_HOOK_FILES = (layout.SETTINGS, *(hooks.file for hooks in HOOKS.values()))


def make_files(kit: Mapping[str, bytes], names: list[str]) -> dict[str, bytes]:
    """Return the files of the named clients."""
    files = {}
    for client in CLIENTS:
        if client.NAME in names:
            files.update(client.make_files(kit))
    return files


def trust_notes(hooks: Hooks) -> list[str]:
    if not hooks.trust_warning:
        return []
    return [f"{hooks.trust_warning} {hooks.trust_remedy}"]
