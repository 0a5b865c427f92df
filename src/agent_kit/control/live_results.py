"""Keep the board's checks up to date between gates. These results turn it green, but pass no gate.

A step in a lane is shown as it stands in that lane's worktree, and any other as in the main one.
"""

from __future__ import annotations

import os

from agent_kit.control import active
from agent_kit.project import Project
from agent_kit.workflow.position import Position
from agent_kit.workflow.state import storage


def take_in(position: Position) -> None:
    """Note what the runs after edits have shown."""
    from agent_kit.testing.state import latest_outcomes

    run = position.run
    project = position.project
    if not run.acceptance.latest:
        return
    # A gate that has run since knows better.
    last_saved = storage.saved_at(project)
    outcomes = latest_outcomes(project, last_saved)
    steps_in_lanes = []
    if run.lanes.open:
        steps_in_lanes = [step for step in position.steps if step.id in run.lanes.open]
    for step in steps_in_lanes:
        root = run.lanes.open[step.id]["root"]
        in_lane = {}
        if os.path.isdir(root):
            in_lane = latest_outcomes(Project(root, project.home), last_saved)
        for test in position.test_statuses(step):
            outcomes.pop(test, None)
            if test in in_lane:
                outcomes[test] = in_lane[test]
    for test, (has_passed, file) in outcomes.items():
        run.acceptance.update_latest(test, "passed" if has_passed else "failed", file)


def follow_lanes(project: Project) -> None:
    """Take in the results from a builder's hook, which does nothing else to the run."""
    with storage.lock(project):
        position = active.current_without_plan(project)
        if not position or not position.run.lanes.open:
            return
        before = storage.snapshot(position.run)
        take_in(position)
        if storage.has_changed(position.run, before):
            active.save(position)


def save_lane_check(checked: Position, lane_id: str) -> None:
    """Store what a lane's check saw of its own tests, and nothing else of it."""
    with storage.lock(checked.project):
        position = active.current(checked.project)
        step = checked.plan.step(lane_id)
        if not position or not step or lane_id not in position.run.lanes.open:
            return
        take_in(position)
        for test in checked.test_statuses(step):
            position.run.acceptance.update_latest(test, *checked.run.acceptance.latest[test])
        active.save(position)
