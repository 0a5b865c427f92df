"""Lanes: independent steps built at once, each in its own worktree. lane_merge brings them back."""

from __future__ import annotations

import os

from agent_kit.build_day import lane_guard
from agent_kit.errors import KitError
from agent_kit.guard.paths import stem
from agent_kit.journal import trees
from agent_kit.project import Project
from agent_kit.step import Step
from agent_kit.wording import listed
from agent_kit.workflow import checkouts, timeline
from agent_kit.workflow.position import Position
from agent_kit.workflow.workspace import Workspace

TYPE_CHECKING = False
if TYPE_CHECKING:
    from agent_kit.workflow.state.steps import Lane


def open_lanes(position: Position, step_ids: list[str]) -> str:
    """Open a lane for each step, and return what the agent should do next."""
    project = position.project
    workspace = Workspace(position)
    if not position.phase.repeats or not position.kind.allows_lanes(position):
        raise KitError("Lanes open in the Build phase of a day of two hours or more.")
    steps = [open_step(position, step_id) for step_id in dict.fromkeys(step_ids)]
    limit = workspace.config.max_lanes
    if len({*position.run.lanes.open, *step_ids}) > limit:
        raise KitError(f"At most {limit} lanes at once (max_lanes in .claude/guard.json).")
    require_settled(workspace)
    for step in steps:
        _add_lane(position, step)
    checkouts.make_worktrees_folder(project)  # where the client will put the builders
    lines = []
    for step in steps:
        timeline.add(project, position.run, f"Lane opened: {step}")
        if step.owner:
            root = checkouts.add_worktree(project, f"lane-{step.id}-{os.urandom(2).hex()}")
            position.run.lanes.assign(step.id, root)
            lines.append(f"Lane {step.id} is {step.owner}'s, in {root}. They commit there.")
    if builders := sum(not step.owner for step in steps):
        lines.append(
            f'Start {builders} `builder` agent(s) at once, each with the prompt "Build your lane." '
            "The kit gives each its step."
        )
    lines.append(f"When a lane is finished: `{project.command('lane merge STEP')}`.")
    return "\n".join(lines)


def _add_lane(position: Position, step: Step) -> None:
    lanes = position.run.lanes
    if step.id in lanes.open or not position.is_ready(step):
        raise KitError(
            f"Step {step.id} is in a lane already, or comes after a step that is not done."
        )
    for other_id, other in lanes.open.items():
        for path in step.paths:
            if any(_overlap(path, other_path) for other_path in other["paths"]):
                raise KitError(
                    f"Steps {other_id} and {step.id} both own {path}. Build them one after the "
                    "other."
                )
    lane: Lane = {
        "paths": step.paths,
        "tests": step.test_files(),
        "base": trees.head(position.project),
        "owner": step.owner,
        "agent": "",
        "root": "",
    }
    lanes.add(step.id, lane)


def _overlap(one: str, other: str) -> bool:
    """Nesting counts, and so does letter case: on most laptops they are the same file."""
    first = os.path.join(stem(one).lower(), "")
    second = os.path.join(stem(other).lower(), "")
    return first.startswith(second) or second.startswith(first)


def open_step(position: Position, step_id: str) -> Step:
    for step in position.open_steps():
        if step.id == step_id:
            return step
    raise KitError(f"There is no open step {step_id} in PLAN.md.")


def require_settled(workspace: Workspace) -> None:
    """Refuse unless the checkout is between steps: lanes start from a commit and land on one."""
    if files := workspace.changed_code(workspace.head):
        raise KitError(
            f"Commit these first, as a lane sees only what is committed: {listed(files)}."
        )
    run = workspace.run
    if run.lanes.merged or workspace.changed_code(run.baselines.step_tree):
        raise KitError(f"Finish the current step first: `{workspace.project.command('check')}`.")


def assign_builder(position: Position, agent: str, worktree: Project) -> str:
    """Give a builder that has just started the next lane that has none, and its instructions."""
    lanes = position.run.lanes
    lane_id = lane_guard.lane_of_agent(lanes.open, agent) or _lane_without_worktree(lanes.open)
    if not lane_id or worktree.root == position.project.root:
        return (
            "No lane is waiting for you, or you have no worktree. Change nothing, and report that."
        )
    step = open_step(position, lane_id)
    lanes.assign(lane_id, worktree.root, agent)
    task = (
        f"Write only within {', '.join(step.paths)}, in {worktree.root}. When its tests pass, "
        f"commit, then run `{position.project.command('check')}`."
    )
    lines = [f"Your lane is step {step}", *step.details, task]
    base = lanes.open[lane_id]["base"]
    if trees.head(worktree) != base:
        lines.append(
            f"Your worktree is not at the lane's start. First run: git checkout --detach {base}"
        )
    return "\n".join(lines)


def _lane_without_worktree(lanes: dict[str, Lane]) -> str:
    """That includes a lane whose builder changed nothing: the client removes such a worktree."""
    for lane_id, lane in lanes.items():
        if not os.path.isdir(lane["root"]):
            return lane_id
    return ""


def drop(position: Position, lane_id: str) -> str:
    if lane_id not in position.run.lanes.open:
        raise KitError(f"There is no lane {lane_id}.")
    root = position.run.lanes.close(lane_id)
    _forget_results(position, lane_id)
    timeline.add(position.project, position.run, f"Lane dropped: step {lane_id}")
    message = f"Lane {lane_id} is closed, and its step is open again."
    if root:
        return f"{message} Its work stays in {root}."
    return message


def _forget_results(position: Position, lane_id: str) -> None:
    """Turn a dropped lane's checks red again: what made them pass is not in the main checkout."""
    acceptance = position.run.acceptance
    step = position.plan.step(lane_id)
    for test, file in acceptance.seen_red.items():
        if step and step.has_test(test, file):
            acceptance.update_latest(test, "failed", file)
