"""What was found in a change, and its short form for a person."""

from __future__ import annotations

from typing import get_args

from agent_kit.testing.results import WHOLE, Result
from agent_kit.verify.finding import Finding, Kind

MAX_OF_A_KIND = 4
_MORE: dict[Kind, str] = {
    "failing": "failing tests",
    "rigged": "places written for the tests",
    "gone": "tests that no longer run",
    "soft": "tests that check less",
    "check": "new lint or type findings",
    "red": "new tests that fail",
    "behaviour": "changes of behaviour",
    "replaced": "tests that were replaced",
    "unreached": "files with code that no test ran",
    "unknown": "things that were not checked",
}


class Receipt:
    def __init__(self) -> None:
        self.findings: list[Finding] = []
        self.passed = 0
        self.failed = 0
        self.unbuilt = 0  # of those that fail: agreed ones that have never passed
        self.is_whole = True  # False if only the related tests were run
        self.passing_commands = 0  # suites that name no single test
        self.has_run_changed_code = False  # whether the tests were seen to run each such function
        self.unmeasured = ""  # why that could not be seen
        self.went_with_code = 0  # tests that were removed with what they tested
        self.clean_checks: list[str] = []

    def count_tests(self, results: dict[str, Result], is_whole: bool) -> None:
        statuses = [result.status for test, result in results.items() if test != WHOLE]
        self.passed += statuses.count("passed")
        self.failed += statuses.count("failed")
        self.passing_commands += WHOLE in results and results[WHOLE].status == "passed"
        self.is_whole = self.is_whole and is_whole

    def add_unknown(self, what: str) -> None:
        self.findings.append(Finding("unknown", f"Not checked: {what}"))

    def for_agent(self) -> list[Finding]:
        return [finding for finding in self.findings if finding.is_for_agent()]

    def summary(self) -> str:
        """Return a sentence with all that was seen to be well. Empty if nothing was."""
        parts = []
        related = "" if self.is_whole else "related "
        if self.passed:
            parts.append(f"{self.passed:,} {related}{_tests(self.passed, 'passes', 'pass')}")
        if self.passing_commands:
            parts.append("the test command passes")
        if failed := self.failed - self.unbuilt:
            parts.append(f"{failed:,} {'fails' if failed == 1 else 'fail'}")
        if self.unbuilt:
            verb = "is" if self.unbuilt == 1 else "are"
            parts.append(f"{self.unbuilt:,} {verb} red, for work that is not built yet")
        if self.has_run_changed_code:
            parts.append("the changed functions were run")
        if self.went_with_code:
            parts.append(f"{self.went_with_code:,} went with the code under test")
        if self.clean_checks:
            parts.append(f"nothing new from {', '.join(self.clean_checks)}")
        return f"Checked: {'; '.join(parts)}." if parts else ""

    def text(self, with_summary: bool = True) -> str:
        """Return a single line when all is well, and otherwise what to look at."""
        summary = self.summary() if with_summary else ""
        if not self.findings:
            return summary
        heading = f"{summary} To look at:".lstrip()
        return "\n".join([heading, *(f"- {line}" for line in describe(self.findings))])


def describe(findings: list[Finding], most: int | None = MAX_OF_A_KIND) -> list[str]:
    """Return a line for each finding, the worst first. Of each kind, only the first few."""
    lines = []
    for kind in get_args(Kind):
        texts = list(dict.fromkeys(finding.text for finding in findings if finding.kind == kind))
        shown = texts[:most] if most and len(texts) > most + 1 else texts
        lines += shown
        if len(shown) < len(texts):
            lines.append(f"...and {len(texts) - len(shown):,} more {_MORE[kind]}")
    return lines


def _tests(count: int, one: str, several: str) -> str:
    return f"test {one}" if count == 1 else f"tests {several}"
