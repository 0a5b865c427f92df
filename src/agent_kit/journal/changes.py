"""Compare the guarded files with the last snapshot, and record each change and who made it."""

from __future__ import annotations

import os
import stat
import time

from agent_kit.clients import HookSettings, registry
from agent_kit.files import read_bytes, read_text
from agent_kit.guard.paths import Guarded
from agent_kit.journal import copies, snapshot
from agent_kit.journal.snapshot import CONTENT, MODE
from agent_kit.journal.state import WATCH
from agent_kit.project import SETTINGS, Project

TYPE_CHECKING = False
if TYPE_CHECKING:
    from agent_kit.guard.paths import Scope
    from agent_kit.journal.snapshot import Record, Snapshot
    from agent_kit.journal.state import Author, Description, FileChange, GitPosition, WatchState

KEEP_SECONDS = 14 * 86400  # for the earlier copy of a change that was not the agent's


def detect(
    project: Project, state: WatchState, scope: Scope, author: Author, expected: list[str]
) -> None:
    """Take a snapshot and note what differs, except at the `expected` paths.

    What git did not bring is put down to `author`.
    """
    guarded = Guarded(project.root, scope)
    old = None
    if "scope" in state and "git" in state and "changes" in state:
        old = snapshot.load(project)
    new = snapshot.take(project, guarded, old or {})
    changes = state.setdefault("changes", {})
    if old is not None and old != new:
        _note_changes(project, state, guarded, old, new, author, expected)
    _forget_old_changes(changes)
    previous_scope = state.pop("leaving", state.get("scope", scope))
    state["scope"] = scope
    state["git"] = _git_position(project)
    if new == old:
        return

    wanted_copies = _wanted_copies(new, changes)
    if old is None and copies.rescue(project, wanted_copies):
        state["rescued"] = True
    interim_state = state.copy()
    if previous_scope != scope:
        # Until the snapshot is saved, it may be of either scope.
        interim_state["leaving"] = previous_scope
    # In this order, a kill at any point leaves the earlier copy and a record of it.
    WATCH.save(project, interim_state)
    snapshot.save(project, new)
    copies.prune(project, wanted_copies)


def _git_position(project: Project) -> GitPosition:
    position: GitPosition = {"log": 0, "merging": []}
    if not project.git_dir:
        return position
    reflog = os.path.join(project.git_dir, "logs", "HEAD")
    if os.path.exists(reflog):
        position["log"] = os.path.getsize(reflog)
    for name in ("MERGE_HEAD", "CHERRY_PICK_HEAD", "REBASE_HEAD"):
        commits = read_text(os.path.join(project.git_dir, name), 200).split()
        if commits:
            position["merging"].append(commits[0])
    return position


def _forget_old_changes(changes: dict[str, FileChange]) -> None:
    oldest = time.time() - KEEP_SECONDS
    for name, change in list(changes.items()):
        if change["by"] != "command" and change["at"] < oldest:
            del changes[name]


def _wanted_copies(current: Snapshot, changes: dict[str, FileChange]) -> set[str]:
    digests = {record[CONTENT] for record in current.values()}
    for change in changes.values():
        if change["was"]:
            digests.add(change["was"][CONTENT])
    return digests


def _note_changes(
    project: Project,
    state: WatchState,
    guarded: Guarded,
    old: Snapshot,
    new: Snapshot,
    author: Author,
    expected: list[str],
) -> None:
    names = _changed_names(project, state, guarded, old, new)
    by_git = _changed_by_git(project, state["git"], old, names)
    expected_prefixes = tuple(f"{path}/" for path in expected)
    # A command that was taken to be over may yet report back, and own up to all of it.
    overdue_commands = []
    if author == "other":
        overdue_commands = list(state.get("running", {}))

    for name in names:
        original = old.get(name)
        previous = state["changes"].pop(name, None)
        if previous and _is_continued(previous, overdue_commands):
            original = previous["was"]
        if f"{name}/".startswith(expected_prefixes):
            continue
        if _is_same(project, name, original, new.get(name)):
            continue
        change: FileChange = {
            "was": original,
            "by": author,
            "at": time.time(),
            "news": _describe(old.get(name), new.get(name)),
        }
        if name in by_git:
            change["by"] = "git"
        elif overdue_commands:
            change["during"] = overdue_commands
        if not _is_routine(name, change, guarded, state):
            state["changes"][name] = change


def _changed_names(
    project: Project, state: WatchState, guarded: Guarded, old: Snapshot, new: Snapshot
) -> list[str]:
    """List the paths that differ. One that has just joined or left the scope has not changed."""
    scopes = [guarded, Guarded(project.root, state["scope"])]
    if "leaving" in state:
        scopes.append(Guarded(project.root, state["leaving"]))
    names = []
    for name in {*old, *new}:
        if _is_same(project, name, old.get(name), new.get(name)):
            continue
        if all(scope.rule(name) for scope in scopes):
            names.append(name)
    return sorted(names)


def _changed_by_git(
    project: Project, start: GitPosition, old: Snapshot, names: list[str]
) -> set[str]:
    end = _git_position(project)
    if not names or end == start:
        return set()
    from agent_kit.journal import git_moves

    return git_moves.changed_by_git(project, start, end, old, names)


def _is_continued(previous: FileChange, overdue_commands: list[str]) -> bool:
    """Tell whether a new change adds to one of the agent's, so that restore goes back past both."""
    if previous["by"] == "command":
        return True
    return any(call_id in overdue_commands for call_id in previous.get("during", ()))


def _is_routine(name: str, change: FileChange, guarded: Guarded, state: WatchState) -> bool:
    """Tell whether it needs no mention: people edit the policy, update the kit and add inputs."""
    is_kit_or_policy = guarded.kind(name) in ("kit", "team")
    if change["by"] == "git":
        return is_kit_or_policy
    is_by_person = change["by"] == "other" and not state.get("background")
    is_new = not change["was"]
    return is_by_person and (is_kit_or_policy or is_new)


def _is_same(project: Project, name: str, one: Record | None, other: Record | None) -> bool:
    if snapshot.is_same(one, other):
        return True
    if name not in SETTINGS:
        return False
    if any(record and not record[CONTENT] for record in (one, other)):
        return False
    # The client itself saves permissions there while a command waits, so only the hooks count.
    return _hook_settings(project, one).is_same_as(_hook_settings(project, other))


def _hook_settings(project: Project, record: Record | None) -> HookSettings:
    data = None
    if record:
        data = read_bytes(copies.path(project, record[CONTENT]))
    return registry.DEFAULT.hook_settings(data)


def _describe(before: Record | None, after: Record | None) -> Description:
    if not before:
        return "created"
    lacks_copy = stat.S_ISREG(before[MODE]) and not before[CONTENT]
    if after and lacks_copy:
        return "changed, no copy was kept"
    if after:
        return "changed"
    if lacks_copy:
        return "deleted, no copy was kept"
    return "deleted"
