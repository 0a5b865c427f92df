"""What happens to each file: a comparison of the disk, the lock and the new render."""

from dataclasses import dataclass, replace

from agent_starter import json_text, layout, merge, settings, text
from agent_starter.lock import Entry
from agent_starter.plan import private_files, user_files
from agent_starter.plan.changes import Plan
from agent_starter.render import Kit


@dataclass(frozen=True)
class Choices:
    """How the user settled conflicts."""

    keep: frozenset[str] = frozenset()
    take: frozenset[str] = frozenset()


def plan_file(plan: Plan, path: str, kit: Kit, old: Entry | None, choices: Choices) -> Entry:
    """Plan one file of the new render, and return what the lock should say of it."""
    new = kit.files[path]
    fresh = Entry(text.fingerprint(new), text.decode(new), had=old.had if old else {})
    ours = old if old and old.state != "theirs" else None

    def skip(cause: str) -> Entry:
        plan.leave(path, "skipped", f"{cause}; {user_files.meaning(path)}")
        return replace(fresh, state="theirs")

    if obstacle := plan.obstacle(path):
        skipped = skip(obstacle)
        return ours or skipped
    disk = plan.read(path)
    if disk is None:
        if ours and path not in choices.take:
            plan.leave(path, "skipped", f"you deleted it; update --take {path} brings it back")
        elif rival := user_files.rival(plan.target, path):
            return skip(f"you have {rival}")
        else:
            plan.write(path, "created", new, executable=path in kit.executable)
        return fresh

    on_disk = text.fingerprint(disk)
    if on_disk == fresh.sha256:
        plan.leave(path, "unchanged")
    elif not ours and path not in choices.take:
        return skip("you have your own")
    elif ours and path in layout.DOCUMENTS and path not in choices.take:
        plan.leave(path, "unchanged")
        return ours
    elif ours and on_disk == ours.sha256:
        plan.write(path, "updated", text.styled_like(disk, new))
    elif ours and ours.sha256 != fresh.sha256:
        try:
            _merge(plan, path, ours, disk, new, choices)
        except merge.Conflict as cause:
            private_files.put(plan, private_files.waiting(path), new)
            _conflict(plan, path, f"{cause}; the new text is in {private_files.waiting(path)}")
            return replace(ours, state="conflict")
    elif path in choices.take:
        _take(plan, path, disk, new)
    else:
        plan.leave(path, "unchanged", "your edits stay")
    return fresh


def _merge(plan: Plan, path: str, old: Entry, disk: bytes, new: bytes, choices: Choices) -> None:
    take, keep = path in choices.take, path in choices.keep
    base = text.encode(old.base)
    if path.endswith(".json"):
        try:
            own, wanted = json_text.parse(disk), json_text.parse(new)
            if path in layout.SHARED_HOOKS:
                added = settings.added_by(old)
                value, clashes = settings.merged(added, own, wanted, prefer_new=take)
            else:
                value, clashes = merge.values(json_text.parse(base), own, wanted, prefer_new=take)
            merged = json_text.rewrite(disk, value)
        except ValueError as error:
            if not (take or keep):
                raise merge.Conflict(f"it does not parse ({error})") from None
        else:
            if clashes and not (take or keep):
                raise merge.Conflict(f"you and the template both changed {', '.join(clashes)}")
            if clashes and take:
                return _take(plan, path, disk, merged)
            return plan.write(path, "merged", merged)
    if take:
        return _take(plan, path, disk, new)
    if keep:
        return plan.leave(path, "kept", "yours stays, as you asked")
    return plan.write(path, "merged", merge.lines(base, disk, new))


def _take(plan: Plan, path: str, disk: bytes, new: bytes) -> None:
    backup = private_files.back_up(plan, path, disk)
    plan.write(path, "updated", text.styled_like(disk, new), f"yours is saved as {backup}")


def _conflict(plan: Plan, path: str, reason: str) -> None:
    plan.leave(path, "conflict", reason)
    plan.problems.append(
        f"{path} is not updated. Settle it with agent-starter update --keep {path} (yours) "
        f"or --take {path} (the template's, with a backup)."
    )


def plan_dropped(plan: Plan, path: str, old: Entry, why: str = "") -> None:
    """Plan a file that the kit no longer has."""
    if old.state == "theirs":
        return
    disk = plan.read(path)
    if obstacle := plan.obstacle(path):
        plan.leave(path, "skipped", obstacle)
    elif disk is None:
        plan.already_gone(path)
    elif text.fingerprint(disk) == old.sha256:
        plan.write(path, "removed", None, why)
    else:
        plan.leave(path, "kept", "you edited it" + (f"; {why}" if why else ""))


def plan_leftovers(plan: Plan, old: dict[str, Entry], new: dict[str, Entry]) -> None:
    """Files that the template has dropped, and the waiting text of conflicts that are over."""
    for path, entry in old.items():
        if path not in new and not layout.is_runtime(path) and path not in layout.DOCUMENTS:
            plan_dropped(plan, path, entry, "the template no longer has it")
        if entry.state == "conflict" and new.get(path) != entry:
            private_files.drop(plan, private_files.waiting(path))


def runtime_edits(plan: Plan, old: dict[str, Entry], new: dict[str, Entry]) -> list[str]:
    """Runtime files that are neither as installed nor as the new render has them."""
    edited = []
    for path in {**old, **new}:
        known = {side[path].sha256 for side in (old, new) if path in side}
        if (disk := plan.read(path)) is not None and text.fingerprint(disk) not in known:
            edited.append(path)
    return edited


def plan_runtime(
    plan: Plan, kit: Kit, old: dict[str, Entry], choices: Choices, *, settled: bool
) -> dict[str, Entry]:
    """The runtime is replaced whole or not at all: its modules only work with each other.

    `settled` means that this template was applied before, so any --keep for it still holds.
    """
    files = {path: data for path, data in kit.files.items() if layout.is_runtime(path)}
    new = {path: Entry(text.fingerprint(data)) for path, data in files.items()}
    for path in files:
        if obstacle := plan.obstacle(path):
            plan.leave(path, "skipped", f"{obstacle}; the kit's hooks are not installed")
            return old
    edited = runtime_edits(plan, old, new)
    if edited and not any(map(layout.is_runtime, choices.take)):
        if not old:
            for path in edited:
                plan.leave(path, "skipped", "you have your own; the kit's hooks are not installed")
            return old
        if settled or new == old or any(map(layout.is_runtime, choices.keep)):
            plan.leave(edited[0], "kept", "you edited it, so the runtime stays as it is")
            return {path: Entry(entry.sha256) for path, entry in old.items()}
        _conflict(plan, edited[0], "you edited it, and the runtime is only replaced whole")
        return {**old, edited[0]: replace({**new, **old}[edited[0]], state="conflict")}

    # The entry point goes last: until it exists, the hooks leave a half-written runtime alone.
    for path in sorted({**old, **new}, key=lambda path: path == layout.ENTRY):
        disk = plan.read(path)
        reason = ""
        if disk is not None and path in edited:
            reason = f"yours is saved as {private_files.back_up(plan, path, disk)}"
        if path in files:
            plan.write(path, "updated", text.styled_like(disk or b"", files[path]), reason)
        elif disk is not None:
            plan.write(path, "removed", None, reason)
    return new
