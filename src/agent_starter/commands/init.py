"""agent-starter init"""

import os
import shlex
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from agent_starter import detect, git, json_text, layout, lock, render, report, settings
from agent_starter.commands import carry_out, resolve_target
from agent_starter.errors import Misuse, Problem
from agent_starter.lock import Lock
from agent_starter.other_agents import CODEX_TRUST
from agent_starter.plan.changes import Plan
from agent_starter.plan.files import Choices
from agent_starter.plan.install import plan_install
from agent_starter.plan.wiring import parsed
from agent_starter.source import Sources


@dataclass
class Options:
    test_command: str | None
    protect: tuple[str, ...]
    template: str | None
    ref: str | None
    local: bool
    agents: tuple[str, ...] = ()


def run(folder: str, options: Options, *, dry_run: bool, as_json: bool) -> int:
    target = resolve_target(folder)
    with Sources() as sources:
        plan = carry_out(target, lambda plan: _fill(plan, sources, options), dry_run=dry_run)
    return report.tell(plan, dry_run, as_json, _lines)


def _fill(plan: Plan, sources: Sources, options: Options) -> None:
    asked: dict[str, Any] = {}
    if options.test_command is not None:
        asked["test_command"] = options.test_command
    if options.protect:
        asked["protected"] = [_pattern(plan.target, path) for path in options.protect]

    old = lock.read(plan.target)
    if old and old.is_plugin:
        raise Misuse(f"{plan.target} holds the plugin. Run this in a project's folder.")
    if old and options.local and not old.local:
        raise Misuse("The kit is already installed here without --local. Uninstall it first.")
    remembered = old.answers.get("agents", []) if old else []
    if agents := sorted({*remembered, *options.agents} - {"claude"}):
        asked["agents"] = agents
    if old:
        new = Lock(old.source, old.answers | asked, old.local)
        kit = _installed_kit(plan, sources, options, old, new)
    else:
        template = sources.choose(plan.target, None, options.template, options.ref)
        found = detect.answers(plan.target, template.stacks)
        new = Lock(template.origin_for(plan.target), found | asked, options.local)
        kit = render.render(template, new.answers)
    # Taking our hooks out of Codex's file is how a team stops using it, so that stays unless asked.
    rewire = layout.SHARED_HOOKS if "codex" in options.agents else (layout.SETTINGS,)
    plan_install(plan, kit, old, new, Choices(), rewire)
    plan.facts |= {"version": str(new.source), "project": new.answers.get("project_name", "")}
    plan.facts |= {"stack": new.answers.get("stack", ""), **_policy(plan)}
    _add_notes(plan, new)


def _installed_kit(
    plan: Plan, sources: Sources, options: Options, old: Lock, new: Lock
) -> render.Kit:
    """The kit that is here already. Moving to another version is update's job."""
    whole = old.runtime and all(plan.read(path) is not None for path in old.runtime)
    same = new.answers == old.answers and not (options.template or options.ref)
    # While a conflict waits, the lock lacks the template's side of it.
    if whole and same and old.is_settled_on(old.source):
        return render.recall(old, None)
    template = sources.choose(plan.target, old.source, options.template, options.ref)
    if template.origin.digest != old.source.digest:
        raise Problem(
            f"The kit here is {old.source} and the template is {template.origin}. "
            "Run agent-starter update first."
        )
    return render.render(template, new.answers)


def _pattern(target: Path, given: str) -> str:
    """A --protect value as guard.json holds it: from the root, with a folder ending in a slash."""
    path = os.path.realpath(given) if os.path.isabs(given) else target / given.replace("\\", "/")
    pattern = Path(os.path.relpath(path, target)).as_posix()
    if pattern == "." or pattern.split("/")[0] == "..":
        raise Misuse(f"--protect takes a path or glob inside {target}, not {given!r}.")
    return f"{pattern}/" if given.endswith("/") or os.path.isdir(path) else pattern


def _policy(plan: Plan) -> dict[str, Any]:
    file = plan.target / layout.POLICY
    try:
        policy = json_text.parse(
            plan.result(layout.POLICY) or (file.read_bytes() if file.is_file() else b"")
        )
        protected = policy.get("protected", ["data/"])
        if not isinstance(protected, list) or not all(isinstance(p, str) for p in protected):
            raise ValueError('"protected" is not a list of paths')
    except ValueError as error:
        plan.problems.append(f"{layout.POLICY} cannot be used ({error}). Fix it.")
        return {"protected": ["data/"], "test_command": ""}
    return {"protected": protected, "test_command": policy.get("test_command") or ""}


def _add_notes(plan: Plan, new: Lock) -> None:
    if plan.problems:
        return
    chosen = str(plan.result(layout.POLICY))
    suggested = detect.packs(plan.target, str(new.answers.get("stack", "")))
    if names := ", ".join(f'"{name}"' for name in suggested if f'"{name}"' not in chosen):
        plan.notes.append(
            f'For this stack\'s own rules, add {names} to "packs" in {layout.POLICY}.'
        )
    if how := detect.packaging(plan.target):
        plan.notes.append(f"Before you publish a package, keep the kit and its notes out: {how}.")
    if settings.our_hooks(parsed(plan, layout.CODEX_HOOKS)):
        plan.notes.append(" ".join(CODEX_TRUST))
    elif (plan.target / ".codex").is_dir() and layout.CODEX_HOOKS not in new.files:
        plan.notes.append(
            "There is a .codex folder. For Codex, run: agent-starter init --agent codex"
        )
    place = git.locate(plan.target)
    if not place:
        advice = "run git init for history"
        if new.local:
            advice = "after git init, run this again to keep the kit out of git"
        plan.notes.append(f"This is not a git repository yet. The guard works; {advice}.")
    elif place.prefix:
        plan.notes.append("This is a subfolder of its repository: start claude here, not above.")
    if place and not new.local and git.ask(plan.target, "check-ignore", layout.ENTRY):
        plan.notes.append("git ignores the kit's hooks here, so teammates will not get the guard.")


def _lines(plan: Plan, dry_run: bool) -> list[report.Line]:
    facts = plan.facts
    stack = f" ({facts['stack']})" if facts["stack"] else ""
    lines = [report.heading(plan, dry_run, "Installed the kit in", stack), *report.file_lines(plan)]
    if facts.get("guard") == "on":
        tests = facts["test_command"] or "none yet; the kit finds the runner once there is one"
        protected = ", ".join([*facts["protected"], "the kit itself"])
        lines += [report.BLANK, ("Protected: ", "bold", f"{protected} (set in {layout.POLICY})")]
        lines += [("Tests:     ", "bold", str(tests))]
    lines += report.closing_lines(plan)
    if dry_run:
        lines += [report.BLANK, ("Next: ", "bold", "run this again without --dry-run.")]
    elif not plan.problems:
        move = "" if plan.target == Path.cwd() else f"cd {shlex.quote(str(plan.target))} && "
        lines += [report.BLANK, (f"Next: {move}claude", "bold", "")]
        lines += [("", "", "Trust the folder, then work as usual, or type /step for a build day.")]
    return lines
