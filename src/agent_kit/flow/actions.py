"""What a phase can do as it closes: the words of its `then` setting."""

from __future__ import annotations

import os

from agent_kit import plan
from agent_kit.flow import approvals
from agent_kit.flow.position import Position
from agent_kit.flow.run import log, now

TYPE_CHECKING = False
if TYPE_CHECKING:
    from agent_kit.flow.evidence import Evidence


def lock_acceptance(at: Position) -> None:
    from agent_kit import locking

    run = at.run
    run.acceptance = [file for file in run.acceptance if os.path.isfile(at.project.path(file))]
    if run.acceptance:
        locking.lock(at.project, run.acceptance)


def _lock_tests(at: Position, evidence: Evidence) -> None:
    lock_acceptance(at)
    at.run.locked, at.run.approved["tests"] = True, approvals.text(at, "tests")
    at.run.stubbed.append(evidence.tree)


def _unlock_changed(at: Position, evidence: Evidence) -> None:
    from agent_kit import locking

    run = at.run
    steps = [step for step in at.steps if step.id in run.touched]
    files = [file for file in run.acceptance if any(step.has_file(file) for step in steps)]
    if files:
        locking.lift(at.project, files)
    for step in steps:
        if run.done.pop(step.id, None) is not None:
            plan.mark(at.project, step, " ")
    run.waived = [id for id in run.waived if id in run.done]
    at.reload()


def _finish_step(at: Position, evidence: Evidence) -> None:
    run, step = at.run, at.step()
    if step:
        if at.override("step-green"):
            run.waived.append(step.id)
        plan.mark(at.project, step, "x")
        run.earned += at.estimate(step)
        run.built.append(step.title)
        run.done[step.id], run.merged, run.last_done = step.minutes, "", now()
        log(at.project, run, f"Done: {step}")
        at.reload()


ACTIONS = {
    "lock-tests": _lock_tests,
    "unlock-changed": _unlock_changed,
    "finish-step": _finish_step,
}
