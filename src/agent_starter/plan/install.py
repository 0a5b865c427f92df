"""Plan an install or an update: bring a target to a rendered kit without losing anything."""

from collections.abc import Container
from dataclasses import replace

from agent_starter import layout, settings, text
from agent_starter.errors import Misuse
from agent_starter.lock import Entry, Lock
from agent_starter.plan import private_files, user_files
from agent_starter.plan.changes import Plan
from agent_starter.plan.files import Choices, plan_file, plan_leftovers, plan_runtime
from agent_starter.plan.hook_files import plan_hooks_file, plan_settings
from agent_starter.plan.wiring import plan_ignore_rules, why_codex_is_unguarded, why_guard_is_off
from agent_starter.render import Kit


def plan_install(
    plan: Plan,
    kit: Kit,
    old: Lock | None,
    lock: Lock,
    choices: Choices,
    rewire: Container[str] = (),
) -> None:
    """Fill in `plan` and the new `lock`. Hooks taken out of the `rewire` files are put back."""
    if obstacle := plan.obstacle(layout.LOCK):
        # With no lock, nothing that we added could be updated or removed again.
        for path in kit.files:
            plan.leave(path, "skipped", obstacle if "/" in path else "the kit cannot be installed")
        plan.problems.append(
            f"The guard is off and nothing was written: {layout.LOCK} cannot be stored "
            f"({obstacle}). Move that away and run this again."
        )
        return

    known = old.files if old else {}
    kit = _place_agreement(plan, kit, known)
    _check(kit, known, choices)
    runtime = old.runtime if old else {}
    if any(map(layout.is_runtime, kit.files)):
        settled = old is not None and old.is_settled_on(lock.source)
        runtime = plan_runtime(plan, kit, runtime, choices, settled=settled)
    lock.files = dict(runtime)

    for path in sorted(kit.files, key=lambda path: ("/" in path, path)):
        if path in layout.SHARED_HOOKS and layout.ENTRY not in runtime:
            plan.leave(path, "skipped", "there is no runtime for the hooks to call")
            lock.files[path] = Entry("-", text.decode(kit.files[path]), "theirs")
        elif path == layout.SETTINGS:
            lock.files[path] = plan_settings(
                plan, kit, known.get(path), choices, local=lock.local, rewire=path in rewire
            )
        elif path == layout.CODEX_HOOKS:
            lock.files[path] = plan_hooks_file(
                plan, path, kit, known.get(path), choices, local=lock.local, rewire=path in rewire
            )
        elif cause := _why_not_copied(plan, path, lock):
            plan.leave(path, "skipped", cause)
            lock.files[path] = Entry("-", text.decode(kit.files[path]), "theirs")
        elif not layout.is_runtime(path):
            lock.files[path] = plan_file(plan, path, kit, known.get(path), choices)
    plan_leftovers(plan, known, lock.files)

    plan_ignore_rules(plan, lock)
    private_files.write_receipt(plan)
    if lock != old:
        plan.write(
            layout.LOCK, "updated", text.styled_like(plan.read(layout.LOCK) or b"", lock.dump())
        )
    if cause := why_guard_is_off(plan, lock):
        plan.problems.append(f"The guard is off: {cause}")
    plan.facts["guard"] = "off" if cause else "on"
    if not cause and (cause := why_codex_is_unguarded(plan, lock)):
        plan.problems.append(f"The guard is off in Codex: {cause}")


def _why_not_copied(plan: Plan, path: str, lock: Lock) -> str:
    """Why a file does not go among Codex's skills, where a link may lead back to Claude Code's."""
    if not path.startswith(layout.CODEX_SKILLS):
        return ""
    name = path.removeprefix(layout.CODEX_SKILLS)
    if (plan.target / path).resolve() == (plan.target / layout.SKILLS / name).resolve():
        return f"a link makes it the same as {layout.SKILLS}"
    skill = lock.files.get(path.replace(layout.SKILL_POLICY, "SKILL.md"))
    return "it would change your own skill" if skill and skill.state == "theirs" else ""


def _place_agreement(plan: Plan, kit: Kit, known: dict[str, Entry]) -> Kit:
    """Beside instructions of their own, the agreement becomes a rules file. Then it stays one."""
    files = dict(kit.files)
    if layout.AGREEMENT not in files or layout.AGREEMENT in known:
        return kit
    if layout.AGREEMENT_AS_RULE not in known:
        own = user_files.instructions(plan.target)
        if not own or _is_copy(plan.read(layout.AGREEMENT) or b"", files[layout.AGREEMENT]):
            return kit
        reason = f"you have {own}; the working agreement is in {layout.AGREEMENT_AS_RULE} instead"
        plan.leave(layout.AGREEMENT, "skipped", reason)
    files[layout.AGREEMENT_AS_RULE] = files.pop(layout.AGREEMENT)
    return replace(kit, files=files)


def _is_copy(disk: bytes, agreement: bytes) -> bool:
    """Whether a file has most of the agreement's lines, as one that uninstall left behind does."""
    ours = set(filter(None, agreement.splitlines()))
    return 2 * len(ours.intersection(text.plain(disk).splitlines())) > len(ours)


def _check(kit: Kit, known: dict[str, Entry], choices: Choices) -> None:
    for path in choices.keep | choices.take:
        if path not in kit.files and path not in known and not layout.is_runtime(path):
            raise Misuse(f"{path} is not one of the kit's files. Name it as the report does.")
    if both := choices.keep & choices.take:
        raise Misuse(f"{min(both)} cannot be both kept and taken.")
    for path in {layout.SETTINGS, layout.POLICY}.intersection(kit.files):
        settings.of_template(kit.files, path)
