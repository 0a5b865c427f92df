"""Which of a client's settings are ours: the hooks, and defaults that yield to the user's."""

from collections.abc import Mapping
from itertools import filterfalse
from typing import Any

from agent_starter import json_text, layout, merge, text
from agent_starter.errors import Problem
from agent_starter.lock import Entry

Settings = json_text.Object
Group = json_text.Object  # a matcher and its handlers under "hooks", or in some clients a handler

_STATUS_LINE = "statusLine"


def of_template(files: Mapping[str, bytes], path: str = layout.SETTINGS) -> Settings:
    """Parse one of a rendered kit's JSON files."""
    try:
        return json_text.parse(files.get(path, b""))
    except ValueError as error:
        raise Problem(f"The template's {path} does not parse ({error}). Fix it there.") from None


def our_groups(settings: Settings, event: str) -> list[Group]:
    """Return the event's groups that call the kit, each with only the handlers that do."""
    groups = []
    for group in _list_under(settings.get("hooks"), event):
        handlers = [handler for handler in _list_under(group, "hooks") if _calls_kit(handler)]
        if handlers:
            groups.append({**group, "hooks": handlers})
        elif _calls_kit(group):
            groups.append(group)
    return groups


def first_handler(group: Group) -> json_text.Object:
    handler: json_text.Object = group.get("hooks", [group])[0]
    return handler


def our_hooks(settings: Settings) -> dict[str, list[Group]]:
    """Return the groups that call the kit, by event."""
    if not isinstance(settings.get("hooks"), dict):
        return {}
    hooks = {}
    for event in settings["hooks"]:
        if groups := our_groups(settings, event):
            hooks[event] = groups
    return hooks


def unwired_events(settings: Settings, template: Settings) -> list[str]:
    """Return the events on which the template calls the kit and `settings` does not."""
    return [event for event in our_hooks(template) if not our_groups(settings, event)]


def mirror_hooks(local: Settings, shared: Settings) -> Settings:
    """Return `local` with exactly the calls that `shared` makes: only identical ones run once."""
    if our_hooks(local) == our_hooks(shared):
        return local
    result = _without_our_hooks(local)
    hooks = result.get("hooks", {})
    is_well_formed = isinstance(hooks, dict) and all(
        isinstance(groups, list) for groups in hooks.values()
    )
    if not is_well_formed:
        raise ValueError('"hooks" is not an object of lists')
    wired = {event: hooks.get(event, []) + groups for event, groups in our_hooks(shared).items()}
    return {**result, "hooks": hooks | wired}


def added_by(entry: Entry | None) -> Settings:
    """Return what the kit brought: the template's settings, less those the user already had."""
    if entry is None:
        return {}
    return merge.minus(json_text.parse(text.encode(entry.base)), entry.had)


def already_had(current: Settings, added: Settings, template: Settings) -> Settings:
    """Return the template's settings that are in `current` without our having put them there."""
    had: Settings = merge.common(template, without_kit(current, added)) or {}
    command = _status_command(had)
    if command is None or layout.ENTRY in str(command):
        had.pop(_STATUS_LINE, None)
    return had


def without_kit(current: Settings, added: Settings) -> Settings:
    """Return the settings without anything that the kit brought."""
    return merged(_without_our_hooks(added), _without_our_hooks(current), {}).value


def merged(
    added: Settings, current: Settings, new: Settings, *, prefer_new: bool = False
) -> merge.Merged:
    """Return `current` brought from `added` to `new`. Only hooks can clash."""
    hooks = merge.values(_only_hooks(added), current, _only_hooks(new), prefer_new=prefer_new)
    return merge.Merged(with_defaults(added, hooks.value, new), hooks.clashes)


def with_defaults(added: Settings, current: Settings, new: Settings) -> Settings:
    """Return `current` with the template's keys other than "hooks". The user's values win."""
    # A status line is one thing: its other keys only make sense with its command.
    command = _status_command(current)
    if _STATUS_LINE in current and (command is None or command != _status_command(added)):
        added = _without_key(added, _STATUS_LINE)
        new = _without_key(new, _STATUS_LINE)
    elif _STATUS_LINE not in new:
        current = _without_key(current, _STATUS_LINE)
    return merge.values(_without_key(added, "hooks"), current, _without_key(new, "hooks")).value


def _without_our_hooks(settings: Settings) -> Settings:
    """Return the settings with no call to the kit, and none of the containers that this empties."""
    if not isinstance(settings.get("hooks"), dict) or not settings["hooks"]:
        return settings
    hooks = {}
    for event, groups in settings["hooks"].items():
        if not our_groups(settings, event):
            hooks[event] = groups
        elif remaining := _without_our_handlers(groups):
            hooks[event] = remaining
    if not hooks:
        return _without_key(settings, "hooks")
    return {**settings, "hooks": hooks}


def _without_our_handlers(groups: list[Group]) -> list[Group]:
    remaining = []
    for group in filterfalse(_calls_kit, groups):
        handlers = _list_under(group, "hooks")
        other_handlers = [handler for handler in handlers if not _calls_kit(handler)]
        if other_handlers == handlers:
            remaining.append(group)
        elif other_handlers:
            remaining.append({**group, "hooks": other_handlers})
    return remaining


def _calls_kit(handler: object) -> bool:
    if not isinstance(handler, dict):
        return False
    return layout.calls_hook(str(handler.get("command") or handler.get("bash")))


def _list_under(node: object, key: str) -> list[Any]:
    """Return the list under a key. A person wrote the file, so any other shape counts as empty."""
    if isinstance(node, dict) and isinstance(node.get(key), list):
        return list(node[key])
    return []


def _status_command(settings: Settings) -> object:
    status_line = settings.get(_STATUS_LINE)
    if isinstance(status_line, dict):
        return status_line.get("command")
    return None


def _only_hooks(settings: Settings) -> Settings:
    return {key: value for key, value in settings.items() if key == "hooks"}


def _without_key(settings: Settings, unwanted: str) -> Settings:
    return {key: value for key, value in settings.items() if key != unwanted}
