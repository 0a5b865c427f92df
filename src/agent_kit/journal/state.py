"""What the journal and the watch keep between hooks, apart from the checkpoint and the history."""

from __future__ import annotations

from agent_kit.store import NUMBER, StateFile

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Literal, TypedDict

    from agent_kit.guard.paths import Scope
    from agent_kit.journal.records import Record

    # "command" is one of the agent's. "other" is a person or a background job.
    Author = Literal["command", "git", "other"]
    Description = Literal[
        "created", "changed", "deleted", "changed, no copy was kept", "deleted, no copy was kept"
    ]

    class _RequiredOfChange(TypedDict):
        was: Record | None  # how the path stood before; None if it was not there
        by: Author
        at: float  # when the watch saw it

    class FileChange(_RequiredOfChange, total=False):
        news: Description  # present until the watch has reported it
        during: list[str]  # the ids of commands that were taken to be over, but may have made it

    class _RequiredOfCall(TypedDict):
        at: float  # when it began
        owner: list[str]  # the ids of its session and its subagent
        proposed: list[str]  # the guarded paths that the person agreed it may change

    class RunningCall(_RequiredOfCall, total=False):
        title: str  # the command, or the tool's name
        edits: list[str]  # the only paths that it writes, if it is an edit and not a command
        overwrites: list[str]  # the files that it was seen to replace whole
        is_kits: bool  # the kit runs it for the agent: a formatter, or the tests

    class Turn(TypedDict):
        number: int
        steps: int  # how many entries of the history it has
        prompt: str  # how it began

    class WatchState(TypedDict, total=False):
        scope: Scope  # what was guarded at the last sweep
        running: dict[str, RunningCall]  # by the call's id
        changes: dict[str, FileChange]  # to guarded files, by path
        background: bool  # whether a job of the agent's may still be running
        detached: bool  # whether it is one that the client does not follow, as with `&`
        rescued: bool  # set until the person is told that the record was lost
        turns: dict[str, Turn]  # each session's latest
        unchecked: dict[str, list[str]]  # what commands changed since the last batch, by owner
        undone: list[str]  # paths that the person took back, until the agent is told
        discards: list[str]  # notices of lost work, until they are given


_SCOPE = {"protected": [str], "allowed": [str], "locked": [str]}
RECORD = ([int, int, int, int, str], type(None))
WATCH: StateFile[WatchState] = StateFile(
    "watch",
    {
        "scope": _SCOPE,
        "running": {str: {"at": NUMBER, "owner": [str, str], "proposed": [str]}},
        "changes": {str: {"at": NUMBER, "by": str, "was": RECORD}},
        "turns": {str: {"number": int, "steps": int, "prompt": str}},
        "unchecked": {str: [str]},
        "discards": [str],
        "undone": [str],
    },
)
