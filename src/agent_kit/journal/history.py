"""Every change that a sweep has seen, oldest first: one line of JSON for each step of a turn."""

from __future__ import annotations

import json
import os
import time

from agent_kit import store
from agent_kit.files import read_bytes, write_bytes
from agent_kit.journal import copies
from agent_kit.journal.state import RECORD, WATCH
from agent_kit.project import Project

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Literal, TypedDict

    from agent_kit.journal.records import Change
    from agent_kit.journal.state import Turn, WatchState

    # "unsure" is a change between calls while a job of the agent's may have been running.
    Actor = Literal["agent", "other", "git", "unsure", "undo"]

    class Head(TypedDict):
        branch: str  # empty if it is detached
        commit: str  # empty before the first
        merging: list[str]  # commits that are half merged

    class _RequiredOfEntry(TypedDict):
        turn: int
        step: int
        at: float
        by: Actor
        prompt: str  # how the turn began
        title: str  # the call that made it, if one did
        files: dict[str, Change]

    class Entry(_RequiredOfEntry, total=False):
        session: str
        head: list[Head]  # before and after, if it moved
        moved_by: int  # for git's own changes, the step that moved HEAD
        refs: dict[str, list[str]]  # each branch or tag before and after; empty if absent
        lost_refs: list[str]  # those of them whose commits nothing leads to now
        stashes: dict[str, str]  # those that it dropped: each one's message, by commit
        stash_order: list[str]  # all the stashes before, newest first
        new_stashes: list[str]
        pack: str  # a copy that holds the commits which nothing else leads to now
        staged: dict[str, list[str]]  # each path in the index before and after; empty as in HEAD
        is_discard: bool  # it threw away work that the agent did not write


UNDO_SESSION = "undo"  # each undo is a turn of its own
MAX_PROMPT = 200
MAX_SESSIONS = 50
_SHAPE = {
    "turn": int,
    "step": int,
    "at": store.NUMBER,
    "by": str,
    "prompt": str,
    "title": str,
    "files": {str: [RECORD, RECORD]},
}


def begin_turn(project: Project, state: WatchState, session: str, prompt: str) -> Turn:
    turns = state.setdefault("turns", {})
    numbers = [turn["number"] for turn in turns.values()]
    if not numbers:  # the state may have been lost, and the history not
        numbers = [entry["turn"] for entry in read(project)]
    turns.pop(session, None)
    turns[session] = {
        "number": max(numbers, default=0) + 1,
        "steps": 0,
        "prompt": prompt[:MAX_PROMPT],
    }
    for oldest in list(turns)[:-MAX_SESSIONS]:
        del turns[oldest]
    return turns[session]


def new_entry(project: Project, state: WatchState, session: str, by: Actor, title: str) -> Entry:
    """Return an entry that is the next step of the session's turn, or with none, of the latest."""
    turns = state.get("turns", {})
    conversations = [key for key in turns if key != UNDO_SESSION]
    if not session and conversations:
        session = conversations[-1]
    turn = turns.get(session) or begin_turn(project, state, session, "")
    turn["steps"] += 1
    return {
        "turn": turn["number"],
        "step": turn["steps"],
        "at": time.time(),
        "by": by,
        "session": session,
        "prompt": turn["prompt"],
        "title": title,
        "files": {},
    }


def latest_turn(project: Project) -> int:
    """Return the number of the turn that began last."""
    turns = WATCH.load(project).get("turns", {})
    return max((turn["number"] for turn in turns.values()), default=0)


def current_turn(project: Project, session: str) -> int:
    """Return the number of a session's turn. For one that has none, it is the latest."""
    turn = WATCH.load(project).get("turns", {}).get(session)
    return turn["number"] if turn else latest_turn(project)


def step_name(entry: Entry) -> str:
    return f"{entry['turn']}.{entry['step']}"


def append(project: Project, entries: list[Entry]) -> None:
    with open(os.open(_path(project), os.O_CREAT | os.O_WRONLY | os.O_APPEND, 0o600), "wb") as file:
        file.write(_as_lines(entries))


def replace(project: Project, entries: list[Entry]) -> None:
    write_bytes(_path(project), _as_lines(entries))


def read(project: Project) -> list[Entry]:
    """Return the entries. A line that a kill cut short is left out."""
    entries = []
    for line in (read_bytes(_path(project), wait=True) or b"").splitlines():
        try:
            entry = json.loads(line)
        except ValueError:
            continue
        if store.fits(entry, _SHAPE):
            entries.append(entry)
    return entries


def authors_since(project: Project, start: float) -> dict[str, set[Actor]]:
    """Return who has changed each path since a time."""
    authors: dict[str, set[Actor]] = {}
    for entry in read(project):
        if entry["at"] >= start:
            for name in entry["files"]:
                authors.setdefault(name, set()).add(entry["by"])
    return authors


def _as_lines(entries: list[Entry]) -> bytes:
    # The break comes first, so that a line which was cut short cannot spoil the next.
    return "".join(f"\n{json.dumps(entry)}" for entry in entries).encode()


def _path(project: Project) -> str:
    return copies.journal_path(project, "history")
