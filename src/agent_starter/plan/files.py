"""Plan each file outside the runtime, by comparing the disk, the lock and the new render."""

from dataclasses import dataclass, field, replace

from agent_starter import (
    bundle,
    clients,
    conflict_markers,
    json_text,
    layout,
    merge,
    settings,
    text,
)
from agent_starter.errors import Misuse
from agent_starter.lock import Entry, Lock
from agent_starter.plan import private_files, user_files
from agent_starter.plan.changes import Plan
from agent_starter.render import Kit


@dataclass(frozen=True)
class Choices:
    """The paths that the user settled with --keep and --take."""

    keep: frozenset[str] = frozenset()
    take: frozenset[str] = frozenset()


@dataclass
class Transition:
    """A move from the kit that is installed to a rendered one."""

    kit: Kit
    old: Lock  # with no files, on a first install
    new: Lock  # planning fills in its files
    choices: Choices = field(default_factory=Choices)

    def installed_entry(self, path: str) -> Entry | None:
        """Return the old lock's entry for a file, unless the user had that file first."""
        entry = self.old.files.get(path)
        if entry is None or entry.is_users:
            return None
        return entry


def plan_file(plan: Plan, transition: Transition, path: str, *, restore: bool = False) -> Entry:
    """Plan one file of the new render, and return what the lock should say of it.

    With `restore`, the file comes back even if the user deleted it.
    """
    new = transition.kit.files[path]
    installed = transition.installed_entry(path)
    is_taken = path in transition.choices.take
    fresh = Entry.of(new)
    if path in transition.old.files and not restore:
        fresh = replace(fresh, had=transition.old.files[path].had)

    if obstacle := plan.obstacle(path):
        skipped = _skip(plan, path, fresh, obstacle)
        return installed or skipped

    disk = plan.read(path)
    if disk is None:
        if installed and not is_taken and not restore:
            plan.leave(path, "skipped", f"you deleted it; update --take {path} brings it back")
        elif rival := user_files.find_rival(plan.target, path):
            return _skip(plan, path, fresh, f"you have {rival}")
        else:
            plan.write(path, "created", new, executable=path in transition.kit.executable)
        return fresh

    if text.fingerprint(disk) == fresh.sha256:
        plan.leave(path, "unchanged")
    elif installed is None and is_taken:
        _take(plan, path, disk, new)
    elif installed is None:
        return _skip(plan, path, fresh, "you have your own")
    elif path in layout.DOCUMENTS and not is_taken:
        plan.leave(path, "unchanged")
        return installed
    elif text.fingerprint(disk) == installed.sha256:
        plan.write(path, "updated", text.styled_like(disk, new))
    else:
        is_settled = _plan_edited(plan, transition, path, installed, disk)
        if not is_settled and installed.sha256 != fresh.sha256:
            private_files.put(plan, private_files.waiting_path(path), new)
            return replace(installed, state="conflict")
    return fresh


def _skip(plan: Plan, path: str, fresh: Entry, cause: str) -> Entry:
    plan.leave(path, "skipped", f"{cause}; {user_files.describe_skipping(path)}")
    return replace(fresh, state="theirs")


def _plan_edited(
    plan: Plan, transition: Transition, path: str, installed: Entry, disk: bytes
) -> bool:
    """Plan a file of the kit's that has changed on disk. Return False if it needs a person."""
    new = transition.kit.files[path]
    is_taken = path in transition.choices.take
    if conflict_markers.has_markers(disk) and not conflict_markers.has_markers(new):
        return _plan_healing(plan, transition, path, disk)
    if installed.sha256 == text.fingerprint(new):
        if is_taken:
            _take(plan, path, disk, new)
        else:
            plan.leave(path, "unchanged", "your edits stay")
        return True

    if is_taken or path in transition.choices.keep:
        _plan_choice(plan, path, installed, disk, new, is_taken)
        return True
    try:
        plan.write(path, "merged", _merge(path, installed, disk, new))
    except merge.Conflict as cause:
        waiting = private_files.waiting_path(path)
        report_conflict(plan, path, f"{cause}; the new text is in {waiting}")
        return False
    return True


def _plan_choice(
    plan: Plan, path: str, installed: Entry, disk: bytes, new: bytes, is_taken: bool
) -> None:
    """Settle a file as the user chose. In JSON, the choice covers only the disputed keys."""
    if path.endswith(".json"):
        try:
            merged, clashes = _merge_json(path, installed, disk, new, prefer_new=is_taken)
        except ValueError:
            pass  # it does not parse, so the choice covers all of it
        else:
            if clashes and is_taken:
                _take(plan, path, disk, merged)
            else:
                plan.write(path, "merged", merged)
            return
    if is_taken:
        _take(plan, path, disk, new)
    else:
        plan.leave(path, "kept", "yours stays, as you asked")


def _merge(path: str, base: Entry, disk: bytes, new: bytes) -> bytes:
    """Return `disk` with the template's changes since `base`. Raises merge.Conflict."""
    if not path.endswith(".json"):
        return merge.lines(text.encode(base.base), disk, new)
    try:
        merged, clashes = _merge_json(path, base, disk, new)
    except ValueError as error:
        raise merge.Conflict(f"it does not parse ({error})") from None
    if clashes:
        raise merge.Conflict(f"you and the template both changed {', '.join(clashes)}")
    return merged


def _merge_json(
    path: str, base: Entry, disk: bytes, new: bytes, *, prefer_new: bool = False
) -> tuple[bytes, list[str]]:
    """Return the merged file, and the keys that both sides changed."""
    current = json_text.parse(disk)
    wanted = json_text.parse(new)
    if path in clients.SHARED_HOOK_FILES:
        added = settings.added_by(base)
        value, clashes = settings.merged(added, current, wanted, prefer_new=prefer_new)
    else:
        pristine = json_text.parse(text.encode(base.base))
        value, clashes = merge.values(pristine, current, wanted, prefer_new=prefer_new)
    return json_text.rewrite(disk, value), clashes


def _plan_healing(plan: Plan, transition: Transition, path: str, disk: bytes) -> bool:
    """Plan a file with conflict markers. Return False if it needs a person."""
    healed = _merge_both_sides(transition, path, disk)
    if healed is None and path in transition.choices.take:
        healed = transition.kit.files[path]
    if healed is None:
        report_markers(plan, path)
        return False
    backup = private_files.back_up(plan, path, disk)
    reason = f"it had conflict markers, and is saved as {backup}"
    plan.write(path, "merged", text.styled_like(disk, healed), reason)
    plan.healed.append(path)
    return True


def _merge_both_sides(transition: Transition, path: str, disk: bytes) -> bytes | None:
    """Merge the new text into each side of a conflict. Return the result, if there is only one."""
    new = transition.kit.files[path]
    bases = transition.old.entries_for(path)
    if any(base.is_users for base in bases):
        return None
    try:
        ours, theirs = conflict_markers.split_sides(disk)
        first = _merge_side(path, ours, new, base=bases[0], other_base=bases[-1])
        second = _merge_side(path, theirs, new, base=bases[-1], other_base=bases[0])
    except (ValueError, merge.Conflict):
        return None
    if first == second:
        return first
    if path.endswith(".json") and json_text.parse(first) == json_text.parse(second):
        return first
    return None


def _merge_side(path: str, side: bytes, new: bytes, *, base: Entry, other_base: Entry) -> bytes:
    try:
        return _merge(path, base, side, new)
    except merge.Conflict:
        # A side also holds what git merged cleanly from the other, which the template may have
        # changed again. By way of the other's base, that no longer looks like a person's edit.
        halfway = _merge(path, base, side, text.encode(other_base.base))
        return _merge(path, other_base, halfway, new)


def _take(plan: Plan, path: str, disk: bytes, new: bytes) -> None:
    backup = private_files.back_up(plan, path, disk)
    plan.write(path, "updated", text.styled_like(disk, new), f"yours is saved as {backup}")


def report_conflict(plan: Plan, path: str, reason: str) -> None:
    plan.leave(path, "conflict", reason)
    plan.problems.append(
        f"{path} is not updated. Settle it with agent-starter update --keep {path} (yours) "
        f"or --take {path} (the template's, with a backup)."
    )


def report_markers(plan: Plan, path: str) -> None:
    plan.leave(path, "conflict", "it has conflict markers, and its two sides do not agree")
    plan.problems.append(
        f"{path} still has conflict markers. Resolve them by hand and run agent-starter update "
        f"again, or run update --take {path} (the template's, with a backup)."
    )


def plan_removal(plan: Plan, path: str, entry: Entry, reason: str = "") -> None:
    """Plan to remove a file of the kit's, unless the user edited it."""
    if entry.is_users:
        return
    disk = plan.read(path)
    if obstacle := plan.obstacle(path):
        plan.leave(path, "skipped", obstacle)
    elif disk is None:
        plan.already_gone(path)
    elif entry.had:
        plan.leave(path, "kept", f"it has your own {' and '.join(entry.had)}")
    elif text.fingerprint(disk) == entry.sha256:
        plan.write(path, "removed", None, reason)
    elif reason:
        plan.leave(path, "kept", f"you edited it; {reason}")
    else:
        plan.leave(path, "kept", "you edited it")


def plan_leftovers(plan: Plan, transition: Transition) -> None:
    """Plan the files that the template has dropped, and the waiting text of past conflicts."""
    new = transition.new
    for path in transition.old.files:
        if path in new.files or path in layout.DOCUMENTS or layout.is_runtime(path):
            continue
        if path.removeprefix(layout.KIT) not in new.builtins:
            plan_removal(plan, path, transition.old.files[path], "the template no longer has it")
    for path in transition.old.files:
        was_waiting = any(entry.state == "conflict" for entry in transition.old.entries_for(path))
        is_waiting = path in new.files and new.files[path].state == "conflict"
        if was_waiting and not is_waiting:
            private_files.drop(plan, private_files.waiting_path(path))


def check_choices(transition: Transition) -> None:
    """Refuse a --keep or --take that names no file of the kit's, or that contradicts the other."""
    choices = transition.choices
    builtins = bundle.builtins(transition.kit.files.get(layout.BUNDLE))
    known = {*transition.kit.files, *transition.old.files}
    known.update(layout.KIT + name for name in builtins)
    for path in choices.keep | choices.take:
        if path not in known and not layout.is_runtime(path):
            raise Misuse(f"{path} is not one of the kit's files. Name it as the report does.")
    if both := choices.keep & choices.take:
        raise Misuse(f"{min(both)} cannot be both kept and taken.")


def plan_lock(plan: Plan, transition: Transition) -> None:
    """Plan the lock. It comes last, so that a rerun finishes an interrupted run."""
    disk = plan.read(layout.LOCK)
    if disk is None or transition.new != transition.old:
        plan.write(layout.LOCK, "updated", text.styled_like(disk or b"", transition.new.dump()))
