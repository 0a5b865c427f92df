"""The project's own lint and type checks, and what a change adds to their findings.

tools      what is known of each linter and type checker
check      an entry of `checks`, as commands that only read
output     what a tool prints, as problems
results    what is kept of earlier runs
running    one check's run on a tree, in the real one or in a copy
matching   which problems were there before
verdict    what one check makes of a change
feedback   what the agent hears after an edit
"""

from __future__ import annotations

from agent_kit.verify.finding import Finding

TYPE_CHECKING = False
if TYPE_CHECKING:
    from agent_kit.verify.change import Change


class CheckReport:
    def __init__(self) -> None:
        self.findings: list[Finding] = []  # "check" if it is new, "unknown" if that was not told
        self.clean: list[str] = []  # the tools that ran and found nothing new


def new_findings(change: Change, quick_only: bool = False) -> CheckReport:
    """Run each check that a changed file concerns, and return what it did not find before."""
    report = CheckReport()
    settings = change.tests.config.checks
    if not settings:
        return report
    from agent_kit.verify.checks import check, running, verdict

    names_with_findings = set()
    names = []
    for each in check.find(change.project, settings):
        if quick_only and not running.is_quick(change.project, each):
            continue
        judge = verdict.Judge(change, each, quick_only)
        if not judge.is_concerned():
            continue
        names.append(each.name)
        if findings := judge.findings():
            report.findings += [item for item in findings if item not in report.findings]
            names_with_findings.add(each.name)
    report.clean = [name for name in dict.fromkeys(names) if name not in names_with_findings]
    return report
