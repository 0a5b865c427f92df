"""Reach the person through the agent's reply, where the client shows them nothing from a hook."""

from __future__ import annotations

from agent_kit.clients import Decision, Event
from agent_kit.conversation import Conversation

REQUEST = (
    "The person sees only your last reply here, and nothing from hooks. Do no more work. Give "
    "that reply again, and end it with this, word for word:"
)


def ask_agent(event: Event, conversation: Conversation, decision: Decision) -> None:
    """At a stop with news for the person, send the agent back to pass it on. Once in a turn."""
    news = [text for text in decision.to_person if text != decision.all_is_well]
    if news and not decision.verdict and conversation.update("relayed", event.unseen_turn):
        decision.set_verdict("deny", "\n".join([REQUEST, "", "From agent-starter:", *news]))
