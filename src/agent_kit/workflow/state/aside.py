"""The runs of a worktree that are set aside, newest first. Whoever changes them holds the lock."""

from __future__ import annotations

import os
import time

from agent_kit import open_runs
from agent_kit.journal import trees
from agent_kit.project import Project
from agent_kit.store import NUMBER, STALE_SECONDS, StateFile
from agent_kit.workflow.state.run import Run
from agent_kit.workflow.state.stored_form import decode, encode

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import TypedDict

    from agent_kit.workflow.state.stored_form import StoredRun

    class Entry(TypedDict):
        run: StoredRun
        at: float
        tree: str  # the working tree at that time; empty with no repository
        commit: str
        is_displaced: bool  # by another session's task, so its own session may still be at it
        own_files: list[str]  # what that session has gone on to edit

    class Aside(TypedDict, total=False):
        entries: list[Entry]


_ENTRY = {
    "run": dict,
    "at": NUMBER,
    "tree": str,
    "commit": str,
    "is_displaced": bool,
    "own_files": [str],
}
ASIDE: StateFile[Aside] = StateFile(open_runs.ASIDE_NAME, {"entries": [_ENTRY]})


def entries(project: Project) -> list[Entry]:
    """Return those that are recent. An old one would keep every snapshot from being pruned."""
    stored = ASIDE.load(project).get("entries", [])
    return [entry for entry in stored if entry["at"] > time.time() - STALE_SECONDS]


def runs(project: Project) -> list[Run]:
    return [run for entry in entries(project) if (run := decode(entry["run"]))]


def find(project: Project, run_id: str) -> Entry:
    return next(entry for entry in entries(project) if entry["run"].get("id") == run_id)


def add(project: Project, run: Run, tree: str, is_displaced: bool) -> None:
    entry: Entry = {
        "run": encode(run),
        "at": time.time(),
        "tree": tree,
        "commit": tree and trees.head(project),
        "is_displaced": is_displaced,
        "own_files": [],
    }
    _save(project, [entry, *entries(project)])


def remove(project: Project, run_id: str) -> None:
    _save(project, [entry for entry in entries(project) if entry["run"].get("id") != run_id])


def note_own_files(project: Project, session: str, files: list[str]) -> Run | None:
    """Count a session's edits to its displaced run. Return the run, if they are the first."""
    kept = entries(project)
    for entry in kept:
        if entry["is_displaced"] and entry["run"].get("session") == session:
            is_first = not entry["own_files"]
            entry["own_files"] = sorted({*entry["own_files"], *files})
            _save(project, kept)
            return decode(entry["run"]) if is_first else None
    return None


def note_moved_on(project: Project, session: str) -> None:
    """Note that a session's further edits are for another task."""
    kept = entries(project)
    for entry in kept:
        if entry["run"].get("session") == session:
            entry["is_displaced"] = False
    _save(project, kept)


def _save(project: Project, kept: list[Entry]) -> None:
    if kept:
        ASIDE.save(project, {"entries": kept})
    elif os.path.exists(ASIDE.path(project)):
        ASIDE.remove(project)
