"""Compare the guarded files with the last snapshot, and record each change and who made it.

A change holds what `was` there, who it is put down to (`by`: command, git or other) and when
(`at`). Until the watch has told of it, it also holds `news`: created, changed or deleted.
"""

from __future__ import annotations

import stat
import time

from agent_kit.clients import registry
from agent_kit.files import read_bytes
from agent_kit.guard.paths import Guarded
from agent_kit.journal import copies, history, snapshot
from agent_kit.journal.state import WATCH
from agent_kit.project import SETTINGS, Project

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from agent_kit.guard.paths import Scope
    from agent_kit.journal.snapshot import Record, Snapshot

KEEP_SECONDS = 14 * 86400  # for the earlier copy of a change that was not the agent's


def record(
    project: Project,
    state: dict[str, Any],
    scope: Scope,
    actor: str,
    agreed: list[str],
) -> None:
    """What git did not bring is put down to `actor`. The `agreed` paths may change."""
    guarded = Guarded(project.root, scope)
    old = snapshot.load(project) if {"scope", "git", "changes"} <= set(state) else None
    new = snapshot.take(project, guarded, old or {})
    changes = state.setdefault("changes", {})
    if old is not None and old != new:
        _note(project, state, guarded, old, new, actor, agreed)
    for name, change in list(changes.items()):
        if change["by"] != "command" and change["at"] < time.time() - KEEP_SECONDS:
            del changes[name]
    # Until the snapshot is saved, it may be of either scope.
    leaving = state.pop("leaving", state.get("scope", scope))
    state.update(scope=scope, git=history.position(project))
    if new != old:
        kept = [*new.values(), *(change["was"] for change in changes.values() if change["was"])]
        wanted = {each[4] for each in kept}
        if old is None and copies.rescue(project, wanted):
            state["rescued"] = True
        # In this order, a kill at any point leaves the earlier copy and a record of it.
        WATCH.save(project, state if leaving == scope else {**state, "leaving": leaving})
        snapshot.save(project, new)
        copies.prune(project, wanted)


def _note(
    project: Project,
    state: dict[str, Any],
    guarded: Guarded,
    old: Snapshot,
    new: Snapshot,
    actor: str,
    agreed: list[str],
) -> None:
    names = [
        name for name in {*old, *new} if not _same(project, name, old.get(name), new.get(name))
    ]
    # A path that has just joined or left the scope has not changed.
    earlier = [Guarded(project.root, state[key]) for key in ("scope", "leaving") if key in state]
    names = sorted(name for name in names if all(each.rule(name) for each in (guarded, *earlier)))
    by_git = history.brought(project, state["git"], old, names) if names else set()
    expected = tuple(f"{path}/" for path in agreed)

    for name in names:
        last = state["changes"].pop(name, {})
        # A command that was taken to be over may yet report back, and own up to all of it.
        during = list(state.get("running", {})) if actor == "other" else []
        goes_on = last.get("by") == "command" or any(
            key in during for key in last.get("during", ())
        )
        was = last["was"] if goes_on else old.get(name)
        if f"{name}/".startswith(expected) or _same(project, name, was, new.get(name)):
            continue
        by = "git" if name in by_git else actor
        # People edit the policy, update the kit and bring new inputs all the time.
        by_person = by == "other" and not state.get("background")
        upkeep = guarded.kind(name) in ("kit", "team") and (by_person or by == "git")
        new_input = by_person and not was
        if not (upkeep or new_input):
            news = _how(old.get(name), new.get(name))
            state["changes"][name] = {"was": was, "by": by, "at": time.time(), "news": news}
            if during and by == "other":
                state["changes"][name]["during"] = during


def _same(project: Project, name: str, one: Record | None, other: Record | None) -> bool:
    if snapshot.same(one, other):
        return True
    if name not in SETTINGS or not all(side[4] for side in (one, other) if side):
        return False
    # The client itself saves permissions there while a command waits, so only the hooks count.
    before, after = (
        read_bytes(copies.path(project, side[4])) if side else None for side in (one, other)
    )
    read = registry.DEFAULT.hook_settings
    return read(before).is_same_as(read(after))


def _how(was: Record | None, now: Record | None) -> str:
    if not was:
        return "created"
    how = "changed" if now else "deleted"
    return f"{how}, no copy was kept" if stat.S_ISREG(was[0]) and not was[4] else how
