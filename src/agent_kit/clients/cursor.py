"""Cursor, which loads Claude Code's settings when its third-party setting is on."""

from __future__ import annotations

import json

from agent_kit.clients import Call, Decision, Event
from agent_kit.clients.similar import FROM_THE_KIT, SimilarClient, id_for, renamed

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import ClassVar

    from agent_kit.clients.claude import Payload

_TOOLS = {"Shell": "Bash", "StrReplace": "Edit", "Delete": "Edit"}
_INPUTS = {"path": "file_path", "contents": "content"}


class Cursor(SimilarClient):
    name: ClassVar[str] = "cursor"
    title: ClassVar[str] = "Cursor"
    instruction_files: ClassVar[tuple[str, ...] | None] = ("AGENTS.md",)
    settings_files: ClassVar[tuple[str, ...]] = (".cursor/hooks.json",)
    agent_variable: ClassVar[str] = "CURSOR_AGENT"
    can_ask: ClassVar[bool] = False

    @staticmethod
    def recognises(payload: Payload) -> bool:
        return "cursor_version" in payload or "workspace_roots" in payload

    def translated(self, payload: Payload) -> Payload:
        name = payload["hook_event_name"].replace("beforeSubmitPrompt", "userPromptSubmit")
        payload["hook_event_name"] = name[:1].upper() + name[1:]
        payload.setdefault("session_id", payload.get("conversation_id"))
        payload["stop_hook_active"] = payload.get("loop_count")
        inputs = payload.get("tool_input") or {}
        roots = payload.get("workspace_roots") or [""]
        payload["cwd"] = inputs.get("working_directory") or payload.get("cwd") or roots[0]
        if "tool_name" in payload:
            payload.setdefault("tool_use_id", id_for(payload["tool_name"], payload["tool_input"]))
            payload["tool_name"] = _TOOLS.get(payload["tool_name"], payload["tool_name"])
            if payload["tool_name"] != "Grep":
                payload["tool_input"] = renamed(inputs, _INPUTS)
        return payload

    def events(self, payload: Payload, event: Event) -> list[Event]:
        if generation := payload.get("generation_id"):
            event.delivery = f"{generation} {payload.get('loop_count')}"
        event.reports_edits = False
        event.reaches_agent = event.kind != "prompt"
        return super().events(payload, event)

    def has_command_failed(self, payload: Payload, call: Call) -> bool:
        try:
            return bool(json.loads(payload["tool_output"])["exitCode"])
        except (ValueError, KeyError, TypeError):
            return True

    def reply(self, decision: Decision) -> str:
        """Cursor reads Claude Code's form of a refusal, and has its own for the rest."""
        if decision.verdict == "allow":
            decision.verdict = ""
        reply = json.loads(super().reply(decision) or "{}")
        specific = reply.get("hookSpecificOutput", {})
        own = {
            "permission": specific.get("permissionDecision"),
            "agent_message": specific.get("permissionDecisionReason"),
            "additional_context": specific.get("additionalContext"),
            "user_message": specific.get("permissionDecisionReason") or reply.get("systemMessage"),
        }
        if reply.pop("decision", None):
            own["followup_message"] = FROM_THE_KIT + reply.pop("reason")
        reply.update({key: value for key, value in own.items() if value})
        return json.dumps(reply) if reply else ""
