"""A test run, in the words that the agent reads."""

from __future__ import annotations

from collections import Counter

from agent_kit.testing import history
from agent_kit.testing.history import Record
from agent_kit.testing.results import WHOLE, Result
from agent_kit.testing.suite import SuiteRun
from agent_kit.wording import listed

TYPE_CHECKING = False
if TYPE_CHECKING:
    from agent_kit.testing.history import Change
    from agent_kit.testing.state import HistoryStatus
    from agent_kit.testing.suites import ProjectSuite

MAX_DETAILED = 3  # failures given in full; the rest are named
_FAILURE_HEADINGS: dict[Change, str] = {
    "broken": "Broken by this change:",
    "different": "Still broken, in another way:",
    "unknown": "Failing, with no earlier run to compare with:",
    "new": "New, and failing:",
}
_SENTENCES: dict[Change, str] = {
    "not run": "Did not run, which counts as failing: {}. A locked or broken test has to run. "
    "Look for a skip, a deselection or a changed test command.",
    "gone": "No longer there, though it was broken: {}. Tell the person why.",
    "skipped": "Passed before and now skipped: {}. Say why, or put it back.",
    "flaky": "Flaky, so no proof either way (it passed and failed on the same code): {}.",
    "green": "Now passing: {}.",
}
_COUNT_LABELS: dict[HistoryStatus, str] = {
    "passed": "pass",
    "broken": "broken",
    "not run": "did not run",
    "red": "red already or by design",
    "flaky": "flaky",
    "skipped": "skipped",
}
_COMMAND_OUTCOMES: dict[HistoryStatus, str] = {
    "flaky": "passed and failed on the same code",
    "red": "failed, as it did before",
}


def describe_changes(changes: dict[str, Change], results: dict[str, Result]) -> list[str]:
    """Return the lines that tell of each test's change, the worst first."""
    ids_by_change: dict[Change, list[str]] = {}
    for test_id, change in changes.items():
        ids_by_change.setdefault(change, []).append(test_id)
    lines = []
    for change, heading in _FAILURE_HEADINGS.items():
        if change in ids_by_change:
            lines += [heading, *_describe_failures(ids_by_change[change], results)]
    for change, sentence in _SENTENCES.items():
        if change in ids_by_change:
            lines.append(sentence.format(_list_ids(ids_by_change[change])))
    return lines


def not_passing(records: dict[str, Record]) -> str:
    """Return a sentence that names the tests that do not pass. Empty if there are none."""
    test_ids = history.ids_with(records, "broken", "not run", "flaky")
    test_ids += history.ids_with(records, "red")
    if not test_ids:
        return ""
    return f"Not passing: {_list_ids(test_ids)}."


def heading(suite: ProjectSuite) -> str:
    if suite.is_only:
        return "Tests"
    return f"Tests ({suite})"


def summary(suite: ProjectSuite, run: SuiteRun, records: dict[str, Record]) -> str:
    if run.is_anonymous():
        outcome = _COMMAND_OUTCOMES.get(records[WHOLE].status, run.results[WHOLE].status)
        return f"Tests: {suite} {outcome} ({run.seconds:.1f} s)."
    counts = Counter(records[test_id].status for test_id in run.results)
    figures = [f"{counts[key]} {label}" for key, label in _COUNT_LABELS.items() if counts[key]]
    notes = f"{run.seconds:.1f} s"
    if run.files is not None:
        notes = f"related tests only, {notes}"
    if run.stopped_early:
        notes += "; a failure kept later tests from running"
    if run.left_out:
        notes += f"; {run.left_out} more related files did not fit the time"
    return f"{heading(suite)}: {', '.join(figures)} ({notes})."


def _describe_failures(test_ids: list[str], results: dict[str, Result]) -> list[str]:
    lines = []
    shown_details = set()
    for test_id in test_ids[:MAX_DETAILED]:
        detail = results[test_id].detail
        if detail and detail in shown_details:
            lines.append(f"- {test_id[:200]} (the same)")
        else:
            lines.append(f"- {test_id[:200]}")
            lines += [f"    {line}" for line in detail.splitlines()]
        shown_details.add(detail)
    if len(test_ids) > MAX_DETAILED:
        lines.append(f"- also {_list_ids(test_ids[MAX_DETAILED:])}")
    return lines


def _list_ids(test_ids: list[str]) -> str:
    return listed(list(map(_shortened, test_ids)), 5)


def _shortened(test_id: str) -> str:
    """Cut a long id in the middle, since its fellows differ from it at the end."""
    if len(test_id) <= 120:
        return test_id
    return f"{test_id[:50]}...{test_id[-67:]}"
