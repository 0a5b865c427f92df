"""The second layer: compare guarded files around each command. It tells, and never changes a file.

It cannot know who wrote: a person's save, a live database and a script all look alike. So a change
is put down to the agent only if one of its commands was running, and even then undoing it is a
separate step that keeps what it displaces.
"""

from __future__ import annotations

import time

from agent_kit import store
from agent_kit.clients import Call, Decision, Event
from agent_kit.conversation import Conversation
from agent_kit.journal.state import WATCH
from agent_kit.project import LOCKS, POLICY, Project
from agent_kit.wording import listed

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable
    from typing import Any

    from agent_kit.guard.paths import Scope

LONGEST_COMMAND = 3600  # seconds; after this, one that has not reported back is taken to be over
FORGET_SECONDS = 86400  # until then, it is still held to account if it does report back


def scope_in_force(project: Project, configured: Scope) -> Scope:
    """A policy that a command rewrote does not count until a person accepts it."""
    state = WATCH.load(project)
    rewritten = {POLICY, LOCKS}.intersection(unresolved(state))
    return state["scope"] if rewritten and "scope" in state else configured


def unresolved(state: dict[str, Any]) -> list[str]:
    return sorted(
        name for name, change in state.get("changes", {}).items() if change["by"] == "command"
    )


def begin(
    event: Event,
    call: Call,
    project: Project,
    scope: Scope,
    decision: Decision,
    proposed: Iterable[str] = (),
) -> None:
    """`proposed` paths may change, because the person is asked about them."""
    with WATCH.locked(project) as state:
        if not _running(state):  # otherwise the picture from before the first command still stands
            sweep(project, state, scope)
            _tell(event, project, state, decision)
        owner = [event.session, event.agent]
        command = {"at": time.time(), "owner": owner, "proposed": list(proposed)}
        state.setdefault("running", {})[call.id] = command
        state["background"] = state.get("background") or call.background


def end(event: Event, call: Call, project: Project, decision: Decision) -> None:
    if call.id not in WATCH.load(project).get("running", {}):
        return
    with WATCH.locked(project) as state:
        if command := state["running"].get(call.id):
            command["at"] = time.time()  # it was running after all, however long ago it began
            for change in state.get("changes", {}).values():
                if call.id in change.get("during", ()):
                    change.update(by="command", news="changed", during=[])
            catch_up(project, state)
            del state["running"][call.id]
            _tell(event, project, state, decision)


def between(event: Event, project: Project, scope: Scope, decision: Decision) -> None:
    """Forget commands that never ran, and look for what a background one did."""
    state = WATCH.load(project)
    look = event.kind == "session_start" or (
        event.kind != "after_batch" and state.get("background")
    )
    if not look and not _over(event, state):
        return
    with WATCH.locked(project) as state:
        for key in _over(event, state):
            del state["running"][key]
        if event.kind == "session_start" and event.name != "compact":
            # A conversation that was closed or cleared in mid-command never reports back.
            for command in _running(state):
                command["at"] -= LONGEST_COMMAND
        if look and not _running(state):
            sweep(project, state, scope)
            _tell(event, project, state, decision)
        if event.name == "startup":
            state["background"] = False


def _over(event: Event, state: dict[str, Any]) -> list[str]:
    """The commands on record that, as this event shows, will not report back."""
    ids = {call.id for call in event.calls}
    over = []
    for key, command in state.get("running", {}).items():
        own = command["owner"] == [event.session, event.agent]
        forgotten = command["at"] < time.time() - FORGET_SECONDS
        if forgotten or (own and (key in ids or event.kind != "after_batch")):
            over.append(key)
    return over


def _running(state: dict[str, Any]) -> list[dict[str, Any]]:
    since = time.time() - LONGEST_COMMAND
    return [command for command in state.get("running", {}).values() if command["at"] > since]


def sweep(project: Project, state: dict[str, Any], scope: Scope, quiet: Iterable[str] = ()) -> None:
    """Record what has changed since the last sweep. `quiet` paths may change."""
    from agent_kit.journal import changes

    running = _running(state)
    proposed = [path for command in running for path in command["proposed"]]
    changes.record(project, state, scope, "command" if running else "other", [*quiet, *proposed])


def catch_up(project: Project, state: dict[str, Any], quiet: Iterable[str] = ()) -> None:
    """Sweep what the watch already covers, if it has begun."""
    if "scope" in state:
        sweep(project, state, state["scope"], quiet)


def _tell(event: Event, project: Project, state: dict[str, Any], decision: Decision) -> None:
    """Tell each change once, whichever sweep found it: `kit.py lock` and `restore` sweep too."""
    found: dict[str, list[str]] = {}
    for name, change in sorted(state.get("changes", {}).items()):
        if news := change.pop("news", ""):
            found.setdefault(change["by"], []).append(f"{name} ({news})")
    if state.pop("rescued", False):
        decision.to_person.append(
            "The watch's record was damaged or missing, so it starts afresh. Earlier copies of "
            f"guarded files that have changed are in {store.state_path(project, 'displaced')}."
        )
    if names := found.get("command"):
        said = f"Guarded files changed while that ran: {listed(names)}."
        decision.to_agent.append(
            f"{said} If you did that, undo it with `{project.command('restore')}` and write "
            "elsewhere. If the change is meant, or is not yours, leave it and ask the person to "
            "type /unlock. Until then the work is not done."
        )
        decision.to_person.append(
            f"{said} `{project.command('restore')}` undoes it; /unlock accepts it. "
            f'For a file that another program keeps writing, use "allowed" in {POLICY}.'
        )
        Conversation(project, event.session).mark_worked()
    if names := found.get("git"):
        decision.tell_both(
            f"git brought other committed content for: {listed(names)}. Nothing needs undoing."
        )
    if names := found.get("other"):
        decision.tell_both(
            "Guarded files changed between commands, by a person or a background job: "
            f"{listed(names)}. They stay as they are; "
            f"`{project.command('restore PATH')}` brings back an earlier copy."
        )
