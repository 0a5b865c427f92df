"""What the clients share whose hooks are modelled on Claude Code's, but have fewer events."""

from __future__ import annotations

import os
import re

from agent_kit.clients import Call, Decision, Event
from agent_kit.clients.claude import ClaudeCode

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import ClassVar

    from agent_kit.clients.claude import Payload

# Some clients hand a stop's refusal to the model as if the person had typed it.
FROM_THE_KIT = "agent-starter: "
_POLITENESS = r"(?:(?i:please|ok|okay|now|next|then|run|use|(?:can|could|would) you)\W+?)*"


class SimilarClient(ClaudeCode):
    name: ClassVar[str]  # its key in the registry
    title: ClassVar[str]
    command_mark: ClassVar[str] = "/"  # what a person types before a skill's name
    command_file: ClassVar[str] = ".claude/skills/{}/SKILL.md"
    # Where it looks for instructions. None if it finds the working agreement by itself.
    instruction_files: ClassVar[tuple[str, ...] | None] = None

    def events(self, payload: Payload, event: Event) -> list[Event]:
        """One of its events can be several of the kit's."""
        event.client = self.name
        event.instruction_files = self.instruction_files
        event.proves_person = False
        event.can_end_turn = False
        if patch := self.patch_in(payload):
            from agent_kit.clients import patch_calls

            # A patch that was sent as a shell command reports back only under its own id.
            call_id = payload.get("parent_tool_use_id") or event.calls[0].id
            event.calls = patch_calls.read(call_id, patch, event.cwd)
        for call in event.calls:
            call.output = None  # there is no way to replace it
            call.powershell = call.powershell or os.name == "nt"
            if event.kind == "after_tool" and call.command:
                call.failed = self.has_command_failed(payload, call)
        if event.kind == "before_tool":
            return [_with_only(event, call) for call in event.calls]
        if event.kind == "after_tool":
            return [event, event.copy_as("after_batch")] if event.calls else []
        if event.kind == "prompt":
            return self._prompt_events(event)
        return [event]

    def patch_in(self, payload: Payload) -> str:
        """Return the text of the patch, if the call is one."""
        if payload.get("tool_name") == "apply_patch":
            return str(payload["tool_input"]["command"])
        return ""

    def has_command_failed(self, payload: Payload, call: Call) -> bool:
        """Tell whether a command is not seen to have succeeded."""
        return True

    def reply(self, decision: Decision) -> str:
        if decision.verdict == "ask" and not self.can_ask:
            advice = "cannot put that question to the person, so leave this for them to do."
            decision.set_verdict("deny", f"{decision.reason} {self.title} {advice}")
        if any("/step" in text or "/unlock" in text for text in decision.to_person):
            decision.to_person.append(
                f"In {self.title}, /step and /unlock are typed at a terminal: `agent-starter "
                "approve` for a bare /step, and otherwise such as `agent-starter approve unlock "
                "PATH`."
            )
        return super().reply(decision)

    def _prompt_events(self, event: Event) -> list[Event]:
        if event.agent or event.text.startswith(FROM_THE_KIT):
            return []  # not a new turn
        mark = re.escape(self.command_mark)
        match = re.match(rf"(?s)\s*{_POLITENESS}{mark}([\w-]+)(?:\s(.*))?$", event.text)
        if not match:
            return [event]
        command = event.copy_as("typed_command")
        command.name = match[1]
        command.text = match[2] or ""
        command.skill_file = self.command_file.format(command.name)
        return [event, command]


def _with_only(event: Event, call: Call) -> Event:
    single = event.copy_as(event.kind)
    single.calls = [call]
    return single


def renamed(values: Payload, names: dict[str, str]) -> Payload:
    """Return a tool's input under Claude Code's names."""
    return {names.get(key, key): value for key, value in values.items()}


def id_for(tool: str, given: object) -> str:
    """Return an id that is the same before a call and after it, for a client that gives none."""
    from zlib import crc32

    return f"{crc32(ascii([tool, given]).encode()):08x}"
