"""The clients, by the word that follows `kit.py hook` in their hook command."""

from __future__ import annotations

import os

from agent_kit.clients import Event, claude, codex

TYPE_CHECKING = False
if TYPE_CHECKING:
    from agent_kit.clients.protocol import Client, DefaultClient

CLIENTS: dict[str, type[Client]] = {
    "claude": claude.ClaudeCode,
    "codex": codex.Codex,
}
# The one that is meant where no word is given, and that every install wires.
DEFAULT: type[DefaultClient] = claude.ClaudeCode
SETTINGS_FILES = tuple(file for client in CLIENTS.values() for file in client.settings_files)


def in_use(event: Event | None) -> type[Client]:
    """Return the client that sent an event, or with none, the one whose agent runs this command."""
    if event:
        return CLIENTS.get(event.client, DEFAULT)
    for client in CLIENTS.values():
        if client.agent_variable in os.environ:
            return client
    return DEFAULT
