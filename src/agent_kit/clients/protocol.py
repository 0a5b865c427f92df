"""What a client's module provides. Only the type checker reads this."""

from __future__ import annotations

from typing import Any, ClassVar, Protocol

from agent_kit.clients import Decision, Event, HookSettings, SafetySettings
from agent_kit.project import Project


class Client(Protocol):
    """One exchange with a client: `read` its payload, then `reply`."""

    # The project's files that configure its hooks. The agent needs a person's yes to change them.
    settings_files: ClassVar[tuple[str, ...]]
    # Set in the agent's commands, if the client can give them a terminal. They approve nothing.
    agent_variable: ClassVar[str]
    # Whether it can ever put a hook's question to the person.
    can_ask: ClassVar[bool]
    # Whether the payload offers a call that could write. It is set even if `read` fails.
    offers_write: bool
    # Whether the session would run a call that a hook asks about. Likewise always set.
    takes_ask_for_yes: bool

    @staticmethod
    def recognises(payload: dict[str, Any]) -> bool:
        """Tell whether a payload that came through Claude Code's settings is this client's."""

    def read(self, data: bytes) -> list[Event]:
        """Return the events in a payload: none, one, or several where the client has fewer."""

    def reply(self, decision: Decision) -> str:
        """Return what the hook prints. Empty if there is nothing to say."""

    @staticmethod
    def safety_settings(project: Project) -> SafetySettings:
        """Read the person's rules on commands, which the kit obeys in what it runs itself."""


class DefaultClient(Client, Protocol):
    """The client that every install wires. The kit checks that wiring itself."""

    @staticmethod
    def hook_settings(data: bytes | None) -> HookSettings:
        """Read one of its settings files."""

    @staticmethod
    def personal_status_command() -> str:
        """Return the command of the person's own status line. Empty if they have none."""

    @staticmethod
    def sample_write(cwd: str, path: str) -> str:
        """Return a payload that offers the guard a write, to prove that it is wired."""
