"""The words for "could not tell": what was tried, what happened, and the way on."""

from __future__ import annotations

import os
import shlex

from agent_kit import store
from agent_kit.files import write_bytes
from agent_kit.journal import trees
from agent_kit.project import POLICY
from agent_kit.wording import listed
from agent_kit.workflow.evidence import STALE_BUILD

TYPE_CHECKING = False
if TYPE_CHECKING:
    from agent_kit.workflow.evidence import Evidence

_TIMED_OUT = "were stopped after"


def about_old_code(evidence: Evidence, doubts: dict[str, str], base: str) -> str:
    """Say that it is not known whether a test, as it is now, fails without the change."""
    test, cause = next(iter(doubts.items()))
    old_tree = evidence.suites.with_new_tests(base)
    return (
        f"Could not tell whether {test} fails on the old code: {cause}.\n  "
        f"{_way_on(evidence, old_tree, cause)}"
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
    lines.append(_way_on(evidence, evidence.suites.start_tree, cause))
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


def _way_on(evidence: Evidence, old_tree: str, cause: str) -> str:
    """Write the change as a patch, and say how to take it out for one run."""
    project = evidence.project
    if _TIMED_OUT in cause:  # in the real tree it would hang too, and with no limit
        return (
            f"If it is only slow, ask the person to raise test_timeout_seconds in {POLICY}. "
            "Otherwise they can type /step override REASON."
        )
    differences = trees.differences(project, old_tree, evidence.tree)
    files = [item.stored_as for item in differences if not item.is_generated()]
    options = ("--binary", "--no-renames", "--no-color", "--no-ext-diff", "--no-textconv")
    prefixes = ("--src-prefix=a/", "--dst-prefix=b/")
    arguments = ("--literal-pathspecs", "diff", *options, *prefixes, old_tree, evidence.tree)
    patch = trees.run_git(project, *arguments, "--", *files).replace(trees.IN_SUBMODULES, "")
    path = store.state_path(project, f"change-{old_tree[:8]}-{evidence.tree[:8]}.patch.tmp")
    write_bytes(path, os.fsencode(patch))
    apply = shlex.join(["git", "-C", project.root, "apply", "--whitespace=nowarn", path])
    if STALE_BUILD in cause:
        return (
            f"Set the change aside with `{apply} -R`, build, and check. Then put it back with "
            f"`{apply}`, build, and check again."
        )
    return (
        f"Let the kit see it in the real tree: set the change aside with `{apply} -R`, run "
        f"`{project.command('test')}`, put it back with `{apply}`, and check again."
    )
