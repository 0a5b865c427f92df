"""The receipt for the edits that the agent has made since the person last had one."""

from __future__ import annotations

import time

from agent_kit import open_runs
from agent_kit.errors import KitError
from agent_kit.testing.control import cause_of
from agent_kit.testing.project_tests import ProjectTests
from agent_kit.verify import current, examination, unreported
from agent_kit.verify.change import Change
from agent_kit.verify.current import Standings
from agent_kit.verify.finding import Finding, Kind
from agent_kit.verify.receipt import Receipt

TYPE_CHECKING = False
if TYPE_CHECKING:
    from agent_kit.verify.unreported import Edits


def receipt_for(tests: ProjectTests, edits: Edits, seconds: float | None) -> Receipt:
    deadline = time.monotonic() + seconds if seconds else None
    change = None
    try:
        change = unreported.as_change(tests, edits)
        if not change and not tests.project.git_dir:
            raise KitError("this is not a git repository")
        if not change:
            raise KitError("the kit has no copy of the files as they were")
        change.bench.deadline = deadline
        standings = current.from_ledger(change)
        receipt = examination.examine(change, standings)
        receipt.findings += _new_failures(change, standings)
        receipt.unbuilt = _count_unbuilt(tests, standings)
        return receipt
    except (KitError, OSError) as error:
        receipt = Receipt()
        receipt.add_unknown(f"what the change did to the tests ({cause_of(error)})")
        return receipt
    finally:
        if change:
            change.bench.close()


def _count_unbuilt(tests: ProjectTests, standings: Standings) -> int:
    """Count a workflow's locked tests that fail, and have never passed."""
    if not open_runs.holder_in_force(tests.project):
        return 0
    count = 0
    for suite, standing in standings.items():
        records = tests.records_of(suite)
        for test, result in standing.results.items():
            is_awaited = test in records and not records[test].must_pass
            count += result.status == "failed" and result.file in tests.locks and is_awaited
    return count


def _new_failures(change: Change, standings: Standings) -> list[Finding]:
    """Name the new tests that fail. In a workflow, whose gates judge, some are red by design."""
    if open_runs.holder_in_force(change.project):
        return []
    is_built = bool(change.outlines.changed_functions)
    findings = []
    for test in change.pairs.added:
        results = [item for each in standings.values() for item in each.results_of(test).values()]
        if any(result.status == "failed" for result in results):
            text = f"The new {test.label} fails"
            kind: Kind = "failing" if is_built else "red"
            findings.append(Finding(kind, text, test.outline.file, test.line))
    return findings
