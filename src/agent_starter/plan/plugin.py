"""Plan a plugin's folder: bring it to a rendered kit without losing anything."""

from agent_starter import layout, plugin_files, text
from agent_starter.errors import Problem
from agent_starter.lock import Lock
from agent_starter.plan.changes import Plan
from agent_starter.plan.files import Choices, plan_file, plan_leftovers, plan_runtime
from agent_starter.plugin_files import HOOKS, MANIFEST, MARKETPLACE, NAME
from agent_starter.render import Kit


def plan_plugin(plan: Plan, kit: Kit, old: Lock | None, lock: Lock, choices: Choices) -> None:
    """Fill in `plan` and the new `lock`."""
    known = old.files if old else {}
    settled = old is not None and old.is_settled_on(lock.source)
    lock.files = plan_runtime(plan, kit, old.runtime if old else {}, choices, settled=settled)
    if not lock.is_plugin or plan.obstacle(layout.LOCK):
        raise Problem(
            f"Nothing was written: something else is in the way in {plan.target / '.claude'}. "
            "Name an empty folder."
        )
    for path in sorted(kit.files):
        if not layout.is_runtime(path) and path != MANIFEST:
            lock.files[path] = plan_file(plan, path, kit, known.get(path), choices)
    kit.files[MANIFEST] = plugin_files.manifest(_version(plan, lock))
    lock.files[MANIFEST] = plan_file(plan, MANIFEST, kit, known.get(MANIFEST), choices)
    plan_leftovers(plan, known, lock.files)
    if lock != old:
        plan.write(layout.LOCK, "updated", lock.dump())
    if old and plan.writes:
        plan.notes.append(f"For the client's copy, run: claude plugin update {NAME}@{NAME}")
    for path in (MANIFEST, MARKETPLACE, HOOKS):
        if lock.files[path].state == "theirs" or plan.result(path) is None:
            plan.problems.append(
                f"The plugin will not work without its own {path}. Name an empty folder, or run: "
                f"agent-starter update {plan.target} --take {path}"
            )


def _version(plan: Plan, lock: Lock) -> str:
    """The client renews its copy only for a new version, so any change, or edit, makes one."""
    parts = [lock.source.digest]
    parts += [text.fingerprint(plan.result(path) or b"") for path in sorted(lock.files)]
    return f"{lock.source.version}+{text.fingerprint(''.join(parts).encode())[:12]}"
