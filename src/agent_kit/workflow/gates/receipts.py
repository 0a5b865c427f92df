"""What the gates on the whole suite add: a look at what the change did to the tests."""

from __future__ import annotations

from agent_kit.journal import trees
from agent_kit.workflow.gates import LOOK_AT, NOT_CHECKED, GateResult

TYPE_CHECKING = False
if TYPE_CHECKING:
    from agent_kit.verify.change import Change
    from agent_kit.verify.finding import Finding
    from agent_kit.workflow.evidence import Evidence

_WAY_ON = "Put that right. If it is meant, check again as it is, and the person is shown it."


def change_of(evidence: Evidence) -> Change:
    """Return the change that is judged. Acceptance tests are left out: a person approved them."""
    from agent_kit.verify.change import Change

    base = evidence.base
    if not base or base == evidence.run.baselines.start_tree:
        base = evidence.suites.start_tree
    approved = {*evidence.locked_files, *evidence.run.acceptance.files}
    differences = trees.differences(evidence.project, base, evidence.tree)
    entries = {item.stored_as: item.new for item in differences if item.name in approved}
    old = trees.edited(evidence.project, base, entries)
    return Change(evidence.suites.tests, evidence.suites.bench, old, evidence.tree)


def add_findings(evidence: Evidence, result: GateResult, is_strict: bool = False) -> GateResult:
    """Fail a gate that would pass, once for each finding that is the agent's to mend."""
    if result.missing or evidence.side_build:  # a lane is examined once it is merged
        return result
    from agent_kit.testing import full_suite
    from agent_kit.verify import examination, receipt, remembered
    from agent_kit.verify.current import Standing

    suites = evidence.suites
    change = change_of(evidence)
    limits = [full_suite.gate_seconds(suites.tests, suite) for suite in suites.suites]
    change.bench.run_seconds = max(limits, default=full_suite.MIN_GATE_SECONDS)
    standings = {suite: Standing(results) for suite, results in suites.by_suite.items()}
    found = examination.examine(change, standings, is_strict)
    if unsent := remembered.take_unsent(evidence.project, found.for_agent()):
        return GateResult(["\n- ".join([*receipt.describe(unsent), _WAY_ON])])
    lines = _lines(found.findings)
    if is_strict and found.unmeasured:
        lines.append(f"{NOT_CHECKED} Whether the tests run the changed lines: {found.unmeasured}.")
    if evidence.position.kind.has_clock:  # whose steps pass with no card or report
        result.notices = [line.replace(f"{NOT_CHECKED} No ", "No ") for line in lines]
    else:
        result.shown += lines
    result.reported_files = evidence.changed_files(evidence.run.baselines.start_tree)
    return result


def _lines(findings: list[Finding]) -> list[str]:
    from agent_kit.verify import receipt

    gaps = [finding for finding in findings if finding.kind in ("unreached", "unknown")]
    news = [finding for finding in findings if finding not in gaps]
    return [
        *(f"{LOOK_AT} {line}" for line in receipt.describe(news)),
        *(f"{NOT_CHECKED} {line.removeprefix('Not checked: ')}" for line in receipt.describe(gaps)),
    ]
