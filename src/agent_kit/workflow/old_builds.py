"""A build that was out of date when a run began is not the old code's, and proves nothing."""

from __future__ import annotations

from agent_kit.journal import trees
from agent_kit.testing import stale_builds, test_files
from agent_kit.workflow.workspace import Workspace


def with_todays_build(workspace: Workspace, tree: str) -> str:
    """Return an older tree with those builds as they are now."""
    folders = tuple(f"{folder}/" for folder in workspace.run.baselines.stale_builds)
    entries = {
        difference.stored_as: difference.new
        for difference in trees.differences(workspace.project, tree, workspace.tree)
        if difference.is_generated() and difference.name.startswith(folders)
    }
    return trees.edited(workspace.project, tree, entries)


def take_in_fresh_build(workspace: Workspace) -> None:
    """Make a new build part of the start, if the product's code is still as it was then."""
    baselines = workspace.run.baselines
    if not baselines.stale_builds:
        return
    if not all(map(test_files.belongs_to_tests, workspace.code_changed_in_run())):
        return
    stale = stale_builds.older_than_their_source(workspace.project)
    if set(stale).isdisjoint(baselines.stale_builds):
        baselines.note_builds([], with_todays_build(workspace, baselines.start_tree))
