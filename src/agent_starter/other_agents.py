"""The files for Codex and for other readers of AGENTS.md, made from the kit's own."""

import json
import re
import shlex
from typing import Any

from agent_starter import json_text, layout, settings, text
from agent_starter.errors import Problem

CODEX_TRUST = (
    "Codex runs no hook until you trust it, and codex exec skips them without a word.",
    "Start codex here, trust the folder, and trust the kit's hooks in /hooks.",
)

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
_HALVES = re.compile(r"\$\{9\+'\} <#'\} (.*) #>; (.*)")
_TYPED_ONLY = b"policy:\n  allow_implicit_invocation: false\n"


def files(kit: dict[str, bytes], agents: list[str]) -> dict[str, bytes]:
    if not agents:
        return {}
    if layout.ANY_AGENT not in kit:
        raise Problem("This template is for Claude Code alone. Use a newer one, or omit --agent.")
    made = {layout.AGENTS: kit.get(layout.AGREEMENT, b"") + b"\n#" + kit[layout.ANY_AGENT]}
    if "codex" not in agents:
        return made
    made[layout.CODEX_HOOKS] = json_text.dump({"hooks": _hooks(kit)})
    for path, data in kit.items():
        if path.startswith(layout.SKILLS):
            place = layout.CODEX_SKILLS + path.removeprefix(layout.SKILLS)
            made[place] = data
            if path.endswith("/SKILL.md") and b"\ndisable-model-invocation: true" in data:
                made[place.replace("SKILL.md", layout.SKILL_POLICY)] = _TYPED_ONLY
    if reviewer := kit.get(".claude/agents/reviewer.md"):
        made[".codex/agents/reviewer.toml"] = _reviewer(text.decode(text.plain(reviewer)))
    return made


def _hooks(kit: dict[str, bytes]) -> dict[str, Any]:
    wired = settings.our_hooks(settings.of_template(kit))
    hooks = {}
    for event, ours in _EVENTS.items():
        for group in wired.get(ours, [])[:1]:
            handler = group["hooks"][0]
            command = handler["command"].replace("kit.py hook", "kit.py hook codex")
            halves = _HALVES.fullmatch(command)
            sh, powershell = halves.groups() if halves else (command, command)
            # Codex uses the person's own shell, which may be fish.
            commands = {"command": f"sh -c {shlex.quote(sh)}", "commandWindows": powershell}
            matcher = {"matcher": "Bash|apply_patch"} if event.endswith("ToolUse") else {}
            hooks[event] = [{**matcher, "hooks": [handler | commands]}]
    return hooks


def _reviewer(markdown: str) -> bytes:
    head, _, body = markdown.partition("\n---\n")
    about = re.search(r"(?m)^description: *(.*)", head)
    fields = {
        "name": "reviewer",
        "description": about[1] if about else "Reviews a finished step.",
        "sandbox_mode": "read-only",
        "developer_instructions": body.strip(),
    }
    # A JSON string is also a TOML string.
    lines = (f"{key} = {json.dumps(value, ensure_ascii=False)}\n" for key, value in fields.items())
    return text.encode("".join(lines))
