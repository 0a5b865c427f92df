"""The command that runs the project's tests."""

from __future__ import annotations

import argparse
import json

from agent_kit.config import Config
from agent_kit.project import Project

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Literal, TypedDict

    from agent_kit.testing.project_tests import ProjectTests
    from agent_kit.testing.recorded_run import Outcome

    SuiteOutcome = Literal["passed", "failing", "no-tests", "not-run"]

    class Standing(TypedDict):
        outcome: SuiteOutcome
        by_id: bool  # whether the runner named single tests
        summary: str


_WORST_FIRST: tuple[SuiteOutcome, ...] = ("not-run", "failing", "passed", "no-tests")


def test(project: Project, arguments: argparse.Namespace) -> bool:
    """run every suite whole with no time limit, and record the results"""
    from agent_kit.testing import feedback, full_suite, report
    from agent_kit.testing.project_tests import ProjectTests

    tests = ProjectTests(project, Config(project))
    lines = []
    rows = []
    standings = []
    for suite, outcome in full_suite.run(tests, tests.suites, for_gate=False).items():
        standing = _standing(outcome)
        standings.append(standing)
        lines += [*outcome.changes, report.not_passing(outcome.records), outcome.summary]
        row = {"folder": suite.folder, "command": suite.command, **standing}
        if arguments.control and outcome.run.results:
            from agent_kit.testing import reach

            proof = reach.what_can_be_proved(tests, suite, outcome.run)
            row.update(can_prove=proof.level, proves=proof.description)
            lines.append(proof.description)
        rows.append(row)
    if tests.door.safety.sandbox_source:
        lines += _prepare_receipts(tests)
    overall = _overall(standings, feedback.NO_COMMAND)
    if arguments.json:
        print(json.dumps({**overall, "suites": rows}, indent=2))
    else:
        print("\n".join(filter(None, lines)) or overall["summary"])
    return overall["outcome"] == "passed"


def _prepare_receipts(tests: ProjectTests) -> list[str]:
    """Do the stop's work here, inside the sandbox, since its hook may run no project code."""
    from agent_kit.verify import receipt, turn, unreported

    waiting = unreported.by_session(tests.project).values()
    receipts = [turn.receipt_for(tests, edits, None) for edits in waiting]
    return [line for found in receipts[-1:] for line in receipt.describe(found.for_agent())]


def _standing(outcome: Outcome) -> Standing:
    from agent_kit.testing import report
    from agent_kit.testing.suite import NO_TESTS

    run = outcome.run
    state: SuiteOutcome = "passed"
    if not run.results:
        state = "no-tests" if run.unchecked == NO_TESTS else "not-run"
    elif report.not_passing(outcome.records):
        state = "failing"
    by_id = bool(run.results) and not run.is_anonymous()
    return {"outcome": state, "by_id": by_id, "summary": outcome.summary}


def _overall(standings: list[Standing], summary_of_none: str) -> Standing:
    if not standings:
        return {"outcome": "no-tests", "by_id": False, "summary": summary_of_none}
    return {
        "outcome": min((row["outcome"] for row in standings), key=_WORST_FIRST.index),
        "by_id": all(row["by_id"] for row in standings),
        "summary": "\n".join(row["summary"] for row in standings),
    }
