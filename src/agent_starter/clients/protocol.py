"""What the installer needs to know of a client other than Claude Code."""

from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Protocol

from agent_starter import json_text
from agent_starter.lock import Entry


@dataclass(frozen=True)
class SampleCall:
    """A call as a client describes it to a hook."""

    tool: str  # what a hook's matcher has to name
    payload: json_text.Object


class Guard(Protocol):
    """How a client asks the guard, so that doctor can ask it the same way."""

    guard_event: str  # the event before a tool call

    def sample_write(self, project: Path, path: str) -> SampleCall:
        """Return a call that would write to a file of the project."""

    def sample_command(self, project: Path, command: str) -> SampleCall:
        """Return a call that would run a shell command."""

    def is_refusal(self, reply: json_text.Object) -> bool:
        """Return whether the hook's reply stops the call."""


class Hooks(Guard, Protocol):
    """How a client runs the kit's hooks."""

    title: str  # the client's name in a sentence
    file: str  # shaped like "hooks" in settings.json, and shared with the user's own hooks
    windows_command_key: str  # a handler's key for its command on Windows
    trust_warning: str  # what a person must know before the hooks run; may be empty
    trust_remedy: str


class Client(Protocol):
    """A module in this package. The template is for Claude Code; the rest is made from it."""

    NAME: str  # the value of --agent
    DESCRIPTION: str  # for the help of --agent
    TOP_LEVEL: tuple[str, ...]  # the files and folders that it adds to the project's root

    @property
    def HOOKS(self) -> Hooks | None:
        """None for a client that runs no hooks."""

    def make_files(self, kit: Mapping[str, bytes]) -> dict[str, bytes]:
        """Return the client's files, by path, made from the rendered kit's."""

    def why_skipped(self, target: Path, path: str, planned: Mapping[str, Entry]) -> str:
        """Return why one of the client's files must not be written, if it must not."""

    def find_rival(self, target: Path, path: str) -> str | None:
        """Return a file of the user's that creating `path` would hide, if there is one."""
