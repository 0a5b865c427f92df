"""What is kept of a check's earlier runs, by tree."""

from __future__ import annotations

import hashlib
from typing import Literal, NamedTuple, TypedDict

from agent_kit.project import Project
from agent_kit.store import NUMBER, StateFile
from agent_kit.verify.checks.output import Problem

MAX_RUNS = 12
MAX_PROBLEMS = 30_000  # in all the runs but the latest few
ALWAYS_KEPT = 3

Place = Literal["real", "copy"]


class CheckRun(NamedTuple):
    has_failed: bool
    problems: list[Problem]
    is_partial: bool  # it failed before it had looked at everything
    summary: str  # what it said, if it failed and named no file

    def describe(self) -> str:
        """Return the rest of a sentence about a check that has not come out clean."""
        if not self.problems:
            return f"fails ({self.summary})"
        if len(self.problems) == 1:
            return "has 1 finding"
        return f"has {len(self.problems):,} findings"


class _State(TypedDict, total=False):
    installs: str  # a stamp of the installed programs and packages
    runs: dict[str, tuple[bool, list[tuple[str, int, str]], bool, str]]  # by place and tree
    seconds: dict[str, float]  # what a run needs, by place
    is_slow_to_copy: bool


_SHAPE = [bool, [[str, int, str]], bool, str]


class Results:
    """One check's results. An upgrade or a new package makes them void."""

    def __init__(self, project: Project, check: str, installs: str = "") -> None:
        self.project = project
        self.installs = installs
        self.name = f"check-{hashlib.sha256(ascii(check).encode()).hexdigest()[:12]}"
        self._file: StateFile[_State] = StateFile(
            self.name, {"runs": {str: _SHAPE}, "seconds": {str: NUMBER}}
        )
        self._state = self._file.load(project)

    def trees(self, place: Place) -> list[str]:
        """List the trees that have a result, the latest first."""
        if self._state.get("installs") != self.installs:
            return []
        keys = [key.partition(" ") for key in self._state.get("runs", {})]
        return [tree for where, _, tree in reversed(keys) if where == place]

    def get(self, place: Place, tree: str) -> CheckRun:
        has_failed, rows, is_partial, summary = self._state["runs"][f"{place} {tree}"]
        return CheckRun(has_failed, [Problem(*row) for row in rows], is_partial, summary)

    def seconds_needed(self, place: Place) -> float | None:
        return self._state.get("seconds", {}).get(place)

    def is_slow_to_copy(self) -> bool:
        return bool(self._state.get("is_slow_to_copy"))

    def note_slow_copy(self) -> None:
        with self._file.locked(self.project) as state:
            state["is_slow_to_copy"] = True

    def keep(self, place: Place, tree: str, seconds: float, run: CheckRun | None) -> None:
        with self._file.locked(self.project) as state:
            state.setdefault("seconds", {})[place] = seconds
            if state.get("installs") != self.installs:
                state["installs"] = self.installs
                state["runs"] = {}
            runs = state.setdefault("runs", {})
            if run:
                key = f"{place} {tree}"
                runs.pop(key, None)
                runs[key] = (run.has_failed, list(run.problems), run.is_partial, run.summary)
            for oldest in list(runs)[:-ALWAYS_KEPT]:
                if len(runs) > MAX_RUNS or sum(len(row[1]) for row in runs.values()) > MAX_PROBLEMS:
                    del runs[oldest]
        self._state = state
