"""A client that loads Claude Code's settings, and whose payloads the kit cannot read."""

from __future__ import annotations

import json
import os

from agent_kit.clients import Event
from agent_kit.clients.claude import ClaudeCode

TYPE_CHECKING = False
if TYPE_CHECKING:
    from agent_kit.clients.claude import Payload


class UnknownClient(ClaudeCode):
    @staticmethod
    def recognises(payload: Payload) -> bool:
        """Claude Code's events and tools have capitals first, but for an MCP server's tools."""
        tool = str(payload.get("tool_name", "Bash"))
        is_known_tool = tool[:1].isupper() or tool.startswith("mcp__")
        return not is_known_tool or not str(payload.get("hook_event_name", ""))[:1].isupper()

    def read(self, data: bytes) -> list[Event]:
        payload = json.loads(data)
        session = payload.get("session_id") or payload.get("sessionId") or ""
        return [Event("unknown_client", os.getcwd(), str(session))]
