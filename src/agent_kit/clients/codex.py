"""Codex's hook payloads and replies. They have Claude Code's shape, so this is what differs."""

from __future__ import annotations

import os
import re

from agent_kit.clients import Call, Decision, Event, claude

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

CANNOT_ASK = "Codex cannot put that question to the person, so leave this for them to do."
AT_A_TERMINAL = (
    "In Codex, /step and /unlock are typed at a terminal: `agent-starter approve` for a bare "
    "/step, and otherwise such as `agent-starter approve unlock PATH`."
)


def read(payload: dict[str, Any]) -> list[Event]:
    """Codex has fewer events than the kit, so one of its events can be several."""
    (event,) = claude.read(payload)
    event.proves_person = event.reads_claude_md = False
    event.size = lambda: _size(event.transcript)
    if payload.get("tool_name") == "apply_patch":
        # A patch that was sent as a shell command reports back only under its own id.
        id = payload.get("parent_tool_use_id") or event.calls[0].id
        event.calls = _patch_calls(id, payload["tool_input"]["command"], event.cwd)
    for call in event.calls:
        call.powershell = os.name == "nt"
        if event.kind == "after" and call.command:
            call.failed = _exit_code(event.transcript, call.id) != 0
    if event.kind == "before":
        return [event.like(calls=[call]) for call in event.calls]
    if event.kind == "after":
        return [event, event.like(kind="batch")] if event.calls else []
    if event.kind == "prompt" and event.agent:
        return []  # a subagent's task, not a new turn
    typed = re.match(r"(?s)\s*\$([\w-]+)(?:\s(.*))?$", event.text)
    if event.kind == "prompt" and typed:
        return [event, event.like(kind="command", name=typed[1], text=typed[2] or "")]
    return [event]


def _patch_calls(id: str, patch: str, cwd: str) -> list[Call]:
    from agent_kit.shell.apply_patch import sections, side

    calls = []
    for verb, path, lines in sections(patch):
        call = Call(id, paths=(os.path.normpath(os.path.join(cwd, path)),))
        if verb == "Add":
            call.content = side(lines, "+")
        elif verb == "Update":
            # Without the context, which Codex matches more loosely than an edit would.
            for run in re.findall(r"(?m)(?:^[-+].*\n)+", "\n".join([*lines, ""])):
                changed = run.split("\n")
                call.edits.append((side(changed, "-"), side(changed, "+"), False))
        calls.append(call)
    return calls


def _exit_code(path: str, id: str) -> int | None:
    """The payload has none. Without it from the transcript, a command does not count as passed."""
    from agent_kit.clients import transcript

    code: int | None = transcript.latest(path, (id,), lambda r: r["payload"]["item"]["exit_code"])
    return code


def _size(path: str) -> tuple[int | None, int]:
    from agent_kit.clients import transcript

    def pick(row: dict[str, Any]) -> tuple[int, int]:
        info = row["payload"]["info"]
        return int(info["last_token_usage"]["total_tokens"]), int(info["model_context_window"] or 0)

    return transcript.latest(path, ("token_count",), pick) or (None, 0)


def reply(name: str, decision: Decision) -> str:
    # Codex takes any verdict but "deny" for a broken hook, and runs the call.
    if decision.verdict == "ask":
        decision.verdict, decision.reason = "deny", f"{decision.reason} {CANNOT_ASK}"
    elif decision.verdict == "allow":
        decision.verdict = ""
    if any("/step" in text or "/unlock" in text for text in decision.to_person):
        decision.to_person.append(AT_A_TERMINAL)
    return claude.reply(name, decision)
