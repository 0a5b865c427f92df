"""Keep the hooks on when a settings file changes in the middle of a session."""

from __future__ import annotations

import os

from agent_kit import store
from agent_kit.clients import Decision, claude
from agent_kit.project import SETTINGS, WIRING, Project


def check(changed: str, project: Project, decision: Decision) -> None:
    if not changed.endswith(".json"):
        return
    disabled, _ = claude.hook_settings(store.read_bytes(changed))
    wiring = "".join(
        claude.hook_settings(store.read_bytes(project.kit_file(name)))[1] for name in WIRING
    )
    if disabled or (
        '"PreToolUse"' not in wiring and f".claude/{os.path.basename(changed)}" in SETTINGS
    ):
        reason = (
            f"{changed} would now turn the guard off, so this session keeps the earlier settings. "
            "If you meant it, restart the client; if not, undo that change."
        )
        decision.stop("deny", reason)
        decision.to_person.append(reason)
