"""Walk a run through its workflow: judge a phase, stop for the person, and move on."""

from __future__ import annotations

import importlib
import os
import time

from agent_kit import plan
from agent_kit.errors import KitError
from agent_kit.flow import actions, approvals, clock, papers, progress, report
from agent_kit.flow.gates import GATES
from agent_kit.flow.position import Position
from agent_kit.flow.run import Run, log, now
from agent_kit.project import Project

TYPE_CHECKING = False
if TYPE_CHECKING:
    from agent_kit.flow.evidence import Evidence

STUCK = 3  # the same failure this many times in a row goes to the person
MAX_FAULTS = 6
# Gates that an approved document has to keep passing whenever it is changed.
_UPKEEP = {"PROMPT.md": ("request-captured", "questions-answered"), "plan": ("plan-complete",)}


def gather(at: Position) -> Evidence:
    """Evidence brings git with it, which a hook that only repeats a prompt can do without."""
    from agent_kit.flow.evidence import Evidence

    return Evidence(at)


def begin(project: Project, name: str, modes: list[str] | None = None) -> Position:
    stamp = time.strftime("%Y-%m-%d-%H%M%S", time.localtime(now()))
    run = Run({"id": f"{stamp}-{os.urandom(2).hex()}", "workflow": name, "root": project.root})
    run.modes = modes or []
    run.started = run.checked_in = now()
    at = Position(project, run)
    run.phase = at.phases(at.workflow)[0].id
    run.earlier = [step.title for step in at.plan.steps if step.ticked]
    at.reload()
    if project.git_dir:
        evidence = gather(at)
        run.first = run.base = run.reviewed = evidence.tree
        run.first_commit, run.generated = evidence.head, evidence.keep_generated()
    log(project, run, f"{at.workflow.title} began")
    return at


def judge(evidence: Evidence, gates: list[str]) -> tuple[str, list[str]]:
    """The first gate that fails, and what it misses. Later gates build on earlier ones."""
    for gate in gates:
        # An override is for the step in hand, and never for a lane beside it.
        if not evidence.own_step and evidence.at.override(gate):
            continue
        module = importlib.import_module(f"agent_kit.flow.gates.{GATES[gate]}")
        start = len(evidence.shown)
        try:
            missing = getattr(module, gate.replace("-", "_"))(evidence)
        except (KitError, OSError) as error:
            missing = [str(error)]
        if len(missing) > MAX_FAULTS:
            return gate, [*missing[:MAX_FAULTS], f"...and {len(missing) - MAX_FAULTS} more."]
        if missing:
            return gate, missing
        evidence.proofs[gate] = evidence.shown[start:]
    return "", []


def check(at: Position) -> tuple[bool, str]:
    """Run the current gates. Returns whether they pass, and what the agent should do now."""
    run, phase = at.run, at.phase
    if run.paused:
        return False, "The day is paused. The person types /step to go on."
    run.stop_waiting()
    evidence, void = gather(at), approvals.void(at)
    lapsed = ""
    if void and not run.outer:  # a change edits them on purpose
        lapsed = (
            f"The approval is void: {approvals.named(void)} changed after the person agreed to "
            "it.\n"
        )
    if void and (said := _hold_for(void, evidence)):
        return False, lapsed + said
    if keep_time(at):
        cut_short = "Time is up for building, and what is unfinished is cut."
        return True, f"{cut_short}\n\n{progress.prompt(at)}"
    if "repeats" in phase.rules and not at.step():
        if run.lanes:
            return False, progress.prompt(at)
        return True, advance(at, evidence)

    gate, missing = judge(evidence, phase.gates)
    if missing:
        return False, _failed(at, gate, missing)
    run.failed = []
    run.proofs.update(evidence.proofs)
    passed = f"{at.place()}: passed.\n"
    if _stops(at):
        _wait(evidence, phase.stop, [*run.carried, *phase.approves, *void], advances=True)
        return True, passed + lapsed + "\n".join([*evidence.shown, progress.prompt(at)])
    if phase.stop:
        run.carried += phase.approves
    return True, f"{passed}\n{advance(at, evidence)}"


def _hold_for(void: list[str], evidence: Evidence) -> str:
    """Why changed artifacts hold the work up. Empty if they can wait for this phase's own stop."""
    at = evidence.at
    gate, missing = judge(evidence, [gate for name in void for gate in _UPKEEP.get(name, ())])
    if missing:
        return _failed(at, gate, missing)
    if _stops(at):
        return ""
    _wait(evidence, "this change to what you approved", void, advances=False)
    return "Put it back, or say why it has to change and end your turn, so that they can decide."


def _stops(at: Position) -> bool:
    folded = "no-stop-on-a-short-day" in at.phase.rules and clock.is_short(at.run)
    return bool(at.phase.stop) and not folded


def _failed(at: Position, gate: str, missing: list[str]) -> str:
    run, text = at.run, "\n".join(f"- {each}" for each in missing)
    count = run.failed[2] + 1 if run.failed[:2] == [gate, text] else 1
    run.failed = [gate, text, count]
    said = f"{at.place()}: not yet ({gate}).\n{text}"
    if count % STUCK or run.question:
        return said
    log(at.project, run, f"Stuck in {at.place()}")
    park = "Park the step (/step park), stub" if at.step_in_hand() else "Stub"
    if report.is_due(at):
        park = "Drop it (/step abandon), waive"
    run.question = (
        f"The same failure, {count} times: {missing[0].splitlines()[0]}\n"
        f"{park} it (/step override REASON), or pair on it (/step and a hint)."
    )
    return f"{said}\nThat is the same failure {count} times. Stop here, and say what you tried."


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


def stale(at: Position, evidence: Evidence) -> str:
    """What has changed since the waiting stop was drawn up, in words. Empty if nothing has."""
    texts = at.run.pending["texts"]
    names = [name for name, text in texts.items() if approvals.text(at, name) != text]
    names += [name for name in approvals.void(at) if name not in texts]
    files = evidence.changed_code(at.run.pending["tree"])
    return ", ".join([*(approvals.named([name]) for name in names), *files][:3])


def approve(at: Position, evidence: Evidence) -> str:
    run, pending = at.run, at.run.pending
    if "tests" in pending["texts"] and run.locked and "lock-tests" not in at.phase.then:
        _accept_edited_tests(at)
    log(at.project, run, f"Approved: {pending['decision']}")
    run.approved.update(pending["texts"])
    run.pending, run.carried = {}, []
    return advance(at, evidence) if pending["advances"] else progress.prompt(at)


def _accept_edited_tests(at: Position) -> None:
    """After an /unlock. What was seen of a file says nothing of the tests that it has now."""
    run, agreed = at.run, at.run.approved.get("tests", "").splitlines()
    lines = approvals.text(at, "tests").splitlines()
    edited = [line.rpartition(" ")[0] for line in lines if line not in agreed]
    run.red = {name: file for name, file in run.red.items() if file not in edited}
    actions.lock_acceptance(at)
    run.pending["texts"]["tests"] = approvals.text(at, "tests")


def advance(at: Position, evidence: Evidence) -> str:
    """Close the phase, or the step in one that repeats. Returns the next prompt."""
    run, phase = at.run, at.phase
    for action in phase.then:
        actions.ACTIONS[action](at, evidence)
    if not run.outer:
        run.base = evidence.tree
    if "committed" in phase.gates:
        run.good = evidence.head
    if "reviewed" in phase.gates:
        run.reviewed, run.review = evidence.tree, {}
    if "repeats" in phase.rules:
        if at.step() or run.lanes:
            return progress.prompt(at)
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
    run.ended, run.paused = how, now()
    run.stop_waiting()
    run.left = papers.as_they_stand(at.project)
    log(at.project, run, f"{at.main.title} {how}")
    title, lines = f"{at.main.title}: {how}.", outcome(at)
    ask = "Tell the person how it stands:"
    if report.is_due(at):
        run.report = "\n".join([title, *lines])
        ask = "The kit shows the person this report. Add what it leaves out, and claim no more:"
    return "\n".join([f"{title} {ask}", *lines])[: progress.MAX_PROMPT]


def outcome(at: Position) -> list[str]:
    """A day or a plan step is handed over by its steps, and a playbook by its gates."""
    return progress.handover(at) if at.run.demo or at.run.only else report.lines(at)


def keep_time(at: Position) -> bool:
    """Move to a phase that starts on time, if its time has come and there is something to show."""
    run = at.run
    if not run.demo or not run.good or run.outer or run.paused:
        return False
    phases, times = at.phases(at.workflow), at.schedule()
    for phase in phases[phases.index(at.phase) + 1 :]:
        if "starts-on-time" in phase.rules and now() >= times[phase.id][0]:
            _cut_the_rest(at)
            run.question = ""
            _enter(at, phase.id)
            return True
    return False


def cut(at: Position, steps: list[plan.Step], why: str) -> None:
    """Mark steps as cut. That is the kit's or the person's doing, so the approval stands."""
    held = "plan" in at.run.approved and "plan" not in approvals.void(at)
    for step in steps:
        plan.mark(at.project, step, "-")
        if at.run.merged == step.id:
            at.run.merged = ""
        root = at.run.lanes.pop(step.id, {}).get("root")
        kept = f". Its lane's work stays in {root}" if root else ""
        log(at.project, at.run, f"Cut {step} ({why}){kept}")
    at.reload()
    if held:
        at.run.approved["plan"] = approvals.text(at, "plan")


def _cut_the_rest(at: Position) -> None:
    cut(at, at.open_steps(), "out of time")
