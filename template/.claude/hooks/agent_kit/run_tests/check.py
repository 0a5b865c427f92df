# fmt: off
# flake8: noqa  # isort: skip_file  # pylint: skip-file
"""One check of the code as it stands: choose tests, run them, confirm surprises, and record it."""

from __future__ import annotations

import glob
import os
import time
from collections import Counter

from agent_kit.project import Project
from agent_kit.run_tests import baseline, compare, related
from agent_kit.run_tests.runners import Result
from agent_kit.run_tests.suite import WHOLE, Run, Suite

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

QUICK_SECONDS = 20  # a suite under this runs whole; for a slower one it is the budget


class Check:
    def __init__(
        self, project: Project, state: dict[str, Any], command: str, locked: list[str]
    ) -> None:
        self.project, self.state, self.locked = project, state, locked
        self.suite = Suite(command, project.root)
        if state.get("command") != command:
            state.update(command=command, seconds=None, file_seconds={}, seen_all=False)
        self.known: dict[str, list[str]] = state.setdefault("known", {})
        self.changed: list[str] = state.get("untested", [])
        self.files: list[str] | None = None  # None: the whole suite
        self.left_out = 0
        self.deadline = 0.0

    def run(self, scope: str, limit: float) -> tuple[list[str], str]:
        """What is new, and a line that sums up the run."""
        self.deadline = time.monotonic() + limit
        for file in self.changed:
            # Python trusts a cache whose source has the same size and second.
            folder, name = os.path.split(glob.escape(self.project.path(file)))
            for cache in glob.glob(f"{folder}/__pycache__/{name.removesuffix('.py')}.*.pyc"):
                os.remove(cache)
        run = self.first_run(scope, limit)
        if run.unchecked:
            return (
                [],
                f"Tests not checked: {run.unchecked}. "
                f"`{self.project.command('test')}` runs them all with no time limit.",
            )
        compared = self.learn_earlier_state(run.results)
        flaky = self.flaky(run)
        gone = self.forget_what_is_gone(run.results)
        locked = [file for file in self.locked if self.covers(file, run.results)]
        broke_down = WHOLE in run.results and run.results[WHOLE].status == "failed"
        results = (
            run.results
            if broke_down
            else compare.with_locked(self.project, run.results, self.known, locked)
        )
        said = compare.news(self.known, results, flaky, self.locked, compared)
        said += [
            f"No longer there, though it was broken: {name}. Tell the person why."
            for name in gone[:3]
        ]
        self.record(run)
        return said, self.summary(results, run.seconds)

    def first_run(self, scope: str, limit: float) -> Run:
        chooses, took = self.suite.kind.chooses, self.state["seconds"]
        slow = scope == "changed" or (scope == "auto" and (took or 0) >= QUICK_SECONDS)
        if not slow or not chooses:
            if scope != "all" and (took or 0) >= limit - 1:
                return Run(
                    {},
                    unchecked=f"the suite takes over {limit:.0f} s, and cannot be run in part",
                )
            trial = scope == "auto" and chooses and took is None
            run = self.suite.run(None, min(QUICK_SECONDS, limit / 2) if trial else limit)
            if run.timed_out and took is None:
                self.state["seconds"] = QUICK_SECONDS if trial else run.seconds
            if not (run.timed_out and trial):
                return run
        if chooses == "tests":
            failing = [file for was, file in self.known.values() if was in ("broken", "red")]
            groups = related.ranked(self.project, self.changed, failing)
            groups = [
                [file for file in group if os.path.exists(self.project.path(file))]
                for group in groups
            ]
            budget = min(QUICK_SECONDS, self.time_left() * 0.6)
            self.files = related.within(groups, self.state["file_seconds"], budget)
            self.left_out = sum(map(len, groups)) - len(self.files)
            if not self.files:
                return Run({}, unchecked="no test is related to this change")
        elif not any(
            related.is_config(f) or not os.path.exists(self.project.path(f)) for f in self.changed
        ):
            self.files = self.changed + [
                file for was, file in self.known.values() if was == "broken" and file
            ]
        return self.suite.run(self.files, self.time_left())

    def time_left(self) -> float:
        return self.deadline - time.monotonic()

    def covers(self, file: str, results: dict[str, Result]) -> bool:
        return (
            self.files is None
            or file in self.files
            or any(r.file == file for r in results.values())
        )

    def learn_earlier_state(self, results: dict[str, Result]) -> bool:
        """Find out how failures that no run has seen stood before. False if that cannot be told."""
        unseen = [
            name
            for name, result in results.items()
            if result.status == "failed" and not compare.standing(self.known, name, result)
        ]
        if not unseen or self.state["seen_all"]:
            return True
        if not self.changed:
            self.known.update({name: ["red", results[name].file] for name in unseen})
            return True
        before = baseline.results(self.project, self.suite, self.changed, self.files, self.deadline)
        if before is None or (WHOLE in before and WHOLE not in results):
            return False
        then = {
            name: ["passed", result.file]
            for name, result in before.items()
            if result.status == "passed"
        }
        told = True
        for name in unseen:
            if name in before and baseline.fails_alike(before[name], results[name]):
                self.known[name] = ["red", results[name].file]
            elif compare.standing(then, name, results[name]):
                self.known[name] = ["passed", results[name].file]
            elif name in before:
                told = False
        return told

    def flaky(self, run: Run) -> set[str]:
        """Run again after any surprise. A test that changes its mind on the same code is flaky."""
        for name, (was, file) in list(self.known.items()):
            if was == "flaky" and file in self.changed:
                self.known[name][0] = "red"  # it may have been mended
        expected = {"passed": ("red", "broken"), "failed": ("passed",)}
        surprise = any(
            compare.standing(self.known, n, r) in expected.get(r.status, ())
            for n, r in run.results.items()
        )
        if not surprise or WHOLE in run.results or self.time_left() < 1.5 * run.seconds:
            return set()
        again = self.suite.run(self.files, self.time_left()).results
        return {
            name
            for name in again
            if name in run.results and again[name].status != run.results[name].status
        }

    def forget_what_is_gone(self, results: dict[str, Result]) -> list[str]:
        """Drop tests that were renamed or removed. Returns those among them that were broken."""
        unloaded = tuple(name for name, result in results.items() if result.status == "failed")
        gone = [
            name
            for name, (_, file) in self.known.items()
            if name not in results
            and WHOLE not in unloaded
            and not name.startswith(unloaded)
            and (
                name == WHOLE
                or self.covers(file, results)
                or not os.path.exists(self.project.path(file))
            )
            and (file not in self.locked or name == file or self.is_stand_in(name, results))
        ]
        broken = [
            name
            for name in gone
            if self.known[name][0] == "broken" and self.known[name][1] not in self.locked
        ]
        for name in gone:
            del self.known[name]
        return [name for name in broken if name != WHOLE and not self.is_stand_in(name, results)]

    @staticmethod
    def is_stand_in(name: str, results: dict[str, Result]) -> bool:
        """Whether `name` only stood for tests that could not be run, and now are."""
        last = name.rpartition("::")[2]
        return any(
            each.startswith((f"{name}::", f"{name}.", f"{name}["))
            or last in each.replace("[", "::").replace(".", "::").split("::")
            for each in results
        )

    def record(self, run: Run) -> None:
        state = self.state
        spent: dict[str, float] = {}
        timed = any(result.seconds for result in run.results.values())
        for result in run.results.values():
            cost = result.seconds if timed else run.seconds / len(run.results)
            spent[result.file] = spent.get(result.file, 0) + cost
        state["file_seconds"].update(spent)
        if self.files is None and not (
            WHOLE in run.results and run.results[WHOLE].status == "failed"
        ):
            state.update(seconds=run.seconds, seen_all=True)
        unproven = [name for name, (was, _) in self.known.items() if was in ("broken", "flaky")]
        state.update(untested=[], regressions=sorted(unproven))

    def summary(self, results: dict[str, Result], seconds: float) -> str:
        count = Counter(self.known[name][0] for name in results)
        if list(results) == [WHOLE]:
            return f"Tests: `{self.suite.command}` {results[WHOLE].status} ({seconds:.1f} s)."
        words = {
            "passed": "pass",
            "broken": "broken",
            "red": "red already or by design",
            "flaky": "flaky",
            "skipped": "skipped",
        }
        figures = ", ".join(f"{count[key]} {words[key]}" for key in words if count[key])
        scope = "" if self.files is None else "related tests only, "
        rest = f"; {self.left_out} more related files did not fit the time" * bool(self.left_out)
        return f"Tests: {figures} ({scope}{seconds:.1f} s{rest})."
