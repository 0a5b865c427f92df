"""What is kept of earlier test runs. Hooks import this, so it must stay cheap."""

from __future__ import annotations

import os

from agent_kit.project import Project
from agent_kit.store import NUMBER, StateFile

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Literal, TypedDict

    from agent_kit.store import Shape

    HistoryStatus = Literal[
        "",  # no run has seen the test
        "passed",
        "skipped",
        "flaky",
        "not run",  # though it has to
        "broken",  # it fails, and must pass
        "red",  # it fails, and has never passed
    ]
    # The fields of a history.Record in order. A row keeps the file small for thousands of tests.
    StoredRecord = tuple[HistoryStatus, str, bool, int, int]

    class HistoryState(TypedDict, total=False):
        known: dict[str, StoredRecord]  # by test id
        edited: list[str]  # the files edited since a run last saw every test
        command: str  # the test command that the keys below describe
        seen_all: bool  # whether a run has seen every test
        seconds: float | None  # what the whole suite takes
        file_seconds: dict[str, float]  # what each test file takes
        is_too_slow: bool  # an automatic run has timed out, so no more are tried
        rewritten: list[str]  # source or committed files that changed during the last run
        since_turn: int  # the journal's turn in which the first of `edited` was noted


_SHAPES: dict[str, Shape] = {
    "known": {str: [str, str, bool, int, int]},
    "edited": [str],
    "seconds": (*NUMBER, type(None)),
    "file_seconds": {str: NUMBER},
    "rewritten": [str],
    "since_turn": int,
}


def history_file(name: str) -> StateFile[HistoryState]:
    """Return the file that holds a suite's history, by the suite's `state_name`."""
    return StateFile(name, _SHAPES)


def latest_outcomes(project: Project, since: float) -> dict[str, tuple[bool, str]]:
    """Return whether each test last passed, and its file, for the suites run since a time."""
    outcomes = {}
    for name in os.listdir(project.state) if os.path.isdir(project.state) else ():
        is_history = name.startswith("tests") and name.endswith(".json")
        if is_history and os.path.getmtime(f"{project.state}/{name}") >= since:
            records = history_file(name.removesuffix(".json")).load(project).get("known", {})
            for test_id, (status, file, *_) in records.items():
                outcomes[test_id] = (status == "passed", file)
    return outcomes
