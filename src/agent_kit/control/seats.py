"""Whom a workflow speaks to: the session that started it, or that took it up."""

from __future__ import annotations

from agent_kit.clients import Event
from agent_kit.project import Project
from agent_kit.sessions import Session
from agent_kit.workflow.state import storage
from agent_kit.workflow.state.run import Run


def session_of(event: Event, project: Project) -> str:
    """Return the id that a run knows a session by. Empty for a person at a terminal."""
    return Session(project, event.session).id


def speaks_to(run: Run, event: Event, project: Project) -> bool:
    """A day speaks to anyone in its worktree, and any run to those who build its lanes."""
    if not event.session or run.session == session_of(event, project):
        return True
    if storage.home_of(project, run).root == project.root:
        return run.is_build_day or not run.session
    return is_in_lane(run, project) or bool(event.agent and run.lanes.of_builders)


def is_in_lane(run: Run, project: Project) -> bool:
    if not run.lanes.open:
        return False
    from agent_kit.build_day import lane_guard

    return bool(lane_guard.lane_at(run.lanes.open, project.root))


def take_up(run: Run, event: Event, project: Project) -> None:
    """Have a run speak to this session. It has not seen a card that another was shown."""
    if not speaks_to(run, event, project):
        run.approvals.mark_shown(False)
    if event.session:
        run.give_to(session_of(event, project))


def describe(run: Run) -> str:
    """Name a run as the person typed it."""
    if run.is_build_day:
        return "the build day"
    if run.request:
        return f'/{run.main_workflow} ("{run.request[:80]}")'
    return f"/{run.main_workflow}"
