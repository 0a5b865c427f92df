"""Cursor: AGENTS.md, its hooks, and a command for each skill that people type."""

from collections.abc import Mapping
from pathlib import Path

from agent_starter import hook_command, json_text, layout, text
from agent_starter.clients import agents_md, claude, parts
from agent_starter.clients.protocol import SampleCall
from agent_starter.lock import Entry

NAME = "cursor"
DESCRIPTION = "Cursor"
TOP_LEVEL: tuple[str, ...] = (".cursor", layout.AGENTS)

# Each of Cursor's events, and the event in settings.json whose handler it takes.
_EVENTS = {
    "sessionStart": "SessionStart",
    "sessionEnd": "SessionEnd",
    "beforeSubmitPrompt": "UserPromptSubmit",
    "preToolUse": "PreToolUse",
    "postToolUse": "PostToolBatch",
    "postToolUseFailure": "PostToolBatch",
    "stop": "Stop",
}
# A hook on a prompt cannot tell Cursor's agent anything, so the note follows its first call.
_FIRST_CALL = f"Run `python3 {layout.ENTRY} status` first: the kit's note comes with its result."


class CursorHooks(claude.ClaudeGuard):
    title = "Cursor"
    file = ".cursor/hooks.json"
    guard_event = "preToolUse"
    windows_command_key = "command"
    trust_warning = ""
    trust_remedy = ""

    def sample_command(self, project: Path, command: str) -> SampleCall:
        return claude.sample_call(project, "Shell", {"command": command})


HOOKS = CursorHooks()


def make_files(kit: Mapping[str, bytes]) -> dict[str, bytes]:
    hooks = {}
    for event, wired in parts.handlers(kit, _EVENTS).items():
        command = hook_command.for_client(wired["command"], NAME)
        hooks[event] = [{"command": command, "timeout": wired.get("timeout", 30)}]
    files = agents_md.make_files(kit)
    files[HOOKS.file] = json_text.dump({"version": 1, "hooks": hooks})
    for skill in parts.commands(kit):
        prompt = f"{_FIRST_CALL}\n\n{skill.body}\n"
        files[f".cursor/commands/{skill.name}.md"] = text.encode(prompt)
    return files


def why_skipped(target: Path, path: str, planned: Mapping[str, Entry]) -> str:
    return ""


def find_rival(target: Path, path: str) -> str | None:
    return None
