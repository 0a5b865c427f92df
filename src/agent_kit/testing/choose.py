"""Run as much of the suite as the scope and the time allow."""

from __future__ import annotations

import os
import time

from agent_kit.project import Project
from agent_kit.testing import history, related
from agent_kit.testing.runners import WHOLE
from agent_kit.testing.suite import Run, Suite

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

QUICK_SECONDS = 20  # a suite under this runs whole; for a slower one it is the budget


def run(
    project: Project,
    suite: Suite,
    state: dict[str, Any],
    changed: list[str],
    scope: str,
    limit: float,
) -> Run:
    """`state` keeps what the suite and each of its files took."""
    deadline, took = time.monotonic() + limit, state.get("seconds")
    if scope == "all" or not suite.kind.chooses:
        if scope != "all" and took is not None and took >= limit * 0.95:
            return Run(
                {}, unchecked=f"the suite takes over {limit:.0f} s, and cannot be run in part"
            )
        return _timed(state, suite.run(None, limit))
    if scope == "auto" and took is None:
        trial = _timed(state, suite.run(None, min(QUICK_SECONDS, limit / 2)))
        if not trial.timed_out:
            return trial
        state["seconds"] = QUICK_SECONDS
    elif scope == "auto" and (took or 0) < min(QUICK_SECONDS, limit * 0.95):
        return _timed(state, suite.run(None, limit))
    return _timed(state, _related(project, suite, state, changed, deadline))


def _related(
    project: Project, suite: Suite, state: dict[str, Any], changed: list[str], deadline: float
) -> Run:
    def exists(file: str) -> bool:
        return os.path.isfile(project.path(file))

    known = history.load(state)
    failing = [known[name].file for name in history.having(known, "broken", "not run", "red")]
    if suite.kind.chooses == "itself":
        # The runner follows imports, which lead neither to settings nor to deleted files.
        followed = all(exists(file) and not related.is_config(file) for file in changed)
        files = list(dict.fromkeys(filter(exists, changed + failing))) if followed else None
        return suite.run(files, deadline - time.monotonic())
    groups = [list(filter(exists, group)) for group in related.ranked(project, changed, failing)]
    budget = min(QUICK_SECONDS, (deadline - time.monotonic()) * 0.6)
    files = related.within(groups, state.get("file_seconds", {}), budget)
    if not files:
        return Run({}, unchecked="no test is related to this change")
    run = suite.run(files, deadline - time.monotonic())
    return run._replace(left_out=sum(map(len, groups)) - len(files))


def _timed(state: dict[str, Any], run: Run) -> Run:
    spent: dict[str, float] = {}
    has_times = any(result.seconds for result in run.results.values())
    for result in run.results.values():
        cost = result.seconds if has_times else run.seconds / len(run.results)
        spent[result.file] = spent.get(result.file, 0) + cost
    state.setdefault("file_seconds", {}).update(spent)
    if run.files is None:
        # One time-out may be a hang or a cold build. Two in a row are a slow suite.
        slow = run.timed_out and state.get("timed_out")
        no_build = WHOLE in run.results and run.results[WHOLE].status == "failed"
        if slow or (run.results and not no_build):
            state["seconds"] = run.seconds
        state["timed_out"] = run.timed_out
    return run
