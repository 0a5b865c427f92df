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
from agent_kit.workflow import checkouts, prompts, timeline
from agent_kit.workflow.position import Position, shared_path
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
    builders = [step.id for step in steps if not step.owner]
    limit = workspace.config.max_lanes
    if len({*position.run.lanes.of_builders, *builders}) > limit:
        raise KitError(f"At most {limit} lanes at once (max_lanes in .claude/guard.json).")
    require_settled(workspace)
    for step in steps:
        if not step.owner:
            _add_lane(position, step)
            timeline.add(project, position.run, f"Lane opened: {step}")
    checkouts.make_worktrees_folder(project)  # where the client will put the builders
    for step in steps:
        give_back(position, step.id)
    lines = [_where_to_work(position, step_id) for step_id in step_ids if step_id not in builders]
    if builders:
        lines.append(
            f"Start {len(builders)} `builder` agent(s) at once in the foreground, with the prompt "
            '"Build your lane.", unless this batch does. The kit gives each its step.'
        )
        lines.append(prompts.how_to_merge(position))
    else:
        lines.append(f"When a lane is finished: `{project.command('lane merge STEP')}`.")
    return "\n".join(lines)


def open_for_teammates(position: Position) -> str:
    """Open the lane of each teammate whose step is ready. Return what the person will be told."""
    lanes = position.run.lanes
    lines = []
    for step in position.open_steps():
        is_waiting = position.is_teammates(step) and step.id not in (*lanes.open, lanes.merged)
        if is_waiting and position.is_ready(step) and _has_its_paths_free(position, step):
            give_back(position, step.id)
            lines.append(_where_to_work(position, step.id))
    position.run.tell_person(lines)
    return "\n".join(lines)


def _has_its_paths_free(position: Position, step: Step) -> bool:
    """A step of the agent's that is earlier in the plan, and ready, has the first use of them."""
    open_steps = position.open_steps()
    ready = [other for other in open_steps if position.is_ready(other) and position.is_free(other)]
    for other in position.kind.eligible_steps(position, ready):
        is_earlier = open_steps.index(other) < open_steps.index(step)
        if is_earlier and shared_path(step.paths, other.paths):
            return False
    return not position.lane_that_shares_a_path(step)


def give_back(position: Position, step_id: str) -> None:
    """See that a step with an owner has its lane and worktree, even after a drop."""
    step = open_step(position, step_id)
    lanes = position.run.lanes
    if not step.owner or lanes.merged == step_id or step_id in lanes.of_builders:
        return
    position.run.steps.give_back(step.title)
    if step_id not in lanes.open:
        _add_lane(position, step)
        timeline.add(position.project, position.run, f"Lane opened: {step}, for {step.owner}")
    if not os.path.isdir(lanes.open[step_id]["root"]):
        branch = f"lane-{step.id}-{os.urandom(2).hex()}"
        lanes.assign(step.id, checkouts.add_worktree_beside(position.project, branch))


def _where_to_work(position: Position, step_id: str) -> str:
    lane = position.run.lanes.open[step_id]
    return (
        f"Lane {step_id} is {lane['owner']}'s, in {lane['root']}. They commit there. For them to "
        "work on their own machine, the driver runs `git push -u origin HEAD`, and they push a "
        "branch of that one."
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
        "owner": step.owner,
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
    has_owner = bool(position.run.lanes.open[lane_id]["owner"])
    root = position.run.lanes.close(lane_id)
    if has_owner:
        position.run.steps.take_over(open_step(position, lane_id).title)
        checkouts.remove_if_unused(position.project, root)
    _forget_results(position, lane_id)
    timeline.add(position.project, position.run, f"Lane dropped: step {lane_id}")
    message = f"Lane {lane_id} is closed, and its step is open again."
    if os.path.isdir(root):
        return f"{message} Its work stays in {root}."
    return message


def _forget_results(position: Position, lane_id: str) -> None:
    """Turn a dropped lane's checks red again: what made them pass is not in the main checkout."""
    acceptance = position.run.acceptance
    step = position.plan.step(lane_id)
    for test, file in acceptance.seen_red.items():
        if step and step.has_test(test, file):
            acceptance.update_latest(test, "failed", file)
