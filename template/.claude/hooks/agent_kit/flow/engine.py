# fmt: off
# flake8: noqa  # isort: skip_file  # pylint: skip-file
"""Walk a run through its workflow: judge a phase, stop for the person, and move on."""

from __future__ import annotations

import importlib
import os
import time

from agent_kit import KitError, plan
from agent_kit.flow import approvals, clock, papers, progress, trees
from agent_kit.flow.evidence import Evidence
from agent_kit.flow.gates import GATES
from agent_kit.flow.position import Position
from agent_kit.flow.run import Run, log, now
from agent_kit.flow.workflow import Workflow
from agent_kit.guard import unlock
from agent_kit.project import Project

STUCK = 3  # the same failure this many times in a row goes to the person
MAX_FAULTS = 6
# Gates that an approved document has to keep passing whenever it is changed.
_UPKEEP = {"PROMPT.md": ("request-captured", "questions-answered"), "plan": ("plan-complete",)}


def begin(project: Project, name: str, modes: list[str] | None = None) -> Position:
    stamp = time.strftime("%Y-%m-%d-%H%M%S", time.localtime(now()))
    workflow = Workflow(project, name)
    run = Run(
        {
            "id": f"{stamp}-{os.urandom(2).hex()}",
            "workflow": name,
            "root": project.root,
            "modes": modes or [],
        }
    )
    run.started = run.checked_in = now()
    at = Position(project, run)
    run.phase = at.phases(workflow)[0].id
    run.earlier = [step.title for step in at.plan.steps if step.ticked]
    at.reload()
    if project.git_dir:
        run.first = run.base = run.reviewed = Evidence(at).tree
    log(project, run, f"{workflow.title} began")
    return at


def judge(evidence: Evidence, gates: list[str]) -> tuple[str, list[str]]:
    """The first gate that fails, and what it misses. Later gates build on earlier ones."""
    for gate in gates:
        if (over := _override(evidence.at, gate)) is not None:
            evidence.shown.append(f"Overridden: {gate} ({over})")
            continue
        module = importlib.import_module(f"agent_kit.flow.gates.{GATES[gate]}")
        try:
            missing = getattr(module, gate.replace("-", "_"))(evidence)
        except KitError as error:
            missing = [str(error)]
        if missing:
            more = [f"...and {len(missing) - MAX_FAULTS} more."] if missing[MAX_FAULTS:] else []
            return gate, missing[:MAX_FAULTS] + more
    return "", []


def place(at: Position) -> str:
    """The phase, and in one that repeats, the step: what an override applies to."""
    step = at.step() if "finish-step" in at.phase.then else None
    return at.phase.title + (f", step {step.id}" if step else "")


def _override(at: Position, gate: str) -> str | None:
    fitting = (
        each for each in at.run.overrides if (each["gate"], each["place"]) == (gate, place(at))
    )
    return next((each["reason"] for each in fitting), None)


def check(at: Position) -> tuple[bool, str]:
    """Run the current gates. Returns whether they pass, and what the agent should do now."""
    run, phase = at.run, at.phase
    if run.paused:
        return False, "The day is paused. The person types /step to go on."
    run.pending, run.question = {}, ""
    evidence, void = Evidence(at), approvals.void(at)
    gate, missing = judge(
        evidence, [gate for artifact in void for gate in _UPKEEP.get(artifact, ())]
    )
    lapsed = (
        f"The approval is void: {approvals.named(void)} changed after the person agreed to it.\n"
    )
    if missing:
        return False, lapsed + _failed(at, gate, missing)
    if void and not _stops(at):
        _wait(evidence, "this change to what you approved", void, advances=False)
        return (
            False,
            (
                f"{lapsed}Put it back, or say why it has to change and end your turn, so that they "
                "can decide."
            ),
        )
    if keep_time(at):
        return (
            True,
            f"Time is up for building, and what is unfinished is cut.\n\n{progress.prompt(at)}",
        )
    if "repeats" in phase.rules and not at.step():
        return (False, progress.prompt(at)) if run.lanes else (True, advance(at, evidence))

    gate, missing = judge(evidence, phase.gates)
    if missing:
        return False, _failed(at, gate, missing)
    run.failed = []
    if not _stops(at):
        run.carried += phase.approves if phase.stop else []
        return True, f"{place(at)}: passed.\n\n{advance(at, evidence)}"
    _wait(evidence, phase.stop, [*run.carried, *phase.approves, *void], advances=True)
    return True, f"{phase.title}: passed.\n{lapsed if void else ''}" + "\n".join(
        [*evidence.shown, progress.prompt(at)]
    )


def _stops(at: Position) -> bool:
    folded = "no-stop-on-a-short-day" in at.phase.rules and clock.is_short(at.run)
    return bool(at.phase.stop) and not folded


def _failed(at: Position, gate: str, missing: list[str]) -> str:
    run, text = at.run, "\n".join(f"- {each}" for each in missing)
    count = run.failed[2] + 1 if run.failed[:2] == [gate, text] else 1
    run.failed = [gate, text, count]
    said = f"{place(at)}: not yet ({gate}).\n{text}"
    if count < STUCK or count % STUCK or run.question:
        return said
    log(at.project, run, f"Stuck in {place(at)}")
    run.question = (
        f"The same failure, {count} times: {missing[0].splitlines()[0]}\nPark it (/step park), stub"
        " it (/step override REASON), or pair on it (/step and a hint)."
    )
    return (
        f"{said}\nThat is the same failure {count} times. Stop here: say what you tried, and offer "
        "to park it, stub it or pair."
    )


def _wait(evidence: Evidence, decision: str, artifacts: list[str], advances: bool) -> None:
    """Note exactly what the person is about to be shown."""
    at, artifacts = evidence.at, list(dict.fromkeys(artifacts))
    lines = [line for artifact in artifacts for line in approvals.shown(at, artifact)]
    at.run.pending = {
        "decision": decision,
        "card": [*progress.card_lines(at), *lines, *evidence.shown],
        "texts": {artifact: approvals.text(at, artifact) for artifact in artifacts},
        "tree": evidence.tree,
        "advances": advances,
        "shown": False,
    }


def stale(at: Position, evidence: Evidence) -> list[str]:
    """What has changed since the waiting stop was drawn up."""
    pending = at.run.pending
    texts = {**at.run.approved, **pending["texts"]}
    changed = [
        approvals.named([name]) for name, text in texts.items() if approvals.text(at, name) != text
    ]
    return changed + evidence.changed_code(pending["tree"])


def approve(at: Position, evidence: Evidence) -> str:
    run, pending = at.run, at.run.pending
    log(at.project, run, f"Approved: {pending['decision']}")
    run.approved.update(pending["texts"])
    run.pending, run.carried = {}, []
    if "tests" in pending["texts"] and run.locked:
        _lock_tests(at, evidence)
    return advance(at, evidence) if pending["advances"] else progress.prompt(at)


def advance(at: Position, evidence: Evidence) -> str:
    """Close the phase, or the step in one that repeats. Returns the next prompt."""
    run, phase = at.run, at.phase
    for action in phase.then:
        _ACTIONS[action](at, evidence)
    if not run.outer:
        run.base = evidence.tree
    if "committed" in phase.gates:
        run.good = trees.head(at.project)
    if "reviewed" in phase.gates:
        run.reviewed, run.review = evidence.tree, {}
    if "repeats" in phase.rules and (at.step() or run.lanes):
        return progress.prompt(at)
    if "repeats" in phase.rules:
        _cut_the_rest(at)
    phases = [each.id for each in at.phases(at.workflow)]
    following = phases[phases.index(phase.id) + 1 :]
    if following:
        _enter(at, following[0])
    elif run.outer:
        resume_outer(at)
    else:
        return end(at, "finished")
    return progress.prompt(at)


def _enter(at: Position, id: str) -> None:
    at.run.phase, at.run.failed, at.run.pending = id, [], {}
    if "committed" in at.phase.gates and not at.run.building:
        at.run.building = now()
    log(at.project, at.run, f"{at.phase.title} began")


def resume_outer(at: Position) -> None:
    """Back from /change: to where the day was, or to building if that reopened a step."""
    run = at.run
    (run.workflow, id), run.outer = run.outer, []
    at.reload()
    ids = [phase.id for phase in at.workflow.phases]
    building = next((phase.id for phase in at.workflow.phases if "repeats" in phase.rules), id)
    _enter(at, building if at.open_steps() and ids.index(id) > ids.index(building) else id)


def end(at: Position, how: str) -> str:
    run = at.run
    run.ended, run.pending, run.question, run.paused = how, {}, "", now()
    run.left = papers.as_they_stand(at.project)
    log(at.project, run, f"{at.main.title} {how}")
    return "\n".join(
        [f"{at.main.title} is {how}. Tell the person how it stands:", *progress.handover(at)]
    )[:2000]


def keep_time(at: Position) -> bool:
    """Move to a phase that starts on time, if its time has come and there is something to show."""
    run = at.run
    if not run.demo or not run.good or run.outer or run.paused:
        return False
    times, ids = at.schedule(), [phase.id for phase in at.workflow.phases]
    for phase in at.phases(at.workflow):
        if (
            "starts-on-time" in phase.rules
            and ids.index(run.phase) < ids.index(phase.id)
            and now() >= times[phase.id][0]
        ):
            _cut_the_rest(at)
            _enter(at, phase.id)
            return True
    return False


def cut(at: Position, steps: list[plan.Step], why: str) -> None:
    """Mark steps as cut. That is the kit's or the person's doing, so the approval stands."""
    held = "plan" in at.run.approved and "plan" not in approvals.void(at)
    for step in steps:
        plan.mark(at.project, step, "-")
        at.run.lanes.pop(step.id, None)
        at.run.merged = "" if at.run.merged == step.id else at.run.merged
        log(at.project, at.run, f"Cut {step} ({why})")
    at.reload()
    if held:
        at.run.approved["plan"] = approvals.text(at, "plan")


def _cut_the_rest(at: Position) -> None:
    cut(at, at.open_steps(), "out of time")


def _lock_tests(at: Position, evidence: Evidence) -> None:
    run = at.run
    run.acceptance = [file for file in run.acceptance if os.path.isfile(at.project.path(file))]
    if run.acceptance:
        unlock.lock(at.project, run.acceptance)
    run.locked, run.approved["tests"] = True, approvals.text(at, "tests")


def _unlock_changed(at: Position, evidence: Evidence) -> None:
    run = at.run
    steps = [step for step in at.steps if step.id in run.touched]
    files = [
        file
        for file in run.acceptance
        if any(step.has_test(file, file) or file in step.test_files() for step in steps)
    ]
    unlock.lift(at.project, files)
    run.approved.pop("tests", None)
    for step in steps:
        if run.done.pop(step.id, None) is not None:
            plan.mark(at.project, step, " ")
    at.reload()


def _finish_step(at: Position, evidence: Evidence) -> None:
    run, step = at.run, at.step()
    if step:
        plan.mark(at.project, step, "x")
        run.done[step.id], run.merged, run.last_done = step.minutes, "", now()
        log(at.project, run, f"Done: {step}")
        at.reload()


_ACTIONS = {
    "lock-tests": _lock_tests,
    "unlock-changed": _unlock_changed,
    "finish-step": _finish_step,
}
