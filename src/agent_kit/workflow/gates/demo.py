"""Gates that run the demo, in a clean checkout so that it writes nothing here."""

from __future__ import annotations

from agent_kit import documents
from agent_kit.errors import KitError
from agent_kit.journal import trees
from agent_kit.workflow import status
from agent_kit.workflow.demo import summary
from agent_kit.workflow.gates import GateResult, failed, measurements, passed
from agent_kit.workflow.state.proof import OUTDATED

TYPE_CHECKING = False
if TYPE_CHECKING:
    from agent_kit.workflow.evidence import Evidence
    from agent_kit.workflow.state.proof import Examples


SHOWN_LINES = 30
MAX_KEPT_OUTPUT = 4000  # characters; hooks load them with the run
MIN_WALKTHROUGH_WORDS = 25
_UNDATED = " on the version that they ran on, which may be an earlier one"
_NO_TEXT = "(The page answered. It has no text outside a browser, so look at it in one.)"


def demo_runs(evidence: Evidence) -> GateResult:
    from agent_kit.workflow.demo import examples

    plan = evidence.position.plan
    try:
        output = _run_demo(evidence)
    except KitError as error:
        return _demo_failed(evidence, error)
    kept_output = _for_display(evidence, output)
    lines = kept_output.splitlines()
    shown = [f"$ {plan.demo}"]
    if plan.demo_address:
        shown.append(f"The page at {plan.demo_address}")
    shown += [f"  {line[:120]}" for line in lines[:SHOWN_LINES]]
    if (more := len(output.splitlines()) - SHOWN_LINES) > 0:
        shown.append(f"  ...and {more} more lines")
    if not plan.demo_address and not examples.first_input(evidence):  # a server finds its own
        shown.append("The command names no input file of yours, so this may be sample data.")
    result = passed(*shown, *summary.stand_in_lines(evidence.position))
    result.demo_output = kept_output
    return result


def _run_demo(evidence: Evidence, walkthrough: str = "") -> str:
    """Return what the demo prints at HEAD, or the text of its page and of those that are named."""
    from agent_kit.workflow.demo import page, running
    from agent_kit.workflow.demo.address import Address

    plan = evidence.position.plan
    if not plan.demo:
        raise KitError('PLAN.md needs a line "Demo: `command`".')
    command = evidence.admit(plan.demo, evidence.head_copy)
    try:
        if not plan.demo_address:
            return running.run_to_end(command, plan.demo_status)
        address = Address(plan.demo_address)
        with running.serve(command, address) as server:
            first = page.text_of(server.page) or _NO_TEXT
            return "\n".join([first, *page.texts_named_in(walkthrough, address)])
    except running.DemoFailed as failure:
        raise KitError(f"In a clean checkout of HEAD, `{plan.demo}` {failure}") from None


def _demo_failed(evidence: Evidence, error: KitError) -> GateResult:
    result = failed(_for_display(evidence, str(error)))
    result.demo_output = ""  # what an earlier commit printed is no longer what the demo shows
    return result


def _for_display(evidence: Evidence, output: str) -> str:
    from agent_kit.secrets.display import mask_secrets

    # A margin, so that a secret is not cut in two before it is masked.
    return mask_secrets(evidence.project, output[: 5 * MAX_KEPT_OUTPUT])[:MAX_KEPT_OUTPUT]


def examples_pass(evidence: Evidence) -> GateResult:
    """Run the held-back examples once, and once more only after another step is built.

    The agent hears only the count, or it could fit the code to them as well.
    """
    from agent_kit.workflow.demo.examples import NotRun

    examples = _dated_examples(evidence)
    if not examples:
        return passed("No held-back examples were run. If there are some: /step examples PATH")
    steps_built = len(evidence.run.steps.ever_done)
    has_new_step = steps_built > examples.get("steps_built", steps_built)
    if "result" not in examples or (has_new_step and examples["result"].endswith(OUTDATED)):
        try:
            examples = _run_examples(evidence, examples["path"])
        except NotRun as error:
            return _examples_not_run(error, examples["path"])
    examples["steps_built"] = steps_built
    count = examples["result"]
    if examples["failing"]:
        result = failed(
            f"{count}. Do not read them. Tell the person, who decides, and end your turn."
        )
        result.question = (
            f"{count}. Accept that with /step override "
            "REASON, or say what to fix and name new ones with /step examples PATH."
        )
    else:
        result = passed(f"{count}.")
    result.examples = examples
    return result


def _run_examples(evidence: Evidence, path: str) -> Examples:
    from agent_kit.workflow.demo.examples import run_all

    outcomes = run_all(evidence, path)
    return {
        "path": path,
        "result": f"{sum(outcomes.values())} of {len(outcomes)} held-back examples pass",
        "failing": ", ".join(name for name, passes in outcomes.items() if not passes),
        "commit": evidence.head,
    }


def _examples_not_run(error: KitError, path: str) -> GateResult:
    cause = f"Could not tell whether the held-back examples pass. {error}"
    result = failed(f"{cause} Do not read them. Tell the person, who decides, and end your turn.")
    result.question = (
        f"{cause} Mend them and name them again with /step examples PATH, or go on without them "
        "with /step override REASON."
    )
    result.examples = {"path": path}  # an earlier count is not this version's
    return result


def _dated_examples(evidence: Evidence) -> Examples:
    """Return the held-back examples, whose result says if the code has changed since."""
    examples = evidence.run.acceptance.examples.copy()
    if "result" not in examples:
        return examples
    examples["result"] = examples["result"].removesuffix(OUTDATED).removesuffix(_UNDATED)
    if "commit" not in examples:  # an earlier kit ran them
        examples["result"] += _UNDATED
    elif trees.changed_code(evidence.project, examples["commit"], evidence.head):
        examples["result"] += OUTDATED
    return examples


def walkthrough_true(evidence: Evidence) -> GateResult:
    demo = evidence.position.plan.demo
    text = _read_walkthrough(evidence)
    if len(text.split()) >= MIN_WALKTHROUGH_WORDS and demo not in text:
        return failed(f"DEMO.md needs the plan's Demo command, as it is written there: `{demo}`")
    if len(text.split()) < MIN_WALKTHROUGH_WORDS:
        return failed(
            f"DEMO.md needs the walkthrough: the problem, the command `{demo}`, what it "
            "shows, and the gaps."
        )
    try:
        output = _run_demo(evidence, text)
    except KitError as error:
        return _demo_failed(evidence, error)
    result = _measure_changed_code(evidence)
    result.demo_output = _for_display(evidence, output)
    result.examples = _dated_examples(evidence)
    if not result.missing:
        result.missing = _unsupported_figures(evidence, text, output, result)
    result.shown += summary.stand_in_lines(evidence.position)
    result.shown.append(
        "The percentages, amounts and scores in DEMO.md are from the demo, the measurements or the "
        "agreed scope. Plain counts are not checked."
    )
    return result


def _read_walkthrough(evidence: Evidence) -> str:
    """Return DEMO.md without its comments, and with each line at its own number."""
    lines = dict(documents.numbered_lines(evidence.project.path("DEMO.md")))
    return "\n".join(lines.get(number, "") for number in range(1, max(lines, default=0) + 1))


def _measure_changed_code(evidence: Evidence) -> GateResult:
    """Measure again only after a change: a figure that varies could otherwise never be quoted."""
    demo = evidence.run.demo
    stale = []
    kept = []
    for step in measurements.finished_steps(evidence):
        measurement = demo.measurements.get(step.id)
        commit = demo.measured_commits.get(step.id)
        is_met = not summary.misses_target(evidence.position, step)
        stands = is_met or measurements.is_accepted(evidence, step)
        if stands and commit and not evidence.changed_code(commit):
            kept.append(summary.measurement_line(evidence.position, step, measurement))
        else:
            stale.append(step)
    result = measurements.measure_steps(evidence, stale)
    result.shown = kept + result.shown
    return result


def _unsupported_figures(
    evidence: Evidence, text: str, output: str, measured: GateResult
) -> list[str]:
    from agent_kit.workflow.demo import figures

    position = evidence.position
    results = output.splitlines() + status.check_counts(position)
    agreed_scope = evidence.run.approvals.approved.get("PROMPT.md", "")
    sources = figures.Sources(results, f"{evidence.run.request}\n{agreed_scope}")
    sources.commands.append(position.plan.demo)
    latest = {**evidence.run.demo.measurements, **measured.measurements}
    for step in measurements.finished_steps(evidence):
        if measurement := latest.get(step.id):
            sources.results.append(f"{measurement['name']}: {measurement['value']}")
            sources.thresholds.append(measurement["threshold"])
            sources.measured_names.append(measurement["name"])
    faults = [
        f"DEMO.md line {unsupported.line}: {unsupported.figure} is not in what the demo prints or "
        "the kit measured at HEAD, for what that sentence says. Use one of those figures, in "
        "digits, or leave it out. If it is on another page of a server, give that page's address."
        for unsupported in figures.find_unsupported(text, sources)
    ]
    if faults:
        return faults[:3] + measured.shown
    return []
