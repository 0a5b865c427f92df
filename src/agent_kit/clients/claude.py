"""Claude Code's hook payloads, replies, transcripts and settings."""

from __future__ import annotations

import json
import os

from agent_kit.clients import Call, Decision, Event
from agent_kit.project import PLUGIN

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

KINDS = {
    "SessionStart": "start",
    "UserPromptSubmit": "prompt",
    "UserPromptExpansion": "command",
    "PreToolUse": "before",
    "PostToolUse": "after",
    "PostToolUseFailure": "after",
    "PostToolBatch": "batch",
    "Stop": "stop",
    "SubagentStart": "delegate",
    "SubagentStop": "report",
    "ConfigChange": "settings",
}
SHELL_TOOLS = ("Bash", "Monitor", "PowerShell")
EDIT_TOOLS = ("Write", "Edit", "MultiEdit", "NotebookEdit")
READ_TOOLS = ("Read", "Grep", "AskUserQuestion")
_FAILURES = ("<tool_use_error>", "PreToolUse:", "Exit code ")
PROBE = "doctor"  # the session of a sample call, which is not the agent's doing
MAX_CONTEXT = 9_500  # past 10,000 characters the model gets only a preview


def read(payload: dict[str, Any]) -> list[Event]:
    kind = KINDS.get(payload["hook_event_name"], "")
    event = Event(kind, payload.get("cwd") or os.getcwd(), payload.get("session_id") or "")
    calls = payload.get("tool_calls") or ([payload] if "tool_name" in payload else [])
    event.calls = [_call(call, event.cwd, strict=kind == "before") for call in calls]
    event.agent = payload.get("agent_id") or ""
    names = ("command_name", "file_path", "source", "agent_type")
    name = next((payload[key] for key in names if payload.get(key)), "")
    event.name = name.removeprefix("agent-starter:")  # how the plugin's skills and agents go
    if PLUGIN and kind == "command" and event.name == name:
        event.name = ""  # the user's own /fix or /ship
    event.text = (
        payload.get("prompt" if kind == "prompt" else "command_args")
        or payload.get("last_assistant_message")
        or ""
    )
    event.prompt = payload.get("prompt_id") or ""
    event.transcript = payload.get("transcript_path") or ""
    window = (payload.get("context_window") or {}).get("context_window_size") or 0
    event.size = lambda: (_tokens_used(event.transcript), window)
    event.can_ask = payload.get("permission_mode") != "bypassPermissions"
    event.busy = bool(payload.get("background_tasks"))
    event.repeated = bool(payload.get("stop_hook_active"))
    return [event]


def _call(raw: dict[str, Any], cwd: str, strict: bool) -> Call:
    tool, given = raw.get("tool_name"), raw.get("tool_input")
    given = given if isinstance(given, dict) else {}
    call = Call(raw.get("tool_use_id") or "")
    response = raw.get("tool_response")
    call.failed = "error" in raw or (isinstance(response, str) and response.startswith(_FAILURES))
    subject = given.get("command") or given.get("file_path") or given.get("notebook_path")
    call.questions = len(given.get("questions") or ())
    if tool == "Grep" and given.get("output_mode") == "content":
        tool, subject = "Read", given.get("path")
    if not isinstance(subject, str):
        # A batch also lists calls that the client itself rejected; a Monitor may watch a socket.
        if strict and tool in ("Bash", *EDIT_TOOLS) and given.get("command") != "":
            raise ValueError(f"this {tool} call has no path or command")
    elif tool in SHELL_TOOLS:
        call.command, call.powershell = subject, tool == "PowerShell"
        call.background = tool == "Monitor" or bool(given.get("run_in_background"))
    elif tool in EDIT_TOOLS:
        call.paths = (os.path.join(cwd, os.path.expanduser(subject)),)
        call.content = given.get("content")
        for edit in given.get("edits") or [given]:
            new = edit.get("new_string") or edit.get("new_source") or ""
            call.edits.append((edit.get("old_string") or "", new, bool(edit.get("replace_all"))))
    elif tool == "Read":
        call.reads = (os.path.join(cwd, os.path.expanduser(subject)),)
    return call


def sample_write(cwd: str, path: str) -> str:
    """A payload that offers the guard a write, to prove that it is wired."""
    call = {"tool_name": "Write", "tool_input": {"file_path": path}}
    return json.dumps({"hook_event_name": "PreToolUse", "session_id": PROBE, "cwd": cwd, **call})


def reply(name: str, decision: Decision) -> str:
    """The JSON to print. Only a tool call, a stop or a settings change is ever held back."""
    kind = KINDS.get(name)
    answer: dict[str, Any] = {}
    own, reason = {}, _text([decision.reason])
    if decision.verdict and kind == "before":
        own = {"permissionDecision": decision.verdict, "permissionDecisionReason": reason}
    elif decision.verdict and kind in ("stop", "settings"):
        answer = {"decision": "block", "reason": reason}
    if decision.to_agent and kind not in ("stop", "settings", "report"):
        own["additionalContext"] = _text(decision.to_agent, "\n\n")[:MAX_CONTEXT]
    if own:
        answer["hookSpecificOutput"] = {"hookEventName": name, **own}
    if decision.to_person:
        answer["systemMessage"] = "agent-starter: " + _text(decision.to_person)
    return json.dumps(answer) if answer else ""


def _text(parts: list[str], gap: str = "\n") -> str:
    """A file name that is not UTF-8 holds lone surrogates, which strict JSON readers reject."""
    return gap.join(parts).encode(errors="backslashreplace").decode()


def _tokens_used(path: str) -> int | None:
    """The size of the conversation, from the last reply or compaction in the transcript."""
    from agent_kit.clients import transcript

    def pick(row: dict[str, Any]) -> int | None:
        if row.get("subtype") == "compact_boundary":
            return int(row.get("compactMetadata", {}).get("postTokens") or 0)
        if row["type"] != "assistant" or row.get("isSidechain"):
            return None
        usage = row["message"]["usage"]
        parts = ("input", "cache_creation_input", "cache_read_input", "output")
        # The client's own error messages count 0.
        return sum(int(usage.get(f"{part}_tokens") or 0) for part in parts) or None

    used: int | None = transcript.latest(path, ("usage", "compact_boundary"), pick)
    return used


def hook_settings(data: bytes | None) -> tuple[bool, str]:
    """Of a settings file: whether it turns all hooks off, and its calls to the kit."""
    try:
        settings = json.loads(data or "{}")
        calls = [
            (event, group.get("matcher"), handler)
            for event, groups in settings.get("hooks", {}).items()
            for group in groups
            for handler in group["hooks"]
            if "hooks/kit.py" in handler.get("command", "")
        ]
        return bool(settings.get("disableAllHooks")), json.dumps(calls) if calls else ""
    except (ValueError, KeyError, TypeError, AttributeError):
        return False, ""  # the client ignores such a file
