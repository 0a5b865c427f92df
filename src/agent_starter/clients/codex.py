"""Codex: AGENTS.md, its hooks, a copy of each skill, and the reviewer."""

import os
import shlex
from collections.abc import Mapping
from pathlib import Path

from agent_starter import hook_command, json_text, layout
from agent_starter.clients import agents_md, claude, parts
from agent_starter.clients.protocol import SampleCall
from agent_starter.lock import Entry

NAME = "codex"
DESCRIPTION = "Codex"
TOP_LEVEL: tuple[str, ...] = (".codex", ".agents", layout.AGENTS)

_SKILLS = ".agents/skills/"
_OLDER_SKILLS = ".codex/skills/"
_SKILL_POLICY = "agents/openai.yaml"  # in a skill's folder
_TYPED_ONLY = b"policy:\n  allow_implicit_invocation: false\n"

# Each of Codex's events, and the event in settings.json whose handler it takes.
# Codex has no event for a batch of calls, so the tests run in PostToolUse and need its time.
_EVENTS = {
    "SessionStart": "SessionStart",
    "UserPromptSubmit": "UserPromptSubmit",
    "PreToolUse": "PreToolUse",
    "PostToolUse": "PostToolBatch",
    "SubagentStart": "SubagentStart",
    "SubagentStop": "SubagentStop",
    "Stop": "Stop",
}
# Another limit would cost the hook its trust, and `codex exec` would then skip it without a word.
_STOP_SECONDS = 30


class CodexHooks(claude.ClaudeGuard):
    title = "Codex"
    file = ".codex/hooks.json"
    windows_command_key = "commandWindows"
    trust_warning = (
        "Codex runs no hook until you trust it, and codex exec skips them without a word."
    )
    trust_remedy = "Start codex here, trust the folder, and trust the kit's hooks in /hooks."

    def sample_write(self, project: Path, path: str) -> SampleCall:
        patch = f"*** Begin Patch\n*** Add File: {path}\n+x\n*** End Patch"
        return claude.sample_call(project, "apply_patch", {"command": patch})


HOOKS = CodexHooks()


def make_files(kit: Mapping[str, bytes]) -> dict[str, bytes]:
    files = agents_md.make_files(kit)
    files[HOOKS.file] = _hooks_file(kit)
    for path, data in kit.items():
        if not path.startswith(layout.SKILLS):
            continue
        copy = _SKILLS + path.removeprefix(layout.SKILLS)
        files[copy] = data
        if parts.is_typed_only(path, data):
            files[copy.replace("SKILL.md", _SKILL_POLICY)] = _TYPED_ONLY
    if reviewer := parts.reviewer(kit):
        files[".codex/agents/reviewer.toml"] = _reviewer(reviewer)
    return files


def why_skipped(target: Path, path: str, planned: Mapping[str, Entry]) -> str:
    if not path.startswith(_SKILLS):
        return ""
    original = layout.SKILLS + path.removeprefix(_SKILLS)
    if (target / path).resolve() == (target / original).resolve():
        return f"a link makes it the same as {layout.SKILLS}"
    skill = planned.get(path.replace(_SKILL_POLICY, "SKILL.md"))
    if skill and skill.is_users:
        return "it would change your own skill"
    return ""


def find_rival(target: Path, path: str) -> str | None:
    if not path.startswith(_SKILLS) or not path.endswith("/SKILL.md"):
        return None
    older = _OLDER_SKILLS + path.removeprefix(_SKILLS)
    if os.path.exists(target / older):
        return older
    return None


def _hooks_file(kit: Mapping[str, bytes]) -> bytes:
    """Return hooks.json. Codex ties its trust to a hook's text, so any change asks for it again."""
    hooks = {}
    for event, wired in parts.handlers(kit, _EVENTS).items():
        handler = {key: value for key, value in wired.items() if key != "onFailure"}
        group: json_text.Object = {}
        if event.endswith("ToolUse"):
            group["matcher"] = "Bash|apply_patch"
        if event == "Stop":
            handler["timeout"] = _STOP_SECONDS
        sh, powershell = hook_command.for_each_shell(handler["command"], NAME)
        handler["command"] = f"sh -c {shlex.quote(sh)}"  # it uses the person's shell, such as fish
        handler[HOOKS.windows_command_key] = powershell
        group["hooks"] = [handler]
        hooks[event] = [group]
    return json_text.dump({"hooks": hooks})


def _reviewer(reviewer: parts.Prompt) -> bytes:
    fields = {
        "name": reviewer.name,
        "description": reviewer.description,
        "sandbox_mode": "read-only",
        "developer_instructions": reviewer.body,
    }
    return parts.as_toml(fields)
