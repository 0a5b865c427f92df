"""What the real tree has shown of the code as it stands."""

from __future__ import annotations

import re
from functools import cached_property

from agent_kit.testing import related
from agent_kit.testing.ledger import Ledger
from agent_kit.testing.results import WHOLE, Result
from agent_kit.testing.selection import QUICK_SECONDS
from agent_kit.testing.state import history_file
from agent_kit.testing.suites import ProjectSuite
from agent_kit.verify.change import Change
from agent_kit.verify.code.outline import Definition

Results = dict[str, Result]


class Standing:
    """One suite's results. `files` are those that were run, or None for all."""

    def __init__(self, results: Results, files: list[str] | None = None) -> None:
        self.results = results
        self.files = files

    def covers(self, file: str) -> bool:
        """Tell whether a file's tests would be among the results, if they run at all."""
        has_failed_whole = WHOLE in self.results and self.results[WHOLE].status == "failed"
        names_files = not self.results or any(self.by_file.keys() - {""})
        is_asked = self.files is None or file in self.files
        return is_asked and names_files and not has_failed_whole and file not in self.results

    @cached_property
    def by_file(self) -> dict[str, Results]:
        by_file: dict[str, Results] = {}
        for test_id, result in self.results.items():
            by_file.setdefault(result.file, {})[test_id] = result
        return by_file

    def results_of(self, test: Definition) -> Results:
        """Return the results that are, or may be, of a test in the source."""
        in_file = self.by_file.get(test.outline.file, {})
        pattern = id_pattern(test)
        return {test_id: result for test_id, result in in_file.items() if pattern.search(test_id)}


Standings = dict[ProjectSuite, Standing]


def id_pattern(test: Definition) -> re.Pattern[str]:
    """Return what a test's ids look like. A title may have gaps that each case fills in."""
    has_title = f'"{test.name}"' in test.statement.words
    if not has_title and test.outline.language != "javascript":
        return re.compile(rf"::{re.escape(test.name)}(?![a-zA-Z\d]|_[a-zA-Z])")
    if not has_title:
        return re.compile("")  # it is worked out as the file runs
    pieces = re.split(r"%[a-zA-Z#%]|[$#]\{[^}]*\}|\$[\w.]+|\\.", test.name)
    return re.compile(
        ".*".join(re.escape(piece.strip()).replace(r"\ ", "[ _]+") for piece in pieces)
    )


def from_ledger(change: Change) -> Standings:
    """Return the latest results on this very code, for each suite that has any."""
    standings = {}
    for suite in change.tests.suites:
        if run := Ledger(change.project, suite).run_on(change.bench.now):
            standings[suite] = Standing(run.results, None if run.is_whole else run.whole_files)
    return standings


def affordable_files(change: Change, suite: ProjectSuite, standing: Standing) -> list[str] | None:
    """Return the test files that there is time to run again, likeliest first. None for all."""
    if standing.files is None and seconds_of(change, suite) < QUICK_SECONDS:
        return None
    file_seconds = history_file(suite.state_name).load(change.tests.project).get("file_seconds", {})
    return related.fit_budget(ranked_files(change, standing), file_seconds, QUICK_SECONDS)


def seconds_of(change: Change, suite: ProjectSuite) -> float:
    return history_file(suite.state_name).load(change.tests.project).get("seconds") or 0


def ranked_files(change: Change, standing: Standing) -> list[list[str]]:
    groups = related.rank_tests(change.project, [file.name for file in change.files], [])
    return [[file for file in group if file in standing.by_file] for group in groups]
