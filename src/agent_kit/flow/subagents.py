"""The subagents that a workflow knows: the reviewer and the builders."""

from __future__ import annotations

from agent_kit import critique
from agent_kit.clients import Event
from agent_kit.flow import reviews, session
from agent_kit.flow import run as runs
from agent_kit.guard.paths import Guarded
from agent_kit.project import Project

TYPE_CHECKING = False
if TYPE_CHECKING:
    from agent_kit.guard.paths import Scope


def brief(event: Event, project: Project, scope: Scope) -> str:
    reviewing, guarded = event.name == "reviewer", Guarded(project.root, scope)
    if reviewing and project.has_critique():
        lens, of_diff = critique.brief(event, project)
        if lens:
            return lens + reviews.uncommitted(project, guarded) if of_diff else lens
    if not runs.load(project):
        return reviews.uncommitted(project, guarded) if reviewing else ""
    with runs.lock(project):
        at = session.require(project)
        if event.name == "reviewer":
            said = reviews.begin(at, event.agent)
        else:
            from agent_kit.flow import lanes

            said = lanes.bind(at, event.agent, project)
        session.save(at)
    return said


def record_verdict(event: Event, project: Project) -> None:
    if project.has_critique() and critique.record(event, project):
        return
    if runs.load(project):
        with runs.lock(project):
            at = session.require(project)
            reviews.end(at, event.agent, event.text)
            session.save(at)
