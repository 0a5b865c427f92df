"""What a phase can do as it closes: the words of its `then` setting."""

from __future__ import annotations

import os

from agent_kit import plan
from agent_kit.step import files_of
from agent_kit.workflow import artifacts, timeline
from agent_kit.workflow.gates.registry import GATES
from agent_kit.workflow.position import Position
from agent_kit.workflow.workspace import Workspace


def lock_acceptance_tests(position: Position) -> None:
    from agent_kit import locking

    project = position.project
    acceptance = position.run.acceptance
    acceptance.set_files([file for file in acceptance.files if os.path.isfile(project.path(file))])
    if acceptance.files:
        locking.lock(project, acceptance.files)


def _lock_tests(position: Position, workspace: Workspace) -> None:
    run = position.run
    lock_acceptance_tests(position)
    run.acceptance.lock()
    run.approvals.renew("tests", artifacts.text(position, "tests"))
    run.baselines.note_stubs(workspace.tree)


def _unlock_changed(position: Position, workspace: Workspace) -> None:
    from agent_kit import locking

    run = position.run
    touched = [step for step in position.steps if step.id in run.change.touched]
    if files := files_of(touched, run.acceptance.files):
        locking.lift(position.project, files, is_approved=position.stops_for_person())
    for step in touched:
        if step.id in run.steps.done:
            run.steps.reopen(step.id)
            plan.mark(position.project, step, " ")
    position.read_plan()


def _finish_step(position: Position, workspace: Workspace) -> None:
    run = position.run
    step = position.next_step()
    if not step:
        return
    if any(GATES[name].proves_step and position.is_overridden(name) for name in GATES):
        run.steps.waive(step.id)
    plan.mark(position.project, step, "x")
    earned = position.estimate(step)
    if step.title in run.steps.begun_early:  # only a part of it was timed
        earned = 0
        run.times.leave_out_of_pace()
    run.steps.finish(step.id, step.title, step.minutes, earned)
    run.lanes.forget_merged()
    run.times.note_step()
    timeline.add(position.project, run, f"Done: {step}")
    position.read_plan()


def _prepare_repository(position: Position, workspace: Workspace) -> None:
    from agent_kit.workflow import repository

    repository.prepare_for_day(workspace)


ACTIONS = {
    "prepare-repository": _prepare_repository,
    "lock-tests": _lock_tests,
    "unlock-changed": _unlock_changed,
    "finish-step": _finish_step,
}
