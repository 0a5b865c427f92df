"""Plan our part of the clients' settings files, which also hold the user's own settings."""

from dataclasses import replace

from agent_starter import json_text, layout, merge, settings, text
from agent_starter.lock import Entry, Lock
from agent_starter.plan import private_files
from agent_starter.plan.changes import Plan
from agent_starter.plan.files import Choices, plan_file
from agent_starter.plan.wiring import parsed
from agent_starter.render import Kit

_EXTENDED = "our entries are added; all of yours stays"


def plan_hooks_file(
    plan: Plan,
    path: str,
    kit: Kit,
    old: Entry | None,
    choices: Choices,
    *,
    local: bool,
    rewire: bool,
) -> Entry:
    """Plan a committed file that may have the user's hooks too."""
    template = json_text.parse(kit.files[path])
    ours = old if old and old.state != "theirs" else None
    if plan.read(path) is None:
        return plan_file(plan, path, kit, None if rewire else old, choices)
    if ours and rewire and not local:
        hooks = {"hooks": settings.our_hooks(template)}
        _insert(plan, path, hooks, "updated", "our hooks are put back")
        return ours
    if ours or local:
        return plan_file(plan, path, kit, old, choices)
    state = "" if _insert(plan, path, template, "extended", _EXTENDED) else "theirs"
    return Entry(text.fingerprint(kit.files[path]), text.decode(kit.files[path]), state)


def plan_settings(
    plan: Plan, kit: Kit, old: Entry | None, choices: Choices, *, local: bool, rewire: bool
) -> Entry:
    """Plan Claude Code's two files, and return what the lock should say of settings.json."""
    path = layout.SETTINGS
    template = json_text.parse(kit.files[path])
    ours = old if old and old.state != "theirs" else None
    entry = plan_hooks_file(plan, path, kit, old, choices, local=local, rewire=rewire)
    shared = parsed(plan, path)
    wiring = template if local or plan.obstacle(path) else shared or template
    holder = _holder(entry, local)
    if holder == layout.LOCAL_SETTINGS:
        added = settings.added_by(old)
        # This file outranks their settings.json, so it gets only what that one leaves open.
        defaults = merge.minus(settings.with_defaults({}, shared, template), shared)
        _plan_local(plan, wiring, added, defaults)
    else:
        added = settings.added_by(ours)
        _plan_local(plan, wiring, {}, {})
    if not holder or (old and (old.sha256, _holder(old, local)) == (entry.sha256, holder)):
        return entry
    found = _found(plan, holder, kit.files[path])
    return replace(entry, had=settings.already_had(found, added, template))


def _found(plan: Plan, path: str, template: bytes) -> settings.Settings:
    """A file's settings, without what a run that was killed before the lock put there."""
    disk = plan.read(path) or b""
    if text.plain(disk) == text.plain(template):
        return {}
    original = private_files.original(plan, path, disk)
    try:
        return json_text.parse(disk if original is None else original)
    except ValueError:
        return {}


def _holder(entry: Entry, local: bool) -> str | None:
    """The file that has the template's settings other than our hooks."""
    if entry.state != "theirs":
        return layout.SETTINGS
    return layout.LOCAL_SETTINGS if local else None


def _insert(plan: Plan, path: str, wanted: settings.Settings, action: str, reason: str) -> bool:
    """Add to a file that is already there, by insertion only, if that can be done."""
    disk = plan.read(path) or b""
    try:
        value, clashes = settings.merged({}, json_text.parse(disk), wanted)
        if clashes and settings.unwired(value, wanted):
            raise ValueError(f'"{clashes[0]}" has the wrong shape')
        plan.write(path, action, json_text.rewrite(disk, value), reason)
    except ValueError as error:
        plan.leave(path, "skipped", f"it does not parse ({error}); no hook is added")
        return False
    return True


def _plan_local(
    plan: Plan, wiring: settings.Settings, added: settings.Settings, defaults: settings.Settings
) -> None:
    """Repeat our hooks in the one file that a client started in a subfolder still loads."""
    path = layout.LOCAL_SETTINGS
    disk = plan.read(path) or b""
    try:
        if obstacle := plan.obstacle(path):
            raise ValueError(obstacle)
        own = json_text.parse(disk)
        value = settings.with_defaults(added, settings.mirrored(own, wiring), defaults)
        data = json_text.rewrite(disk, value)
    except ValueError as error:
        plan.leave(path, "skipped", f"{error}; a client started in a subfolder has no guard")
        return
    if settings.theirs(own, added) == own:
        plan.write(path, "extended", data, _EXTENDED if disk else "")
    else:
        plan.write(path, "updated", data)


def plan_unwiring(plan: Plan, lock: Lock) -> None:
    """Take our entries out of every file that has them."""
    entry = lock.files.get(layout.SETTINGS)
    holder = _holder(entry, lock.local) if entry else None
    for path in (*layout.SHARED_HOOKS, layout.LOCAL_SETTINGS):
        is_wired = path != layout.CODEX_HOOKS or path in lock.files
        if is_wired and (disk := plan.read(path)) is not None:
            _unwire(plan, path, disk, entry if path == holder else None)


def _unwire(plan: Plan, path: str, disk: bytes, entry: Entry | None) -> None:
    try:
        own = json_text.parse(disk)
        rest = settings.theirs(own, settings.added_by(entry))
        data = private_files.original(plan, path, disk)
        if data is None and rest:
            data = json_text.rewrite(disk, rest)
    except ValueError as error:
        plan.leave(path, "kept", f"it does not parse ({error})")
        if layout.ENTRY.encode() in disk:
            plan.problems.append(f"Take the hooks that call {layout.ENTRY} out of {path} by hand.")
        return
    if rest == own:
        return
    if data is None:
        plan.write(path, "removed", None)
    else:
        plan.write(path, "updated", data, "our entries are taken out")
