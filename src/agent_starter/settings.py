"""Which of the client's settings are ours: the hooks, and defaults that yield to the user's."""

from collections.abc import Mapping
from typing import Any

from agent_starter import json_text, layout, merge, text
from agent_starter.errors import Problem
from agent_starter.lock import Entry

Settings = dict[str, Any]

_STATUS_LINE = "statusLine"


def _is_ours(handler: Any) -> bool:
    return isinstance(handler, dict) and layout.calls_hook(str(handler.get("command")))


def _listed(node: Any, key: str) -> list[Any]:
    found = node.get(key) if isinstance(node, dict) else None
    return found if isinstance(found, list) else []


def our_groups(settings: Settings, event: str) -> list[dict[str, Any]]:
    """The event's matcher groups that call the kit, each with only the handlers that do."""
    return [
        {**group, "hooks": ours}
        for group in _listed(settings.get("hooks"), event)
        if (ours := list(filter(_is_ours, _listed(group, "hooks"))))
    ]


def without_ours(settings: Settings) -> Settings:
    """The settings with no call to the kit, and none of the containers that this empties."""
    if not isinstance(settings.get("hooks"), dict) or not settings["hooks"]:
        return settings
    hooks = {}
    for event, groups in settings["hooks"].items():
        if not our_groups(settings, event):
            hooks[event] = groups
            continue
        for group in groups:
            handlers = _listed(group, "hooks")
            theirs = [handler for handler in handlers if not _is_ours(handler)]
            if theirs == handlers:
                hooks.setdefault(event, []).append(group)
            elif theirs:
                hooks.setdefault(event, []).append({**group, "hooks": theirs})
    result = {**settings, "hooks": hooks}
    if not hooks:
        del result["hooks"]
    return result


def our_hooks(settings: Settings) -> dict[str, list[dict[str, Any]]]:
    """For each event that calls the kit, the groups that do."""
    events = settings["hooks"] if isinstance(settings.get("hooks"), dict) else {}
    return {event: groups for event in events if (groups := our_groups(settings, event))}


def of_template(files: Mapping[str, bytes], path: str = layout.SETTINGS) -> Settings:
    try:
        return json_text.parse(files.get(path, b""))
    except ValueError as error:
        raise Problem(f"The template's {path} does not parse ({error}). Fix it there.") from None


def unwired_events(settings: Settings, template: Settings) -> list[str]:
    """The events on which the template calls the kit and `settings` does not."""
    return [event for event in our_hooks(template) if not our_groups(settings, event)]


def mirror_hooks(local: Settings, shared: Settings) -> Settings:
    """`local` with exactly the calls that `shared` makes: only identical handlers run once."""
    if our_hooks(local) == our_hooks(shared):
        return local
    result = without_ours(local)
    hooks = result.get("hooks", {})
    if not isinstance(hooks, dict) or not all(isinstance(x, list) for x in hooks.values()):
        raise ValueError('"hooks" is not an object of lists')
    wired = {event: hooks.get(event, []) + groups for event, groups in our_hooks(shared).items()}
    return {**result, "hooks": {**hooks, **wired}}


def added_by(entry: Entry | None) -> Settings:
    """What the kit brought: the template's settings, less those that the user already had."""
    if entry is None:
        return {}
    added: Settings = merge.minus(json_text.parse(text.encode(entry.base)), entry.had)
    return added


def already_had(own: Settings, added: Settings, new: Settings) -> Settings:
    """Those of the template's settings that are in `own` without our having put them there."""
    had: Settings = merge.common(new, without_kit(own, added)) or {}
    command = _status_command(had)
    if command is None or layout.ENTRY in str(command):
        had.pop(_STATUS_LINE, None)
    return had


def without_kit(own: Settings, added: Settings) -> Settings:
    """The settings without anything that the kit brought."""
    return merged(without_ours(added), without_ours(own), {})[0]


def merged(
    added: Settings, own: Settings, new: Settings, *, prefer_new: bool = False
) -> tuple[Settings, list[str]]:
    """`own` brought from `added` to `new`, and the clashes. Only hooks can clash."""
    was, wanted = ({"hooks": side["hooks"]} if "hooks" in side else {} for side in (added, new))
    value, clashes = merge.values(was, own, wanted, prefer_new=prefer_new)
    return with_defaults(added, value, new), clashes


def with_defaults(added: Settings, own: Settings, new: Settings) -> Settings:
    """`own` with the template's keys other than "hooks". The user's values always win."""
    # A status line is one thing: its other keys only make sense with its command.
    command = _status_command(own)
    if _STATUS_LINE in own and (command is None or command != _status_command(added)):
        added, new = _without(added, _STATUS_LINE), _without(new, _STATUS_LINE)
    elif _STATUS_LINE not in new:
        own = _without(own, _STATUS_LINE)
    value: Settings = merge.values(_without(added, "hooks"), own, _without(new, "hooks"))[0]
    return value


def _status_command(settings: Settings) -> Any:
    line = settings.get(_STATUS_LINE)
    return line.get("command") if isinstance(line, dict) else None


def _without(settings: Settings, unwanted: str) -> Settings:
    return {key: value for key, value in settings.items() if key != unwanted}
