"""What is kept of earlier test runs. Hooks import this, so it must stay cheap."""

from __future__ import annotations

from agent_kit.project import Project
from agent_kit.store import NUMBER, StateFile

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Literal, TypedDict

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
        timed_out: bool  # whether the last run of the whole suite did


TEST_HISTORY: StateFile[HistoryState] = StateFile(
    "tests",
    {
        "known": {str: [str, str, bool, int, int]},
        "edited": [str],
        "seconds": (*NUMBER, type(None)),
        "file_seconds": {str: NUMBER},
    },
)


def latest_outcomes(project: Project) -> dict[str, tuple[bool, str]]:
    """Return, for each known test id, whether it last passed and which file it is in."""
    records = TEST_HISTORY.load(project).get("known", {})
    return {test_id: (status == "passed", file) for test_id, (status, file, *_) in records.items()}
