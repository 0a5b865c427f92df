"""Codex's hook payloads and replies. They have Claude Code's shape, so this is what differs."""

from __future__ import annotations

import os
import re

from agent_kit.clients import Call, ContextSize, Decision, Edit, Event, SafetySettings
from agent_kit.clients.claude import ClaudeCode
from agent_kit.project import Project

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import ClassVar

    from agent_kit.clients.claude import Payload

CANNOT_ASK = "Codex cannot put that question to the person, so leave this for them to do."
AT_A_TERMINAL = (
    "In Codex, /step and /unlock are typed at a terminal: `agent-starter approve` for a bare "
    "/step, and otherwise such as `agent-starter approve unlock PATH`."
)


class Codex(ClaudeCode):
    settings_files: ClassVar[tuple[str, ...]] = (".codex/hooks.json", ".codex/config.toml")
    agent_variable: ClassVar[str] = "CODEX_THREAD_ID"
    can_ask: ClassVar[bool] = False

    def events(self, payload: Payload, event: Event) -> list[Event]:
        """Codex has fewer events than the kit, so one of its events can be several."""
        transcript_path = payload.get("transcript_path") or ""
        event.client = "codex"
        event.proves_person = False
        event.loads_agreement = False
        event.can_end_turn = False
        event.context_size = lambda: _context_size(transcript_path)
        if payload.get("tool_name") == "apply_patch":
            # A patch that was sent as a shell command reports back only under its own id.
            call_id = payload.get("parent_tool_use_id") or event.calls[0].id
            event.calls = _patch_calls(call_id, payload["tool_input"]["command"], event.cwd)
        for call in event.calls:
            call.output = None  # Codex has no way to replace it
            call.powershell = os.name == "nt"
            if event.kind == "after_tool" and call.command:
                call.failed = _exit_code(transcript_path, call.id) != 0
        if event.kind == "before_tool":
            return [_with_only(event, call) for call in event.calls]
        if event.kind == "after_tool" and not event.calls:
            return []
        if event.kind == "after_tool":
            return [event, event.copy_as("after_batch")]
        if event.kind == "prompt":
            return _prompt_events(event)
        return [event]

    def reply(self, decision: Decision) -> str:
        # Codex takes any verdict but "deny" for a broken hook, and runs the call.
        if decision.verdict == "ask":
            decision.set_verdict("deny", f"{decision.reason} {CANNOT_ASK}")
        elif decision.verdict == "allow":
            decision.verdict = ""
        if any("/step" in text or "/unlock" in text for text in decision.to_person):
            decision.to_person.append(AT_A_TERMINAL)
        return super().reply(decision)

    @staticmethod
    def safety_settings(project: Project) -> SafetySettings:
        from agent_kit.clients import codex_rules

        return codex_rules.read(project)


def _with_only(event: Event, call: Call) -> Event:
    single = event.copy_as(event.kind)
    single.calls = [call]
    return single


def _prompt_events(event: Event) -> list[Event]:
    if event.agent:
        return []  # a subagent's task, not a new turn
    match = re.match(r"(?s)\s*\$([\w-]+)(?:\s(.*))?$", event.text)
    if not match:
        return [event]
    command = event.copy_as("typed_command")
    command.name = match[1]
    command.text = match[2] or ""
    command.skill_file = f".agents/skills/{command.name}/SKILL.md"
    return [event, command]


def _patch_calls(call_id: str, patch: str, cwd: str) -> list[Call]:
    """Return a call for each file in a patch."""
    from agent_kit.shell.apply_patch import changed_text, parse_sections

    calls = []
    for verb, path, lines in parse_sections(patch):
        call = Call(call_id, paths=(os.path.normpath(os.path.join(cwd, path)),))
        if verb == "Add":
            call.content = changed_text(lines, "+")
        elif verb == "Update":
            call.edits += _edits(lines)
        calls.append(call)
    return calls


def _edits(lines: list[str]) -> list[Edit]:
    """Read an update. Codex matches the context loosely, so an edit can also do without it."""
    from agent_kit.shell.apply_patch import changed_text

    # An empty line is context whose space was trimmed, and a hunk's heading is a line above it.
    section = "".join(f"{line or ' '}\n" for line in lines)
    section = re.sub(r"(?m)^@@ (?=.*\n[-+])", "@@\n ", section)
    edits = []
    for match in re.finditer(r"(?m)((?:^ .*\n)*)((?:^[-+].*\n)+)(?=((?:^ .*\n)*))", section):
        changed = match[2].split("\n")
        edit = Edit(changed_text(changed, "-"), changed_text(changed, "+"))
        edit.above = re.sub(r"(?m)^ ", "", match[1])
        edit.below = re.sub(r"(?m)^ ", "", match[3])
        edits.append(edit)
    return edits


def _exit_code(transcript_path: str, call_id: str) -> int | None:
    """Read a command's exit code from the transcript, since the payload has none."""
    from agent_kit.clients import transcript

    def exit_code_in(row: Payload) -> int | None:
        code: int | None = row["payload"]["item"]["exit_code"]
        return code

    return transcript.latest(transcript_path, (call_id,), exit_code_in)


def _context_size(transcript_path: str) -> ContextSize:
    from agent_kit.clients import transcript

    def size_in(row: Payload) -> ContextSize:
        info = row["payload"]["info"]
        used = int(info["last_token_usage"]["total_tokens"])
        return ContextSize(used, int(info["model_context_window"] or 0))

    return transcript.latest(transcript_path, ("token_count",), size_in) or ContextSize()
