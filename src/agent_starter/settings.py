"""Our hook entries in the client's settings files."""

from typing import Any

from agent_starter import layout


def _is_ours(handler: Any) -> bool:
    return isinstance(handler, dict) and layout.ENTRY in str(handler.get("command"))


def _listed(node: Any, key: str) -> list[Any]:
    found = node.get(key) if isinstance(node, dict) else None
    return found if isinstance(found, list) else []


def our_groups(settings: dict[str, Any], event: str) -> list[dict[str, Any]]:
    """The event's matcher groups that call the kit, each with only the handlers that do."""
    return [
        {**group, "hooks": ours}
        for group in _listed(settings.get("hooks"), event)
        if (ours := list(filter(_is_ours, _listed(group, "hooks"))))
    ]


def without_ours(settings: dict[str, Any]) -> dict[str, Any]:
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


def mirrored(local: dict[str, Any], shared: dict[str, Any]) -> dict[str, Any]:
    """`local` with exactly the calls that `shared` makes: only identical handlers run once."""

    def ours(settings: dict[str, Any]) -> dict[str, Any]:
        events = settings["hooks"] if isinstance(settings.get("hooks"), dict) else {}
        return {event: groups for event in events if (groups := our_groups(settings, event))}

    if ours(local) == ours(shared):
        return local
    result = without_ours(local)
    hooks = result.get("hooks", {})
    if not isinstance(hooks, dict) or not all(isinstance(x, list) for x in hooks.values()):
        raise ValueError('"hooks" is not an object of lists')
    added = {event: hooks.get(event, []) + groups for event, groups in ours(shared).items()}
    return {**result, "hooks": {**hooks, **added}}
