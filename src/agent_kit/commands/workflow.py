"""The commands that move the running workflow on."""

from __future__ import annotations

from argparse import Namespace
from collections.abc import Callable
from functools import partial

from agent_kit import open_runs, own_names, store
from agent_kit.control import active
from agent_kit.errors import KitError
from agent_kit.project import Project
from agent_kit.workflow.position import Position
from agent_kit.workflow.state import storage

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import TypeVar

    from agent_kit.workflow.check import Commit, Outcome

    Result = TypeVar("Result")

MAX_WAIT_SECONDS = 3600  # for another command's check to end


def _change_run(project: Project, work: Callable[[Position], Result]) -> Result:
    """Do slow work on the run, one command at a time, and store what it changed."""
    with store.Lock(open_runs.holder_in_force(project) or project, "check", MAX_WAIT_SECONDS):
        position = active.require(project)
        before = storage.snapshot(position.run)
        result = work(position)
        active.save_changes(position, before)
    return result


def check(project: Project, arguments: Namespace) -> bool:
    """run the current gates; prints the next prompt, or what is missing"""
    from agent_kit.build_day import lane_guard, lane_merge
    from agent_kit.control import live_results

    position = active.current(project)
    if not position:
        print(own_names.explained(project, active.idle(project)))
        return not storage.running_anywhere(project)  # or it may be in the wrong worktree
    commit = None
    if arguments.commit is not None:
        from agent_kit.commands.commit import commit_work

        commit = partial(commit_work, message=arguments.commit)
    if lane_id := lane_guard.lane_at(position.run.lanes.open, project.root):
        outcome = lane_merge.check(position, lane_id, commit)
        live_results.save_lane_check(position, lane_id)
    elif project.root == position.project.root:
        outcome = _change_run(
            project, partial(_check_and_go_on, commit=commit, stops=arguments.stop)
        )
    else:
        raise KitError(_wrong_worktree(position))
    print(own_names.explained(project, outcome.message))
    return outcome.passed


def _check_and_go_on(position: Position, commit: Commit | None, stops: bool) -> Outcome:
    """Check, and then do what needs no agent: a queued merge, or the checks after the last step."""
    from agent_kit.build_day import lane_merge
    from agent_kit.workflow import prompts
    from agent_kit.workflow.check import Outcome, check

    was_building = position.phase.repeats
    outcome = check(position, commit)
    if position.run.ended:
        return outcome
    news = outcome.message.removesuffix(prompts.current(position)).rstrip()
    if outcome.passed and lane_merge.has_queued_merge(position):
        following = lane_merge.merge_queued(position)
    elif outcome.passed and stops and was_building and position.phase.starts_on_time:
        following = check(position)
        if not following.passed:
            following.message += f"\n\n{prompts.current(position)}"
    else:
        following = None
    if following:
        outcome = Outcome(following.passed, f"{news}\n{following.message}")
    if stops and position.run.approvals.pending:
        outcome.message = outcome.message.replace(prompts.current(position), prompts.AFTER_STOP)
    return outcome


def _wrong_worktree(position: Position) -> str:
    return (
        f"The workflow runs in {position.project.root}, and this worktree is not an open lane of "
        "it. If it was one, it has been closed: stop, and report what you have."
    )


def approve(project: Project, arguments: Namespace) -> bool:
    """at a terminal: approve the waiting card, or give a command such as unlock PATH"""
    from agent_kit import typed_command

    return typed_command.at_terminal(project, arguments.words)


def lane(project: Project, arguments: Namespace) -> bool:
    """build steps side by side: open STEP..., merge STEP [BRANCH]..., drop STEP, or list"""
    from agent_kit.build_day import lane_merge, lanes

    verb = arguments.verb
    steps = arguments.steps
    if verb == "list":
        print(_list_lanes(project))
    elif verb == "open":
        if not steps:
            raise KitError("lane open takes step numbers.")
        print(_change_run(project, lambda position: lanes.open_lanes(position, steps)))
    elif verb == "merge":
        wanted = _lanes_and_branches(steps)
        for step_id in wanted:  # stored first, so that a lane stays open if its merge is refused
            _change_run(project, partial(lanes.give_back, step_id=step_id))
        print(_change_run(project, lambda position: lane_merge.merge_in_turn(position, wanted)))
    elif len(steps) != 1:
        raise KitError(f"lane {verb} takes one step number.")
    else:
        print(_change_run(project, lambda position: lanes.drop(position, steps[0])))
    return True


def _lanes_and_branches(words: list[str]) -> dict[str, str]:
    """Read such as `2 3 sam/sort`, where a branch belongs to the step before it."""
    wanted: dict[str, str] = {}
    for before, word in zip(["", *words], words):
        if word.isdecimal():
            wanted[word] = ""
        elif before.isdecimal():
            wanted[before] = word
        else:
            wanted = {}
            break
    if not wanted:
        raise KitError("lane merge takes step numbers. A teammate's may be followed by a branch.")
    return wanted


def _list_lanes(project: Project) -> str:
    position = active.current(project)
    if not position or not position.run.lanes.open:
        return "No lane is open."
    return "\n".join(
        f"{lane_id}  {lane['owner'] or 'builder'}  {lane['root'] or 'not started'}"
        for lane_id, lane in position.run.lanes.open.items()
    )


def note(project: Project, arguments: Namespace) -> bool:
    """put something on record for the running playbook's gates"""
    from agent_kit.workflow import notes

    _change_run(project, lambda position: notes.add(position, arguments.kind, arguments.words))
    print("Noted.")
    return True


def park(project: Project, arguments: Namespace) -> bool:
    """move unfinished code to a branch, and go back to the last good commit's"""
    from agent_kit.workflow.park import park

    print(_change_run(project, park))
    return True


def loop(project: Project, arguments: Namespace) -> bool:
    """work through the plan unattended, with a fresh headless client for each step"""
    from agent_kit.loop import attempts, passes
    from agent_kit.loop.headless import HeadlessClient
    from agent_kit.workflow import pruning

    client = HeadlessClient(project, arguments.client, arguments.minutes)
    with pruning.loop_lock(project):
        try:
            if arguments.attempts:
                return attempts.compare(project, client, arguments.attempts)
            return passes.repeat(project, client, arguments.passes, arguments.benchmark)
        except KeyboardInterrupt:
            client.report("Stopped: interrupted. Every file stays as it is.")
            return False
