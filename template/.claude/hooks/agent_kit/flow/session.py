# fmt: off
# flake8: noqa  # isort: skip_file  # pylint: skip-file
"""Open the running workflow, change it, and save it together with its board."""

from __future__ import annotations

from agent_kit import KitError
from agent_kit.flow import run as runs
from agent_kit.flow.position import Position
from agent_kit.project import Project

IDLE = "No workflow is running. The person starts one with /step (a build day) or /next (one step)."


def current(project: Project) -> Position | None:
    run = runs.load(project)
    return Position(project, run) if run else None


def require(project: Project) -> Position:
    if at := current(project):
        return at
    raise KitError(IDLE)


def save(at: Position, before: dict[str, str] | None = None) -> None:
    """Store a run; the caller holds the lock.

    Slow work is done without the lock, so that hooks need not wait. It passes `before`, and then
    only the fields that it changed are stored, over whatever the hooks did meanwhile.
    """
    if before is not None:
        fresh = runs.load(at.project)
        keys = ("id", "workflow", "phase", "paused")
        if not fresh or any(fields(fresh)[key] != before[key] for key in keys):
            raise KitError("The workflow moved on while this ran. Run it again.")
        own = fields(at.run)
        vars(at.run).update(
            {key: value for key, value in vars(fresh).items() if own[key] == before[key]}
        )
    runs.save(at.project, at.run)
    if at.run.demo:
        from agent_kit.flow import board

        board.write(at, at.project)


def fields(run: runs.Run) -> dict[str, str]:
    return {key: repr(value) for key, value in vars(run).items()}
