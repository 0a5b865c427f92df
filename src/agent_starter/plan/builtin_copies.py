"""Plan the user's copies of built-in files, which the runtime reads instead of the bundle's.

A copy is the user's, and is never merged. The lock remembers which version of the built-in it was
last reconciled with, so that a later change to the built-in can be pointed out.
"""

import os
from dataclasses import dataclass

from agent_starter import bundle, conflict_markers, layout, text
from agent_starter.lock import Lock
from agent_starter.plan import private_files, unrecorded_runtime
from agent_starter.plan.changes import Plan
from agent_starter.plan.files import Transition, report_markers

# The base of a file that the user had before the kit had a built-in of that name.
_NO_BUILTIN = "-"


@dataclass(frozen=True)
class Copy:
    name: str  # such as packs/commands.json
    data: bytes
    builtin: bytes

    @property
    def path(self) -> str:
        return layout.KIT + self.name

    def is_outdated(self, base: str) -> bool:
        """Tell whether the built-in has changed since `base`, to something other than this."""
        return text.fingerprint(self.builtin) not in (base, text.fingerprint(self.data))

    @property
    def notice(self) -> str:
        return f"{self.path} is used instead of the built-in one, which has changed"

    @property
    def remedy(self) -> str:
        return (
            f"See it with agent-starter builtin {self.name}. Then run agent-starter update "
            f"--keep {self.path} (yours) or --take {self.path} (the built-in, with a backup)."
        )


def find_copies(plan: Plan, lock: Lock) -> list[Copy]:
    """Return the copies as the plan leaves them. A file that a fork ships is not one."""
    copies = []
    for name, builtin in bundle.builtins(plan.result(layout.BUNDLE)).items():
        path = layout.KIT + name
        if path in lock.files or not layout.is_safe(path):
            continue
        data = plan.result(path)
        file = plan.target / path
        if plan.obstacle(path) and os.path.isfile(file) and os.access(file, os.R_OK):
            data = file.read_bytes()  # the runtime follows a link
        if data is not None:
            copies.append(Copy(name, data, builtin))
    return copies


def find_outdated(plan: Plan, lock: Lock) -> list[Copy]:
    """Return the copies whose built-in has changed since they were last reconciled."""
    outdated = []
    for copy in find_copies(plan, lock):
        if copy.name in lock.builtins and copy.is_outdated(lock.builtins[copy.name]):
            outdated.append(copy)
    return outdated


def plan_builtin_copies(plan: Plan, transition: Transition) -> None:
    """Plan the copies, and record each built-in's base. The runtime is planned already."""
    old = transition.old
    new = transition.new
    builtins = bundle.builtins(plan.result(layout.BUNDLE))
    # A runtime that is held back still reads the files that the new one has built in.
    for name in bundle.builtins(transition.kit.files.get(layout.BUNDLE)).keys() - builtins.keys():
        path = layout.KIT + name
        if path in old.files:
            new.files.setdefault(path, old.files[path])

    new.builtins = {name: text.fingerprint(data) for name, data in builtins.items()}
    copies = find_copies(plan, new)
    for copy in copies:
        _plan_copy(plan, transition, copy)
    for name in sorted(builtins.keys() - {copy.name for copy in copies}):
        path = layout.KIT + name
        if path in old.files and path not in new.files and not plan.obstacle(path):
            plan.already_gone(path)


def _plan_copy(plan: Plan, transition: Transition, copy: Copy) -> None:
    path = copy.path
    is_taken = path in transition.choices.take
    is_kept = path in transition.choices.keep
    has_markers = conflict_markers.has_markers(copy.data)
    obstacle = plan.obstacle(path)

    # A runtime from before the bundle came with these files, though no lock may say so.
    is_unrecorded = unrecorded_runtime.has_loose_modules(plan, transition.old)
    is_redundant = is_unrecorded and text.plain(copy.data) == copy.builtin

    if not obstacle and not is_kept and (is_redundant or _is_as_installed(transition, copy)):
        if has_markers:
            private_files.back_up(plan, path, copy.data)
            plan.healed.append(path)
        plan.write(path, "removed", None, "now built into the runtime")
        return
    if is_taken and not obstacle:
        backup = private_files.back_up(plan, path, copy.data)
        plan.write(path, "removed", None, f"the built-in is used; yours is saved as {backup}")
        return

    if is_taken:
        plan.leave(path, "skipped", f"{obstacle}; remove it yourself")
    elif has_markers:
        report_markers(plan, path)
    elif is_kept:
        plan.leave(path, "kept", "yours stays, as you asked")
        return
    elif transition.installed_entry(path):
        plan.leave(path, "kept", "you edited it, so it is used instead of the built-in one")
    elif is_unrecorded:
        plan.leave(path, "kept", "it differs from the built-in one, and is used instead")
    base = _find_base(plan, transition.old, copy)
    if copy.is_outdated(base):
        transition.new.builtins[copy.name] = base
        plan.notes.append(f"{copy.notice}. {copy.remedy}")


def _is_as_installed(transition: Transition, copy: Copy) -> bool:
    """Tell whether an earlier kit installed the file, and nobody has edited it."""
    hashes = {entry.sha256 for entry in transition.old.entries_for(copy.path) if not entry.is_users}
    try:
        sides = conflict_markers.split_sides(copy.data)
    except ValueError:
        return False
    return all(text.fingerprint(side) in hashes for side in sides)


def _find_base(plan: Plan, old: Lock, copy: Copy) -> str:
    """Return the hash of the built-in that a copy was last reconciled with."""
    if copy.path in old.files:
        return old.files[copy.path].sha256
    # The lock is asked before the disk, where an interrupted update has replaced the bundle.
    bases = [side.builtins[copy.name] for side in old.sides or [old] if copy.name in side.builtins]
    for base in bases:
        if copy.is_outdated(base):
            return base
    if bases:
        return bases[0]
    previous = bundle.builtins(plan.read(layout.BUNDLE))
    if copy.name in previous and not old.builtins:
        return text.fingerprint(previous[copy.name])
    if old.runtime:
        return _NO_BUILTIN
    return text.fingerprint(copy.builtin)
