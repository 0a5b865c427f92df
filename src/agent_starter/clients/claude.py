"""Claude Code's way of asking the guard. It needs no files made: the template is written for it."""

from pathlib import Path

from agent_starter import json_text
from agent_starter.clients.protocol import SampleCall


class ClaudeGuard:
    """A client whose payloads have the same shape subclasses this."""

    guard_event = "PreToolUse"

    def sample_write(self, project: Path, path: str) -> SampleCall:
        return sample_call(project, "Write", {"file_path": str(project / path)})

    def sample_command(self, project: Path, command: str) -> SampleCall:
        return sample_call(project, "Bash", {"command": command})

    def is_refusal(self, reply: json_text.Object) -> bool:
        decision = reply.get("hookSpecificOutput")
        return isinstance(decision, dict) and decision.get("permissionDecision") == "deny"


def sample_call(project: Path, tool: str, tool_input: dict[str, str]) -> SampleCall:
    payload = {
        "hook_event_name": ClaudeGuard.guard_event,
        "session_id": "doctor",
        "cwd": str(project),
        "tool_name": tool,
        "tool_input": tool_input,
    }
    return SampleCall(tool, payload)
