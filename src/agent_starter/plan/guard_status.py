"""Tell whether each client would run the guard after a plan, so that it is never silently off."""

from pathlib import Path

from agent_starter import clients, conflict_markers, json_text, layout, settings
from agent_starter.clients.protocol import Hooks
from agent_starter.lock import Lock
from agent_starter.plan import unrecorded_runtime
from agent_starter.plan.changes import Plan


def report_guard(plan: Plan, lock: Lock) -> None:
    if cause := _why_guard_is_off(plan, lock):
        plan.facts["guard"] = "off"
        plan.problems.append(f"The guard is off: {cause}")
        return
    plan.facts["guard"] = "on"
    if conflict_markers.has_markers(plan.result(layout.LOCAL_SETTINGS)):
        plan.problems.append(
            f"{layout.LOCAL_SETTINGS} has conflict markers, so the client ignores all of it. "
            f"{conflict_markers.MANUAL_REMEDY}"
        )
    for hooks in clients.HOOKS.values():
        if cause := _why_client_is_unguarded(plan, lock, hooks):
            plan.problems.append(f"The guard is off in {hooks.title}: {cause}")


def has_runtime(plan: Plan, lock: Lock) -> bool:
    return layout.ENTRY in lock.files or unrecorded_runtime.is_present(plan, lock)


def can_update_heal(lock: Lock, path: str) -> bool:
    """Tell whether update deals with a file's conflict markers: only if the lock has its base."""
    return path in lock.files and not lock.files[path].is_users


def find_disabling_file(target: Path) -> str | None:
    """Return the settings file that turns all hooks off, if one does."""
    home = layout.personal_folder()
    # In order of precedence: the first file with an opinion decides.
    for file in (layout.LOCAL_SETTINGS, layout.SETTINGS, str(home / "settings.json")):
        try:
            is_disabled = json_text.parse((target / file).read_bytes())["disableAllHooks"]
        except (OSError, ValueError, KeyError):
            continue
        if is_disabled:
            return file
        break
    return None


def _why_guard_is_off(plan: Plan, lock: Lock) -> str:
    """Return the cause and its remedy, if Claude Code would not run the guard."""
    if not has_runtime(plan, lock) or plan.result(layout.ENTRY) is None:
        return (
            f"the kit's runtime is not installed. Move away what is in the way of {layout.ENTRY} "
            f"and {layout.RUNTIME}/, then run agent-starter init."
        )
    path = layout.SETTINGS
    if lock.local or plan.obstacle(path):
        path = layout.LOCAL_SETTINGS
    data = plan.result(path) or b""
    if conflict_markers.has_markers(data):
        if not can_update_heal(lock, path):
            return f"{path} has conflict markers. {conflict_markers.MANUAL_REMEDY}"
        return f"{path} has conflict markers. agent-starter update heals them, or says how to."
    try:
        wired = json_text.parse(data)
    except ValueError as error:
        return f"{path} does not parse ({error}). Fix it, then run agent-starter init."
    if not settings.our_groups(wired, "PreToolUse"):
        return (
            f'{path} has no PreToolUse hook for it. Check "hooks" there and run agent-starter init.'
        )
    if file := find_disabling_file(plan.target):
        return f'{file} sets "disableAllHooks". Remove that key.'
    return ""


def _why_client_is_unguarded(plan: Plan, lock: Lock, hooks: Hooks) -> str:
    """Return why our hooks could not be added. Taking them out later is the user's choice."""
    path = hooks.file
    if path not in lock.files or not lock.files[path].is_users:
        return ""
    if settings.our_groups(plan.result_json(path), "PreToolUse"):
        return ""
    if lock.local:
        return f"--local leaves your {path} alone, and {hooks.title} reads no other in a project."
    cause = plan.obstacle(path) or "it does not parse"
    return f"{path} cannot be extended ({cause}). Fix that, then run agent-starter init."
