"""What one check makes of a change."""

from __future__ import annotations

import re

from agent_kit import source
from agent_kit.errors import KitError
from agent_kit.journal import trees
from agent_kit.verify.change import Change
from agent_kit.verify.checks import tools
from agent_kit.verify.checks.check import Check
from agent_kit.verify.checks.matching import Matcher
from agent_kit.verify.checks.output import Problem
from agent_kit.verify.checks.results import CheckRun
from agent_kit.verify.checks.running import Runs
from agent_kit.verify.finding import Finding

_SOURCE = rf"(?<!\.config)(?:{tools.PYTHON_SOURCE}|{tools.WEB_SOURCE})$"
_COPY_DIFFERS = "it finds other things in a scratch copy than here"


class Judge:
    def __init__(self, change: Change, check: Check, is_after_edit: bool = False) -> None:
        self.change = change
        self.check = check
        self.runs = Runs(change.bench, check, is_after_edit)
        self._differences = self._differences_between(change.old, change.new)

    def is_concerned(self) -> bool:
        names = [item.name for item in self._differences if not item.is_generated()]
        return any(self.check.tool or source.is_code(name) for name in names)

    def findings(self) -> list[Finding]:
        """Return what is new, or why that cannot be told. Empty if nothing is."""
        try:
            new = self._at_new()
        except KitError as error:
            return [self._unknown("was not run", str(error))]
        if not new.has_failed and not new.problems:
            return []
        if self._has_only_problems_elsewhere(new):
            return []
        try:
            return self._compare(new)
        except KitError as error:
            return [self._unknown(f"{new.describe()}, which may or may not be new", str(error))]

    def _differences_between(self, old: str, new: str) -> list[trees.Difference]:
        project = self.change.project
        differences = trees.differences(project, old, new)
        return [item for item in differences if self.check.concerns(project, item.name)]

    def _at_new(self) -> CheckRun:
        real = self.runs.now()
        now = self.change.bench.now.tree
        if not self._differences_between(self.change.new, now):
            return real
        self._require_control(real.problems)
        return self.runs.in_copy(self.change.new)

    def _has_only_problems_elsewhere(self, new: CheckRun) -> bool:
        """Tell, with no run of the old code, that the change cannot have caused them."""
        if not self.check.tool or not self.check.tool.is_per_file or new.is_partial:
            return False
        edits = {item.name for item in self._differences}
        is_plain = all(
            item.is_edit() and re.search(_SOURCE, item.name) for item in self._differences
        )
        return is_plain and edits.isdisjoint(problem.file for problem in new.problems)

    def _compare(self, new: CheckRun) -> list[Finding]:
        seen_here = self.runs.known("real", self.change.old)
        old = seen_here or self.runs.in_copy(self.change.old)
        matcher = Matcher(self.change)
        added = matcher.new_among(old.problems, new.problems)
        has_begun_to_fail = new.has_failed and not old.has_failed
        if not seen_here and (added or has_begun_to_fail):
            self._require_control(added)
        if old.is_partial:  # so its silence about a line says nothing
            added = list(filter(matcher.is_on_changed_line, added))
        if added:
            return [self._finding(problem) for problem in dict.fromkeys(added)]
        if has_begun_to_fail:
            said = f": {new.summary}" if new.summary else ""
            return [Finding("check", f"{self.check} passed before, and fails now{said}")]
        if new.is_partial:
            cause = new.summary or f"it stops early, at {_describe(new.problems[0])}"
            return [self._unknown("failed before too, so it could hide something new", cause)]
        if old.is_partial:
            raise KitError(f"on the old code it stopped early. {old.summary}".strip())
        return []

    def _require_control(self, problems: list[Problem]) -> None:
        """Raise unless a copy of the real tree shows those problems, if they are seen here."""
        if problems and self.runs.has_copy_shown(problems):
            return
        real = self.runs.now()
        control = self.runs.in_copy(self.change.bench.now.tree)
        missed = set(problems).intersection(real.problems).difference(control.problems)
        if missed or control.has_failed != real.has_failed:
            raise KitError(_COPY_DIFFERS)

    def _finding(self, problem: Problem) -> Finding:
        text = f"{_describe(problem)} ({self.check.name})"
        return Finding("check", text, problem.file, problem.line)

    def _unknown(self, state: str, cause: str) -> Finding:
        return Finding("unknown", f"{self.check} {state}: {cause}")


def _describe(problem: Problem) -> str:
    place = f"{problem.file}:{problem.line}" if problem.line else problem.file
    return f"{place}: {problem.message}"
