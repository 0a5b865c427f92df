"""A check, in the words that the agent reads."""

from __future__ import annotations

from collections import Counter

from agent_kit.testing import history
from agent_kit.testing.history import Record
from agent_kit.testing.runners import WHOLE, Result
from agent_kit.testing.suite import Run
from agent_kit.wording import listed

SHOWN = 3  # failures given in full; the rest are named
_IN_FULL = {
    "broken": "Broken by this change:",
    "different": "Still broken, in another way:",
    "unknown": "Failing, with no earlier run to compare with:",
    "new": "New, and failing:",
}
_BY_NAME = {
    "not run": "Did not run, which counts as failing: {}. A locked or broken test has to run. "
    "Look for a skip, a deselection or a changed test command.",
    "gone": "No longer there, though it was broken: {}. Tell the person why.",
    "skipped": "Passed before and now skipped: {}. Say why, or put it back.",
    "flaky": "Flaky, so no proof either way (it passed and failed on the same code): {}.",
    "green": "Now passing: {}.",
}
_COUNTED = {
    "passed": "pass",
    "broken": "broken",
    "not run": "did not run",
    "red": "red already or by design",
    "flaky": "flaky",
    "skipped": "skipped",
}


def news(kinds: dict[str, str], results: dict[str, Result]) -> list[str]:
    """`kinds` gives the kind of news for each test."""
    lines = []
    for kind, title in _IN_FULL.items():
        if names := [name for name in kinds if kinds[name] == kind]:
            lines += [title, *_failures(names, results)]
    for kind, sentence in _BY_NAME.items():
        if names := [name for name in kinds if kinds[name] == kind]:
            lines.append(sentence.format(_named(names)))
    return lines


def not_passing(known: dict[str, Record]) -> list[str]:
    names = history.having(known, "broken", "not run", "flaky") + history.having(known, "red")
    return [f"Not passing: {_named(names)}."] if names else []


def summary(command: str, run: Run, known: dict[str, Record]) -> str:
    if list(run.results) == [WHOLE]:
        outcome = {"flaky": "passed and failed on the same code", "red": "failed, as it did before"}
        said = outcome.get(known[WHOLE].standing, run.results[WHOLE].status)
        return f"Tests: `{command}` {said} ({run.seconds:.1f} s)."
    count = Counter(known[name].standing for name in run.results)
    figures = ", ".join(f"{count[key]} {words}" for key, words in _COUNTED.items() if count[key])
    notes = f"{run.seconds:.1f} s"
    if run.files is not None:
        notes = f"related tests only, {notes}"
    if run.left_out:
        notes += f"; {run.left_out} more related files did not fit the time"
    return f"Tests: {figures} ({notes})."


def _failures(names: list[str], results: dict[str, Result]) -> list[str]:
    lines, details = [], set()
    shown = names[:SHOWN]
    for name in shown:
        detail = results[name].detail
        lines.append(f"- {name[:200]}")
        if detail and detail in details:
            lines[-1] += " (the same)"
        else:
            lines += [f"    {line}" for line in detail.splitlines()]
        details.add(detail)
    if rest := names[SHOWN:]:
        lines.append(f"- also {_named(rest)}")
    return lines


def _named(names: list[str]) -> str:
    return listed([name[:120] for name in names], 5)
