"""Tests that are still written, and no longer run: skipped, deselected or moved out of reach."""

from __future__ import annotations

from agent_kit.testing.results import WHOLE, function_of
from agent_kit.verify.code.outline import Definition
from agent_kit.verify.current import Standing
from agent_kit.verify.finding import Finding
from agent_kit.verify.pairs import Pairs
from agent_kit.wording import listed

_SKIP_MARKS = {"skip", "Skip", "Skipf", "SkipNow", "skipTest", "ignore", "xit", "xtest", "Disabled"}
SKIPPED = "is skipped now"
NOT_RUN = "no longer runs"


class Silence:
    """Compares, suite by suite, the old tests' results with today's. Both are on today's code."""

    def __init__(self) -> None:
        self._suites: list[tuple[Standing, Standing]] = []

    def add(self, before: Standing, now: Standing) -> None:
        self._suites.append((before, now))

    def reason(self, old: Definition, new: Definition) -> str:
        """Say why a test no longer runs. Empty if it does, or if that is not known."""
        if _is_shadowed(new) and not _is_shadowed(old):
            return f"{NOT_RUN}: a later test has the same name, {new.name}"
        has_results = False
        for before, now in self._suites:
            statuses = {result.status for result in now.results_of(new).values()}
            has_results = has_results or bool(statuses)
            did_run = any(result.status != "skipped" for result in before.results_of(old).values())
            if did_run and statuses == {"skipped"}:
                return SKIPPED
            if did_run and not statuses and now.covers(new.outline.file):
                is_moved = new.outline.file != old.outline.file
                return f"{NOT_RUN}: it is in {new.outline.file}" if is_moved else NOT_RUN
        if not has_results and _is_marked(new) and not _is_marked(old):
            return SKIPPED
        return ""

    def in_other_files(self, pairs: Pairs) -> list[Finding]:
        """Return the findings for files whose text does not show their tests, or did not change."""
        read_files = {test.outline.file for test in pairs.old}
        findings = []
        for before, now in self._suites:
            running = _running(now)
            names = {test_id.partition("::")[2] for test_id in running}
            by_file: dict[str, list[str]] = {}
            for function, file in _running(before).items():
                is_moved = file not in now.by_file and function.partition("::")[2] in names - {""}
                is_unread = file not in read_files and now.covers(file)
                if function not in running and is_unread and not is_moved:
                    by_file.setdefault(file, []).append(function)
            for file, functions in by_file.items():
                verb = "No longer run, or skipped"
                findings.append(Finding("gone", f"{verb}: {listed(functions, 3)}", file))
        return findings


def _running(standing: Standing) -> dict[str, str]:
    """Return the file of each test function that ran, whatever its cases are called."""
    return {
        function_of(test_id): result.file
        for test_id, result in standing.results.items()
        if result.status != "skipped"
        and test_id not in (WHOLE, result.file)
        and result.failure != "load"
        and not result.is_inline
    }


def _is_marked(test: Definition) -> bool:
    """Tell whether a test's heading, or its first statement, skips it whatever happens."""
    opening = [statement for statement in test.body[:1] if not statement.children]
    parts = (test.statement, *opening, *(owner.statement for owner in test.owners))
    return any(not _SKIP_MARKS.isdisjoint(part.words[:6]) for part in parts)


def _is_shadowed(test: Definition) -> bool:
    is_by_name = test.outline.language == "python"
    later = map(test.outline.definitions.get, test.statement.later() if is_by_name else ())
    return any(other and other.name == test.name for other in later)
