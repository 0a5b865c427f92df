# fmt: off
# flake8: noqa  # isort: skip_file  # pylint: skip-file
"""Gates on test results, by id."""

from __future__ import annotations

import os
import re
import shutil

from agent_kit import store
from agent_kit.flow import progress
from agent_kit.flow.evidence import Evidence
from agent_kit.guard import locks, watch
from agent_kit.plan import Step
from agent_kit.run_tests import formatters, related
from agent_kit.run_tests.runners import NOT_RUN, Result

# A test that fails like this has not reached the behaviour that it is meant to check.
_NOT_BEHAVIOUR = (
    r"ImportError|ModuleNotFoundError|NameError|SyntaxError|ReferenceError"
    r"|module .* has no attribute"
    r"|fixture '.*' not found|Cannot find (?:module|package)|is not a function|can't open file"
    r"|No module named|: assert (?:False|0)\b|pytest\.fail\("
)


def _failure(name: str, result: Result) -> str:
    how = "fails" if result.status == "failed" else f"is {result.status}"
    how = "did not run" if result.detail == NOT_RUN else how
    return f"{name} {how}" + "".join(f"\n    {line}" for line in result.detail.splitlines()[:4])


def _absent(evidence: Evidence, step: Step, results: dict[str, Result]) -> list[str]:
    """A step's tests that were seen before, or that it names, and that have no result."""
    own = evidence.tests_of(step, results)
    seen = [
        name
        for name, file in evidence.run.red.items()
        if step.has_test(name, file) and name not in own
    ]
    named = [
        test
        for test in step.tests
        if not any(step.has_test(n, r.file, test) for n, r in own.items())
    ]
    return [
        f"{name} did not run (step {step.id}). Write it, or look for a skip, a deselection or a "
        "changed test command."
        for name in seen or named
    ]


def tests_red(evidence: Evidence) -> list[str]:
    run, steps = evidence.run, evidence.at.open_steps()
    changing = bool(run.outer)
    missing, red = [], {}
    for step in steps:
        own = {
            n: r
            for n, r in evidence.tests_of(step).items()
            if evidence.at_start.get(n, [""])[0] != "passed"
        }
        written = any(os.path.exists(evidence.project.path(file)) for file in step.test_files())
        if changing and step.id not in run.touched:
            missing += _absent(evidence, step, evidence.results) if written else []
            continue
        if not written and step.priority != "must":
            continue
        if not own:
            missing.append(
                f"Step {step.id} has no new test that runs. Write it in {', '.join(step.tests)}."
            )
        failing = {
            name: result
            for name, result in own.items()
            if result.status == "failed" and result.detail != NOT_RUN
        }
        for name, result in own.items():
            if name == result.file or (
                name in failing and re.search(_NOT_BEHAVIOUR, result.detail)
            ):
                missing.append(
                    f"{_failure(name, result)}\n  It must fail on behaviour: add a stub that it can"
                    " call, and assert the real answer."
                )
            elif name not in failing and not (changing and failing and name in run.red):
                missing.append(
                    f"{name} is {result.status} before anything is built, so it proves nothing. "
                    "Assert an answer that a stub gets wrong."
                )
        red.update({name: result.file for name, result in failing.items()})
    if missing:
        return missing
    files = [
        file
        for step in steps
        for name, result in evidence.tests_of(step).items()
        if name in red
        for file in _files(evidence, step, result)
    ]
    formatters.apply(
        evidence.project, [file for file in dict.fromkeys(files) if file not in evidence.locks]
    )
    evidence.forget_tree()
    run.acceptance = list(dict.fromkeys(run.acceptance + files))
    run.red = {name: file for name, file in {**run.red, **red}.items() if name in evidence.results}
    for step in steps:
        names = [progress.in_words(name) for name in red if step.has_test(name, red[name])]
        evidence.shown += [f"{step}: {'; '.join(names)}"] if names else []
    return []


def _files(evidence: Evidence, step: Step, result: Result) -> list[str]:
    found = [result.file] if result.file else step.test_files()
    return [file for file in found if os.path.isfile(evidence.project.path(file))]


def one_test_green(evidence: Evidence) -> list[str]:
    results = evidence.results
    if green := [
        name for name in evidence.run.red if name in results and results[name].status == "passed"
    ]:
        evidence.shown.append(f"Green: {'; '.join(map(progress.in_words, green))}.")
        return []
    first = next(
        (_failure(name, results[name]) for name in evidence.run.red if name in results),
        "None of them ran.",
    )
    return [f"No acceptance test passes yet. {first}"]


def step_green(evidence: Evidence) -> list[str]:
    step = evidence.step
    own = evidence.tests_of(step)
    missing = [_failure(name, result) for name, result in own.items() if result.status != "passed"]
    if missing := missing or _absent(evidence, step, evidence.results):
        return missing
    if own.keys() & evidence.run.red.keys() or _fails_on_old_code(evidence, step):
        return []
    return [
        f"Step {step.id}'s tests pass without its change too, so they prove nothing. Add one that "
        "fails on the old code."
    ]


def _fails_on_old_code(evidence: Evidence, step: Step) -> bool:
    """For tests that no gate saw red: run them on the code as the step found it."""
    root = evidence.checkout(evidence.base)
    for file in evidence.changed_code(evidence.base):
        if (related.is_test(file) or file in step.test_files()) and os.path.isfile(
            evidence.project.path(file)
        ):
            os.makedirs(os.path.dirname(os.path.join(root, file)), exist_ok=True)
            shutil.copy(evidence.project.path(file), os.path.join(root, file))
    old = evidence.run_tests(root)
    return any(name not in old or old[name].status == "failed" for name in evidence.tests_of(step))


def no_regression(evidence: Evidence) -> list[str]:
    return regressions(evidence, evidence.results)


def regressions(evidence: Evidence, results: dict[str, Result]) -> list[str]:
    """Whatever should pass and does not: all but what failed at the start or is not built yet."""
    at, run = evidence.at, evidence.run
    missing = [
        f"{path} is locked, but {how}. Restore it, or ask the person to type /unlock {path}"
        for path, how in locks.broken(evidence.project, evidence.locks).items()
        if evidence.project is at.project
    ]
    if names := watch.unresolved(store.load(evidence.project, "watch")):
        missing.append(
            f"Guarded files are changed: {watch.listed(names)}. Run "
            f"`{at.project.command('restore')}`."
        )
    proven = [step for step in at.steps if step.id in run.done]
    unbuilt = [step for step in at.steps if step.id not in run.done]
    for name, result in results.items():
        was = evidence.at_start.get(name, [""])[0]
        owed = was == "passed" and name not in run.red
        owed = owed or any(step.has_test(name, result.file) for step in proven)
        excused = (
            was
            or result.status == "skipped"
            or any(step.has_test(name, result.file) for step in unbuilt)
        )
        owed = owed or (
            result.detail == NOT_RUN
            and not any(s.cut and s.has_test(name, result.file) for s in unbuilt)
        )
        if (
            result.status != "passed"
            and (owed or not excused)
            and not _reopened(evidence, name, result)
        ):
            missing.append(_failure(name, result))
    missing += [fault for step in proven for fault in _absent(evidence, step, results)]
    edited = set(evidence.changed_code(run.first))
    gone = [
        n
        for n, (was, file) in evidence.at_start.items()
        if was == "passed" and n not in results and file not in edited
    ]
    if gone and not missing:
        missing.append(
            f"Passed at the start and no longer run: {watch.listed(gone, 5)}. Undo the deselection."
        )
    return missing


def _reopened(evidence: Evidence, name: str, result: Result) -> bool:
    """Where two steps share a file, a changed step's red test is no regression of the other."""
    later = (step for step in evidence.at.open_steps() if step.id in evidence.run.touched)
    return name in evidence.run.red and any(step.has_test(name, result.file) for step in later)


def suite_passes_clean(evidence: Evidence) -> list[str]:
    results = evidence.run_tests(evidence.clean_root)
    if missing := regressions(evidence, results):
        return ["In a clean checkout of HEAD (is something uncommitted or ignored?):", *missing]
    evidence.note_checks(results)
    passed = sum(result.status == "passed" for result in results.values())
    evidence.shown.append(f"In a clean checkout, {passed} of {len(results)} tests pass.")
    return [] if passed else ["No test passes in a clean checkout of HEAD."]
