"""agent-starter plugin"""

import shlex
from functools import partial

from agent_starter import layout, lock, plugin_files, render, report, versions
from agent_starter.commands import carry_out, resolve_target
from agent_starter.errors import Misuse
from agent_starter.lock import Lock
from agent_starter.plan.changes import Plan
from agent_starter.plan.files import Transition
from agent_starter.plan.plugin import plan_plugin
from agent_starter.report import Line
from agent_starter.source import Sources


def run(folder: str, *, dry_run: bool, as_json: bool, template: str | None, ref: str | None) -> int:
    target = resolve_target(folder)
    with Sources() as sources:
        fill = partial(_plan, sources=sources, address=template, ref=ref)
        plan = carry_out(target, fill, dry_run=dry_run)
    return report.show_plan(plan, dry_run, as_json, _lines)


def _plan(plan: Plan, sources: Sources, address: str | None, ref: str | None) -> None:
    old = lock.read(plan.target)
    if _has_project_kit(plan, old):
        raise Misuse(f"{plan.target} has a kit installed. Give the plugin a folder of its own.")
    if old:
        template = sources.choose(plan.target, old.source, address, ref)
    else:
        template = sources.choose(plan.target, None, address, ref)
        old = Lock(template.origin_for(plan.target), {}, build=template.read_stamp())
    new = versions.next_lock(old, template, plan.target)
    kit = plugin_files.arrange(render.render(template, {}))
    plan_plugin(plan, Transition(kit, old, new))
    plan.facts["version"] = str(new.source)
    plan.facts["next"] = [
        f"claude plugin marketplace add {shlex.quote(str(plan.target))}",
        f"claude plugin install {plugin_files.NAME}@{plugin_files.NAME}",
    ]


def _has_project_kit(plan: Plan, old: Lock | None) -> bool:
    if old:
        return not old.is_plugin
    return plan.read(layout.ENTRY) is not None and plan.read(layout.PLUGIN_MARKER) is None


def _lines(plan: Plan, dry_run: bool) -> list[Line]:
    lines = [report.heading(plan, dry_run, "Wrote the plugin in"), *report.file_lines(plan)]
    lines += report.closing_lines(plan)
    if dry_run:
        lines += report.AFTER_DRY_RUN
    elif not plan.problems:
        lines += [
            report.BLANK,
            Line("Next, for every repository:", "bold"),
            *(Line(f"  {step}") for step in plan.facts["next"]),
            Line("Or for one session:", "bold"),
            Line(f"  claude --plugin-dir {shlex.quote(str(plan.target))}"),
        ]
    return lines
