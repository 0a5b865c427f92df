"""Keep the hooks on when a settings file changes in the middle of a session."""

from __future__ import annotations

import os

from agent_kit.clients import Decision, HookSettings, registry
from agent_kit.files import read_bytes
from agent_kit.project import SETTINGS, WIRING, Project


def check(changed_path: str, project: Project, decision: Decision) -> None:
    """Hold back a changed settings file if it would turn the guard off."""
    if changed_path.endswith(".json") and _turns_guard_off(changed_path, project):
        reason = (
            f"{changed_path} would now turn the guard off, so this session keeps the earlier "
            "settings. If you meant it, restart the client; if not, undo that change."
        )
        decision.set_verdict("deny", reason)
        decision.to_person.append(reason)


def _turns_guard_off(changed_path: str, project: Project) -> bool:
    if _read(changed_path).disables_all:
        return True
    if f".claude/{os.path.basename(changed_path)}" not in SETTINGS:
        return False
    return not any(_read(project.kit_file(name)).guard_commands() for name in WIRING)


def _read(path: str) -> HookSettings:
    return registry.DEFAULT.hook_settings(read_bytes(path))
