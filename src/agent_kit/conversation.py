"""What the kit remembers of one conversation, mostly so that it says each thing once."""

from __future__ import annotations

from agent_kit.project import Project
from agent_kit.store import LockedState, StateFile

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any, Literal, TypedDict

    class ConversationState(TypedDict, total=False):
        context: int | None  # the level of the last warning about its size
        window: int  # the model's limit, in tokens
        instructions: dict[str, str]  # each instructions file, as the agent knows it
        errors: str | None  # the faults in the policy that were last named
        typed: list[str] | None  # the command that the person last typed, and its prompt's id
        turn: Literal["worked"] | None  # set while this turn has changed something
        tests_off: bool | None  # whether the agent knows that the person turned them off
        delivery: str  # of the last event of a kind; the key ends in that kind
        held: list[str] | None  # for the agent, from an event that could not tell it
        relayed: str  # the last turn in which the agent was asked to pass on a message
        gaps: list[str]  # what was last reported as unproven
        rules: str  # the broken rules that were last reported at a stop
        tests: str  # the last summary of a suite; the key ends in its name and a subagent's id
        formatter: str  # likewise, why a formatter last could not be run
        checks: list[str] | None  # likewise, the lint findings that the agent has heard of

    Topic = Literal[
        "context",
        "window",
        "instructions",
        "errors",
        "typed",
        "turn",
        "delivery",
        "held",
        "relayed",
        "rules",
        "tests",
        "tests_off",
        "formatter",
        "checks",
    ]


def file_name(session: str) -> str:
    """Return a safe name for a conversation's files."""
    safe = "".join(char for char in session if char.isalnum() or char in "-_")
    return f"session-{safe[:100]}"


class Conversation:
    def __init__(self, project: Project, session: str) -> None:
        self.project = project
        self.file: StateFile[ConversationState] = StateFile(
            file_name(session), {"context": int, "window": int, "instructions": {str: str}}
        )

    def load(self) -> ConversationState:
        return self.file.load(self.project)

    def locked(self) -> LockedState[ConversationState]:
        return self.file.locked(self.project)

    def update(self, topic: Topic, value: object, whose: str = "") -> bool:
        """Store a value, and return whether it differs from the one before."""
        key = topic + whose
        if self.load().get(key) == value:
            return False
        state: Any
        with self.locked() as state:
            has_changed: bool = state.get(key) != value
            state[key] = value
        return has_changed

    def mark_worked(self) -> None:
        """Note that this turn changed something, so that its stop is checked."""
        self.update("turn", "worked")

    def has_worked(self) -> bool:
        return bool(self.load().get("turn"))
