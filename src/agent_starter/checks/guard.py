"""Offer the wired command a write to an input, and one to the kit. Nothing is written."""

import json
import re
import sys

from agent_starter import hook_shell, json_text, layout, settings
from agent_starter.checks import Check
from agent_starter.clients.protocol import Hooks, ToolCall
from agent_starter.plan.changes import Plan


def check_guard(view: Plan, files: tuple[str, ...]) -> Check:
    """Check the guard as Claude Code runs it, from the first of these files that wires it."""
    groups: list[json_text.Object] = []
    for path in files:
        groups = settings.our_groups(view.result_json(path), "PreToolUse")
        if groups:
            break
    write = ToolCall("Write", {"file_path": str(view.target / _sample_path(view))})
    return _check_refusals(view, "guard", groups, write, "command")


def check_client_guard(view: Plan, hooks: Hooks) -> Check:
    """Check the guard as another client runs it."""
    groups = settings.our_groups(view.result_json(hooks.file), "PreToolUse")
    write = hooks.sample_write(_sample_path(view))
    command_key = "command"
    if sys.platform == "win32":
        command_key = hooks.windows_command_key
    return _check_refusals(view, f"guard in {hooks.title}", groups, write, command_key)


def _check_refusals(
    view: Plan, name: str, groups: list[json_text.Object], write: ToolCall, command_key: str
) -> Check:
    for call in (write, ToolCall("Bash", {"command": f"echo x > {layout.ENTRY}"})):
        if cause := _why_not_refused(view, groups, call, command_key):
            detail = f"a sample {call.tool} call was not refused ({cause})"
            remedy = 'Fix any failure above. Check the PreToolUse matcher, and "allowed".'
            return Check(name, "failed", detail, remedy)
    return Check(name, "ok", f"a sample write to {_sample_path(view)} was refused")


def _why_not_refused(
    view: Plan, groups: list[json_text.Object], call: ToolCall, command_key: str
) -> str:
    matching = [group for group in groups if _matches(group.get("matcher"), call.tool)]
    if not matching:
        return "no hook for it"
    handler = matching[0]["hooks"][0]
    payload = {
        "hook_event_name": "PreToolUse",
        "session_id": "doctor",
        "cwd": str(view.target),
        "tool_name": call.tool,
        "tool_input": call.tool_input,
    }
    command = handler.get(command_key) or handler["command"]
    result = hook_shell.run(view.target, command, json.dumps(payload))
    decision = result.parse_json().get("hookSpecificOutput")
    if isinstance(decision, dict) and decision.get("permissionDecision") == "deny":
        return ""
    return result.last_line or "no reply"


def _sample_path(view: Plan) -> str:
    """Return a path that the policy's first protected entry covers."""
    protected = view.result_json(layout.POLICY).get("protected", [layout.DEFAULT_PROTECTED])
    if not isinstance(protected, list) or not protected:
        return layout.ENTRY
    pattern = str(protected[0]).replace("\\", "/").lstrip("/")
    path = re.sub(r"[*?]+", "x", pattern)
    if path.endswith("/"):
        return path + "sample"
    return path


def _matches(matcher: object, tool: str) -> bool:
    return matcher in (None, "", "*") or tool in str(matcher).split("|")
