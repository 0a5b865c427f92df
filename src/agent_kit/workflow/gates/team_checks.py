"""The lint and type checks of guard.json, as the gate before a pull request runs them."""

from __future__ import annotations

from agent_kit.project import POLICY
from agent_kit.workflow.gates import STILL_FAILS, GateResult, shipping

TYPE_CHECKING = False
if TYPE_CHECKING:
    from agent_kit.verify.change import Change
    from agent_kit.verify.checks.running import Standing
    from agent_kit.workflow.evidence import Evidence

_OVERRIDE = f"The person can correct it in {POLICY}, or type /step override REASON."


def run_all(evidence: Evidence) -> GateResult:
    """Run every check. One may fail only as it did before the branch, and that is then said."""
    from agent_kit.testing.project_tests import ProjectTests
    from agent_kit.verify.change import Change
    from agent_kit.verify.checks import check, running

    result = GateResult([])
    if not evidence.config.checks:
        return result
    tests = ProjectTests(evidence.project, evidence.config)
    change = Change(tests, tests.bench(tests.snapshot()), _before_the_branch(evidence))
    try:
        for each in check.find(evidence.project, evidence.config.checks):
            # Afresh: what has been installed or configured outside the project is in no snapshot.
            _add(result, change, running.Runs(change.bench, each).standing(afresh=True))
    finally:
        change.bench.close()
    return result


def _before_the_branch(evidence: Evidence) -> str:
    """Return the code that the work set out from. Empty if that is not known."""
    fork = shipping.fork_point(evidence.project.root)
    if not fork and evidence.run.is_build_day:
        return evidence.run.baselines.start_tree
    return fork


def _add(result: GateResult, change: Change, standing: Standing) -> None:
    from agent_kit.verify.checks.verdict import Judge

    if standing.outcome == "passed":
        result.shown.append(standing.summary)
    elif standing.outcome == "not-run":
        result.missing.append(f"{standing.summary.rstrip('.')}. {_OVERRIDE}")
    elif not change.old:
        result.missing.append(
            f"{standing.summary} There is no trunk or upstream to show that it failed before this "
            f"work, so make it pass, or ask the person to type /step override REASON."
        )
    elif findings := Judge(change, standing.check).findings():
        for finding in findings:
            if finding.kind == "check":
                result.missing.append(f"New on this branch: {finding.text}")
            else:
                result.missing.append(f"{finding.text.rstrip('.')}. Make it pass. {_OVERRIDE}")
    else:
        result.shown.append(f"{STILL_FAILS} {standing.summary} This branch adds none.")
