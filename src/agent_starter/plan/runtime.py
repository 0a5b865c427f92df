"""Plan the runtime, which is replaced whole or not at all: its files only work with each other."""

from dataclasses import replace
from typing import Literal

from agent_starter import bundle, conflict_markers, layout, text
from agent_starter.lock import Entry
from agent_starter.plan import adoption, private_files, unrecorded_runtime
from agent_starter.plan.changes import Plan
from agent_starter.plan.files import Transition, report_conflict

# How a file of the runtime comes to differ from what is known of it.
Difference = Literal["is edited", "has conflict markers", "is from another build"]


def find_differences(plan: Plan, *known: dict[str, Entry]) -> dict[str, Difference]:
    """Return the runtime's files that are on disk, and are as none of `known` has them."""
    differences: dict[str, Difference] = {}
    for path in dict.fromkeys(path for entries in known for path in entries):
        disk = plan.read(path)
        hashes = {entries[path].sha256 for entries in known if path in entries}
        if disk is None or text.fingerprint(disk) in hashes:
            continue
        if conflict_markers.has_markers(disk):
            differences[path] = "has conflict markers"
        elif path == layout.BUNDLE and bundle.is_unedited(disk):
            differences[path] = "is from another build"
        else:
            differences[path] = "is edited"
    return differences


def plan_runtime(plan: Plan, transition: Transition) -> dict[str, Entry]:
    """Plan the runtime, and return what the lock should say of its files."""
    old = transition.old.runtime
    new = {}
    for path, data in transition.kit.files.items():
        if layout.is_runtime(path):
            new[path] = Entry(text.fingerprint(data))
    if not new:  # the kit was recalled without its template
        return old
    for path in new:
        if obstacle := plan.obstacle(path):
            plan.leave(path, "skipped", f"{obstacle}; the kit's hooks are not installed")
            return old

    differences = find_differences(plan, old, new)
    is_taken = any(layout.is_runtime(path) for path in transition.choices.take)
    if differences and not is_taken:
        if not old:
            return _leave_unrecorded(plan, differences, new)
        if not _is_mixed_by_git(transition, differences):
            return _hold_back(plan, transition, next(iter(differences)), new)
    _replace(plan, transition, differences, new)
    return new


def _is_mixed_by_git(transition: Transition, differences: dict[str, Difference]) -> bool:
    """Tell whether a merge, and not a person, made the runtime differ from the lock."""
    if any(difference != "is edited" for difference in differences.values()):
        return True
    # git merges a script that both branches updated, perhaps without a conflict.
    for path in differences:
        hashes = {entry.sha256 for entry in transition.old.entries_for(path)}
        if len(hashes) < 2 or path == layout.BUNDLE:
            return False
    return True


def _leave_unrecorded(
    plan: Plan, differences: dict[str, Difference], new: dict[str, Entry]
) -> dict[str, Entry]:
    """Leave a runtime that no lock records, since a first install overwrites nothing."""
    is_complete = all(plan.read(path) is not None for path in new)
    if is_complete and differences.get(layout.BUNDLE) == "is from another build":
        plan.leave(layout.BUNDLE, "kept", "it is from another build; update replaces it")
        return new
    if adoption.has_unrecorded_kit(plan):
        plan.leave(layout.ENTRY, "kept", "the runtime stays as it is")
        return {}
    for path in differences:
        plan.leave(path, "skipped", "you have your own; the kit's hooks are not installed")
    return {}


def _hold_back(
    plan: Plan, transition: Transition, edited: str, new: dict[str, Entry]
) -> dict[str, Entry]:
    """Leave an edited runtime as it is: a conflict, unless the user has chosen to keep it."""
    old = transition.old.runtime
    # If this template was applied before, a --keep for it still holds.
    was_kept = transition.old.is_settled_on(transition.new.source)
    is_kept = any(layout.is_runtime(path) for path in transition.choices.keep)
    if was_kept or is_kept or new == old:
        plan.leave(edited, "kept", "you edited it, so the runtime stays as it is")
        return {path: Entry(entry.sha256) for path, entry in old.items()}
    report_conflict(plan, edited, "you edited it, and the runtime is only replaced whole")
    entry = old.get(edited) or new[edited]
    return old | {edited: replace(entry, state="conflict")}


def _replace(
    plan: Plan, transition: Transition, differences: dict[str, Difference], new: dict[str, Entry]
) -> None:
    # The entry point is the switch. Until it is written the hooks run the old files, which are all
    # still there; once it is, they run the new ones, which are all there already.
    written = sorted(new, key=lambda path: path == layout.ENTRY)
    removed = [path for path in transition.old.runtime if path not in new]
    for path in written + removed:
        disk = plan.read(path)
        reason = ""
        if disk is not None and path in differences:
            reason = _back_up(plan, path, disk, differences[path])
        if path in new:
            data = text.styled_like(disk or b"", transition.kit.files[path])
            plan.write(path, "updated", data, reason)
        elif disk is not None:
            plan.write(path, "removed", None, reason)
    if unrecorded_runtime.has_loose_modules(plan, transition.old):
        unrecorded_runtime.plan_module_removal(plan, new)
    plan.clears_bytecode = True


def _back_up(plan: Plan, path: str, disk: bytes, difference: Difference) -> str:
    """Plan a backup, and return the words for the report."""
    backup = private_files.back_up(plan, path, disk)
    if difference == "has conflict markers":
        plan.healed.append(path)
        return f"it had conflict markers, and is saved as {backup}"
    if difference == "is from another build":
        return f"it was from another build, and is saved as {backup}"
    return f"yours is saved as {backup}"
