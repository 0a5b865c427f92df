"""Gates on PLAN.md."""

from __future__ import annotations

from agent_kit import documents
from agent_kit.plan import Plan
from agent_kit.step import Step, files_of
from agent_kit.wording import duration
from agent_kit.workflow import artifacts
from agent_kit.workflow.demo import measure
from agent_kit.workflow.gates import GateResult, earlier_work, failed, passed
from agent_kit.workflow.position import Position

TYPE_CHECKING = False
if TYPE_CHECKING:
    from agent_kit.workflow.evidence import Evidence

MUSTS_SHARE = 0.7  # of the time for building
_NO_STEPS = (
    'PLAN.md has no steps. Each starts like "- [ ] 1. What will work (must, 20 min)", with '
    "Tests: and Paths: under it."
)
_NO_OPEN_STEP = (
    'PLAN.md has no open step. Add "- [ ] 1. What will work", with Tests: and Paths: under it.'
)


def plan_complete(evidence: Evidence) -> GateResult:
    plan = evidence.position.plan
    steps = evidence.position.steps
    if not steps:
        return GateResult(plan.faults or [_NO_STEPS])
    missing = list(plan.faults)
    for step in steps:
        if not step.cut:
            missing += _gaps_in(step, needs_size=True) + measure.faults_in(step)
    missing += _order_faults(plan, steps)
    if not any(step.priority == "must" for step in steps):
        missing.append("PLAN.md has no must: mark what the demo cannot do without.")
    if not plan.demo:
        missing.append(
            'PLAN.md needs a line "Demo: `command`": what will be run on a real input in front of '
            "the room. For a server, add its address: at http://127.0.0.1:PORT/"
        )
    if plan.demo_address:
        from agent_kit.workflow.demo import address

        missing += address.faults_in(plan.demo_address)
    return GateResult(missing)


def _gaps_in(step: Step, *, needs_size: bool) -> list[str]:
    gaps = []
    if not documents.count_words(step.title):
        gaps.append("a title that says what will work")
    has_tests = any("." in test or "/" in test for test in step.tests)
    if not has_tests and step.proof != "document":
        gaps.append('a line "Tests: file"')
    if not any(len(path) > 1 for path in step.paths):
        gaps.append('a line "Paths: files or folders"')
    if needs_size and not step.priority:
        gaps.append("must, should or could")
    if needs_size and not step.minutes:
        gaps.append("minutes")
    if not gaps:
        return []
    return [f"PLAN.md line {step.line}: step {step.id} needs {'; '.join(gaps)}."]


def _order_faults(plan: Plan, steps: list[Step]) -> list[str]:
    import graphlib

    faults = []
    for step in steps:
        for earlier_id in step.after:
            earlier = plan.step(earlier_id)
            place = f"PLAN.md line {step.line}"
            if not earlier:
                faults.append(f"{place}: there is no step {earlier_id} to come after.")
            elif step.priority == "must" and earlier.priority != "must" and not earlier.ticked:
                faults.append(f"{place}: a must comes after step {earlier_id}, which could be cut.")
    try:
        graphlib.TopologicalSorter({step.id: step.after for step in steps}).prepare()
    except graphlib.CycleError as error:
        faults.append(f"PLAN.md has a cycle: steps {' -> '.join(error.args[1])}. Drop one After.")
    return faults


def minutes_for_musts(position: Position) -> int:
    window = position.kind.build_window(position)
    return int((window.end - window.start) * MUSTS_SHARE / 60)


def plan_fits(evidence: Evidence) -> GateResult:
    position = evidence.position
    window = position.kind.build_window(position)
    seconds = window.end - window.start
    limit = minutes_for_musts(position)
    musts = sum(step.minutes for step in position.open_steps() if step.priority == "must")
    if musts > limit:
        return failed(
            f"The musts come to {musts} min, and {limit} min is the most: 70% of the build time, "
            "as estimates run over. Make a step smaller, or a should."
        )
    return passed(f"The musts take {musts} min of {duration(seconds)} for building.")


def plan_changed(evidence: Evidence) -> GateResult:
    position = evidence.position
    approved = evidence.run.approvals.approved.get("plan", "")
    if artifacts.text(position, "plan") == approved:
        return failed(
            'PLAN.md is as it was. Add a step, or a line "Change: ..." under each step that the '
            "change touches."
        )
    old_lines = approved.splitlines()
    old_contents = {artifacts.without_sizing(line) for line in old_lines}
    touched = []
    dropped = []
    for step in position.steps:
        line = artifacts.step_line(step)
        if step.cut and line not in old_lines:
            dropped.append(step)
        elif not step.cut and artifacts.without_sizing(line) not in old_contents:
            touched.append(step)
    unlocked = files_of(touched, evidence.run.acceptance.files)
    cost = sum(position.estimate(step) for step in touched)
    result = passed(
        f"Touches: {'; '.join(map(str, touched)) or 'no step'}",
        f"Expected answers that may change: {', '.join(unlocked) or 'none'}",
        f"Costs: about {cost} min. Drops out: {_what_drops_out(position, touched, dropped)}.",
    )
    for step_id, lane in evidence.run.lanes.open.items():
        if any(step.id == step_id for step in touched):
            result.shown.append(f"{lane['owner']} is building step {step_id}, and has to be told.")
        elif lane["owner"]:
            result.shown.append(
                f"{lane['owner']} is building step {step_id}, and may need to know."
            )
    result.touched_steps = [step.id for step in touched]
    return result


def _what_drops_out(position: Position, touched: list[Step], dropped: list[Step]) -> str:
    run = position.run
    kind = position.kind
    if touched and kind.has_clock and run.times.current() >= kind.build_window(position).end:
        return "every touched step, as the time for building is over. /step demo TIME moves it"
    if dropped:
        return "; ".join(map(str, dropped))
    rework = 60 * sum(position.estimate(step) for step in touched if step.id in run.steps.done)
    if kind.seconds_behind(position) + rework > 0:
        return "nothing, so the build would run past the freeze"
    return "nothing"


def step_planned(evidence: Evidence) -> GateResult:
    position = evidence.position
    step = position.next_step()
    if not step:
        return GateResult(position.plan.faults or [_why_no_step(position)])
    result = GateResult(position.plan.faults + _gaps_in(step, needs_size=False))
    result.missing += measure.faults_in(step)
    if not result.missing:
        result.chosen_step = step.id
    if not result.missing and step.proof == "tests":
        result.earlier_work = earlier_work.seen_to_matter(evidence, step)
    return result


def _why_no_step(position: Position) -> str:
    for step in position.open_steps():
        if step.owner and position.is_ready(step):
            return (
                f"Step {step.id} is {step.owner}'s, and no other is ready. To have it built "
                f"here all the same, the person types /next {step.id}."
            )
    return _NO_OPEN_STEP
