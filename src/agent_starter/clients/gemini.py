"""Gemini CLI: its hooks, a command for each skill that people type, and the reviewer."""

import json
from collections.abc import Mapping
from pathlib import Path

from agent_starter import hook_command, json_text, text
from agent_starter.clients import claude, parts
from agent_starter.clients.protocol import SampleCall
from agent_starter.lock import Entry

NAME = "gemini"
DESCRIPTION = "Gemini CLI"
TOP_LEVEL: tuple[str, ...] = (".gemini",)

# Each of its events, and the event in settings.json whose time limit it takes.
_EVENTS = {
    "SessionStart": "SessionStart",
    "SessionEnd": "SessionEnd",
    "BeforeAgent": "UserPromptSubmit",
    "BeforeTool": "PreToolUse",
    "AfterTool": "PostToolBatch",
    "AfterAgent": "Stop",
}
_WRITING_TOOLS = "run_shell_command|write_file|replace|invoke_agent|mcp_.*"
_MATCHERS = {"BeforeTool": f"{_WRITING_TOOLS}|read_file|grep_search", "AfterTool": _WRITING_TOOLS}


class GeminiHooks:
    title = "Gemini CLI"
    file = ".gemini/settings.json"
    guard_event = "BeforeTool"
    windows_command_key = "command"
    trust_warning = "Gemini CLI reads a project's settings only where it starts, if you trust it."
    trust_remedy = "Start gemini in this folder, trust it, and accept the reviewer agent."

    def sample_write(self, project: Path, path: str) -> SampleCall:
        return self._sample(project, "write_file", {"file_path": path})

    def sample_command(self, project: Path, command: str) -> SampleCall:
        return self._sample(project, "run_shell_command", {"command": command})

    def is_refusal(self, reply: json_text.Object) -> bool:
        return reply.get("decision") == "deny"

    def _sample(self, project: Path, tool: str, given: dict[str, str]) -> SampleCall:
        payload = claude.sample_call(project, tool, given).payload
        return SampleCall(tool, {**payload, "hook_event_name": self.guard_event})


HOOKS = GeminiHooks()


def make_files(kit: Mapping[str, bytes]) -> dict[str, bytes]:
    files = {HOOKS.file: _settings(kit)}
    for skill in parts.commands(kit):
        # The hook sees only the expanded prompt, so that starts as it was typed.
        prompt = f"/{skill.name} {{{{args}}}}\n\n{skill.body}"
        fields = {"description": skill.description, "prompt": prompt}
        files[f".gemini/commands/{skill.name}.toml"] = parts.as_toml(fields)
    if reviewer := parts.reviewer(kit):
        files[".gemini/agents/reviewer.md"] = _reviewer(reviewer)
    return files


def _settings(kit: Mapping[str, bytes]) -> bytes:
    command = hook_command.for_client(hook_command.from_the_root(), NAME)
    hooks = {}
    for event, wired in parts.handlers(kit, _EVENTS).items():
        group: json_text.Object = {"matcher": _MATCHERS[event]} if event in _MATCHERS else {}
        milliseconds = 1000 * wired.get("timeout", 30)
        group["hooks"] = [{"type": "command", "command": command, "timeout": milliseconds}]
        hooks[event] = [group]
    return json_text.dump({"hooks": hooks})


def _reviewer(reviewer: parts.Prompt) -> bytes:
    lines = [
        "---",
        f"name: {reviewer.name}",
        f"description: {json.dumps(reviewer.description)}",
        "tools: [read_file, grep_search, glob]",
        "---",
    ]
    return text.encode("\n".join([*lines, "", reviewer.body, ""]))


def why_skipped(target: Path, path: str, planned: Mapping[str, Entry]) -> str:
    return ""


def find_rival(target: Path, path: str) -> str | None:
    return None
