"""Claude Code's hook payloads, replies, transcripts and settings."""

from __future__ import annotations

import json
import os

from agent_kit.clients import (
    Call,
    ContextSize,
    Decision,
    Edit,
    Event,
    HookSettings,
    SafetySettings,
    Search,
    WiredHook,
)
from agent_kit.files import read_text
from agent_kit.project import PLUGIN, SETTINGS, Project, absolute, personal_folder

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any, ClassVar

    from agent_kit.clients import EventKind

    Payload = dict[str, Any]

KINDS: dict[str, EventKind] = {
    "SessionStart": "session_start",
    "SessionEnd": "session_end",
    "UserPromptSubmit": "prompt",
    "UserPromptExpansion": "typed_command",
    "PreToolUse": "before_tool",
    "PostToolUse": "after_tool",
    "PostToolUseFailure": "after_tool",
    "PostToolBatch": "after_batch",
    "Stop": "stop",
    "SubagentStart": "subagent_start",
    "SubagentStop": "subagent_stop",
    "ConfigChange": "settings_change",
}
SHELL_TOOLS = ("Bash", "Monitor", "PowerShell")
EDIT_TOOLS = ("Write", "Edit", "MultiEdit", "NotebookEdit")
READ_TOOLS = ("Read", "Grep", "AskUserQuestion")
HANDBACK = "SubagentHandback"  # how a subagent reports in auto mode
MCP_PREFIX = "mcp__"
FAILURE_PREFIXES = (
    "<tool_use_error>",
    "PreToolUse:",
    "Exit code ",
    "The user doesn't want",
    "Claude requested permissions",
)
PLUGIN_PREFIX = "agent-starter:"  # of the plugin's skills and agents
SAMPLE_SESSION = "doctor"  # the session of a sample call, which is not the agent's doing
MAX_CONTEXT = 9_500  # past 10,000 characters the model gets only a preview


class ClaudeCode:
    settings_files: ClassVar[tuple[str, ...]] = SETTINGS
    agent_variable: ClassVar[str] = ""
    can_ask: ClassVar[bool] = True

    def __init__(self) -> None:
        self.event_name = ""
        self.offers_write = False
        self.takes_ask_for_yes = False

    @staticmethod
    def recognises(payload: Payload) -> bool:
        return False  # it is the default

    def translated(self, payload: Payload) -> Payload:
        """Return a payload in Claude Code's shape, for a client whose names differ."""
        return payload

    def read(self, data: bytes) -> list[Event]:
        if b'"PreToolUse"' in data:  # all that is known if it does not parse
            self.event_name = "PreToolUse"
            self.offers_write = True
            self.takes_ask_for_yes = b'"bypassPermissions"' in data
        payload = self.translated(json.loads(data))
        self.event_name = payload["hook_event_name"]
        kind = KINDS.get(self.event_name)
        if payload.get("tool_name") == HANDBACK:
            kind = "subagent_stop"  # the stop that follows has only closing words
        self.offers_write = kind == "before_tool" and payload.get("tool_name") not in READ_TOOLS
        self.takes_ask_for_yes = not _can_ask(payload)
        if not kind:
            return []
        return self.events(payload, _event(kind, payload))

    def events(self, payload: Payload, event: Event) -> list[Event]:
        """Add what only this client shows. One with payloads of the same shape overrides this."""
        if event.kind == "subagent_stop" and event.name == "reviewer":
            from agent_kit.clients import claude_reads

            claude_reads.read_report(payload, event)
        elif event.kind == "typed_command":
            event.skill_file = _skill_file(payload)
        return [event]

    def reply(self, decision: Decision) -> str:
        """Return the JSON to print. Only a call, a stop or a settings change is ever held back."""
        kind = KINDS.get(self.event_name)
        reason = _valid_text(decision.reason)
        reply: Payload = {}
        specific: Payload = {}
        if decision.verdict and kind == "before_tool":
            specific = {"permissionDecision": decision.verdict, "permissionDecisionReason": reason}
        elif decision.verdict and kind in ("stop", "settings_change"):
            reply = {"decision": "block", "reason": reason}
        elif decision.stop_reason:
            reply = {"continue": False, "stopReason": decision.stop_reason}
        if decision.to_agent and kind not in ("stop", "settings_change", "subagent_stop"):
            context = _valid_text("\n\n".join(decision.to_agent))
            specific["additionalContext"] = context[:MAX_CONTEXT]
        if decision.output is not None:
            specific["updatedToolOutput"] = decision.output
        if specific:
            reply["hookSpecificOutput"] = {"hookEventName": self.event_name, **specific}
        if decision.to_person:
            reply["systemMessage"] = "agent-starter: " + _valid_text("\n".join(decision.to_person))
        if not reply:
            return ""
        return json.dumps(reply)

    @staticmethod
    def safety_settings(project: Project) -> SafetySettings:
        from agent_kit.clients import claude_settings

        return claude_settings.read(project)

    @staticmethod
    def hook_settings(data: bytes | None) -> HookSettings:
        try:
            settings = json.loads(data or "{}")
            return HookSettings(bool(settings.get("disableAllHooks")), _wired_hooks(settings))
        except (ValueError, KeyError, TypeError, AttributeError):
            return HookSettings(False, [])  # the client ignores such a file

    @staticmethod
    def personal_status_command() -> str:
        try:
            settings = json.loads(read_text(f"{personal_folder()}/settings.json"))
            command: str = settings["statusLine"]["command"]
        except (ValueError, KeyError, TypeError):
            return ""
        if not command or "hooks/kit.py" in command:
            return ""
        return command

    @staticmethod
    def sample_write(cwd: str, path: str) -> str:
        payload = {
            "hook_event_name": "PreToolUse",
            "session_id": SAMPLE_SESSION,
            "cwd": cwd,
            "tool_name": "Write",
            "tool_input": {"file_path": path},
        }
        return json.dumps(payload)


def _event(kind: EventKind, payload: Payload) -> Event:
    event = Event(kind, payload.get("cwd") or os.getcwd(), payload.get("session_id") or "")
    calls = payload.get("tool_calls") or []
    if not calls and "tool_name" in payload:
        calls = [payload]
    event.calls = [_call(call, event.cwd, strict=kind == "before_tool") for call in calls]
    event.agent = payload.get("agent_id") or ""
    event.name = _name(kind, payload)
    if kind == "prompt":
        event.text = payload.get("prompt") or ""
    else:
        event.text = payload.get("command_args") or payload.get("last_assistant_message") or ""
    event.prompt_id = payload.get("prompt_id") or ""
    event.context_size = lambda: _context_size(payload)
    event.is_sample = event.session == SAMPLE_SESSION
    event.can_ask = _can_ask(payload)
    event.has_background_work = bool(payload.get("background_tasks"))
    event.was_sent_back = bool(payload.get("stop_hook_active"))
    return event


def _can_ask(payload: Payload) -> bool:
    return payload.get("permission_mode") != "bypassPermissions"


def _skill_file(payload: Payload) -> str:
    """Return the skill that was expanded. A personal one comes before the project's."""
    name = payload.get("command_name") or ""
    if name.startswith(PLUGIN_PREFIX):
        return ""
    folder = ".claude"
    if payload.get("command_source", "projectSettings") != "projectSettings":
        folder = personal_folder()
    return f"{folder}/skills/{name}/SKILL.md"


def _name(kind: EventKind, payload: Payload) -> str:
    for key in ("command_name", "file_path", "source", "agent_type"):
        name: str = payload.get(key) or ""
        if name:
            break
    if PLUGIN and kind == "typed_command" and not name.startswith(PLUGIN_PREFIX):
        return ""  # the user's own /fix or /ship
    if name in ("kit-reviewer", "kit-builder") and kind != "typed_command":
        return name.removeprefix("kit-")  # as they are installed beside the person's own
    return name.removeprefix(PLUGIN_PREFIX)


def _call(tool_use: Payload, cwd: str, strict: bool) -> Call:
    """Read one use of a tool. With `strict`, a write that cannot be read is an error."""
    tool = tool_use.get("tool_name")
    inputs = tool_use.get("tool_input")
    if not isinstance(inputs, dict):
        inputs = {}
    call = Call(tool_use.get("tool_use_id") or "")
    call.failed = _has_failed(tool_use)
    call.output = tool_use.get("tool_response")
    call.questions = len(inputs.get("questions") or ())
    if str(tool).startswith(MCP_PREFIX):
        call.tool = str(tool)
        call.tool_input = json.dumps(inputs)
        return call
    subject = inputs.get("command") or inputs.get("file_path") or inputs.get("notebook_path")
    if tool == "Grep" and inputs.get("output_mode") == "content":
        call.search = _search(inputs, cwd)
        tool = "Read"
        subject = inputs.get("path")
    if not isinstance(subject, str):
        # A batch also lists calls that the client itself rejected; a Monitor may watch a socket.
        if strict and tool in ("Bash", *EDIT_TOOLS) and inputs.get("command") != "":
            raise ValueError(f"this {tool} call has no path or command")
    elif tool in SHELL_TOOLS:
        call.command = subject
        call.powershell = tool == "PowerShell"
        call.leaves_sandbox = bool(inputs.get("dangerouslyDisableSandbox"))
        call.background = tool == "Monitor" or _is_in_background(tool_use, inputs)
    elif tool in EDIT_TOOLS:
        call.paths = (absolute(cwd, os.path.expanduser(subject)),)
        call.content = inputs.get("content")
        call.edits = [_edit(edit) for edit in inputs.get("edits") or [inputs]]
    elif tool == "Read":
        call.reads = (absolute(cwd, os.path.expanduser(subject)),)
    return call


def _search(inputs: Payload, cwd: str) -> Search:
    path = absolute(cwd, os.path.expanduser(inputs.get("path") or "."))
    search = Search(inputs.get("pattern") or "", path)
    search.globs = (inputs.get("glob") or "").split()
    search.file_type = inputs.get("type") or ""
    search.ignores_case = bool(inputs.get("-i"))
    context = inputs.get("context") or inputs.get("-C") or 0
    search.lines_before = inputs.get("-B") or context
    search.lines_after = inputs.get("-A") or context
    return search


def _is_in_background(tool_use: Payload, inputs: Payload) -> bool:
    """Tell whether it was sent to the background, or the client has moved it there."""
    response = tool_use.get("tool_response")
    was_moved = isinstance(response, dict) and response.get("backgroundTaskId")
    return bool(inputs.get("run_in_background") or was_moved)


def _has_failed(tool_use: Payload) -> bool:
    if "error" in tool_use:
        return True
    response = tool_use.get("tool_response")
    return isinstance(response, str) and response.startswith(FAILURE_PREFIXES)


def _edit(inputs: Payload) -> Edit:
    new = inputs.get("new_string") or inputs.get("new_source") or ""
    return Edit(inputs.get("old_string") or "", new, bool(inputs.get("replace_all")))


def _valid_text(text: str) -> str:
    """Escape the lone surrogates of a non-UTF-8 file name, which strict JSON readers reject."""
    return text.encode(errors="backslashreplace").decode()


def _context_size(payload: Payload) -> ContextSize:
    """Read the size of the conversation from the last reply or compaction in the transcript."""
    from agent_kit.clients import transcript

    path = payload.get("transcript_path") or ""
    used = transcript.latest(path, ("usage", "compact_boundary"), _tokens_in)
    window = (payload.get("context_window") or {}).get("context_window_size") or 0
    return ContextSize(used, window)


def _tokens_in(row: Payload) -> int | None:
    if row.get("subtype") == "compact_boundary":
        return int(row.get("compactMetadata", {}).get("postTokens") or 0)
    if row["type"] != "assistant" or row.get("isSidechain"):
        return None
    usage = row["message"]["usage"]
    parts = ("input", "cache_creation_input", "cache_read_input", "output")
    total = sum(int(usage.get(f"{part}_tokens") or 0) for part in parts)
    return total or None  # the client's own error messages count 0


def _wired_hooks(settings: Payload) -> list[WiredHook]:
    hooks = []
    for event_name, groups in settings.get("hooks", {}).items():
        for group in groups:
            for handler in group["hooks"]:
                command = handler.get("command", "")
                if "hooks/kit.py" in command:
                    as_written = json.dumps([event_name, group.get("matcher"), handler])
                    hook = WiredHook(command, event_name == "PreToolUse", as_written)
                    hook.is_stop = event_name == "Stop"
                    hook.seconds = float(handler.get("timeout", 0))
                    hooks.append(hook)
    return hooks
