"""Say when the conversation has grown long enough to make the agent worse."""

from __future__ import annotations

from agent_kit.clients import Decision, Event
from agent_kit.config import Config
from agent_kit.conversation import Conversation
from agent_kit.project import Project

# The levels, as the conversation's state stores them.
FINE = 0
WARN = 1
WRAP_UP = 2
ADVICE = {
    WARN: (
        "Quality drops as it grows. At the next natural pause, bring NOTES.md up to date and "
        "suggest a fresh start with /clear."
    ),
    WRAP_UP: (
        "Wrap up before anything new: finish or park this step, write the state and the next step "
        "into NOTES.md, and ask the person to /clear."
    ),
}
UNKNOWN_WINDOW = 10**9


def check(event: Event, project: Project, config: Config, decision: Decision) -> None:
    """Give advice once each time that the conversation passes a threshold."""
    conversation = Conversation(project, event.session)
    if event.kind == "session_start" and event.name != "resume":
        conversation.update("context", None)
        return  # the transcript may not show the compaction yet
    if event.agent:
        return
    size = event.context_size()
    if size.used is None:
        return
    state = conversation.load()
    if size.window:
        conversation.update("window", size.window)
    # Only some events carry the window's size, so the others use the one last seen.
    window = size.window or state.get("window") or UNKNOWN_WINDOW
    level = _level(size.used, window, config)
    previous_level = state.get("context") or FINE
    if level == previous_level:
        return
    is_first_to_notice = conversation.update("context", level)
    if is_first_to_notice and level > previous_level:
        tokens = f"{size.used // 1000}k tokens"
        decision.to_agent.append(f"This conversation is at {tokens}. {ADVICE[level]}")
        decision.to_person.append(f"the conversation is at {tokens}; /clear soon.")


def _level(used: int, window: int, config: Config) -> int:
    # In a small window the client would compact before either threshold was reached.
    if used >= min(config.wrap_tokens, window * 0.75):
        return WRAP_UP
    if used >= min(config.warn_tokens, window * 0.6):
        return WARN
    return FINE
