"""The checks that read the kit's files. `view` is an empty plan: the target as it is."""

from collections.abc import Iterator
from pathlib import Path

from agent_starter import clients, conflict_markers, json_text, layout, settings, text
from agent_starter.checks import Check
from agent_starter.lock import Lock
from agent_starter.plan import git_advice, runtime_status, unrecorded_runtime
from agent_starter.plan.builtin_copies import find_copies, find_outdated
from agent_starter.plan.changes import Plan
from agent_starter.plan.guard_status import can_update_heal, find_disabling_file
from agent_starter.plan.runtime import find_differences

_MAX_NAMED = 3


def check_runtime(view: Plan, installed: Lock) -> Check:
    if unrecorded_runtime.is_present(view, installed):
        return Check("runtime", "failed", unrecorded_runtime.NOTICE, runtime_status.REMEDY)
    differences = find_differences(view, installed.runtime)
    faults = [f"{path} {difference}" for path, difference in differences.items()]
    for path in installed.runtime or [layout.ENTRY]:
        if view.read(path) is None:
            faults.append(f"{path} is missing")
    if not faults and not installed.runtime:
        faults.append(f"{layout.ENTRY} is not the kit's")
    if not faults:
        return Check("runtime", "ok", f"{installed.source}, unedited")
    remedy = f"Run: agent-starter update --take {layout.ENTRY} (edits are backed up)"
    if any(difference != "is edited" for difference in differences.values()):
        remedy = "Run: agent-starter update"
    return Check("runtime", "failed", ", ".join(faults[:_MAX_NAMED]), remedy)


def check_ignored(view: Plan, installed: Lock) -> Iterator[Check]:
    if notice := git_advice.describe_ignored(view, installed):
        yield Check("ignored", "warning", notice, git_advice.IGNORED_REMEDY)


def check_conflict_markers(view: Plan, installed: Lock) -> Iterator[Check]:
    marked = []
    for path, entry in installed.files.items():
        if layout.is_runtime(path) or entry.is_users or path in layout.DOCUMENTS:
            continue
        is_from_template = conflict_markers.has_markers(text.encode(entry.base))
        if conflict_markers.has_markers(view.read(path)) and not is_from_template:
            marked.append(path)
    for copy in find_copies(view, installed):
        if conflict_markers.has_markers(copy.data):
            marked.append(copy.path)
    for path in marked:
        yield Check("merge", "failed", f"{path} has conflict markers", "Run: agent-starter update")


def check_builtin_copies(view: Plan, installed: Lock) -> Iterator[Check]:
    for copy in find_outdated(view, installed):
        yield Check("built-in", "warning", copy.notice, copy.remedy)


def check_wiring(view: Plan, installed: Lock, path: str) -> Check:
    """Check that a settings file calls the kit on every event that the template does."""
    name = Path(path).name
    data = view.read(path) or b""
    if conflict_markers.has_markers(data):
        remedy = conflict_markers.MANUAL_REMEDY
        if can_update_heal(installed, path):
            remedy = "Run: agent-starter update"
        return Check(name, "failed", "it has conflict markers", remedy)
    try:
        current = json_text.parse(data)
    except ValueError as error:
        remedy = f"Fix {path}: the client ignores all of it."
        return Check(name, "failed", f"it does not parse ({error})", remedy)

    entry = installed.files.get(path)
    if path == layout.LOCAL_SETTINGS:
        entry = installed.files.get(layout.SETTINGS)
    missing = settings.unwired_events(current, settings.added_by(entry))
    if not missing:
        return Check(name, "ok", "valid, and every hook is wired")
    remedy = "Run: agent-starter init"
    if path == layout.LOCAL_SETTINGS and not installed.local:
        return Check(name, "warning", "a client started in a subfolder has no guard", remedy)
    for client_name, hooks in clients.HOOKS.items():
        if path == hooks.file:
            remedy += f" --agent {client_name}"
    return Check(name, "failed", f"no hook for {', '.join(missing)}", remedy)


def check_hooks_enabled(view: Plan) -> Check:
    if file := find_disabling_file(view.target):
        return Check("hooks", "failed", f'{file} sets "disableAllHooks"', "Remove that key.")
    return Check("hooks", "ok", "not disabled")
