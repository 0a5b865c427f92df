"""Rearrange a rendered kit as a Claude Code plugin that is also its own marketplace."""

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
    """Return all but the manifest. What belongs in a project, such as PLAN.md, is left out."""
    # A fork from before the bundle has the runtime as loose modules.
    if layout.BUNDLE not in kit.files and f"{layout.RUNTIME}/plugin.py" not in kit.files:
        raise Problem("This template's runtime cannot run as a plugin. Use a newer template.")
    entry = layout.ENTRY.encode()
    plugin = Kit({})
    for path, data in kit.files.items():
        if path.startswith(_MOVED):
            plugin_path = path.removeprefix(".claude/")
            plugin.files[plugin_path] = data.replace(entry, b'"${CLAUDE_PLUGIN_ROOT}/%b"' % entry)
        elif path.startswith(_KEPT):
            plugin_path = path
            plugin.files[plugin_path] = data
        else:
            continue
        if path in kit.executable:
            plugin.executable.add(plugin_path)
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


def _hooks(kit: Kit) -> dict[str, list[settings.Group]]:
    """Return the template's calls to the kit, looking for it in the plugin and not the project."""
    hooks = settings.our_hooks(settings.of_template(kit.files))
    for groups in hooks.values():
        for group in groups:
            for handler in group["hooks"]:
                command = handler["command"]
                handler["command"] = command.replace("CLAUDE_PROJECT_DIR", "CLAUDE_PLUGIN_ROOT")
    return hooks
