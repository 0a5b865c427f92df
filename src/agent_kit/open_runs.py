"""Which worktree's workflow is in force. Each has its own, and one with lanes spans them all."""

from __future__ import annotations

import os

from agent_kit.project import Project
from agent_kit.store import StateFile

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

RUNNING: StateFile[dict[str, Any]] = StateFile("flow")
ASIDE_NAME = "flow-aside"


def has_set_aside(project: Project) -> bool:
    return os.path.exists(f"{project.state}/{ASIDE_NAME}.json")


def holders(project: Project) -> list[Project]:
    """Return the project with each worktree's state that holds a run, this worktree's first."""
    return [holder for holder in project.with_each_state() if os.path.exists(RUNNING.path(holder))]


def holder_in_force(project: Project) -> Project | None:
    """Return the project with the state that holds this worktree's run, or else a spanning one."""
    found = holders(project)
    if not found:
        return None
    other_roots = project.roots()[1:]
    if not other_roots:
        return found[0]
    spanning = None
    for holder in found:
        stored = RUNNING.load(holder)
        # Earlier kits kept any worktree's run in the main one's state.
        is_own = holder.state == project.state and stored.get("root") not in other_roots
        if is_own or stored.get("root") == project.root:
            return holder
        if stored.get("demo") or stored.get("lanes"):
            spanning = spanning or holder
    return spanning
