"""Lanes: independent steps built at once, each in its own worktree. lane_merge brings them back."""

from __future__ import annotations

import os

from agent_kit import source
from agent_kit.build_day import lane_guard
from agent_kit.errors import KitError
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
    builders = [step.id for step in steps if not position.is_teammates(step)]
    limit = workspace.config.max_lanes
    if len({*position.run.lanes.of_builders, *builders}) > limit:
        raise KitError(f"At most {limit} lanes at once (max_lanes in .claude/guard.json).")
    require_settled(workspace)
    # A teammate's lane has opened by itself, once its step was ready.
    steps = [
        step for step in steps if step.id in builders or step.id not in position.run.lanes.open
    ]
    for step in steps:
        _add_lane(position, step)
    checkouts.make_worktrees_folder(project)  # where the client will put the builders
    for step in steps:
        _start_lane(position, step)
    lines = [_where_to_work(position, step_id) for step_id in step_ids if step_id not in builders]
    if builders:
        lines.append(
            f"Start {len(builders)} `builder` agent(s) at once, each with the prompt "
            '"Build your lane." The kit gives each its step.'
        )
    lines.append(f"When a lane is finished: `{project.command('lane merge STEP')}`.")
    return "\n".join(lines)


def open_for_teammates(position: Position) -> str:
    """Open the lane of each teammate whose step is ready. Return what to tell them."""
    lanes = position.run.lanes
    lines = []
    for step in position.open_steps():
        is_waiting = position.is_teammates(step) and step.id not in (*lanes.open, lanes.merged)
        if is_waiting and position.is_ready(step) and not position.lane_that_shares_a_path(step):
            _add_lane(position, step)
            _start_lane(position, step)
            lines.append(f"Tell the person: {_where_to_work(position, step.id)}")
    return "\n".join(lines)


def _start_lane(position: Position, step: Step) -> None:
    timeline.add(position.project, position.run, f"Lane opened: {step}")
    if position.is_teammates(step):
        root = checkouts.add_worktree(position.project, f"lane-{step.id}-{os.urandom(2).hex()}")
        position.run.lanes.assign(step.id, root)


def _where_to_work(position: Position, step_id: str) -> str:
    lane = position.run.lanes.open[step_id]
    return (
        f"Lane {step_id} is {lane['owner']}'s, in {lane['root']}. They commit there. Or, once the "
        "person has pushed this branch, they work on their own machine and push a branch of it."
    )


def _add_lane(position: Position, step: Step) -> None:
    lanes = position.run.lanes
    if step.id in lanes.open or not position.is_ready(step):
        raise KitError(
            f"Step {step.id} is in a lane already, or comes after a step that is not done."
        )
    if clash := position.lane_that_shares_a_path(step):
        other_id, path = clash
        raise KitError(
            f"Steps {other_id} and {step.id} both own {path}. Build them one after the other."
        )
    lane: Lane = {
        "paths": step.paths,
        "tests": step.test_files(),
        "base": trees.head(position.project),
        "owner": step.owner if position.is_teammates(step) else "",
        "agent": "",
        "root": "",
    }
    lanes.add(step.id, lane)


def open_step(position: Position, step_id: str) -> Step:
    for step in position.open_steps():
        if step.id == step_id:
            return step
    raise KitError(f"There is no open step {step_id} in PLAN.md.")


def require_settled(workspace: Workspace) -> None:
    """Refuse unless the checkout is between steps: lanes start from a commit and land on one."""
    if files := source.code_among(workspace.project.root, workspace.work_since(workspace.head)):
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
        f'run `{position.project.command("check")} --commit "MESSAGE"`.'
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
        if not lane["owner"] and not os.path.isdir(lane["root"]):
            return lane_id
    return ""


def drop(position: Position, lane_id: str) -> str:
    if lane_id not in position.run.lanes.open:
        raise KitError(f"There is no lane {lane_id}.")
    if position.run.lanes.open[lane_id]["owner"]:
        position.run.steps.take_over(open_step(position, lane_id).title)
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
