"""The clients, by the word that follows `kit.py hook` in their hook command."""

from __future__ import annotations

from agent_kit.clients import claude, codex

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
