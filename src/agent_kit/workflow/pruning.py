"""Remove the snapshots that gates were tied to, and their builds, once nothing can ask for them."""

from __future__ import annotations

import os

from agent_kit import store
from agent_kit.errors import KitError
from agent_kit.journal import trees
from agent_kit.project import Project


def loop_lock(project: Project) -> store.Lock:
    """Return the lock that a loop holds for as long as it runs."""
    return store.Lock(project.shared(), "loop-running", wait_seconds=0)


def prune_unless_in_use(project: Project) -> None:
    if os.path.isdir(trees.objects_folder(project)) or _has_scratch_rooms(project):
        from agent_kit.workflow.state import storage  # slow to import, and seldom needed

        with storage.lock(project):
            prune_snapshots(project)


def prune_snapshots(project: Project) -> None:
    """Remove them unless a workflow, a critique or a loop is open in any worktree.

    The caller holds the run's lock.
    """
    from agent_kit.workflow.state import aside

    states = project.with_each_state()
    if project.has_workflow() or any(each.has_critique() or aside.entries(each) for each in states):
        return
    try:
        # A loop's attempts have a run that is never saved.
        with loop_lock(project):
            trees.remove_all(project)
    except KitError:
        return  # they are in use
    if _has_scratch_rooms(project):
        from agent_kit.testing.scratch import room  # slow to import

        room.remove_unused(project)


def _has_scratch_rooms(project: Project) -> bool:
    return os.path.isdir(os.path.join(project.shared_state, "scratch"))
