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
        start: str  # the tree that it started from; empty with no repository
        work: str  # the same with its work so far
        commit: str
        is_displaced: bool  # by another session's task, so its own session may still be at it
        is_told: bool  # whether that session has been told so

    class Aside(TypedDict, total=False):
        entries: list[Entry]


_ENTRY = {
    "run": dict,
    "at": NUMBER,
    "start": str,
    "work": str,
    "commit": str,
    "is_displaced": bool,
    "is_told": bool,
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


def add(project: Project, run: Run, work: str, is_displaced: bool) -> None:
    entry: Entry = {
        "run": encode(run),
        "at": time.time(),
        "start": run.baselines.start_tree,
        "work": work,
        "commit": work and trees.head(project),
        "is_displaced": is_displaced,
        "is_told": False,
    }
    _save(project, [entry, *entries(project)])


def remove(project: Project, run_id: str) -> None:
    _save(project, [entry for entry in entries(project) if entry["run"].get("id") != run_id])


def displaced_from(project: Project, session: str) -> Entry | None:
    """Return the run that a session may still be working on."""
    for entry in entries(project):
        if entry["is_displaced"] and entry["run"].get("session") == session:
            return entry
    return None


def note_more_work(project: Project, run_id: str, work: str) -> None:
    kept = entries(project)
    for entry in kept:
        if entry["run"].get("id") == run_id:
            entry.update({"work": work, "at": time.time(), "is_told": True})
    _save(project, kept)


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
