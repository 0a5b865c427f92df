"""GitHub Copilot, in its CLI and in VS Code. Both load Claude Code's settings by themselves."""

from __future__ import annotations

import json
import re

from agent_kit.clients import Call, Decision, Event
from agent_kit.clients.similar import FROM_THE_KIT, SimilarClient, id_for, renamed

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import ClassVar

    from agent_kit.clients.claude import Payload

# The CLI gives Claude Code's names for its tools. These are VS Code's.
_TOOLS = {
    "run_in_terminal": "Bash",
    "create_file": "Write",
    "replace_string_in_file": "Edit",
    "multi_replace_string_in_file": "Edit",
    "insert_edit_into_file": "Edit",
    "edit_notebook_file": "Edit",
    "editFiles": "Edit",
    "read_file": "Read",
}
_INPUTS = {
    "path": "file_path",
    "filePath": "file_path",
    "file_text": "content",
    "old_str": "old_string",
    "oldString": "old_string",
    "new_str": "new_string",
    "newString": "new_string",
    "code": "new_string",
    "isBackground": "run_in_background",
    "detach": "run_in_background",
}
_FIELDS = {"sessionId": "session_id", "hookEventName": "hook_event_name"}


class Copilot(SimilarClient):
    name: ClassVar[str] = "copilot"
    title: ClassVar[str] = "Copilot"
    instruction_files: ClassVar[tuple[str, ...] | None] = ("CLAUDE.md", "AGENTS.md")
    settings_files: ClassVar[tuple[str, ...]] = (".github/hooks/agent-starter.json",)
    agent_variable: ClassVar[str] = "COPILOT_CLI"

    @staticmethod
    def recognises(payload: Payload) -> bool:
        return "timestamp" in payload

    def translated(self, payload: Payload) -> Payload:
        payload = renamed(payload, _FIELDS)
        if "agentName" in payload:  # the one payload that does not name its event
            payload.setdefault("hook_event_name", "SubagentStart")
        payload["session_id"] = payload.get("parent_agent_id") or payload.get("session_id")
        if payload.get("source") == "new":
            payload["source"] = "startup"
        if "tool_name" in payload:
            payload.setdefault("tool_use_id", id_for(payload["tool_name"], payload["tool_input"]))
            payload["tool_name"] = _TOOLS.get(payload["tool_name"], payload["tool_name"])
            payload["tool_calls"] = [{**payload, "tool_input": each} for each in _inputs(payload)]
        return payload

    def events(self, payload: Payload, event: Event) -> list[Event]:
        if event.kind == "stop" and event.agent:
            return []  # a subagent's, which SubagentStop follows
        event.delivery = str(payload.get("timestamp", ""))
        event.reports_edits = False
        return super().events(payload, event)

    def patch_in(self, payload: Payload) -> str:
        return _patch(payload)

    def has_command_failed(self, payload: Payload, call: Call) -> bool:
        text = (payload.get("tool_result") or {}).get("text_result_for_llm", "")
        return not re.search(r"with exit code 0>\s*$", text)

    def reply(self, decision: Decision) -> str:
        if decision.verdict and self.event_name == "Stop":
            decision.reason = FROM_THE_KIT + decision.reason
        text = super().reply(decision)
        reply = json.loads(text or "{}")
        context = reply.get("hookSpecificOutput", {}).get("additionalContext")
        if not context or self.event_name == "PreToolUse":
            return text
        return json.dumps({**reply, "additionalContext": context})  # where the CLI looks for it


def _inputs(payload: Payload) -> list[Payload]:
    """Return a call's input under Claude Code's names, once for each file that it edits."""
    given = payload["tool_input"]
    if _patch(payload):
        return [{"command": ""}]  # its calls are read from the patch
    if not isinstance(given, dict):
        return [{}]
    if payload["tool_name"] == "Grep":
        paths = given.get("paths") or ["."]
        return [{**given, "path": path} for path in ([paths] if isinstance(paths, str) else paths)]
    several = given.get("replacements") or [{"path": path} for path in given.get("files", ())]
    return [renamed(each, _INPUTS) for each in several or [given]]


def _patch(payload: Payload) -> str:
    given = payload.get("tool_input")
    if isinstance(given, dict):
        given = given.get("input") or given.get("patch")
    if isinstance(given, str) and "*** Begin Patch" in given:
        return given
    return ""
