"""How each test stood after earlier runs, and what a new result changes."""

from __future__ import annotations

import re
import zlib
from typing import NamedTuple

from agent_kit.testing.runners import NOT_RUN, WHOLE, Result, holders

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

STEADY = 5  # like results in a row after which a flaky test is believed again


class Record(NamedTuple):
    # passed, skipped, flaky, "not run" (though it has to), broken (fails, and must pass) or red
    # (fails, and never passed). Empty for a test that has not been seen.
    standing: str = ""
    file: str = ""
    must_pass: bool = False
    failure: int = 0  # tells one way of failing from another
    streak: int = 0  # of a flaky test: passes in a row, or failures below zero


def load(state: dict[str, Any]) -> dict[str, Record]:
    return {name: Record(*row) for name, row in state.get("known", {}).items()}


def having(known: dict[str, Record], *standings: str) -> list[str]:
    return sorted(name for name, record in known.items() if record.standing in standings)


def failure_of(result: Result) -> int:
    """A checksum of the failure, less what differs from run to run."""
    gist = re.sub(r":\d+|0x[0-9a-f]+|[\d.]+ ?m?s\b|/tmp/\S+|\d{4}-[\dT:+Z-]+", "", result.detail)
    return zlib.crc32(gist.encode(errors="replace"))


def earlier(known: dict[str, Record], results: dict[str, Result]) -> dict[str, Record]:
    """How each test stood before. A file that does not load stands in for its tests."""
    new = {name: result.status for name, result in results.items() if name not in known}
    needed = (name for name, record in known.items() if record.must_pass)
    holding = holders(needed) if "failed" in new.values() else ()
    found = {name: known.get(name, Record()) for name in results}
    for name, status in new.items():
        outer = (known.get(each, Record()).standing for each in (name.partition("::")[0], WHOLE))
        if status == "failed" and name in holding:
            found[name] = Record("passed", must_pass=True)
        elif status == "passed" and "red" in outer:
            found[name] = Record("red")
    return found


def surprising(known: dict[str, Record], results: dict[str, Result]) -> bool:
    """Whether a test turned green or red, which a second run should confirm."""
    turns = {("red", "passed"), ("broken", "passed"), ("passed", "failed")}
    return any(
        (was.standing, results[name].status) in turns and results[name].detail != NOT_RUN
        for name, was in earlier(known, results).items()
    )


def advance(was: Record, result: Result) -> tuple[Record, str]:
    """A test's new record, and the kind of news that is, if any."""
    now = Record(result.status, result.file, was.must_pass)
    hidden = result.status == "skipped" and was.must_pass and was.standing in ("broken", "not run")
    if hidden or result.detail == NOT_RUN:
        return now._replace(standing="not run"), "" if was.standing == "not run" else "not run"
    if result.status == "skipped":
        return now, "skipped" if was.standing == "passed" else ""
    if result.status == "flaky":
        return now, "" if was.standing == "flaky" else "flaky"
    if was.standing == "flaky":
        streak = max(was.streak, 0) + 1 if result.status == "passed" else min(was.streak, 0) - 1
        if abs(streak) < STEADY:
            return now._replace(standing="flaky", streak=streak), ""
    if result.status == "passed":
        turned = was.standing in ("red", "broken", "not run", "flaky")
        return now._replace(must_pass=True), "green" if turned else ""
    if not was.must_pass:
        return now._replace(standing="red"), "" if was.standing else "new"
    now = now._replace(standing="broken", failure=failure_of(result))
    if was.standing != "broken":
        return now, "broken"
    return now, "" if now.failure == was.failure else "different"
