"""The words for "could not tell": what was tried, what happened, and the way on."""

from __future__ import annotations

import shlex

from agent_kit.journal import trees
from agent_kit.wording import listed

TYPE_CHECKING = False
if TYPE_CHECKING:
    from agent_kit.workflow.evidence import Evidence

MAX_NAMED_FILES = 8


def about_old_code(evidence: Evidence, doubts: dict[str, str], base: str) -> str:
    """Say that it is not known whether a test, as it is now, fails without the change."""
    test, cause = next(iter(doubts.items()))
    old_tree = evidence.suites.with_new_tests(base)
    return (
        f"Could not tell whether {test} fails on the old code: {cause}.\n  "
        f"{_way_on(evidence, old_tree, 'the change, and keep the tests')}"
    )


def about_start(evidence: Evidence, doubts: dict[str, str]) -> str:
    """Say that it is not known how a test stood before the change."""
    test, cause = next(iter(doubts.items()))
    subject = test
    if len(doubts) > 1:
        subject += f" and {len(doubts) - 1} more"
    lines = [f"Could not tell how {subject} stood before the change: {cause}."]
    if (result := evidence.results.get(test)) and result.status == "failed":
        lines += ["It fails now:", *(f"  {line}" for line in result.detail.splitlines()[:4])]
    lines.append(_way_on(evidence, evidence.suites.start_tree, "your changes"))
    return "\n  ".join(lines)


def about_runs_cut_short(evidence: Evidence) -> list[str]:
    """Say of each suite that stopped at an old failure that the tests after it did not run."""
    faults = []
    for suite in evidence.suites.cut_short:
        results = evidence.suites.by_suite[suite]
        failing = [test for test, result in results.items() if result.status == "failed"]
        faults.append(
            f"Could not tell: {suite} stops at a failure ({listed(failing, 2)}), so the tests "
            "after it did not run. Mend that, or ask the person to type /step override REASON."
        )
    return faults


def _way_on(evidence: Evidence, old_tree: str, what: str) -> str:
    project = evidence.project
    files = trees.changed(project, old_tree, evidence.tree)
    run_tests = project.command("test")
    steps = f"set aside {what}, run `{run_tests}`, put everything back, and check again."
    if files and len(files) <= MAX_NAMED_FILES and _is_uncommitted(evidence, old_tree, files):
        stash = f"git stash push -u -- {shlex.join(files)}"
        steps = f"run `{stash}`, then `{run_tests}`, then `git stash pop`, and check again."
    return f"Let the kit see it in the real tree: {steps}"


def _is_uncommitted(evidence: Evidence, old_tree: str, files: list[str]) -> bool:
    """Tell whether a stash of the files gives just the old tree."""
    head = evidence.head
    if not head or not set(files).issubset(evidence.changed_files(head)):
        return False
    return set(files).isdisjoint(trees.changed(evidence.project, head, old_tree))
