"""A command that a person types: in the client, or with `kit.py approve` at a terminal."""

from __future__ import annotations

import os
import sys

from agent_kit.clients import Decision, Event
from agent_kit.clients.registry import CLIENTS
from agent_kit.errors import KitError
from agent_kit.project import Project


def obey(event: Event, project: Project, decision: Decision) -> None:
    steers = event.name == "unlock" or (event.name == "step" and project.has_workflow())
    if steers and not event.proves_person:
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
    elif event.name == "critique":
        from agent_kit import critique

        critique.begin(event, project, decision)
    else:
        from agent_kit.flow import person

        person.typed(event, project, decision)


def at_terminal(project: Project, words: list[str]) -> tuple[bool, str]:
    """Returns whether it was carried out, and what to tell the person."""
    from agent_kit.flow import moments, person

    is_agent = any(client.agent_variable in os.environ for client in CLIENTS.values())
    if not sys.stdin.isatty() or not sys.stdout.isatty() or is_agent:
        raise KitError("Only a person approves. Run this yourself, in a terminal of your own.")
    event, decision = Event("typed_command", os.getcwd(), ""), Decision()
    event.name, event.text = (words or ["step"])[0].lstrip("/$"), " ".join(words[1:])
    if event.name != "unlock" and not person.is_command(project, event.name):
        raise KitError(
            f'"{event.name}" is no command to approve. Give none to approve the waiting card, or '
            "one such as: unlock PATH, step cut 3, step override REASON, fix WHAT IS WRONG."
        )
    if event.name == "step" and not event.text:
        if card := moments.card_for_terminal(project):
            if not _agrees(card):
                return False, "Nothing was approved."
            if moments.card_for_terminal(project) != card:
                return (False, "Nothing was approved: the card changed meanwhile. Run this again.")
        else:
            decision.to_person.append("No card is waiting for approval.")
    obey(event, project, decision)
    prompt = [
        f"For the agent:\n{text}" for text in decision.to_agent if text not in decision.to_person
    ]
    return True, "\n\n".join([*decision.to_person, *prompt])


def _agrees(card: str) -> bool:
    try:
        return input(f"{card}\n\nApprove this? [y/N] ").strip().lower() in ("y", "yes")
    except (EOFError, KeyboardInterrupt):
        return False
