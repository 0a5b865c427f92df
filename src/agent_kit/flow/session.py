"""Open the running workflow, change it, and save it together with its board."""

from __future__ import annotations

import marshal

from agent_kit.errors import KitError
from agent_kit.flow import run as runs
from agent_kit.flow.position import Position
from agent_kit.project import Project

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

MOVED_ON = "The workflow moved on while this ran. Run it again."
IDLE = "No workflow is running. The person starts one with /step (a build day) or /next (one step)."


def current(project: Project) -> Position | None:
    run = runs.load(project)
    return Position(project, run) if run else None


def require(project: Project) -> Position:
    if at := current(project):
        return at
    raise KitError(IDLE)


def save(at: Position, before: dict[str, Any] | None = None) -> None:
    """Store a run; the caller holds the lock.

    Slow work is done without the lock, so that hooks need not wait. It passes `before`, and then
    only the fields that it changed are stored, over whatever the hooks did meanwhile.
    """
    if before is not None:
        stored = current(at.project)
        keys = ("id", "workflow", "phase", "paused")
        if not stored or any(vars(stored.run)[key] != before[key] for key in keys):
            raise KitError(MOVED_ON)
        vars(at.run).update(_merged(before, vars(at.run), vars(stored.run)))
    runs.save(at.project, at.run)
    if at.run.demo:
        from agent_kit.flow import board

        board.write(at, at.project)


def fields(run: runs.Run) -> dict[str, Any]:
    """A copy that later changes to the run do not reach."""
    return dict(marshal.loads(marshal.dumps(vars(run))))  # several times quicker than deepcopy


def _merged(before: dict[str, Any], ours: dict[str, Any], theirs: dict[str, Any]) -> dict[str, Any]:
    """Their fields, with our changes. Lanes and approvals are merged one by one."""
    merged = {key: value for key, value in theirs.items() if key in ours or key not in before}
    for key, value in ours.items():
        if key in ("lanes", "approved"):
            merged[key] = _merged(before[key], value, theirs[key])
        elif key not in before or value != before[key]:
            merged[key] = value
    return merged
