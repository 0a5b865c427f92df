"""agent-starter uninstall"""

from agent_starter import report
from agent_starter.commands import carry_out, resolve_target
from agent_starter.plan.changes import Plan
from agent_starter.plan.uninstall import plan_uninstall
from agent_starter.report import Line


def run(folder: str, *, dry_run: bool, as_json: bool) -> int:
    plan = carry_out(resolve_target(folder), plan_uninstall, dry_run=dry_run)
    return report.show_plan(plan, dry_run, as_json, _lines)


def _lines(plan: Plan, dry_run: bool) -> list[Line]:
    title = "Removed the kit from"
    if dry_run:
        title = "Dry run, nothing removed from"
    heading = Line(title, "bold", f" {plan.target}")
    return [heading, *report.file_lines(plan), *report.closing_lines(plan)]
