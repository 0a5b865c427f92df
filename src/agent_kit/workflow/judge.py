"""Run gates in order, and record what they found. The gates themselves write no state."""

from __future__ import annotations

from agent_kit.errors import KitError
from agent_kit.verify import unreported
from agent_kit.workflow.evidence import Evidence
from agent_kit.workflow.gates import GateResult
from agent_kit.workflow.gates.registry import load_check

TYPE_CHECKING = False
if TYPE_CHECKING:
    from agent_kit.workflow.evidence import Results

MAX_FAULTS = 6


class Judgement:
    """The outcome of some gates. Later gates build on earlier ones, so one failure ends it."""

    def __init__(self) -> None:
        self.failed_gate = ""
        self.missing: list[str] = []  # what that gate lacks, and how to supply it
        self.is_remembered = False  # whether its failing tests were not run again for it
        self.proofs: dict[str, list[str]] = {}  # what each gate that passed found

    def shown(self) -> list[str]:
        return [line for proof in self.proofs.values() for line in proof]


def run_gates(evidence: Evidence, names: list[str]) -> Judgement:
    judgement = Judgement()
    for name in names:
        # An override is for the current step, and never for a lane beside it.
        if not evidence.side_build and evidence.position.is_overridden(name):
            continue
        result = _run_gate(evidence, name)
        if result.missing:
            judgement.failed_gate = name
            judgement.missing = _first_few(list(dict.fromkeys(result.missing)))
            judgement.is_remembered = evidence.cites_remembered_failures(result.missing)
            break
        judgement.proofs[name] = result.shown
    return judgement


def _run_gate(evidence: Evidence, name: str) -> GateResult:
    try:
        result = load_check(name)(evidence)
        _record(evidence, result)
        _format(evidence, result.files_to_format)
    except (KitError, OSError) as error:
        result = GateResult([str(error)])
        _record(evidence, result)  # the suite may have run before the error
    return result


def _format(evidence: Evidence, files: list[str]) -> None:
    if files:
        from agent_kit.testing import formatters
        from agent_kit.testing.door import Door

        formatters.apply(Door(evidence.project, evidence.config), files)
        evidence.forget_tree()


def _record(evidence: Evidence, result: GateResult) -> None:
    """Take a gate's findings into the run, where the next gate may need them."""
    run = evidence.run
    for results in (evidence.take_new_results(), result.test_results):
        if results is not None:
            record_results(evidence, results)
    if result.notices:
        run.tell_person([line for line in result.notices if line not in run.notices])
    if result.reported_files:
        unreported.forget(evidence.project, result.reported_files)
    if result.question:
        run.approvals.ask(result.question)
    if result.start_tree:
        run.baselines.start(result.start_tree)
    if result.chosen_step:
        run.steps.choose(result.chosen_step)
    if result.step_proof:
        run.steps.note_proof(evidence.step.title, result.step_proof)
    if result.earlier_work and not run.baselines.built_earlier:
        work = result.earlier_work
        run.baselines.take_in_earlier_work(work.tree_without, work.files)
        run.reviews.set_latest(None)  # it was not given that work
    if result.touched_steps is not None:
        run.change.touch(result.touched_steps)
    if result.red_tests:
        run.acceptance.set_files(result.red_tests.files)
        run.acceptance.set_red(result.red_tests.tests)
    if result.examples:
        run.acceptance.set_examples(result.examples)
    if result.demo_output is not None:
        run.demo.set_output(result.demo_output)
    for step_id, measurement in result.measurements.items():
        run.demo.note_measurement(step_id, measurement, evidence.head)


def record_results(evidence: Evidence, results: Results) -> None:
    """Remember how the planned tests stand, for the status line and the board."""
    rows = {}
    acceptance = evidence.run.acceptance
    for step in evidence.position.steps:
        is_being_judged = evidence.side_build and evidence.step.id == step.id
        if step.id in evidence.run.lanes.open and not is_being_judged:  # its work is elsewhere
            for test in evidence.position.test_statuses(step):
                rows[test] = acceptance.latest[test]
            continue
        for test, result in evidence.tests_of(step, results).items():
            rows[test] = [result.status, result.file]
    acceptance.set_latest(rows)


def _first_few(faults: list[str]) -> list[str]:
    if len(faults) <= MAX_FAULTS:
        return faults
    return [*faults[:MAX_FAULTS], f"...and {len(faults) - MAX_FAULTS} more."]
