"""GitHub Copilot: its own hooks. It finds the skills, the agents and CLAUDE.md by itself."""

from collections.abc import Mapping
from pathlib import Path

from agent_starter import hook_command, json_text
from agent_starter.clients import claude, parts
from agent_starter.clients.protocol import SampleCall
from agent_starter.lock import Entry

NAME = "copilot"
DESCRIPTION = "Copilot"
TOP_LEVEL: tuple[str, ...] = ()

# Under Claude Code's names for the events, it sends payloads that are like Claude Code's. It has
# no event for a batch of calls, so the tests run in PostToolUse and need its time.
_SAME_EVENTS = (
    *("SessionStart", "SessionEnd", "UserPromptSubmit", "PreToolUse", "PostToolUseFailure"),
    *("SubagentStart", "SubagentStop", "Stop"),
)
_EVENTS = {**{event: event for event in _SAME_EVENTS}, "PostToolUse": "PostToolBatch"}


class CopilotHooks(claude.ClaudeGuard):
    title = "Copilot"
    file = ".github/hooks/agent-starter.json"
    windows_command_key = "powershell"
    trust_warning = "Copilot runs a project's hooks only in a folder that you trust."
    trust_remedy = "Start copilot here once, and trust the folder."

    def sample_write(self, project: Path, path: str) -> SampleCall:
        return claude.sample_call(project, "Write", {"path": str(project / path)})


HOOKS = CopilotHooks()


def make_files(kit: Mapping[str, bytes]) -> dict[str, bytes]:
    hooks = {}
    for event, wired in parts.handlers(kit, _EVENTS).items():
        sh, powershell = hook_command.for_each_shell(wired["command"], NAME)
        handler = {"type": "command", "bash": sh, "powershell": powershell}
        hooks[event] = [{**handler, "timeoutSec": wired.get("timeout", 30)}]
    return {HOOKS.file: json_text.dump({"version": 1, "hooks": hooks})}


def why_skipped(target: Path, path: str, planned: Mapping[str, Entry]) -> str:
    return ""


def find_rival(target: Path, path: str) -> str | None:
    return None
