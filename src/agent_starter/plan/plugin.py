"""Plan a plugin's folder: bring it to a rendered kit without losing anything."""

from agent_starter import layout, plugin_files, text
from agent_starter.errors import Problem
from agent_starter.lock import Lock
from agent_starter.plan.builtin_copies import find_copies, plan_builtin_copies
from agent_starter.plan.changes import Plan
from agent_starter.plan.files import Transition, plan_file, plan_leftovers, plan_lock
from agent_starter.plan.runtime import plan_runtime
from agent_starter.plan.runtime_status import report_broken_runtime
from agent_starter.plugin_files import HOOKS, MANIFEST, MARKETPLACE, NAME


def plan_plugin(plan: Plan, transition: Transition) -> None:
    """Fill in `plan` and the new lock. The kit is already arranged as a plugin."""
    lock = transition.new
    lock.files = plan_runtime(plan, transition)
    if not lock.is_plugin or plan.obstacle(layout.LOCK):
        raise Problem(
            f"Nothing was written: something else is in the way in {plan.target / '.claude'}. "
            "Name an empty folder."
        )
    for path in sorted(transition.kit.files):
        if not layout.is_runtime(path) and path != MANIFEST:
            lock.files[path] = plan_file(plan, transition, path)
    plan_builtin_copies(plan, transition)
    transition.kit.files[MANIFEST] = plugin_files.manifest(_version(plan, lock))
    lock.files[MANIFEST] = plan_file(plan, transition, MANIFEST)
    plan_leftovers(plan, transition)
    plan_lock(plan, transition)

    if transition.old.files and plan.writes:
        plan.notes.append(f"For the client's copy, run: claude plugin update {NAME}@{NAME}")
    report_broken_runtime(plan, lock)
    for path in (MANIFEST, MARKETPLACE, HOOKS):
        if lock.files[path].is_users or plan.result(path) is None:
            plan.problems.append(
                f"The plugin will not work without its own {path}. Name an empty folder, or run: "
                f"agent-starter update {plan.target} --take {path}"
            )


def _version(plan: Plan, lock: Lock) -> str:
    """Return a version that any change or edit alters: only then does the client renew its copy."""
    hashes = [lock.source.digest]
    hashes += [text.fingerprint(plan.result(path) or b"") for path in sorted(lock.files)]
    hashes += [text.fingerprint(copy.data) for copy in find_copies(plan, lock)]
    digest = text.fingerprint("".join(hashes).encode())
    return f"{lock.source.version}+{digest[:12]}"
