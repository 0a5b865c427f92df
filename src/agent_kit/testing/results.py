"""The result of one test, and how test ids nest. Gates import this, so it must stay cheap."""

from __future__ import annotations

import re

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable, Sequence
    from typing import Any, Literal

    # A test is flaky once a second run on the same code disagrees with the first.
    Status = Literal["passed", "failed", "skipped", "flaky"]
    Failure = Literal[
        "",  # the test did not fail
        "behaviour",  # an assertion failed, or the product's own code raised an error
        "missing",  # the test's own line asked for a name, module or fixture that is not there
        "load",  # the tests did not compile or load, or the run never reached them
        "placeholder",  # the test fails whatever the product does, as `assert False` does
    ]

WHOLE = "the test command"  # the id that stands for a run in which no single test can be named
NOT_RUN = "It is locked, and did not run."  # the detail of such a failure
_WORST_LAST = ("skipped", "passed", "flaky", "failed")


class Result:
    """What became of one test in one run."""

    def __init__(
        self,
        status: Status,
        file: str = "",
        detail: str = "",
        seconds: float = 0,
        failure: Failure = "",
        is_inline: bool = False,
    ) -> None:
        self.status: Status = status
        self.file = file  # from the folder that the command runs in; empty if it is not known
        self.detail = detail  # of a failure: the line and the assertion
        self.seconds = seconds
        self.failure: Failure = failure
        self.is_inline = is_inline  # the test is in a file of the product, as a doctest is

    def __repr__(self) -> str:
        return f"Result{tuple(self.to_row())!r}"

    def to_row(self) -> list[object]:
        """Return the fields as a list, to be stored as JSON."""
        return [self.status, self.file, self.detail, self.seconds, self.failure, self.is_inline]

    @staticmethod
    def from_row(row: Sequence[Any]) -> Result:
        """Return the result that was stored. Earlier kits stored only the first two fields."""
        return Result(*row)

    def replace(self, **changes: Any) -> Result:
        """Return a copy in which the named fields differ."""
        return Result(**{**vars(self), **changes})

    def with_file(self, file: str) -> Result:
        return self.replace(file=file)

    def with_detail(self, detail: str) -> Result:
        return self.replace(detail=detail)

    def as_flaky(self) -> Result:
        return self.replace(status="flaky")


def add_test(results: dict[str, Result], test_id: str, result: Result) -> None:
    """Add a test. If another has its name, it is numbered, so add them in their file's order."""
    unique_id = test_id
    count = 1
    while unique_id in results:
        count += 1
        unique_id = f"{test_id} ({count})"
    results[unique_id] = result


def without_number(test_id: str) -> str:
    """Return an id as it was before `add_test` numbered it."""
    return re.sub(r" \(\d+\)$", "", test_id)


def function_of(test_id: str) -> str:
    """Return an id less its case: parameters, a data set or a subtest."""
    place, separator, name = without_number(test_id).partition("::")
    name = re.split(r"\[| with data set", name)[0]
    if " " not in name:  # a title may have a slash of its own
        name = name.partition("/")[0]
    return place + separator + name


def renamed_cases(before: dict[str, Result], after: dict[str, Result]) -> set[str]:
    """Return the old and new ids of cases that only have other ids, as where one holds the time."""

    def by_function(own: dict[str, Result], other: dict[str, Result]) -> dict[str, list[str]]:
        cases: dict[str, list[str]] = {}
        for test_id in own.keys() - other.keys():
            cases.setdefault(function_of(test_id), []).append(test_id)
        return cases

    come = by_function(after, before)
    renamed: set[str] = set()
    for function, gone in by_function(before, after).items():
        new_ids = come.get(function, [])
        old_statuses = sorted(before[test_id].status for test_id in gone)
        if old_statuses == sorted(after[test_id].status for test_id in new_ids):
            renamed.update(gone, new_ids)
    return renamed


def add_repeat(results: dict[str, Result], test_id: str, result: Result) -> None:
    """Add a test that may have run already, as under another Python. Its worst result counts."""
    earlier = results.get(test_id)
    if not earlier or _WORST_LAST.index(result.status) > _WORST_LAST.index(earlier.status):
        results[test_id] = result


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


def holders_of(test_id: str) -> list[str]:
    """Return the ids that hold a test, innermost first, less the whole suite's."""
    return sorted(enclosing_ids([test_id]) - {test_id, WHOLE}, key=len, reverse=True)
