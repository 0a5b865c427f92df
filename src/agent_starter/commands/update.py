"""agent-starter update"""

import os
from dataclasses import dataclass
from pathlib import Path

from agent_starter import layout, lock, plugin_files, render, report
from agent_starter.commands import carry_out, resolve_target
from agent_starter.errors import Problem
from agent_starter.lock import Lock
from agent_starter.other_agents import CODEX_TRUST
from agent_starter.plan.changes import Plan
from agent_starter.plan.files import Choices
from agent_starter.plan.install import plan_install
from agent_starter.plan.plugin import plan_plugin
from agent_starter.source import Sources, refuse_downgrade


@dataclass
class Options:
    template: str | None
    ref: str | None
    keep: tuple[str, ...] = ()
    take: tuple[str, ...] = ()


def run(
    folders: tuple[str, ...], options: Options, *, check: bool, dry_run: bool, as_json: bool
) -> int:
    dry_run = dry_run or check
    plans, status = [], 0
    with Sources() as sources:
        for folder in folders or (".",):
            try:
                target = resolve_target(folder)
                plan = carry_out(target, lambda plan: fill(plan, sources, options), dry_run=dry_run)
            except (Problem, OSError) as error:
                if len(folders) < 2:
                    raise
                # One bad folder must not hold back the others.
                failure = report.as_problem(error)
                plan = Plan(Path(os.path.abspath(folder)), problems=[str(failure)])
                status = max(status, failure.status)
            if plan.problems or (check and plan.facts["pending"]):
                status = max(status, 1)
            plans.append(plan)
    if not as_json:
        report.show([line for plan in plans for line in [report.BLANK, *_lines(plan, dry_run)]][1:])
    elif len(plans) == 1:
        report.print_json(report.as_json(plans[0], dry_run))
    else:
        report.print_json({"targets": [report.as_json(plan, dry_run) for plan in plans]})
    return status


def fill(plan: Plan, sources: Sources, options: Options) -> None:
    old = lock.require(plan.target)
    template = sources.choose(plan.target, old.source, options.template, options.ref)
    origin = template.origin_for(plan.target)
    refuse_downgrade(old.source, origin, template.folder)
    same = origin.digest == old.source.digest
    if same and (origin.url, origin.branch) == (old.source.url, old.source.branch):
        origin = old.source  # a commit that left the template alone is no update
    settled = old.is_settled_on(origin)
    # The lock does not say which files are executable, so bringing one back takes a render.
    if settled and not options.take:
        kit = render.recall(old, template)
        if old.is_plugin:
            kit.files[layout.PLUGIN_MARKER] = plugin_files.MARKER_TEXT
    else:
        kit = render.render(template, old.answers)
        if old.is_plugin:
            kit = plugin_files.arrange(kit)

    keep, take = (
        frozenset(_path(plan, p) for p in paths) for paths in (options.keep, options.take)
    )
    new = Lock(origin, old.answers, old.local)
    (plan_plugin if old.is_plugin else plan_install)(plan, kit, old, new, Choices(keep, take))
    # Files for this machine alone are missing from every fresh clone, so they do not count.
    pending = not settled or new.runtime != old.runtime
    plan.facts |= {"from": str(old.source), "to": str(origin), "pending": pending}
    if any(change.path == layout.CODEX_HOOKS and change.writes for change in plan.changes):
        plan.notes.append(" ".join(CODEX_TRUST))  # trust is given to a hook's exact text
    if not origin.url and same:
        plan.notes.append(
            "This is the template that came with this agent-starter. For a newer one, run the "
            "bootstrap script again, or pass --template with a git address."
        )


def _path(plan: Plan, given: str) -> str:
    """A path as typed: from the target, from the current folder, or absolute."""
    for path in (plan.target / given, Path.cwd().resolve() / given):
        relative = plan.relative(path)
        if not relative.startswith("..") and os.path.lexists(path):
            return relative
    return Path(os.path.normpath(given)).as_posix()


def _lines(plan: Plan, dry_run: bool) -> list[report.Line]:
    facts = plan.facts
    if not facts:
        return [(f"Not updated: {plan.target}", "bold", ""), *report.closing_lines(plan)]
    versions = facts["to"] if facts["from"] == facts["to"] else f"{facts['from']} -> {facts['to']}"
    # What was skipped is said when it happens, and not again on every run.
    files = report.file_lines(plan, omit=() if facts["pending"] else ("skipped",))
    heading = (_title(plan, dry_run), "bold", f" {plan.target}, {versions}")
    return [heading, *files, *report.closing_lines(plan)]


def _title(plan: Plan, dry_run: bool) -> str:
    if dry_run and plan.facts["pending"]:
        return "An update is waiting in"
    if any(change.action == "conflict" for change in plan.changes):
        return "Partly updated"
    if not plan.writes:
        return "Not updated:" if plan.facts["pending"] else "Up to date:"
    return "Dry run, nothing written:" if dry_run else "Updated"
