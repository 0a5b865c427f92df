"""The result of one test, and how test ids nest. Gates import this, so it must stay cheap."""

from __future__ import annotations

import re

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable
    from typing import Literal

    # A test is flaky once a second run on the same code disagrees with the first.
    Status = Literal["passed", "failed", "skipped", "flaky"]

WHOLE = "the test command"  # the id that stands for a run in which no single test can be named
NOT_RUN = "It is locked, and did not run."  # the detail of such a failure


class Result:
    """What became of one test in one run."""

    def __init__(
        self, status: Status, file: str = "", detail: str = "", seconds: float = 0
    ) -> None:
        self.status: Status = status
        self.file = file  # from the project's root; empty if the runner does not say
        self.detail = detail  # of a failure: the line and the assertion
        self.seconds = seconds

    def __repr__(self) -> str:
        return f"Result({self.status!r}, {self.file!r}, {self.detail!r}, {self.seconds!r})"

    def with_file(self, file: str) -> Result:
        return Result(self.status, file, self.detail, self.seconds)

    def with_detail(self, detail: str) -> Result:
        return Result(self.status, self.file, detail, self.seconds)

    def as_flaky(self) -> Result:
        return Result("flaky", self.file, self.detail, self.seconds)


def ids_with_status(results: dict[str, Result], status: Status) -> set[str]:
    return {test_id for test_id, result in results.items() if result.status == status}


def enclosing_ids(test_ids: Iterable[str]) -> set[str]:
    """Return these ids, and all that hold one: its file, its class, its name less parameters."""
    enclosing: set[str] = set()
    for test_id in test_ids:
        enclosing.update((WHOLE, test_id))
        for separator in re.finditer(r"::|[\[/]", test_id):
            enclosing.add(test_id[: separator.start()])
    return enclosing
