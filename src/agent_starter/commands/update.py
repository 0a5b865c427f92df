"""agent-starter update"""

import os
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from agent_starter import (
    clients,
    detect,
    git,
    layout,
    plugin_files,
    pre_commit,
    render,
    report,
    versions,
)
from agent_starter.commands import carry_out, resolve_target
from agent_starter.detect.tree import Tree
from agent_starter.errors import Problem
from agent_starter.lock import Answers, Lock
from agent_starter.plan import git_advice, merged_lock
from agent_starter.plan.changes import Plan
from agent_starter.plan.files import Choices, Transition
from agent_starter.plan.install import plan_install
from agent_starter.plan.plugin import plan_plugin
from agent_starter.report import Line
from agent_starter.source import Sources, Template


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
    plans = []
    status = 0
    with Sources() as sources:
        fill = partial(plan_update, sources=sources, options=options)
        for folder in folders or (".",):
            try:
                plan = carry_out(resolve_target(folder), fill, dry_run=dry_run)
            except (Problem, OSError) as error:
                if len(folders) < 2:
                    raise
                # One bad folder must not hold back the others.
                failure = report.as_problem(error)
                plan = Plan(Path(os.path.abspath(folder)), problems=[str(failure)])
                status = max(status, failure.status)
            if plan.problems or (check and plan.facts["pending"]):
                status = max(status, 1)
            if plan.facts:
                git_advice.add_ignored_note(plan)
            if not dry_run:
                git_advice.add_staging_note(plan)
            plans.append(plan)
    _report(plans, dry_run, as_json)
    return status


def plan_update(plan: Plan, sources: Sources, options: Options) -> None:
    old = merged_lock.require(plan)
    template = sources.choose(plan.target, old.source, options.template, options.ref)
    new = versions.next_lock(old, template, plan.target)
    choices = Choices(
        keep=frozenset(_kit_path(plan, path) for path in options.keep),
        take=frozenset(_kit_path(plan, path) for path in options.take),
    )
    is_unasked = "calls_model" not in old.answers and not old.is_plugin
    if is_unasked and not old.is_settled_on(template.origin):
        new.answers = old.answers | {"calls_model": detect.may_call_model(Tree(plan.target))}
    transition = Transition(_kit(template, old, new.answers, choices), old, new, choices)
    if old.is_plugin:
        plan_plugin(plan, transition)
    else:
        plan_install(plan, transition)
    plan.facts["from"] = str(old.source)
    plan.facts["to"] = str(new.source)
    plan.facts["pending"] = _is_pending(plan, old, new)
    _add_notes(plan, old, new)
    if versions.has_newer_installer(template):
        plan.notes.append(
            f"{template.origin.url} also has a newer agent-starter than this one. To get it, run "
            "the bootstrap script again, with AGENT_STARTER_SOURCE set to that address."
        )


def _kit(template: Template, old: Lock, answers: Answers, choices: Choices) -> render.Kit:
    """Return the kit to move to. If it is the installed one, copier is not even loaded."""
    # The lock does not say which files are executable, so bringing one back takes a render.
    if old.is_settled_on(template.origin) and not choices.take:
        kit = render.recall(old, template)
        if old.is_plugin:
            kit.files[layout.PLUGIN_MARKER] = plugin_files.MARKER_TEXT
        return kit
    kit = render.render(template, answers)
    if old.is_plugin:
        return plugin_files.arrange(kit)
    return kit


def _kit_path(plan: Plan, typed: str) -> str:
    """Return the kit's name for a path typed from the target or the current folder, or absolute."""
    for path in (plan.target / typed, Path.cwd().resolve() / typed):
        relative = plan.relative(path)
        if not relative.startswith("..") and os.path.lexists(path):
            return relative
    return Path(os.path.normpath(typed)).as_posix()


def _is_pending(plan: Plan, old: Lock, new: Lock) -> bool:
    """Tell whether the kit needs an update.

    Files for this machine alone are missing from every fresh clone, so they do not count.
    """
    if not old.is_settled_on(new.source) or new.runtime != old.runtime:
        return True
    if plan.healed or plan.has_conflict:
        return True
    for change in plan.changes:
        if layout.is_runtime(change.path) and change.writes:
            return True
    return any(not os.path.exists(plan.target / path) for path in new.runtime)


def _add_notes(plan: Plan, old: Lock, new: Lock) -> None:
    written = {change.path for change in plan.changes if change.writes}
    for hooks in clients.HOOKS.values():
        if hooks.file in written:  # trust is given to a hook's exact text
            plan.notes.extend(clients.trust_notes(hooks))
    bundle = plan.result(layout.BUNDLE)
    is_first_bundle = layout.BUNDLE not in old.files and not new.local
    if bundle and is_first_bundle and (advice := pre_commit.advise_on_bundle(plan.target, bundle)):
        plan.notes.append(advice)
    if bundle and layout.BUNDLE not in old.files:  # the kit before the bundle had no journal
        plan.notes.append(f"For agent-starter undo, {report.COPIES_ARE_KEPT}.")
    if bundle and layout.BUNDLE not in old.files and git.has_linked_worktrees(plan.target):
        plan.notes.append(
            "Other worktrees keep the earlier kit until you merge this into them. Until then, one "
            "playbook is shared among them and this checkout, so do not run two at once."
        )
    if not new.source.url and new.source.digest == old.source.digest:
        plan.notes.append(
            "This is the template that came with this agent-starter. For a newer one, run the "
            "bootstrap script again, or pass --template with a git address."
        )


def _report(plans: list[Plan], dry_run: bool, as_json: bool) -> None:
    if not as_json:
        lines: list[Line] = []
        for plan in plans:
            if lines:
                lines.append(report.BLANK)
            lines += _lines(plan, dry_run)
        report.show(lines)
    elif len(plans) == 1:
        report.print_json(report.as_json(plans[0], dry_run))
    else:
        report.print_json({"targets": [report.as_json(plan, dry_run) for plan in plans]})


def _lines(plan: Plan, dry_run: bool) -> list[Line]:
    facts = plan.facts
    if not facts:
        return [Line(f"Not updated: {plan.target}", "bold"), *report.closing_lines(plan)]
    version = facts["to"]
    if facts["from"] != facts["to"]:
        version = f"{facts['from']} -> {facts['to']}"
    return [
        Line(_title(plan, dry_run), "bold", f" {plan.target}, {version}"),
        # What was skipped is said when it happens, and not again on every run.
        *report.file_lines(plan, show_skipped=facts["pending"]),
        *report.closing_lines(plan),
    ]


def _title(plan: Plan, dry_run: bool) -> str:
    is_pending = plan.facts["pending"]
    if dry_run and is_pending:
        return "An update is waiting in"
    if plan.has_conflict:
        return "Partly updated"
    if plan.writes and dry_run:
        return "Dry run, nothing written:"
    if plan.writes:
        return "Updated"
    if is_pending or plan.problems:
        return "Not updated:"
    return "Up to date:"
