"""Gates that run the demo command, in a clean checkout so that it writes nothing here."""

from __future__ import annotations

import os
import posixpath
import re
import shutil

from agent_kit import documents
from agent_kit.errors import KitError
from agent_kit.files import read_text
from agent_kit.flow import progress
from agent_kit.flow.evidence import Evidence
from agent_kit.testing import shells
from agent_kit.testing import test_files as related

SECONDS = 120


def _inputs(evidence: Evidence) -> list[str]:
    """The words of the demo command that name a protected file or folder."""
    words = re.findall(r"""'[^']*'|"[^"]*"|[^\s=<]+""", evidence.at.plan.demo)
    paths = {word: posixpath.normpath(word.strip("\"'").replace(os.sep, "/")) for word in words}
    return [
        word
        for word, path in paths.items()
        if evidence.is_input(path) and os.path.exists(evidence.project.path(path))
    ]


def _run_demo(evidence: Evidence) -> str:
    command = evidence.at.plan.demo
    status, output = evidence.runner(command, evidence.clean_root)(SECONDS)
    if status is None:
        how = f"did not end within {SECONDS} s"
    elif status:
        how = f"ended with status {status}"
    elif not output.strip():
        how = "printed nothing"
    else:
        return output
    raise KitError(f"In a clean checkout of HEAD, `{command}` {how}.\n{output[-600:]}".strip())


def demo_runs(evidence: Evidence) -> list[str]:
    lines = _run_demo(evidence).splitlines()
    more = [f"  ...and {len(lines) - 8} more lines"] if lines[8:] else []
    evidence.shown += [
        f"$ {evidence.at.plan.demo}",
        *(f"  {line[:120]}" for line in lines[:8]),
        *more,
    ]
    if not _inputs(evidence):
        evidence.shown.append("The command names no protected input: check that this is real data.")
    return []


def examples_pass(evidence: Evidence) -> list[str]:
    """They run once. The agent hears only the count, or it could fit the code to them as well."""
    examples = evidence.run.examples
    if not examples:
        evidence.shown.append(
            "No held-back examples were run. If there are some: /step examples PATH"
        )
        return []
    if "result" not in examples:
        outcomes = _run_examples(evidence, examples["path"])
        examples.update(
            result=f"{sum(outcomes.values())} of {len(outcomes)} held-back examples pass",
            failing=", ".join(name for name, passed in outcomes.items() if not passed),
        )
    if not examples["failing"]:
        evidence.shown.append(f"{examples['result']}.")
        return []
    evidence.run.question = (
        f"{examples['result']}; not {examples['failing'][:200]}. Accept that with /step override "
        "REASON, or say what to fix and name new ones with /step examples PATH."
    )
    return [
        f"{examples['result']}. Do not read them. Tell the person, who decides, and end your turn."
    ]


def _run_examples(evidence: Evidence, place: str) -> dict[str, bool]:
    files = [place]
    if not os.path.isfile(place):
        files = [os.path.join(place, name) for name in sorted(os.listdir(place))]
    pairs = [file for file in files if file.endswith(".expected")]
    outcomes = {os.path.basename(file): _run_pair(evidence, file, files) for file in pairs}
    if tests := [file for file in files if related.is_test(os.path.basename(file))]:
        outcomes.update(_run_test_files(evidence, tests))
    if not outcomes:
        raise KitError(
            f"There are no examples in {place}: it takes test files, or inputs that each have a "
            "NAME.expected."
        )
    return outcomes


def _run_pair(evidence: Evidence, expected: str, files: list[str]) -> bool:
    """Whether the demo, given the input beside `expected`, prints each of its lines."""
    stem, inputs = expected.removesuffix(".expected"), _inputs(evidence)
    given = [
        file for file in files if file != expected and stem in (file, os.path.splitext(file)[0])
    ]
    if not given or not inputs:
        raise KitError(
            f"{os.path.basename(expected)} needs an input beside it, and the demo command a "
            "protected input to swap it for."
        )
    command = evidence.at.plan.demo.replace(inputs[0], shells.quote(given[0]))
    status, output = evidence.runner(command, evidence.clean_root)(SECONDS)
    printed = [line.split() for line in output.splitlines()]
    wanted = [line.split() for line in read_text(expected).splitlines() if line.strip()]
    return status == 0 and all(line in printed for line in wanted)


def _run_test_files(evidence: Evidence, files: list[str]) -> dict[str, bool]:
    """Run them beside the acceptance tests, in a checkout of their own."""
    folder = os.path.dirname(next(iter(evidence.run.acceptance), ""))
    root = evidence.checkout(evidence.head)
    copies = [posixpath.join(folder, os.path.basename(file)) for file in files]
    for file, copy in zip(files, copies):
        shutil.copyfile(file, os.path.join(root, copy))
    results = {name: r for name, r in evidence.run_tests(root).items() if r.file in copies}
    return {name: r.status == "passed" for name, r in results.items()} or {copies[0]: False}


def walkthrough_true(evidence: Evidence) -> list[str]:
    project, at = evidence.project, evidence.at
    lines = documents.numbered(project.path("DEMO.md"))
    text = "\n".join(line for _, line in lines)
    if len(text.split()) < 25 or at.plan.demo not in text:
        return [
            f"DEMO.md needs the walkthrough: the problem, the command `{at.plan.demo}`, what it "
            "shows, and the gaps."
        ]
    sources = [_run_demo(evidence), at.plan.demo, evidence.run.request, *progress.handover(at)]
    known = {figure for source in sources for figure in _figures(source)}
    wrong = [
        (number, figure)
        for number, line in lines
        for figure in _figures(line)
        if figure not in known
    ]
    evidence.shown.append(
        "Each number in DEMO.md is one that the demo prints at HEAD, or is above."
    )
    return [
        f"DEMO.md line {number}: {figure:g} is not in what the demo prints at HEAD. Use its "
        "figures, and write any other count in words."
        for number, figure in wrong[:5]
    ]


def _figures(text: str) -> list[float]:
    """Numbers, other than times, dates and those inside words."""
    text = re.sub(r"\d\d?:\d\d|\d{4}-\d\d(?:-\d\d)?|(?m:^\W*\d+[.)] )", " ", text)
    found = re.findall(r"(?<![\w.])(?:\d{1,3}(?:,\d{3})+(?!\d)|\d+)(?:\.\d+)?(?!\w)", text)
    return [float(figure.replace(",", "")) for figure in found]
