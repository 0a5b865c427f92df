"""How each test stood after earlier runs, and what a new result changes."""

from __future__ import annotations

import re
import zlib

from agent_kit.testing.results import NOT_RUN, WHOLE, Result, enclosing_ids

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Literal

    from agent_kit.testing.state import HistoryState, HistoryStatus, StoredRecord

    # What the agent is told about a test. report.py has the words.
    Change = Literal[
        "",  # nothing
        "broken",  # it passed before, and fails
        "different",  # it is still broken, in another way
        "unknown",  # it fails, and there is no earlier run to compare with
        "new",  # it is new, and fails
        "not run",  # it has to run, and did not
        "gone",  # it was broken, and is no longer there
        "skipped",  # it passed before, and is skipped
        "flaky",  # it passed and failed on the same code
        "green",  # it did not pass before, and does
    ]

STEADY_STREAK = 5  # like results in a row after which a flaky test is believed again
# Line numbers, addresses, durations, temporary paths and dates.
_DIFFERS_BETWEEN_RUNS = r":\d+|0x[0-9a-f]+|[\d.]+ ?m?s\b|/(?:tmp|var/folders)/\S+|\d{4}-[\dT:+Z-]+"


class Record:
    """What the runs so far have shown of one test."""

    def __init__(
        self,
        status: HistoryStatus = "",
        file: str = "",
        must_pass: bool = False,
        failure_checksum: int = 0,
        streak: int = 0,
    ) -> None:
        self.status: HistoryStatus = status
        self.file = file
        self.must_pass = must_pass  # it has passed before
        self.failure_checksum = failure_checksum  # tells one way of failing from another
        self.streak = streak  # of a flaky test: passes in a row, or failures below zero

    def to_row(self) -> StoredRecord:
        return (self.status, self.file, self.must_pass, self.failure_checksum, self.streak)

    def is_owed(self) -> bool:
        """Tell whether the test must pass, and last failed or did not run."""
        return self.must_pass and self.status in ("broken", "not run")


def read_records(state: HistoryState) -> dict[str, Record]:
    return {test_id: Record(*row) for test_id, row in state.get("known", {}).items()}


def write_records(state: HistoryState, records: dict[str, Record]) -> None:
    state["known"] = {test_id: record.to_row() for test_id, record in records.items()}


def ids_with(records: dict[str, Record], *statuses: HistoryStatus) -> list[str]:
    return sorted(test_id for test_id, record in records.items() if record.status in statuses)


def failure_checksum(result: Result) -> int:
    """Return a checksum of the failure, less what differs from run to run."""
    stable_part = re.sub(_DIFFERS_BETWEEN_RUNS, "", result.detail)
    return zlib.crc32(stable_part.encode(errors="replace"))


def is_same_failure(old: Result, new: Result) -> bool:
    return old.status == "failed" and failure_checksum(old) == failure_checksum(new)


def previous_records(records: dict[str, Record], results: dict[str, Result]) -> dict[str, Record]:
    """Return how each of these tests stood. A file that does not load stands in for its tests."""
    must_pass_ids: set[str] = set()
    if any(results[test_id].status == "failed" for test_id in results.keys() - records.keys()):
        must_pass_ids = enclosing_ids(test_id for test_id in records if records[test_id].must_pass)

    previous = {}
    for test_id, result in results.items():
        if test_id in records:
            previous[test_id] = records[test_id]
        elif result.status == "failed" and test_id in must_pass_ids:
            previous[test_id] = Record("passed", must_pass=True)
        elif result.status == "passed" and _has_red_stand_in(test_id, records, results):
            previous[test_id] = Record("red")
        else:
            previous[test_id] = Record()
    return previous


def _has_red_stand_in(test_id: str, records: dict[str, Record], results: dict[str, Result]) -> bool:
    """One that fails still, such as a lint step, was not what kept the test from running."""
    names = [name for name in (test_id.partition("::")[0], WHOLE) if name not in results]
    return any(name in records and records[name].status == "red" for name in names)


def surprises(records: dict[str, Record], results: dict[str, Result], with_new: bool) -> list[str]:
    """Return the tests that turned green or red, which a second run should confirm."""
    turns = {("red", "passed"), ("broken", "passed"), ("passed", "failed")}
    if with_new:
        turns.add(("", "failed"))
    previous = previous_records(records, results)
    return [test for test in results if (previous[test].status, results[test].status) in turns]


def next_record(previous: Record, result: Result) -> Record:
    """Return a test's record after a new result."""
    record = Record(file=result.file, must_pass=previous.must_pass)
    if result.detail == NOT_RUN or (result.status == "skipped" and previous.is_owed()):
        record.status = "not run"
    elif result.status == "skipped" or result.status == "flaky":
        record.status = result.status
    elif previous.status == "flaky" and abs(_next_streak(previous, result)) < STEADY_STREAK:
        record.status = "flaky"
        record.streak = _next_streak(previous, result)
    elif result.status == "passed":
        record.status = "passed"
        record.must_pass = True
    elif previous.must_pass:
        record.status = "broken"
        record.failure_checksum = failure_checksum(result)
    else:
        record.status = "red"
    return record


def _next_streak(previous: Record, result: Result) -> int:
    if result.status == "passed":
        return max(previous.streak, 0) + 1
    return min(previous.streak, 0) - 1


def change_between(previous: Record, current: Record) -> Change:
    """Return what the agent should be told about a test, if anything."""
    if current.status == previous.status:
        if current.status == "broken" and current.failure_checksum != previous.failure_checksum:
            return "different"
        return ""
    if current.status == "broken" or current.status == "not run" or current.status == "flaky":
        return current.status
    if current.status == "passed" and previous.status in ("red", "broken", "not run", "flaky"):
        return "green"
    if current.status == "skipped" and previous.status == "passed":
        return "skipped"
    if current.status == "red" and not previous.status:
        return "new"
    return ""


def is_same_outcome(one: Result | None, other: Result, exactly: bool = True) -> bool:
    """Compare two outcomes. A message that differs from run to run is compared by its place."""
    if one is None:
        return False
    if other.status == "flaky":
        return one.status == "failed" and is_same_failure(one, other)
    if one.status != "failed" or other.status != "failed":
        return one.status == other.status
    if exactly:
        return is_same_failure(one, other)
    return one.failure == other.failure and _place(one) == _place(other)


def _place(result: Result) -> str:
    return result.detail.partition(": ")[0]
