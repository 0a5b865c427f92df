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

    from agent_kit.guard.paths import Scope
    from agent_kit.journal.state import Author, RunningCommand, WatchState

LONGEST_COMMAND = 3600  # seconds; after this, one that has not reported back is taken to be over
FORGET_SECONDS = 86400  # until then, it is still held to account if it does report back


def scope_in_force(project: Project, configured: Scope) -> Scope:
    """Return the scope to guard. A policy that a command rewrote counts only once accepted."""
    state = WATCH.load(project)
    changed = unresolved(state)
    if POLICY in changed or LOCKS in changed:
        return state.get("scope", configured)
    return configured


def unresolved(state: WatchState) -> list[str]:
    """List the paths that a command changed, and that are neither restored nor accepted."""
    changes = state.get("changes", {})
    return sorted(name for name in changes if changes[name]["by"] == "command")


def begin(
    event: Event,
    call: Call,
    project: Project,
    scope: Scope,
    decision: Decision,
    proposed: Iterable[str] = (),
) -> None:
    """Start to watch a command. `proposed` paths may change: the person is asked about them."""
    with WATCH.locked(project) as state:
        # While another command runs, the snapshot from before that one still stands.
        if not _running_commands(state):
            sweep(project, state, scope)
            _report(event, project, state, decision)
        state.setdefault("running", {})[call.id] = {
            "at": time.time(),
            "owner": [event.session, event.agent],
            "proposed": list(proposed),
        }
        state["background"] = state.get("background") or call.background


def end(event: Event, call: Call, project: Project, decision: Decision) -> None:
    """Report what changed while a command ran."""
    if call.id not in WATCH.load(project).get("running", {}):
        return
    with WATCH.locked(project) as state:
        command = state["running"].get(call.id)
        if not command:
            return
        command["at"] = time.time()  # it was running after all, however long ago it began
        for change in state.get("changes", {}).values():
            if call.id in change.get("during", ()):
                change["by"] = "command"
                change["news"] = "changed"
                change["during"] = []
        catch_up(project, state)
        del state["running"][call.id]
        _report(event, project, state, decision)


def between_commands(event: Event, project: Project, scope: Scope, decision: Decision) -> None:
    """Forget commands that never ran, and look for what a background one did."""
    state = WATCH.load(project)
    may_have_job = event.kind != "after_batch" and state.get("background")
    should_sweep = event.kind == "session_start" or may_have_job
    if not should_sweep and not _abandoned_calls(event, state):
        return
    with WATCH.locked(project) as state:
        for call_id in _abandoned_calls(event, state):
            del state["running"][call_id]
        if event.kind == "session_start" and event.name != "compact":
            # A conversation that was closed or cleared in mid-command never reports back.
            for command in _running_commands(state):
                command["at"] -= LONGEST_COMMAND
        if should_sweep and not _running_commands(state):
            sweep(project, state, scope)
            _report(event, project, state, decision)
        if event.name == "startup":
            state["background"] = False


def sweep(project: Project, state: WatchState, scope: Scope, expected: Iterable[str] = ()) -> None:
    """Record what has changed since the last sweep, except at the `expected` paths."""
    from agent_kit.journal import changes

    author: Author = "other"
    expected_paths = list(expected)
    for command in _running_commands(state):
        author = "command"
        expected_paths += command["proposed"]
    changes.detect(project, state, scope, author, expected_paths)


def catch_up(project: Project, state: WatchState, expected: Iterable[str] = ()) -> None:
    """Sweep what the watch already covers, if it has begun."""
    if "scope" in state:
        sweep(project, state, state["scope"], expected)


def _abandoned_calls(event: Event, state: WatchState) -> list[str]:
    """List the commands on record that, as this event shows, will not report back."""
    batch = {call.id for call in event.calls}
    abandoned = []
    for call_id, command in state.get("running", {}).items():
        is_same_agent = command["owner"] == [event.session, event.agent]
        has_moved_on = call_id in batch or event.kind != "after_batch"
        is_too_old = command["at"] < time.time() - FORGET_SECONDS
        if is_too_old or (is_same_agent and has_moved_on):
            abandoned.append(call_id)
    return abandoned


def _running_commands(state: WatchState) -> list[RunningCommand]:
    oldest = time.time() - LONGEST_COMMAND
    return [command for command in state.get("running", {}).values() if command["at"] > oldest]


def _report(event: Event, project: Project, state: WatchState, decision: Decision) -> None:
    """Tell each change once, whichever sweep found it: `kit.py lock` and `restore` sweep too."""
    by_author: dict[Author, list[str]] = {}
    for name, change in sorted(state.get("changes", {}).items()):
        if description := change.pop("news", None):
            by_author.setdefault(change["by"], []).append(f"{name} ({description})")
    if state.pop("rescued", False):
        decision.to_person.append(
            "The watch's record was damaged or missing, so it starts afresh. Earlier copies of "
            f"guarded files that have changed are in {store.state_path(project, 'displaced')}."
        )
    if names := by_author.get("command"):
        summary = f"Guarded files changed while that ran: {listed(names)}."
        restore_command = project.command("restore")
        decision.to_agent.append(
            f"{summary} If you did that, undo it with `{restore_command}` and write "
            "elsewhere. If the change is meant, or is not yours, leave it and ask the person to "
            "type /unlock. Until then the work is not done."
        )
        decision.to_person.append(
            f"{summary} `{restore_command}` undoes it; /unlock accepts it. "
            f'For a file that another program keeps writing, use "allowed" in {POLICY}.'
        )
        Conversation(project, event.session).mark_worked()
    if names := by_author.get("git"):
        decision.tell_both(
            f"git brought other committed content for: {listed(names)}. Nothing needs undoing."
        )
    if names := by_author.get("other"):
        decision.tell_both(
            "Guarded files changed between commands, by a person or a background job: "
            f"{listed(names)}. They stay as they are; "
            f"`{project.command('restore PATH')}` brings back an earlier copy."
        )
