"""What the watch keeps between hooks."""

from __future__ import annotations

from agent_kit.store import NUMBER, StateFile

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Literal, TypedDict

    from agent_kit.guard.paths import Scope
    from agent_kit.journal.snapshot import Record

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

    class RunningCommand(TypedDict):
        at: float  # when it began
        owner: list[str]  # the ids of its session and its subagent
        proposed: list[str]  # the paths that the person agreed it may change

    class GitPosition(TypedDict):
        log: int  # the size of HEAD's reflog, in bytes
        merging: list[str]  # commits that are half merged

    class WatchState(TypedDict, total=False):
        scope: Scope  # what the snapshot covers
        leaving: Scope  # the scope before, until the snapshot of the new one is saved
        git: GitPosition  # at the last sweep
        running: dict[str, RunningCommand]  # by the call's id
        changes: dict[str, FileChange]  # by path
        background: bool  # whether a job of the agent's may still be running
        rescued: bool  # set until the person is told that the record was lost


_SCOPE = {"protected": [str], "allowed": [str], "locked": [str]}
_RECORD = [int, int, int, int, str]
WATCH: StateFile[WatchState] = StateFile(
    "watch",
    {
        "scope": _SCOPE,
        "leaving": _SCOPE,
        "git": {"log": int, "merging": [str]},
        "running": {str: {"at": NUMBER, "owner": list, "proposed": [str]}},
        "changes": {str: {"at": NUMBER, "by": str, "was": (_RECORD, type(None))}},
    },
)
