"""Rearrange a rendered kit as a Claude Code plugin that is also its own marketplace."""

from typing import Any

from agent_starter import json_text, layout, settings
from agent_starter.errors import Problem
from agent_starter.render import Kit

NAME = "agent-starter"
MANIFEST = ".claude-plugin/plugin.json"
MARKETPLACE = ".claude-plugin/marketplace.json"
HOOKS = "hooks/hooks.json"
MARKER_TEXT = b"This file tells the kit that it runs as a plugin.\n"

_MOVED = (".claude/skills/", ".claude/agents/")
_KEPT = (".claude/hooks/", ".claude/kit/", layout.POLICY)
_ABOUT = "Guardrails enforced by hooks, workflows and a reviewer, in every repository."


def arrange(kit: Kit) -> Kit:
    """All but the manifest. What belongs in a project, such as PLAN.md, is left out."""
    if not {layout.BUNDLE, f"{layout.RUNTIME}/plugin.py"} & kit.files.keys():
        raise Problem("This template's runtime cannot run as a plugin. Use a newer template.")
    plugin = Kit({})
    for path, data in kit.files.items():
        place = path
        if path.startswith(_MOVED):
            place = path.removeprefix(".claude/")
            entry = layout.ENTRY.encode()
            data = data.replace(entry, b'"${CLAUDE_PLUGIN_ROOT}/%b"' % entry)
        elif not path.startswith(_KEPT):
            continue
        plugin.files[place] = data
        if path in kit.executable:
            plugin.executable.add(place)
    plugin.files[layout.PLUGIN_MARKER] = MARKER_TEXT
    plugin.files[HOOKS] = json_text.dump({"hooks": _hooks(kit)})
    listing = {"name": NAME, "source": "./", "description": _ABOUT}
    plugin.files[MARKETPLACE] = json_text.dump(
        {"name": NAME, "description": _ABOUT, "owner": {"name": NAME}, "plugins": [listing]}
    )
    return plugin


def manifest(version: str) -> bytes:
    return json_text.dump(
        {"name": NAME, "version": version, "description": _ABOUT, "author": {"name": NAME}}
    )


def _hooks(kit: Kit) -> dict[str, Any]:
    """The template's calls to the kit, looking for it in the plugin instead of the project."""
    hooks = settings.our_hooks(settings.of_template(kit.files))
    for handler in (each for groups in hooks.values() for g in groups for each in g["hooks"]):
        handler["command"] = handler["command"].replace("CLAUDE_PROJECT_DIR", "CLAUDE_PLUGIN_ROOT")
    return hooks
