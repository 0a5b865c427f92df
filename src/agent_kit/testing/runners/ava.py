"""AVA, which is asked to print TAP."""

from __future__ import annotations

from agent_kit.testing.results import Result
from agent_kit.testing.runners import tap
from agent_kit.testing.runners.javascript import JavaScriptRunner

_DROPPED = ("--tap", "-t", "--verbose", "-v", "--watch", "-w", "--fail-fast")
_UPDATES = ("--update-snapshots", "-u")


class Ava(JavaScriptRunner):
    command_pattern = r"(?<![\w./-])ava"
    agent_commands = ("ava",)

    def arguments(self, configured: list[str], files: list[str] | None) -> list[str]:
        kept = [word for word in configured if word not in (*_DROPPED, *_UPDATES)]
        return [*kept, "--tap", "--no-fail-fast"]

    def read_results(self, output: str) -> dict[str, Result]:
        return tap.read(output, self.root)
