"""The commands that a person types. Only these approve, cut or override."""

from __future__ import annotations

from agent_kit.clients import Decision, Event
from agent_kit.errors import KitError
from agent_kit.flow import run as runs
from agent_kit.flow import session, starting, steering, workflow
from agent_kit.project import Project

MAX_TYPED = 20_000


def is_command(project: Project, name: str) -> bool:
    return name in ("step", "checkin") or workflow.exists(project, name)


def typed(event: Event, project: Project, decision: Decision) -> None:
    name, text = event.name, event.text.strip()
    if not is_command(project, name):
        return  # one of the user's own commands
    try:
        with runs.lock(project):
            decision.to_agent.append(_obey(project, name, text, decision))
    except KitError as error:
        decision.tell_both(f"Nothing changed. {error}")


def _obey(project: Project, name: str, text: str, decision: Decision) -> str:
    if len(text) > MAX_TYPED:
        raise KitError(f"That is over {MAX_TYPED:,} characters. Put it in PROMPT.md instead.")
    if name == "step" and text.lower() == "abandon":
        return steering.abandon(project, decision)
    at = session.current(project)
    if not at:
        return starting.start(project, name, text, decision)
    said = steering.steer(at, name, text, decision)
    session.save(at)
    return said
