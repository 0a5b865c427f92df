"""What the guard sees in a call, and what it decides."""

from __future__ import annotations

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Literal

    from agent_kit.clients import Verdict
    from agent_kit.shell.state import State


class Finding:
    def __init__(self) -> None:
        self.verdict: Verdict = ""
        self.reason = ""
        self.path = ""  # what was refused
        self.entry = ""  # the entry or rule that refused it
        self.lesson = ""  # for NOTES.md, should this keep happening
        self.writes: dict[str, bool] = {}  # each path, and whether all below it goes too
        self.cwd = ""  # where the call starts
        self.shell: State | None = None  # all that the reader saw in a command
        self.reads_only = False
        self.proposed: list[str] = []  # guarded paths that change only if the person agrees
        self.overwrites: list[str] = []  # the project's paths whose content it would destroy
        self.at_risk: list[str] = []  # the files there that the journal has yet to copy
        self.worth_copying: list[str] = []  # likewise, but output that is not worth a question
        self.warnings: list[str] = []  # for the agent; the call still runs
        self.notices: list[str] = []  # for the person
        self.error: Exception | None = None  # what cut the evaluation short

    def refuse(
        self, verdict: Literal["ask", "deny"], reason: str, path: str = "", entry: str = ""
    ) -> None:
        """Stop the call. A denial outranks a question, and the first reason of each kind stands."""
        if self.verdict not in ("deny", verdict):
            self.verdict = verdict
            self.reason = reason
            self.path = path
            self.entry = entry

    def allow(self, reason: str) -> None:
        """Spare the person a permission prompt, unless something has refused the call."""
        if not self.verdict:
            self.verdict = "allow"
            self.reason = reason
