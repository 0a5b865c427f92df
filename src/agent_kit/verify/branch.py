"""The receipt for a branch, whoever wrote it: for `kit.py verify --base REF --tests`."""

from __future__ import annotations

import re

from agent_kit import git
from agent_kit.errors import KitError
from agent_kit.testing import feedback, full_suite, old_trees, ownership, test_files
from agent_kit.testing.old_code import OldCode
from agent_kit.testing.project_tests import ProjectTests
from agent_kit.testing.question import Question
from agent_kit.testing.results import ids_with_status
from agent_kit.testing.suites import ProjectSuite
from agent_kit.verify import examination, was_now
from agent_kit.verify.change import Change
from agent_kit.verify.current import Standing, Standings
from agent_kit.verify.finding import Finding
from agent_kit.verify.receipt import Receipt

_ACCEPTANCE = r"(?mi)^Kit-Allow: *(\S.*?) +- +(\S.*?)\s*$"
_HOW_TO_ACCEPT = (
    'If one of these is meant, say so in a commit message, on a line "Kit-Allow: NAME - REASON". '
    "NAME is its test, function or file."
)


class NewTests:
    """How the tests that the branch adds or edits fare on the code that it began from."""

    def __init__(self) -> None:
        self.failing: list[str] = []
        self.passing: list[str] = []
        self.unknown: list[str] = []


class BranchReport:
    def __init__(self, receipt: Receipt) -> None:
        self.receipt = receipt
        self.failures: list[Finding] = []  # tests that fail, and suites that did not run
        self.accepted: dict[Finding, str] = {}  # and the reason that a commit gives
        self.new_tests = NewTests()

    def unaccepted(self) -> list[Finding]:
        return [item for item in self.receipt.for_agent() if item not in self.accepted]

    def closing(self) -> str:
        """Return the last line of a check that has failed."""
        way_on = _HOW_TO_ACCEPT if self.unaccepted() else ""
        return f"{self.receipt.summary()} {way_on}".strip()


def report_on(tests: ProjectTests, base: str) -> BranchReport:
    if not tests.suites:
        raise KitError(feedback.NO_COMMAND)
    standings, failures = _run_suites(tests)
    bench = tests.bench(tests.snapshot())
    change = Change(tests, bench, git.resolve(tests.project.root, f"{base}^{{tree}}") or base)
    try:
        report = BranchReport(examination.examine(change, standings))
        for suite, standing in standings.items():
            _try_new_tests(change, suite, standing, report.new_tests)
    finally:
        bench.close()
    report.failures = examination.masked(tests.project, failures)
    source = [file.name for file in change.files if file.language and file.new_text]
    if unowned := tests.unowned(name for name in source if not test_files.is_config(name)):
        report.receipt.findings.append(Finding("unreached", ownership.nothing_tests(unowned)))
    messages = git.ask(tests.project.root, "log", "--format=%B", "HEAD", f"^{base}", "--") or ""
    for name, reason in re.findall(_ACCEPTANCE, messages):
        for finding in report.receipt.for_agent():
            if re.search(rf"(?<!\w){re.escape(name)}(?!\w)", finding.text):
                report.accepted[finding] = reason
    return report


def _run_suites(tests: ProjectTests) -> tuple[Standings, list[Finding]]:
    standings = {}
    failures = []
    for suite, outcome in full_suite.run(tests, tests.suites, for_gate=False).items():
        if not outcome.run.has_finished():
            failures.append(Finding("failing", outcome.summary))
            continue
        standings[suite] = Standing(outcome.run.results)
        for test_id, result in outcome.run.results.items():
            if result.status in ("failed", "flaky"):
                verb = "fails" if result.status == "failed" else "is flaky"
                text = f"{suite.display_id(test_id)} {verb}: {was_now.error_line(result.detail)}"
                failures.append(Finding("failing", text, result.file))
    return standings, failures


def _try_new_tests(
    change: Change, suite: ProjectSuite, standing: Standing, found: NewTests
) -> None:
    passing = ids_with_status(standing.results, "passed")
    test_ids = {test_id for test in change.pairs.written for test_id in standing.results_of(test)}
    question = Question(sorted(test_ids & passing))
    question.is_for_proof = True
    if question.is_empty():
        return
    tree = old_trees.with_new_tests(change.project, change.old, change.new, ())
    if all(file.is_tests for file in change.files):
        found.passing += question.tests  # the old code is today's
        return
    answer = OldCode(change.bench, suite, standing.results).ask(tree, question)
    for test_id in question.tests:
        if answer.is_known_not_to_pass(test_id):
            found.failing.append(test_id)
        elif answer.has_passed(test_id):
            found.passing.append(test_id)
        else:
            found.unknown.append(test_id)
