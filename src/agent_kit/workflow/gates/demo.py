"""Gates that run the demo command, in a clean checkout so that it writes nothing here."""

from __future__ import annotations

import os
import posixpath
import re

from agent_kit import documents
from agent_kit.errors import KitError
from agent_kit.files import read_text
from agent_kit.workflow import status
from agent_kit.workflow.gates import GateResult, failed, passed

TYPE_CHECKING = False
if TYPE_CHECKING:
    from agent_kit.workflow.evidence import Evidence

MAX_SECONDS = 120
SHOWN_LINES = 8
MIN_WALKTHROUGH_WORDS = 25
_TIME_DATE_OR_ITEM_NUMBER = r"\d\d?:\d\d|\d{4}-\d\d(?:-\d\d)?|(?m:^\W*\d+[.)] )"
_NUMBER = r"(?<![\w.])(?:\d{1,3}(?:,\d{3})+(?!\d)|\d+)(?:\.\d+)?(?!\w)"


def demo_runs(evidence: Evidence) -> GateResult:
    output = _run_demo(evidence).splitlines()
    shown = [f"$ {evidence.position.plan.demo}"]
    shown += [f"  {line[:120]}" for line in output[:SHOWN_LINES]]
    if len(output) > SHOWN_LINES:
        shown.append(f"  ...and {len(output) - SHOWN_LINES} more lines")
    if not _first_input(evidence):
        shown.append("The command names no protected input: check that this is real data.")
    return passed(*shown)


def _run_demo(evidence: Evidence) -> str:
    """Return what the demo prints at HEAD."""
    command = evidence.position.plan.demo
    exit_status, output = evidence.prepare_command(command, evidence.head_copy)(MAX_SECONDS)
    if exit_status is None:
        how = f"did not end within {MAX_SECONDS} s"
    elif exit_status:
        how = f"ended with status {exit_status}"
    elif not output.strip():
        how = "printed nothing"
    else:
        return output
    raise KitError(f"In a clean checkout of HEAD, `{command}` {how}.\n{output[-600:]}".strip())


def _first_input(evidence: Evidence) -> str:
    """Return the demo command's first path to a protected file or folder, as it is written."""
    from agent_kit.workflow.mentions import arguments

    for argument in arguments(evidence.position.plan.demo):
        path = argument.path
        if evidence.is_input(path) and os.path.exists(evidence.project.path(path)):
            return argument.as_written
    return ""


def examples_pass(evidence: Evidence) -> GateResult:
    """They run once. The agent hears only the count, or it could fit the code to them as well."""
    examples = evidence.run.acceptance.examples.copy()
    if not examples:
        return passed("No held-back examples were run. If there are some: /step examples PATH")
    if "result" not in examples:
        outcomes = _run_examples(evidence, examples["path"])
        examples["result"] = f"{sum(outcomes.values())} of {len(outcomes)} held-back examples pass"
        examples["failing"] = ", ".join(name for name, passes in outcomes.items() if not passes)
    count = examples["result"]
    if examples["failing"]:
        result = failed(
            f"{count}. Do not read them. Tell the person, who decides, and end your turn."
        )
        result.question = (
            f"{count}; not {examples['failing'][:200]}. Accept that with /step override "
            "REASON, or say what to fix and name new ones with /step examples PATH."
        )
    else:
        result = passed(f"{count}.")
    result.examples = examples
    return result


def _run_examples(evidence: Evidence, path: str) -> dict[str, bool]:
    """Return whether each example in a file or folder passes, by its name."""
    from agent_kit.testing import test_files

    files = [path]
    if not os.path.isfile(path):
        files = [os.path.join(path, name) for name in sorted(os.listdir(path))]
    outcomes = {}
    for file in files:
        if file.endswith(".expected"):
            outcomes[os.path.basename(file)] = _prints_expected(evidence, file, files)
    if tests := [file for file in files if test_files.is_test(os.path.basename(file))]:
        outcomes.update(_run_test_files(evidence, tests))
    if not outcomes:
        raise KitError(
            f"There are no examples in {path}: it takes test files, or inputs that each have a "
            "NAME.expected."
        )
    return outcomes


def _prints_expected(evidence: Evidence, expected_file: str, files: list[str]) -> bool:
    """Tell whether the demo, given the input beside `expected_file`, prints each of its lines."""
    import shutil
    import tempfile

    from agent_kit.testing import shells

    stem = expected_file.removesuffix(".expected")
    others = [file for file in files if file != expected_file]
    inputs = [file for file in others if stem in (file, os.path.splitext(file)[0])]
    argument = _first_input(evidence)
    if not inputs or not argument:
        raise KitError(
            f"{os.path.basename(expected_file)} needs an input beside it, and the demo command a "
            "protected input to swap it for."
        )
    with tempfile.TemporaryDirectory() as folder:
        copy = os.path.join(folder, os.path.basename(inputs[0]))  # the demo may write to its input
        if os.path.isdir(inputs[0]):
            shutil.copytree(inputs[0], copy)
        else:
            shutil.copy(inputs[0], copy)
        command = evidence.position.plan.demo.replace(argument, shells.quote(copy))
        exit_status, output = evidence.prepare_command(command, evidence.head_copy)(MAX_SECONDS)
    printed = [line.split() for line in output.splitlines()]
    expected = [line.split() for line in read_text(expected_file).splitlines() if line.strip()]
    return exit_status == 0 and all(line in printed for line in expected)


def _run_test_files(evidence: Evidence, files: list[str]) -> dict[str, bool]:
    """Run test files beside the acceptance tests, in a checkout of their own."""
    import shutil

    folder = ""
    if acceptance_files := evidence.run.acceptance.files:
        folder = os.path.dirname(acceptance_files[0])
    copies = [posixpath.join(folder, os.path.basename(file)) for file in files]
    with evidence.clean_copy(evidence.head) as checkout:
        for file, copy in zip(files, copies):
            shutil.copyfile(file, os.path.join(checkout.root, copy))
        results = evidence.suites.in_copy(checkout)
    outcomes = {
        test: result.status == "passed" for test, result in results.items() if result.file in copies
    }
    return outcomes or {copies[0]: False}


def walkthrough_true(evidence: Evidence) -> GateResult:
    demo = evidence.position.plan.demo
    lines = documents.numbered_lines(evidence.project.path("DEMO.md"))
    text = "\n".join(line for _, line in lines)
    if len(text.split()) < MIN_WALKTHROUGH_WORDS or demo not in text:
        return failed(
            f"DEMO.md needs the walkthrough: the problem, the command `{demo}`, what it "
            "shows, and the gaps."
        )
    sources = [_run_demo(evidence), demo, evidence.run.request, *status.handover(evidence.position)]
    known = {figure for source in sources for figure in _figures(source)}
    missing = [
        f"DEMO.md line {number}: {figure:g} is not in what the demo prints at HEAD. Use its "
        "figures, and write any other count in words."
        for number, line in lines
        for figure in _figures(line)
        if figure not in known
    ]
    shown = ["Each number in DEMO.md is one that the demo prints at HEAD, or is above."]
    return GateResult(missing[:5], shown)


def _figures(text: str) -> list[float]:
    """Return the numbers in a text, other than times, dates and those inside words."""
    text = re.sub(_TIME_DATE_OR_ITEM_NUMBER, " ", text)
    return [float(figure.replace(",", "")) for figure in re.findall(_NUMBER, text)]
