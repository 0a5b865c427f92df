"""Gemini CLI's hook payloads and replies, as they differ from Claude Code's."""

from __future__ import annotations

import json
import os
import re

from agent_kit.clients import Call, Decision
from agent_kit.clients.similar import FROM_THE_KIT, SimilarClient, id_for, renamed

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import ClassVar

    from agent_kit.clients.claude import Payload

_EVENTS = {
    "BeforeAgent": "UserPromptSubmit",
    "BeforeTool": "PreToolUse",
    "AfterTool": "PostToolUse",
    "AfterAgent": "Stop",
}
_TOOLS = {
    "run_shell_command": "Bash",
    "write_file": "Write",
    "replace": "Edit",
    "read_file": "Read",
    "grep_search": "Grep",
}
_INPUTS = {
    "allow_multiple": "replace_all",
    "is_background": "run_in_background",
    "include_pattern": "glob",
}
# What the client adds before a prompt, and what a command's file adds after its words.
_AROUND_A_PROMPT = r"(?s)\A<hook_context>.*?</hook_context>\s*|\n\nThe person typed /.*"
_BRIEF = "\n\nThe kit's note:\n"


class Gemini(SimilarClient):
    name: ClassVar[str] = "gemini"
    title: ClassVar[str] = "Gemini CLI"
    command_file: ClassVar[str] = ".gemini/commands/{}.toml"
    instruction_files: ClassVar[tuple[str, ...] | None] = ("GEMINI.md",)
    settings_files: ClassVar[tuple[str, ...]] = (".gemini/settings.json",)
    agent_variable: ClassVar[str] = "GEMINI_CLI"
    can_ask: ClassVar[bool] = False

    def __init__(self) -> None:
        super().__init__()
        self._own_event = ""
        self._subagent: Payload = {}  # the input that starts one

    def translated(self, payload: Payload) -> Payload:
        self._own_event = payload["hook_event_name"]
        payload["hook_event_name"] = _EVENTS.get(self._own_event, self._own_event)
        payload["prompt"] = re.sub(_AROUND_A_PROMPT, "", payload.get("prompt") or "")
        payload["last_assistant_message"] = payload.get("prompt_response")
        if payload.get("tool_name") == "invoke_agent":
            return self._as_subagents_event(payload)
        if "tool_name" in payload:
            _translate_call(payload)
        return payload

    def _as_subagents_event(self, payload: Payload) -> Payload:
        """A subagent has no events of its own: it is a tool, whose prompt a hook can add to."""
        inputs = payload.pop("tool_input")
        task = inputs.get("prompt", "").partition(_BRIEF)[0]
        self._subagent = inputs
        is_start = self._own_event == "BeforeTool"
        payload["hook_event_name"] = "SubagentStart" if is_start else "SubagentStop"
        payload["agent_type"] = inputs.get("agent_name")
        payload["agent_id"] = id_for(payload.pop("tool_name"), task)
        payload["last_assistant_message"] = _text_of(payload.get("tool_response") or {})
        return payload

    def has_command_failed(self, payload: Payload, call: Call) -> bool:
        response = payload.get("tool_response") or {}
        ending = re.search(r"(?m)^(?:Exit Code: -?[1-9]|Signal: \w|Error: )", _text_of(response))
        return bool(ending or response.get("error"))

    def reply(self, decision: Decision) -> str:
        if decision.verdict == "allow":
            decision.verdict = ""
        reply = json.loads(super().reply(decision) or "{}")
        specific = reply.pop("hookSpecificOutput", {})
        if specific.get("permissionDecision"):
            reply.update(decision="deny", reason=specific["permissionDecisionReason"])
        elif reply.get("decision"):
            reply.update(decision="deny", reason=FROM_THE_KIT + reply["reason"])
        if context := specific.get("additionalContext"):
            addition: Payload = {"additionalContext": context}
            if self.event_name == "SubagentStart":
                prompt = self._subagent.get("prompt", "") + _BRIEF + context
                addition = {"tool_input": {**self._subagent, "prompt": prompt}}
            reply["hookSpecificOutput"] = {"hookEventName": self._own_event, **addition}
        return json.dumps(reply) if reply else ""


def _translate_call(payload: Payload) -> None:
    tool = payload["tool_name"]
    inputs = renamed(payload.get("tool_input") or {}, _INPUTS)
    payload["tool_use_id"] = id_for(tool, inputs)
    payload["tool_name"] = _TOOLS.get(tool) or re.sub("^mcp_", "mcp__", tool)
    payload["tool_input"] = inputs
    if tool == "grep_search":
        inputs["path"] = inputs.get("dir_path")
        inputs["output_mode"] = "names" if inputs.get("names_only") else "content"
    elif folder := inputs.get("dir_path"):
        payload["cwd"] = os.path.join(payload.get("cwd", ""), folder)


def _text_of(response: Payload) -> str:
    content = response.get("llmContent") or ""
    if isinstance(content, list):
        return "\n".join(str(part.get("text", "")) for part in content)
    return str(content)
