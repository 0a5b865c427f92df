"""Say when the conversation has grown long enough to make the agent worse."""

from __future__ import annotations

from agent_kit.clients import Decision, Event
from agent_kit.config import Config
from agent_kit.conversation import Conversation
from agent_kit.project import Project

ADVICE = (
    "",
    "Quality drops as it grows. At the next natural pause, bring NOTES.md up to date and suggest "
    "a fresh start with /clear.",
    "Wrap up before anything new: finish or park this step, write the state and the next step "
    "into NOTES.md, and ask the person to /clear.",
)


def check(event: Event, project: Project, config: Config, decision: Decision) -> None:
    if event.kind == "session_start" and event.name != "resume":
        Conversation(project, event.session).update("context", None)
        return  # the transcript may not show the compaction yet
    if event.agent:
        return
    size = event.context_size()
    used, window = size.used, size.window
    if used is None:
        return
    # Only some events carry the window's size, so the others use the one last seen.
    told = Conversation(project, event.session).load()
    if window:
        Conversation(project, event.session).update("window", window)
    window = window or told.get("window") or 10**9
    # In a small window the client would compact before either threshold was reached.
    warn, wrap = min(config.warn_tokens, window * 0.6), min(config.wrap_tokens, window * 0.75)
    level = max(at for at, threshold in enumerate((0, warn, wrap)) if used >= threshold)
    was = told.get("context") or 0
    if (
        level != was
        and Conversation(project, event.session).update("context", level)
        and level > was
    ):
        decision.to_agent.append(f"This conversation is at {used // 1000}k tokens. {ADVICE[level]}")
        decision.to_person.append(f"the conversation is at {used // 1000}k tokens; /clear soon.")
