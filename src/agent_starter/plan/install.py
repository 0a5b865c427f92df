"""Plan an install or an update: bring a target to a rendered kit without losing anything."""

from collections.abc import Container
from dataclasses import replace

from agent_starter import clients, layout, settings, text
from agent_starter.lock import Entry, Lock
from agent_starter.plan import adoption, other_tools, private_files, taken_names, user_files
from agent_starter.plan.builtin_copies import plan_builtin_copies
from agent_starter.plan.changes import Plan
from agent_starter.plan.files import Transition, check_choices, plan_file, plan_leftovers, plan_lock
from agent_starter.plan.guard_status import has_runtime, report_guard
from agent_starter.plan.hook_files import plan_hooks_file, plan_settings
from agent_starter.plan.ignore_rules import plan_ignore_rules
from agent_starter.plan.runtime import plan_runtime
from agent_starter.plan.runtime_status import report_broken_runtime


def plan_install(plan: Plan, transition: Transition, rewire: Container[str] = ()) -> None:
    """Fill in `plan` and the new lock. Hooks taken out of the `rewire` files are put back."""
    if obstacle := plan.obstacle(layout.LOCK):
        _refuse_without_lock(plan, transition, obstacle)
        return

    _place_agreement(plan, transition)
    left_out = taken_names.add_second_names(plan, transition)
    other_tools.add_own_settings(plan, transition)
    check_choices(transition)
    for path in {layout.SETTINGS, layout.POLICY}.intersection(transition.kit.files):
        settings.of_template(transition.kit.files, path)

    lock = transition.new
    lock.files = plan_runtime(plan, transition)
    for path in sorted(transition.kit.files, key=lambda path: ("/" in path, path)):
        if layout.is_runtime(path):
            continue
        if cause := left_out.get(path) or _why_skipped(plan, path, lock):
            plan.leave(path, "skipped", cause)
            lock.files[path] = Entry("-", text.decode(transition.kit.files[path]), "theirs")
        else:
            lock.files[path] = _plan_path(plan, transition, path, rewire=path in rewire)
    plan_builtin_copies(plan, transition)
    plan_leftovers(plan, transition)

    other_tools.plan_exclusions(plan, transition)
    plan_ignore_rules(plan, lock)
    private_files.write_receipt(plan)
    plan_lock(plan, transition)
    report_guard(plan, lock)
    report_broken_runtime(plan, lock)


def _refuse_without_lock(plan: Plan, transition: Transition, obstacle: str) -> None:
    """Write nothing: with no lock, nothing that we added could be updated or removed again."""
    for path in transition.kit.files:
        if "/" in path:
            plan.leave(path, "skipped", obstacle)
        else:
            plan.leave(path, "skipped", "the kit cannot be installed")
    plan.problems.append(
        f"The guard is off and nothing was written: {layout.LOCK} cannot be stored "
        f"({obstacle}). Move that away and run this again."
    )


def _plan_path(plan: Plan, transition: Transition, path: str, *, rewire: bool) -> Entry:
    if path == layout.SETTINGS:
        return plan_settings(plan, transition, rewire=rewire)
    if path in clients.SHARED_HOOK_FILES:
        return plan_hooks_file(plan, transition, path, rewire=rewire)
    return plan_file(plan, transition, path)


def _why_skipped(plan: Plan, path: str, lock: Lock) -> str:
    if path in clients.SHARED_HOOK_FILES and not has_runtime(plan, lock):
        return "there is no runtime for the hooks to call"
    for client in clients.CLIENTS:
        if cause := client.why_skipped(plan.target, path, lock.files):
            return cause
    return ""


def _place_agreement(plan: Plan, transition: Transition) -> None:
    """Make the agreement a rules file, if the user has instructions. Then it stays one."""
    files = dict(transition.kit.files)
    if layout.AGREEMENT not in files or layout.AGREEMENT in transition.old.files:
        return
    if layout.AGREEMENT_AS_RULE not in transition.old.files:
        instructions = user_files.find_instructions(plan.target)
        disk = plan.read(layout.AGREEMENT) or b""
        # uninstall leaves an edited agreement behind, which a rules file would repeat.
        if not instructions or adoption.is_copy(layout.AGREEMENT, disk, files[layout.AGREEMENT]):
            return
        plan.leave(
            layout.AGREEMENT,
            "skipped",
            f"you have {instructions}; "
            f"the working agreement is in {layout.AGREEMENT_AS_RULE} instead",
        )
    files[layout.AGREEMENT_AS_RULE] = files.pop(layout.AGREEMENT)
    transition.kit = replace(transition.kit, files=files)
