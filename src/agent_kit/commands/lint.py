"""The command that runs the project's lint and type checks."""

from __future__ import annotations

import argparse
import json

from agent_kit.config import Config
from agent_kit.errors import KitError
from agent_kit.project import POLICY, Project

TYPE_CHECKING = False
if TYPE_CHECKING:
    from agent_kit.testing.project_tests import ProjectTests
    from agent_kit.verify.change import Change
    from agent_kit.verify.checks.running import Standing

MAX_SHOWN = 100


def lint(project: Project, arguments: argparse.Namespace) -> bool:
    """run the lint and type checks with no time limit, and list what is new"""
    from agent_kit.testing.project_tests import ProjectTests
    from agent_kit.verify import checks
    from agent_kit.verify.checks import check, running

    tests = ProjectTests(project, Config(project))
    if not tests.config.checks:
        raise KitError(f'There are no "checks" in {POLICY}. Add some, such as ["ruff check"].')
    change = _change(tests)
    try:
        found = check.find(project, tests.config.checks)
        standings = [running.Runs(change.bench, each).standing(afresh=True) for each in found]
        findings = checks.new_findings(change).findings
    finally:
        change.bench.close()
    texts = [finding.text for finding in findings]
    if arguments.json:
        rows = [_as_json(standing) for standing in standings]
        print(json.dumps({"checks": rows, "new": texts}, indent=2))
    else:
        print("\n".join(_lines(standings, texts)))
    return not findings and all(standing.outcome != "not-run" for standing in standings)


def _change(tests: ProjectTests) -> Change:
    """Return what the next stop will ask about, or else what is not committed."""
    from agent_kit.journal import snapshots, trees
    from agent_kit.verify import unreported
    from agent_kit.verify.change import Change

    project = tests.project
    snapshots.current_tree(project, tests.guarded)  # which raises if there is no repository
    for edits in list(unreported.by_session(project).values())[-1:]:
        if change := unreported.as_change(tests, edits):
            return change
    now = tests.snapshot()
    return Change(tests, tests.bench(now), trees.head(project) or now.tree)


def _as_json(standing: Standing) -> dict[str, str]:
    return {
        "folder": standing.check.folder,
        "command": standing.check.command,
        "outcome": standing.outcome,
        "summary": standing.summary,
    }


def _lines(standings: list[Standing], texts: list[str]) -> list[str]:
    lines = [standing.summary for standing in standings]
    new = [f"- {text}" for text in texts if text not in lines]
    if len(new) > MAX_SHOWN:
        new[MAX_SHOWN:] = [f"And {len(new) - MAX_SHOWN:,} more, which --json lists."]
    if new:
        return [*lines, "In this change:", *new]
    if all(standing.outcome != "not-run" for standing in standings):
        lines.append("This change adds no finding.")
    return lines
