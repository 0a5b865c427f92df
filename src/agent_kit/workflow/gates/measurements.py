"""The gate on the figures that steps have to reach, such as an accuracy or a latency."""

from __future__ import annotations

from agent_kit.errors import KitError
from agent_kit.workflow.demo import summary
from agent_kit.workflow.gates import GateResult, passed

TYPE_CHECKING = False
if TYPE_CHECKING:
    from agent_kit.step import Step
    from agent_kit.workflow.evidence import Evidence
    from agent_kit.workflow.state.demo import Measurement

MAX_SECONDS = 300


def measured(evidence: Evidence) -> GateResult:
    """Measure the step that is being built, or in any other phase every finished step."""
    if not evidence.position.phase.builds_a_step:
        return measure_steps(evidence, finished_steps(evidence))
    if evidence.step.measure:
        return measure_steps(evidence, [evidence.step])
    return passed()


def finished_steps(evidence: Evidence) -> list[Step]:
    """Return the finished steps that name a measurement."""
    position = evidence.position
    return [step for step in position.steps if step.measure and position.status_of(step) == "done"]


def measure_steps(evidence: Evidence, steps: list[Step]) -> GateResult:
    result = GateResult([])
    for step in steps:
        measurement = None
        fault = ""
        try:
            measurement = _measure(evidence, step)
        except KitError as error:
            fault = str(error)
        if measurement and not measurement["is_met"]:
            fault = (
                f"Step {step.id}: {summary.describe(measurement)}. Improve it, or tell the person, "
                "who can accept it with /step override REASON."
            )
        if fault and not is_accepted(evidence, step):
            result.missing.append(fault)
        result.measurements[step.id] = measurement
        result.shown.append(summary.measurement_line(evidence.position, step, measurement))
    return result


def is_accepted(evidence: Evidence, step: Step) -> bool:
    """Tell whether the person let the step finish without meeting its threshold."""
    if evidence.position.status_of(step) != "done":
        return False
    overrides = evidence.run.gates.overrides
    places = [override["place"] for override in overrides if override["gate"] == "measured"]
    # One that names no step was given at the freeze, for whatever fell short there.
    return any(place.endswith(f"step {step.id}") or ", step " not in place for place in places)


def _measure(evidence: Evidence, step: Step) -> Measurement:
    import contextlib

    from agent_kit.workflow.demo import running
    from agent_kit.workflow.demo.address import Address
    from agent_kit.workflow.demo.measure import Measure

    measure = Measure(step)
    plan = evidence.position.plan
    run_command = evidence.prepare_command(measure.command, evidence.head_copy)
    with contextlib.ExitStack() as stack:
        if plan.demo_address and f":{Address(plan.demo_address).port}" in measure.command:
            server = evidence.admit(plan.demo, evidence.head_copy)
            try:
                stack.enter_context(running.serve(server, Address(plan.demo_address)))
            except running.DemoFailed as failure:
                raise KitError(f"In a clean checkout of HEAD, `{plan.demo}` {failure}") from None
        exit_status, output = run_command(MAX_SECONDS)
    try:
        _require_success(exit_status)
        return measure.read(output)
    except KitError as error:
        raise KitError(
            f"Could not tell step {step.id}'s {measure.name}. In a clean checkout of HEAD, "
            f"`{measure.command}` {error}\n{output[-600:]}".strip()
        ) from None


def _require_success(exit_status: int | None) -> None:
    if exit_status is None:
        raise KitError(f"did not end within {MAX_SECONDS} s. Measure a smaller sample.")
    if exit_status:
        raise KitError(f"ended with status {exit_status}.")
