"""A new test that failed, and then had its expectation changed to whatever the code gives."""

from __future__ import annotations

from agent_kit.testing import test_files
from agent_kit.testing.ledger import Ledger
from agent_kit.verify import was_now
from agent_kit.verify.change import Change
from agent_kit.verify.code.outline import Definition
from agent_kit.verify.current import Standing, Standings
from agent_kit.verify.finding import Finding
from agent_kit.verify.pairs import Pairs


def find(change: Change, pairs: Pairs, standings: Standings) -> list[Finding]:
    findings: dict[Definition, Finding] = {}
    for suite, standing in standings.items() if pairs.added else ():
        ledger = Ledger(change.project, suite)
        for run in ledger.runs():
            if run.at < change.bench.changed_since:
                break
            earlier = Standing({key: item for key, item in run.results.items() if item.detail})
            if run.is_from_copy or not earlier.results:
                continue
            differing = ledger.differing(run.after, change.bench.now)
            if differing and all(map(test_files.belongs_to_tests, differing)):
                for test in pairs.added:
                    if finding := _bent(test, earlier, standing):
                        findings[test] = finding
    return list(findings.values())


def _bent(test: Definition, earlier: Standing, now: Standing) -> Finding | None:
    if any(result.status != "passed" for result in now.results_of(test).values()):
        return None
    text = test.text
    for result in earlier.results_of(test).values():
        values = was_now.read(result.detail, "")
        if not values or result.failure != "behaviour":
            continue
        written = [value for value in values if was_now.is_written(value, text)]
        if written and len(written) < len(values):
            (dropped,) = set(values) - set(written)
            difference = f"was {dropped}, now {written[0]}"
            words = (
                f"The new {test.label} failed, and now expects what the code gives: {difference}"
            )
            return Finding("behaviour", words, test.outline.file, test.line)
    return None
