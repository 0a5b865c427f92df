"""The clients, by the word that follows `kit.py hook` in their hook command."""

from __future__ import annotations

import json
import os

from agent_kit.clients import Event, claude, codex, copilot, cursor, gemini, unknown

TYPE_CHECKING = False
if TYPE_CHECKING:
    from agent_kit.clients.protocol import Client, DefaultClient

CLIENTS: dict[str, type[Client]] = {
    "claude": claude.ClaudeCode,
    "codex": codex.Codex,
    "gemini": gemini.Gemini,
    "cursor": cursor.Cursor,
    "copilot": copilot.Copilot,
    "unknown": unknown.UnknownClient,
}
# The one that is meant where no word is given, and that every install wires.
DEFAULT: type[DefaultClient] = claude.ClaudeCode
SETTINGS_FILES = tuple(file for client in CLIENTS.values() for file in client.settings_files)


def sender_of(data: bytes, word: str) -> type[Client]:
    """Return the client that the hook command names, or else the one that the payload shows."""
    if word:
        return CLIENTS.get(word, DEFAULT)
    try:
        payload = dict(json.loads(data))
    except (ValueError, TypeError, RecursionError):
        return DEFAULT  # which says what is wrong with it
    return next((client for client in CLIENTS.values() if client.recognises(payload)), DEFAULT)


def in_use(event: Event | None) -> type[Client]:
    """Return the client that sent an event, or with none, the one whose agent runs this command."""
    if event:
        return CLIENTS.get(event.client, DEFAULT)
    for client in CLIENTS.values():
        if client.agent_variable in os.environ:
            return client
    return DEFAULT
