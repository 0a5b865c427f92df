"""The agent's edits for which the person has had no receipt yet. Every stop imports this."""

from __future__ import annotations

from agent_kit.project import Project
from agent_kit.store import StateFile

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Collection
    from typing import TypedDict

    from agent_kit.testing.project_tests import ProjectTests
    from agent_kit.verify.change import Change

    class Edits(TypedDict):
        turn: int  # the journal's, in which the first was made
        files: list[str]

    class UnreportedState(TypedDict, total=False):
        sessions: dict[str, Edits]


MAX_SESSIONS = 20
UNREPORTED: StateFile[UnreportedState] = StateFile(
    "unreported", {"sessions": {str: {"turn": int, "files": [str]}}}
)


def note(project: Project, session: str, files: list[str]) -> None:
    from agent_kit.journal import history

    with UNREPORTED.locked(project) as state:
        sessions = state.setdefault("sessions", {})
        edits = sessions.pop(session, None)
        if not edits:
            edits = {"turn": history.current_turn(project, session), "files": []}
        edits["files"] = sorted({*edits["files"], *files})
        sessions[session] = edits
        for oldest in list(sessions)[:-MAX_SESSIONS]:
            del sessions[oldest]


def by_session(project: Project) -> dict[str, Edits]:
    return UNREPORTED.load(project).get("sessions", {})


def forget(project: Project, files: Collection[str]) -> None:
    """Note that the person has been told of the edits to these files."""
    with UNREPORTED.locked(project) as state:
        sessions = state.get("sessions", {})
        for session, edits in list(sessions.items()):
            edits["files"] = [file for file in edits["files"] if file not in files]
            if not edits["files"]:
                del sessions[session]


def as_change(tests: ProjectTests, edits: Edits) -> Change | None:
    """Return the edits as a change, whose bench the caller closes. None if that is not known."""
    from agent_kit.testing.old_trees import BeforeEdits
    from agent_kit.verify.change import Change

    now = tests.snapshot()
    if not now.tree:
        return None
    before = BeforeEdits(tests.project, now.tree, set(edits["files"]), edits["turn"])
    if not before.tree:
        return None
    bench = tests.bench(now)
    bench.changed_since = before.since
    return Change(tests, bench, before.tree)
