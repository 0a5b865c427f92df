"""agent-starter uninstall"""

from agent_starter import report
from agent_starter.commands import carry_out, resolve_target
from agent_starter.plan_uninstall import plan_uninstall


def run(folder: str, *, dry_run: bool, as_json: bool) -> int:
    plan = carry_out(resolve_target(folder), plan_uninstall, dry_run=dry_run)
    if as_json:
        report.print_json(report.as_json(plan, dry_run))
    else:
        title = "Dry run, nothing removed from" if dry_run else "Removed the kit from"
        heading = (title, "bold", f" {plan.target}")
        report.show([heading, *report.file_lines(plan), *report.closing_lines(plan)])
    return int(bool(plan.problems))
