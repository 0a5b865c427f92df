"""Plan our part of the clients' settings files, which also hold the user's own settings."""

from dataclasses import replace

from agent_starter import clients, json_text, layout, merge, settings, text
from agent_starter.lock import Entry, Lock
from agent_starter.plan import private_files
from agent_starter.plan.changes import Action, Plan
from agent_starter.plan.files import Transition, plan_file
from agent_starter.settings import Settings

_EXTENDED = "our entries are added; all of yours stays"


def plan_hooks_file(plan: Plan, transition: Transition, path: str, *, rewire: bool) -> Entry:
    """Plan a committed file that may have the user's hooks too, and return its lock entry."""
    rendered = transition.kit.files[path]
    template = json_text.parse(rendered)
    installed = transition.installed_entry(path)
    if plan.read(path) is None:
        return plan_file(plan, transition, path, restore=rewire)
    if transition.new.local or (installed and not rewire):
        return plan_file(plan, transition, path)
    if installed:
        hooks = {"hooks": settings.our_hooks(template)}
        _insert(plan, path, hooks, "updated", "our hooks are put back")
        return installed
    if _insert(plan, path, template, "extended", _EXTENDED):
        return Entry.of(rendered)
    return Entry.of(rendered, "theirs")


def plan_settings(plan: Plan, transition: Transition, *, rewire: bool) -> Entry:
    """Plan Claude Code's two files, and return the lock entry for settings.json."""
    path = layout.SETTINGS
    is_local = transition.new.local
    old = transition.old.files.get(path)
    template = json_text.parse(transition.kit.files[path])
    entry = plan_hooks_file(plan, transition, path, rewire=rewire)

    shared = plan.result_json(path)
    wiring = shared
    if is_local or plan.obstacle(path) or not shared:
        wiring = template
    defaults_file = _defaults_file(entry, is_local)
    if defaults_file == layout.LOCAL_SETTINGS:
        added = settings.added_by(old)
        # This file outranks their settings.json, so it gets only what that one leaves open.
        defaults = merge.minus(settings.with_defaults({}, shared, template), shared)
        _plan_local_settings(plan, wiring, added, defaults)
    else:
        added = settings.added_by(transition.installed_entry(path))
        _plan_local_settings(plan, wiring, {}, {})

    if defaults_file is None:
        return entry
    if old and old.sha256 == entry.sha256 and _defaults_file(old, is_local) == defaults_file:
        return entry
    before = _settings_before(plan, defaults_file, transition.kit.files[path])
    return replace(entry, had=settings.already_had(before, added, template))


def _settings_before(plan: Plan, path: str, template: bytes) -> Settings:
    """Return a file's settings, without what a run that was killed before the lock put there."""
    data = plan.read(path) or b""
    if text.plain(data) == text.plain(template):
        return {}
    original = private_files.recover_original(plan, path, data)
    if original is not None:
        data = original
    try:
        return json_text.parse(data)
    except ValueError:
        return {}


def _defaults_file(entry: Entry, is_local: bool) -> str | None:
    """Return the file that has the template's settings other than our hooks."""
    if not entry.is_users:
        return layout.SETTINGS
    if is_local:
        return layout.LOCAL_SETTINGS
    return None


def _insert(plan: Plan, path: str, wanted: Settings, action: Action, reason: str) -> bool:
    """Add to a file that is already there, by insertion only. Return whether that can be done."""
    disk = plan.read(path) or b""
    try:
        value, clashes = settings.merged({}, json_text.parse(disk), wanted)
        if clashes and settings.unwired_events(value, wanted):
            raise ValueError(f'"{clashes[0]}" has the wrong shape')
        plan.write(path, action, json_text.rewrite(disk, value), reason)
    except ValueError as error:
        plan.leave(path, "skipped", f"it does not parse ({error}); no hook is added")
        return False
    return True


def _plan_local_settings(plan: Plan, wiring: Settings, added: Settings, defaults: Settings) -> None:
    """Repeat our hooks in the one file that a client started in a subfolder still loads."""
    path = layout.LOCAL_SETTINGS
    disk = plan.read(path) or b""
    try:
        if obstacle := plan.obstacle(path):
            raise ValueError(obstacle)
        current = json_text.parse(disk)
        value = settings.with_defaults(added, settings.mirror_hooks(current, wiring), defaults)
        data = json_text.rewrite(disk, value)
    except ValueError as error:
        plan.leave(path, "skipped", f"{error}; a client started in a subfolder has no guard")
        return
    if settings.without_kit(current, added) != current:
        plan.write(path, "updated", data)
    elif disk:
        plan.write(path, "extended", data, _EXTENDED)
    else:
        plan.write(path, "extended", data)


def plan_unwiring(plan: Plan, lock: Lock) -> None:
    """Take our entries out of every file that has them."""
    entry = lock.files.get(layout.SETTINGS)
    for path in (*clients.SHARED_HOOK_FILES, layout.LOCAL_SETTINGS):
        if path not in (layout.SETTINGS, layout.LOCAL_SETTINGS, *lock.files):
            continue
        added: Settings = {}
        if entry and path == _defaults_file(entry, lock.local):
            added = settings.added_by(entry)
        disk = plan.read(path)
        if disk is not None:
            _unwire(plan, path, disk, added)


def _unwire(plan: Plan, path: str, disk: bytes, added: Settings) -> None:
    try:
        current = json_text.parse(disk)
        remaining = settings.without_kit(current, added)
        data = private_files.recover_original(plan, path, disk)
        if data is None and remaining.keys() - {"version"}:  # which only goes with hooks
            data = json_text.rewrite(disk, remaining)
    except ValueError as error:
        plan.leave(path, "kept", f"it does not parse ({error})")
        if layout.ENTRY.encode() in disk:
            plan.problems.append(f"Take the hooks that call {layout.ENTRY} out of {path} by hand.")
        return
    if remaining == current:
        return
    if data is None:
        plan.write(path, "removed", None)
    else:
        plan.write(path, "updated", data, "our entries are taken out")
