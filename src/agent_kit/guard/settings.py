"""Keep the hooks on when a settings file changes in the middle of a session."""

from __future__ import annotations

import os

from agent_kit.clients import Decision, registry
from agent_kit.files import read_bytes
from agent_kit.project import SETTINGS, WIRING, Project


def check(changed: str, project: Project, decision: Decision) -> None:
    if not changed.endswith(".json"):
        return
    read = registry.DEFAULT.hook_settings
    disabled = read(read_bytes(changed)).disables_all
    is_wired = any(read(read_bytes(project.kit_file(name))).guard_commands() for name in WIRING)
    if disabled or (not is_wired and f".claude/{os.path.basename(changed)}" in SETTINGS):
        reason = (
            f"{changed} would now turn the guard off, so this session keeps the earlier settings. "
            "If you meant it, restart the client; if not, undo that change."
        )
        decision.set_verdict("deny", reason)
        decision.to_person.append(reason)
