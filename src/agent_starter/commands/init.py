"""agent-starter init"""

import os
import shlex
import shutil
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path

from agent_starter import (
    clients,
    detect,
    git,
    json_text,
    layout,
    lock,
    pre_commit,
    prerequisites,
    render,
    report,
    settings,
)
from agent_starter.apply import apply, exclusive
from agent_starter.checks import proof
from agent_starter.commands import carry_out, resolve_target
from agent_starter.errors import Misuse, Problem
from agent_starter.lock import Answers, CheckSetting, Lock
from agent_starter.plan import adoption, fresh_folder, git_advice, repository
from agent_starter.plan.changes import Facts, Plan
from agent_starter.plan.files import Transition
from agent_starter.plan.ignore_rules import KEEPS_KIT_OUT, plan_ignore_rules
from agent_starter.plan.install import plan_install
from agent_starter.report import Line
from agent_starter.source import Sources

_MAX_COMMANDS_SHOWN = 6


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
        fill = partial(_plan_init, sources=sources, options=options)
        plan = carry_out(target, fill, dry_run=dry_run)
    installed = git_advice.resulting_lock(plan)
    if installed and not plan.problems:
        # Last of all, so that an install that is refused or fails leaves no repository.
        with exclusive(target):
            _add_repository(plan, installed, dry_run=dry_run)
        _add_git_notes(plan, installed)
        if not dry_run and (cause := proof.why_unguarded(target)):
            plan.facts["guard"] = "off"
            plan.problems.append(f"The guard is off: {cause}")
    git_advice.add_ignored_note(plan)
    return report.show_plan(plan, dry_run, as_json, _lines)


def _plan_init(plan: Plan, sources: Sources, options: Options) -> None:
    old = lock.read(plan.target)
    if old:
        transition = _reinstall(plan, sources, options, old)
    else:
        transition = _first_install(plan, sources, options)
    # Taking our hooks out of another client's file is how a team stops using that client.
    rewire = [layout.SETTINGS]
    rewire += [hooks.file for name, hooks in clients.HOOKS.items() if name in options.agents]
    plan_install(plan, transition, rewire)
    adoption.back_up_overridden_policy(plan, transition.old, transition.new)

    new = transition.new
    plan.facts["version"] = str(new.source)
    plan.facts["project"] = new.answers.get("project_name", "")
    plan.facts["stack"] = new.answers.get("stack", "")
    _add_policy_facts(plan)
    if not plan.problems:
        _add_project_notes(plan, new)
        _add_client_notes(plan, new)


def _first_install(plan: Plan, sources: Sources, options: Options) -> Transition:
    """Return the move from no lock, which adopts whatever stock copier has put here."""
    requested = _requested_answers(plan.target, options, [])
    template = sources.choose(plan.target, None, options.template, options.ref)
    detected = detect.answers(plan.target, template.stacks)
    answers = detected.copy()
    is_adopting = adoption.has_unrecorded_kit(plan)
    if is_adopting:
        if plan.read(layout.POLICY) is not None:  # one with no checks stays without them
            answers.pop("checks", None)
        answers = lock.override(answers, adoption.recover_answers(plan))

    old = Lock(template.origin_for(plan.target), answers, options.local)
    answers = lock.override(answers, requested)
    new = Lock(old.source, answers, options.local, build=template.read_stamp())
    kit = render.render(template, new.answers)
    if is_adopting:
        adopted = kit
        if new.answers != old.answers:
            adopted = render.render(template, old.answers)
        old.files = adoption.recognise_files(plan, adopted)
        adoption.mark_users_answers(old, detected)
        adoption.report_differences(plan, old)
    return Transition(kit, old, new)


def _reinstall(plan: Plan, sources: Sources, options: Options, old: Lock) -> Transition:
    """Return the move to the kit that is here already. Another version is update's job."""
    if old.is_plugin:
        raise Misuse(f"{plan.target} holds the plugin. Run this in a project's folder.")
    if options.local and not old.local:
        raise Misuse("The kit is already installed here without --local. Uninstall it first.")
    requested = _requested_answers(plan.target, options, old.answers.get("agents", []))
    new = replace(old, answers=lock.override(old.answers, requested), files={})

    is_complete = bool(old.runtime) and all(plan.read(path) is not None for path in old.runtime)
    asks_for_change = new.answers != old.answers or options.template or options.ref
    # While a conflict waits, the lock lacks the template's side of it.
    if is_complete and not asks_for_change and old.is_settled_on(old.source):
        return Transition(render.recall(old, None), old, new)
    template = sources.choose(plan.target, old.source, options.template, options.ref)
    if template.origin.digest != old.source.digest:
        raise Problem(
            f"The kit here is {old.source} and the template is {template.origin}. "
            "Run agent-starter update first."
        )
    return Transition(render.render(template, new.answers), old, new)


def _requested_answers(target: Path, options: Options, installed_agents: list[str]) -> Answers:
    answers = Answers()
    if options.test_command is not None:
        answers["test_command"] = options.test_command
    if options.protect:
        answers["protected"] = [_protected_pattern(target, path) for path in options.protect]
    if agents := sorted({*installed_agents, *options.agents} - {clients.DEFAULT}):
        answers["agents"] = agents
    return answers


def _protected_pattern(target: Path, typed: str) -> str:
    """Return a --protect value as guard.json holds it: from the root, a folder with a slash."""
    path = target / typed.replace("\\", "/")
    if os.path.isabs(typed):
        path = Path(os.path.realpath(typed))
    pattern = layout.path_from(target, path)
    if pattern == "." or pattern.split("/")[0] == ".." or os.path.isabs(pattern):
        raise Misuse(f"--protect takes a path or glob inside {target}, not {typed!r}.")
    if typed.endswith("/") or os.path.isdir(path):
        return f"{pattern}/"
    return pattern


def _add_policy_facts(plan: Plan) -> None:
    data = plan.result(layout.POLICY) or b""
    file = plan.target / layout.POLICY
    if not data and file.is_file():  # the runtime follows a link
        data = file.read_bytes()
    try:
        policy = json_text.parse(data)
        if not json_text.is_list_of_strings(policy.get("protected", [])):
            raise ValueError('"protected" is not a list of paths')
        if not lock.is_list_of_suites(policy.get("suites", [])):
            raise ValueError('"suites" is not a list of folders and commands')
        if not lock.is_list_of_checks(policy.get("checks", [])):
            raise ValueError('"checks" is not a list of commands')
    except ValueError as error:
        plan.problems.append(f"{layout.POLICY} cannot be used ({error}). Fix it.")
        policy = {}
    plan.facts["protected"] = policy.get("protected", [layout.DEFAULT_PROTECTED])
    plan.facts["test_command"] = policy.get("test_command") or ""
    plan.facts["suites"] = policy.get("suites", [])
    plan.facts["checks"] = policy.get("checks", [])


def _add_project_notes(plan: Plan, new: Lock) -> None:
    policy = str(plan.result(layout.POLICY))
    packs = [f'"{name}"' for name in detect.packs(plan.target, str(new.answers.get("stack", "")))]
    if names := ", ".join(pack for pack in packs if pack not in policy):
        plan.notes.append(
            f'For this stack\'s own rules, add {names} to "packs" in {layout.POLICY}.'
        )
    if how := detect.packaging(plan.target):
        plan.notes.append(f"Before you publish a package, keep the kit and its notes out: {how}.")


def _add_client_notes(plan: Plan, new: Lock) -> None:
    for name, hooks in clients.HOOKS.items():
        folder = hooks.file.rpartition("/")[0]
        if settings.our_hooks(plan.result_json(hooks.file)):
            plan.notes.extend(clients.trust_notes(hooks))
        elif (plan.target / folder).is_dir() and hooks.file not in new.files:
            plan.notes.append(
                f"There is a {folder} folder. "
                f"For {hooks.title}, run: agent-starter init --agent {name}"
            )


def _add_repository(plan: Plan, installed: Lock, *, dry_run: bool) -> None:
    """Give a fresh folder a repository. A client notices one only when it starts."""
    if not fresh_folder.is_fresh(plan.target):
        return
    if not dry_run and not repository.create(plan.target):
        return
    plan.facts["repository"] = "created"
    if installed.local and dry_run:
        plan.leave(repository.EXCLUDE, "extended", KEEPS_KIT_OUT)
    elif installed.local:
        _exclude_from_new_repository(plan, installed)


def _exclude_from_new_repository(plan: Plan, installed: Lock) -> None:
    exclusion = Plan(plan.target)
    try:
        plan_ignore_rules(exclusion, installed)
        apply(exclusion)
    except BaseException:
        shutil.rmtree(plan.target / repository.FOLDER, ignore_errors=True)
        raise
    plan.changes += exclusion.changes


def _add_git_notes(plan: Plan, new: Lock) -> None:
    if "repository" in plan.facts:
        return
    location = git.locate(plan.target)
    if location is None and git.ask(Path(plan.target.anchor), "--version") is None:
        plan.notes.append(f"The guard works, but the gates need git. {prerequisites.get_git()}")
        return
    if location is None and (refusal := git.refusal(plan.target)):
        plan.notes.append(f"The gates and undo need git, but {refusal.cause}. {refusal.remedy}")
        return
    if location is None:
        advice = "run git init for history"
        if new.local:
            advice = "after git init, run this again to keep the kit out of git"
        plan.notes.append(f"This is not a git repository yet. The guard works; {advice}.")
        return
    if location.prefix:
        plan.notes.append("This is a subfolder of its repository: start claude here, not above.")
    if new.local:
        return
    if advice := pre_commit.advise_on_bundle(plan.target, plan.result(layout.BUNDLE) or b""):
        plan.notes.append(advice)


def _protection_advice(facts: Facts) -> list[Line]:
    if facts["protected"]:
        return []
    return [Line(" " * 11, "", "To protect your inputs too: agent-starter init --protect PATH")]


def _test_lines(facts: Facts) -> list[Line]:
    commands: list[CheckSetting] = list(facts["suites"])
    if facts["test_command"]:
        commands.insert(0, str(facts["test_command"]))
    none_yet = "none yet; the kit finds the runner once there is one"
    return _command_lines("Tests:     ", commands or [none_yet])


def _command_lines(label: str, commands: list[CheckSetting]) -> list[Line]:
    if not commands:
        return []
    descriptions = list(map(_describe_command, commands))
    if len(descriptions) > _MAX_COMMANDS_SHOWN:
        shown = _MAX_COMMANDS_SHOWN - 1
        descriptions[shown:] = [f"and {len(descriptions) - shown} more, in {layout.POLICY}"]
    first, *others = descriptions
    return [Line(label, "bold", first), *(Line(" " * len(label), "", text) for text in others)]


def _describe_command(setting: CheckSetting) -> str:
    if isinstance(setting, str):
        return setting
    place = "at the root" if setting["folder"] == "." else f"in {setting['folder']}"
    return f"{setting['command']} ({place})"


def _lines(plan: Plan, dry_run: bool) -> list[Line]:
    facts = plan.facts
    stack = f" ({facts['stack']})" if facts["stack"] else ""
    lines = [report.heading(plan, dry_run, "Installed the kit in", stack), *report.file_lines(plan)]
    if facts.get("guard") == "on":
        protected = ", ".join([*facts["protected"], "the kit itself"])
        lines += [
            report.BLANK,
            Line("Protected: ", "bold", f"{protected} (set in {layout.POLICY})"),
            *_protection_advice(facts),
            *_test_lines(facts),
            *_command_lines("Checks:    ", facts["checks"]),
            Line("Undo:      ", "bold", report.COPIES_ARE_KEPT),
        ]
    lines += report.closing_lines(plan)
    if dry_run:
        lines += report.AFTER_DRY_RUN
    elif not plan.problems:
        command = "claude"
        if plan.target != Path.cwd():
            command = f"cd {shlex.quote(str(plan.target))} && claude"
        step = "kit-step" if plan.result(f"{layout.SKILLS}kit-step/SKILL.md") else "step"
        lines += [
            report.BLANK,
            *map(Line, prerequisites.get_client_if_missing()),
            Line(f"Next: {command}", "bold"),
            Line(f"Trust the folder, then work as usual, or type /{step} for a build day."),
        ]
    return lines
