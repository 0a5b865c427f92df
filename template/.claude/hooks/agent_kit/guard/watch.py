# fmt: off
# flake8: noqa  # isort: skip_file  # pylint: skip-file
"""The second layer: compare guarded files around each command. It tells, and never changes a file.

It cannot know who wrote: a person's save, a live database and a script all look alike. So a change
is put down to the agent only if one of its commands was running, and even then undoing it is a
separate step that keeps what it displaces.
"""

from __future__ import annotations

import stat
import time

from agent_kit import store
from agent_kit.guard import copies, history, snapshot
from agent_kit.guard.paths import Guarded
from agent_kit.hosts import Call, Decision, Event, claude
from agent_kit.project import LOCKS, POLICY, SETTINGS, Project

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable
    from typing import Any

    from agent_kit.guard.snapshot import Record, Snapshot

    Scope = dict[str, list[str]]

LONGEST_COMMAND = 3600  # seconds; after this, one that never reported back counts as over
KEEP_SECONDS = 14 * 86400  # for the earlier copy of a change that was not the agent's


def scope_in_force(project: Project, configured: Scope) -> Scope:
    """A policy that a command rewrote does not count until a person accepts it."""
    state = store.load(project, "watch")
    return state["scope"] if {POLICY, LOCKS} & set(unresolved(state)) else configured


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
    with store.Locked(project, "watch") as state:
        running = _running(state)
        if not running:  # otherwise the picture from before the first command still stands
            _tell(sweep(project, state, scope), project, decision)
        owner = [event.session, event.agent]
        running[call.id] = {"at": time.time(), "owner": owner, "proposed": list(proposed)}
        state["background"] = state.get("background") or call.background


def end(event: Event, call: Call, project: Project, decision: Decision) -> None:
    if call.id not in store.load(project, "watch").get("running", {}):
        return
    with store.Locked(project, "watch") as state:
        found = sweep(project, state, state["scope"])
        state["running"].pop(call.id, None)
    _tell(found, project, decision)
    if "command" in found:
        store.is_news(project, event.session, "turn", "worked")


def between(event: Event, project: Project, scope: Scope, decision: Decision) -> None:
    """Forget commands that never ran, and look for what a background one did."""
    ids = [call.id for call in event.calls]

    def over(state: dict[str, Any]) -> list[str]:
        running = state.get("running", {})
        own = [key for key in running if running[key]["owner"] == [event.session, event.agent]]
        return [key for key in own if key in ids or event.kind != "batch"]

    state = store.load(project, "watch")
    look = event.kind == "start" or (event.kind != "batch" and state.get("background"))
    if look or over(state):
        with store.Locked(project, "watch") as state:
            for key in over(state):
                del state["running"][key]
            if look and not _running(state):
                _tell(sweep(project, state, scope), project, decision)
            state["background"] = state.get("background") and event.name != "startup"


def _running(state: dict[str, Any]) -> dict[str, Any]:
    running: dict[str, Any] = state.setdefault("running", {})
    for key in [key for key in running if running[key]["at"] < time.time() - LONGEST_COMMAND]:
        del running[key]
    return running


def sweep(
    project: Project, state: dict[str, Any], scope: Scope, quiet: Iterable[str] = ()
) -> dict[str, list[str]]:
    """Take a new snapshot, and sort what changed by who changed it. `quiet` paths may change."""
    guarded = Guarded(project.root, scope)
    old = snapshot.load(project) if "scope" in state else None
    new = snapshot.take(project, guarded, old or {})
    changes = state.setdefault("changes", {})
    found = {} if old in (None, new) else _note(project, state, guarded, old or {}, new, quiet)
    for name, change in list(changes.items()):
        if change["by"] != "command" and change["at"] < time.time() - KEEP_SECONDS:
            del changes[name]
    state.update(scope=scope, git=history.position(project))
    if new != old:
        # In this order, a kill at any point leaves the earlier copy and a record of it.
        store.save(project, "watch", state)
        snapshot.save(project, new)
        kept = [*new.values(), *(change["was"] for change in changes.values() if change["was"])]
        copies.prune(project, {record[4] for record in kept})
    return found


def _note(
    project: Project,
    state: dict[str, Any],
    guarded: Guarded,
    old: Snapshot,
    new: Snapshot,
    quiet: Iterable[str],
) -> dict[str, list[str]]:
    """Record each change with what was there before, and list them by who made them."""
    changes, running = state["changes"], _running(state)
    agreed = [*quiet, *(path for command in running.values() for path in command["proposed"])]
    expected = tuple(f"{path}/" for path in agreed)
    # A path that has just joined or left the scope has not changed.
    earlier = Guarded(project.root, state["scope"])
    names = [
        name for name in {*old, *new} if not _same(project, name, old.get(name), new.get(name))
    ]
    names = sorted(name for name in names if guarded.rule(name) and earlier.rule(name))
    by_git = history.brought(project, state["git"], old, names) if names else set()
    actor = "command" if running else "other"

    found: dict[str, list[str]] = {}
    for name in names:
        last = changes.pop(name, {})
        was = last["was"] if last.get("by") == "command" else old.get(name)
        by = "git" if name in by_git else actor
        # People edit the policy, update the kit and bring new inputs all the time.
        upkeep = by != "command" and guarded.kind(name) in ("kit", "team")
        new_input = by == "other" and not was and not state.get("background")
        put_back = _same(project, name, was, new.get(name))
        if not (upkeep or new_input or put_back or f"{name}/".startswith(expected)):
            changes[name] = {"was": was, "by": by, "at": time.time()}
            found.setdefault(by, []).append(f"{name} ({_how(old.get(name), new.get(name))})")
    return found


def _same(project: Project, name: str, one: Record | None, other: Record | None) -> bool:
    if name not in SETTINGS or not all(side[4] for side in (one, other) if side):
        return snapshot.same(one, other)
    # The client itself saves permissions there while a command waits, so only the hooks count.
    sides = [
        store.read_bytes(copies.path(project, side[4])) if side else None for side in (one, other)
    ]
    return claude.hook_settings(sides[0]) == claude.hook_settings(sides[1])


def _how(was: Record | None, now: Record | None) -> str:
    how = "created" if not was else "deleted" if not now else "changed"
    return how + ", no copy was kept" if was and stat.S_ISREG(was[0]) and not was[4] else how


def listed(names: list[str], most: int = 8) -> str:
    return ", ".join(names[:most]) + (
        f" and {len(names) - most:,} more" if len(names) > most else ""
    )


def _tell(found: dict[str, list[str]], project: Project, decision: Decision) -> None:
    if names := found.get("command"):
        said = f"Guarded files changed while that ran: {listed(names)}."
        decision.to_agent.append(
            f"{said} If you did that, undo it with `{project.command('restore')}` and write "
            "elsewhere. If the change is meant, or is not yours, leave it and ask the person to "
            "type /unlock. Until then the work is not done."
        )
        decision.to_person.append(
            f"{said} `{project.command('restore')}` undoes it; /unlock accepts it."
        )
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
