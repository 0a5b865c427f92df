"""A command that a person types: in the client, or with `kit.py approve` at a terminal."""

from __future__ import annotations

import os
import sys

from agent_kit import open_runs
from agent_kit.clients import Decision, Event
from agent_kit.clients.registry import CLIENTS
from agent_kit.errors import KitError
from agent_kit.project import Project
from agent_kit.sessions import Session


def handle(event: Event, project: Project, decision: Decision) -> None:
    """Hand a typed command to the part of the kit that it is for."""
    if not event.proves_person and _needs_person(event, project):
        if event.text or event.name == "unlock":
            decision.tell_both(
                f"Nothing changed: this client cannot show that a person typed /{event.name}."
            )
    elif event.name == "unlock":
        from agent_kit import locking

        try:
            decision.tell_both(locking.unlock(project, event.cwd, event.text))
        except KitError as error:
            decision.tell_both(f"Nothing was unlocked: {error}")
    elif event.name == "kit":
        _switch(event, project, decision)
    elif event.name == "critique":
        from agent_kit.critique import lifecycle

        lifecycle.begin(event, project, decision)
    else:
        from agent_kit.control import workflow_commands

        workflow_commands.handle(event, project, decision)


def _needs_person(event: Event, project: Project) -> bool:
    if event.name == "kit":
        return event.text.lower().split()[:1] == ["off"]
    if event.name == "step":
        return bool(open_runs.holder_in_force(project))
    return event.name == "unlock"


def _switch(event: Event, project: Project, decision: Decision) -> None:
    from agent_kit import off_switch

    session = Session(project, event.session) if event.session else Session.latest(project)
    try:
        decision.to_person.append(off_switch.carry_out(project, session, event.text))
    except KitError as error:
        decision.to_person.append(f"Nothing changed. {error}")
    if event.can_end_turn:
        decision.stop_reason = "The kit has answered, so the model is not called."
    else:
        decision.to_agent.append("The kit has answered the person. End your turn.")


def at_terminal(project: Project, words: list[str]) -> bool:
    """Carry out a command given to `kit.py approve`. Return False if the person declines."""
    from agent_kit.control import hooks, workflow_commands
    from agent_kit.secrets.display import mask_secrets

    if not _is_persons_terminal():
        raise KitError("Only a person approves. Run this yourself, in a terminal of your own.")
    name, *rest = words or ["step"]
    event = Event("typed_command", os.getcwd(), "")
    event.name = name.lstrip("/$")
    event.text = " ".join(rest)
    if event.name == "database":
        return _approve_databases(project)
    is_known = event.name in ("unlock", "kit") or workflow_commands.is_command(project, event.name)
    if not is_known:
        raise KitError(
            f'"{event.name}" is no command to approve. Give none to approve the waiting card, or '
            "one such as: unlock PATH, kit off, step override REASON, fix WHAT IS WRONG."
        )
    decision = Decision()
    if event.name == "step" and not event.text:
        card = hooks.card_for_terminal(project)
        if not card:
            decision.to_person.append("No card is waiting for approval.")
        elif not _person_agrees(mask_secrets(project, card)):
            print("Nothing was approved.")
            return False
        elif hooks.card_for_terminal(project) != card:
            print("Nothing was approved: the card changed meanwhile. Run this again.")
            return False
    handle(event, project, decision)
    prompts = [text for text in decision.to_agent if text not in decision.to_person]
    print("\n\n".join([*decision.to_person, *(f"For the agent:\n{text}" for text in prompts)]))
    return True


def _approve_databases(project: Project) -> bool:
    """Take the yes that a client cannot ask for: to test against a database on another host."""
    from agent_kit.control import consent
    from agent_kit.testing import approved_hosts

    question = consent.about_databases(project)
    if not question.hosts:
        print("No database is waiting for approval.")
    elif _person_agrees(question.text):
        approved_hosts.approve(project, question.hosts)
        print(f"Tests may now run with {', '.join(question.hosts)}.")
    else:
        print("Nothing was approved.")
        return False
    return True


def _is_persons_terminal() -> bool:
    is_agent = any(client.agent_variable in os.environ for client in CLIENTS.values())
    return sys.stdin.isatty() and sys.stdout.isatty() and not is_agent


def _person_agrees(card: str) -> bool:
    try:
        return input(f"{card}\n\nApprove this? [y/N] ").strip().lower() in ("y", "yes")
    except (EOFError, KeyboardInterrupt):
        return False
