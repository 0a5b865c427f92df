"""One check of the code as it stands: run tests, confirm surprises, and record what is new."""

from __future__ import annotations

import glob
import os
import time
from typing import NamedTuple

from agent_kit.project import Project
from agent_kit.testing import baseline, choose, history, locked, pending, report, scratch
from agent_kit.testing.history import Record
from agent_kit.testing.runners import NOT_RUN, WHOLE, Result, holders
from agent_kit.testing.suite import NO_TESTS, Run

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any


class Outcome(NamedTuple):
    news: list[str]
    summary: str
    unchecked: str = ""  # why the run proves nothing
    by_id: bool = False


class Check:
    def __init__(
        self, project: Project, state: dict[str, Any], command: str, locked_files: list[str]
    ) -> None:
        self.project, self.state, self.locked = project, state, locked_files
        self.suite = scratch.own_suite(project, command)
        if state.get("command") != command:
            state.update(command=command, seconds=None, file_seconds={}, seen_all=False)
        self.known = history.load(state)
        self.untested = pending.untested(project)
        # Until a whole run has seen every test, any earlier edit may be behind a failure.
        state["edited"] = sorted({*state.get("edited", ()), *self.untested})

    def run(self, scope: str, limit: float) -> Outcome:
        deadline = time.monotonic() + limit
        self.drop_bytecode()
        run = choose.run(self.project, self.suite, self.state, list(self.untested), scope, limit)
        results = run.results
        if run.unchecked in ("", NO_TESTS):
            unknown = self.learn_earlier_state(run, deadline)
            left = deadline - time.monotonic()
            if history.surprising(self.known, results) and left > 1.5 * run.seconds:
                results = self.suite.mark_flaky(results, run.files, left)
            due = sorted(run.covered(self.locked))
            results = locked.enforce(self.project.root, results, due, self.known)
        if not results:
            advice = f"`{self.project.command('test')}` runs them all with no time limit."
            if scope == "all" and not run.timed_out:
                advice = ""
            return Outcome(
                [], f"Tests not checked: {run.unchecked}. {advice}".strip(), run.unchecked
            )
        run = run._replace(results=results)
        kinds = self.record(run, unknown)
        return Outcome(
            report.news(kinds, results),
            report.summary(self.suite.command, run, self.known),
            by_id=list(results) != [WHOLE],
        )

    def drop_bytecode(self) -> None:
        """Python trusts a cache whose source has the same size and second."""
        for file in self.untested:
            folder, name = os.path.split(glob.escape(self.project.path(file)))
            for cache in glob.glob(f"{folder}/__pycache__/{name.removesuffix('.py')}.*.pyc"):
                os.remove(cache)

    def learn_earlier_state(self, run: Run, deadline: float) -> list[str]:
        """Find out how failures that no run has seen stood before. Returns those it cannot tell."""
        earlier = history.earlier(self.known, run.results)
        unseen = {
            name: result
            for name, result in run.results.items()
            if result.status == "failed" and not earlier[name].standing
        }
        if not unseen or self.state.get("seen_all"):
            return []
        before: dict[str, Result] | None = run.results
        if edited := self.state["edited"]:
            before = baseline.results(self.project, self.suite.command, edited, run.files, deadline)
        if before is None or (WHOLE in before and WHOLE not in run.results):
            return list(unseen)
        passed = holders(name for name, result in before.items() if result.status == "passed")
        unknown = []
        for name, result in unseen.items():
            then = before.get(name, Result(""))
            if then.status == "failed" and history.failure_of(then) == history.failure_of(result):
                self.known[name] = Record("red", result.file)
            elif name in passed:
                self.known[name] = Record("passed", result.file, must_pass=True)
            elif name in before:  # it may only miss something that was not copied
                unknown.append(name)
        return unknown

    def record(self, run: Run, unknown: list[str]) -> dict[str, str]:
        """Take the run into the history. Returns the kind of news for each test."""
        records, kinds = {}, {}
        for name, was in history.earlier(self.known, run.results).items():
            result = run.results[name]
            if was.standing == "flaky" and result.file in self.untested:
                was = was._replace(standing="red")  # it may have been mended
            records[name], kinds[name] = history.advance(was, result)
            if kinds[name] == "new" and result.file in self.locked:
                kinds[name] = ""  # it is meant to be red until the work is done
            elif kinds[name] == "new" and name in unknown:
                records[name], _ = history.advance(Record(must_pass=True), result)
                kinds[name] = "unknown"
        gone = self.gone(run)
        present = holders(run.results) if gone else ()
        for name in gone:
            was = self.known.pop(name)
            if was.must_pass and was.standing in ("broken", "not run"):
                kinds[name] = "" if name in present else "gone"
        self.known.update(records)
        self.state["known"] = self.known
        if run.files is None and (WHOLE not in records or records[WHOLE].standing == "passed"):
            self.state.update(seen_all=True, edited=[])
        # A command that failed before and fails now says nothing about the edits.
        if list(records) != [WHOLE] or records[WHOLE].standing != "red":
            pending.settle(self.project, self.untested)
        return kinds

    def gone(self, run: Run) -> list[str]:
        """Tests that were renamed or removed, and stand-ins for files that load again."""
        failed = {
            name for name, r in run.results.items() if r.status == "failed" and r.detail != NOT_RUN
        }
        covered, names = run.covered(record.file for record in self.known.values()), []
        for name, record in self.known.items():
            if name in run.results or failed & holders([name]):
                continue
            deleted = not os.path.exists(self.project.path(record.file))
            # A crash may only have cut the run short, so a pass is kept until its file changes.
            stale = record.standing != "passed" or record.file in self.untested
            if name == WHOLE or deleted or (stale and record.file in covered):
                names.append(name)
        return names
