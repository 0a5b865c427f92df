"""Codex's hook payloads and replies. They have Claude Code's shape, so this is what differs."""

from __future__ import annotations

from agent_kit.clients import Call, ContextSize, Decision, Event, SafetySettings
from agent_kit.clients.similar import SimilarClient
from agent_kit.files import read_text
from agent_kit.project import Project

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import ClassVar

    from agent_kit.clients.claude import Payload


class Codex(SimilarClient):
    name: ClassVar[str] = "codex"
    title: ClassVar[str] = "Codex"
    command_mark: ClassVar[str] = "$"
    command_file: ClassVar[str] = ".agents/skills/{}/SKILL.md"
    instruction_files: ClassVar[tuple[str, ...] | None] = ("AGENTS.override.md", "AGENTS.md")
    settings_files: ClassVar[tuple[str, ...]] = (".codex/hooks.json", ".codex/config.toml")
    agent_variable: ClassVar[str] = "CODEX_THREAD_ID"
    can_ask: ClassVar[bool] = False

    def events(self, payload: Payload, event: Event) -> list[Event]:
        event.context_size = lambda: _context_size(payload.get("transcript_path") or "")
        if event.kind == "stop" and _is_exec(payload.get("transcript_path") or ""):
            event.unseen_turn = payload.get("turn_id") or event.session
        return super().events(payload, event)

    def has_command_failed(self, payload: Payload, call: Call) -> bool:
        return _exit_code(payload.get("transcript_path") or "", call.id) != 0

    def reply(self, decision: Decision) -> str:
        # Codex takes any verdict but "deny" for a broken hook, and runs the call.
        if decision.verdict == "allow":
            decision.verdict = ""
        return super().reply(decision)

    @staticmethod
    def safety_settings(project: Project) -> SafetySettings:
        from agent_kit.clients import codex_rules

        return codex_rules.read(project)


def _is_exec(transcript_path: str) -> bool:
    """Tell whether this is `codex exec`, from the start of the transcript's first row."""
    return '"originator":"codex_exec"' in read_text(transcript_path, 8192)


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
