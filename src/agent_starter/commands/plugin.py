"""agent-starter plugin"""

import shlex

from agent_starter import layout, lock, render, report
from agent_starter.commands import carry_out, resolve_target
from agent_starter.errors import Misuse
from agent_starter.lock import Lock
from agent_starter.plan.changes import Plan
from agent_starter.plan.files import Choices
from agent_starter.plan.plugin import plan_plugin
from agent_starter.plugin_files import NAME, arrange
from agent_starter.source import Sources, refuse_downgrade


def run(folder: str, *, dry_run: bool, as_json: bool, template: str | None, ref: str | None) -> int:
    target = resolve_target(folder)
    with Sources() as sources:
        plan = carry_out(target, lambda plan: _fill(plan, sources, template, ref), dry_run=dry_run)
    return report.tell(plan, dry_run, as_json, _lines)


def _fill(plan: Plan, sources: Sources, address: str | None, ref: str | None) -> None:
    old = lock.read(plan.target)
    holds_kit = plan.read(layout.ENTRY) is not None and plan.read(layout.PLUGIN_MARKER) is None
    if not old.is_plugin if old else holds_kit:
        raise Misuse(f"{plan.target} has a kit installed. Give the plugin a folder of its own.")
    template = sources.choose(plan.target, old.source if old else None, address, ref)
    new = Lock(template.origin_for(plan.target), {})
    if old:
        refuse_downgrade(old.source, new.source, template.folder)
    plan_plugin(plan, arrange(render.render(template, {})), old, new, Choices())
    steps = [
        f"claude plugin marketplace add {shlex.quote(str(plan.target))}",
        f"claude plugin install {NAME}@{NAME}",
    ]
    plan.facts |= {"version": str(new.source), "next": steps}


def _lines(plan: Plan, dry_run: bool) -> list[report.Line]:
    lines = [report.heading(plan, dry_run, "Wrote the plugin in"), *report.file_lines(plan)]
    lines += report.closing_lines(plan)
    if dry_run:
        lines += [report.BLANK, ("Next: ", "bold", "run this again without --dry-run.")]
    elif not plan.problems:
        lines += [report.BLANK, ("Next, for every repository:", "bold", "")]
        lines += [("", "", f"  {step}") for step in plan.facts["next"]]
        lines += [("Or for one session:", "bold", "")]
        lines += [("", "", f"  claude --plugin-dir {shlex.quote(str(plan.target))}")]
    return lines
