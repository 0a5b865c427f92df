"""Gates on test results, by id."""

from __future__ import annotations

import os
import re

from agent_kit.flow import progress
from agent_kit.flow.evidence import Evidence
from agent_kit.guard import locks
from agent_kit.journal import watch
from agent_kit.journal.state import WATCH
from agent_kit.plan import Step
from agent_kit.testing import formatters
from agent_kit.testing.results import NOT_RUN, Result
from agent_kit.wording import listed

# A test that fails like this has not reached the behaviour that it is meant to check.
NOT_BEHAVIOUR = (
    r"ImportError|ModuleNotFoundError|NameError|SyntaxError|ReferenceError"
    r"|module .* has no attribute"
    r"|fixture '.*' not found|Cannot find (?:module|package)|is not a function|can't open file"
    r"|No module named|: assert (?:False|0)\b|pytest\.fail\("
)


def _failure(name: str, result: Result) -> str:
    if result.detail == NOT_RUN:
        how = "did not run"
    elif result.status == "failed":
        how = "fails"
    else:
        how = f"is {result.status}"
    return "\n    ".join([f"{name} {how}", *result.detail.splitlines()[:4]])


def _absent(evidence: Evidence, step: Step, results: dict[str, Result]) -> list[str]:
    """A step's tests that were seen before, or that it names, and that have no result."""
    own = evidence.tests_of(step, results)
    red = evidence.run.red
    seen = [name for name in red if name not in results and step.has_test(name, red[name])]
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
    """Each step needs a test that fails on behaviour. Others beside it may pass already."""
    run, missing = evidence.run, []
    written: dict[Step, dict[str, Result]] = {}
    for step in evidence.at.open_steps():
        own = {n: r for n, r in evidence.tests_of(step).items() if _was(evidence, n) != "passed"}
        if run.outer and step.id not in run.touched:
            if any(step.has_test(name, file) for name, file in run.red.items()):
                missing += _absent(evidence, step, evidence.results)
        elif own:
            written[step] = own
            missing += _not_red(own)
        elif step.priority == "must":
            missing.append(
                f"Step {step.id} has no new test that runs. Write it in {', '.join(step.tests)}."
            )
    # Noted even if the gate fails, so that after an override the rest are still locked.
    files = _note_red(evidence, written)
    if missing:
        return missing
    formatters.apply(evidence.project, [file for file in files if file not in evidence.locks])
    evidence.forget_tree()
    for step, own in written.items():
        evidence.shown += [f"{step}:", *(f"  {_expectation(*test)}" for test in own.items())]
    return []


def _expectation(name: str, result: Result) -> str:
    """For the card: the test in words, and the assertion that it fails on."""
    first = re.sub(r"^\S+:\d+: ", "", result.detail.partition("\n")[0])
    return (
        f"{progress.in_words(name)}: {first[:160] if _is_red(name, result) else '(passes already)'}"
    )


def _was(evidence: Evidence, name: str) -> str:
    """A test's status before the run began. Empty for a new one."""
    return evidence.at_start.get(name, [""])[0]


def _is_red(name: str, result: Result) -> bool:
    """Whether it ran, and failed on the behaviour that it checks."""
    loaded = name != result.file and result.detail != NOT_RUN
    return result.status == "failed" and loaded and not re.search(NOT_BEHAVIOUR, result.detail)


def _not_red(own: dict[str, Result]) -> list[str]:
    """What is wrong with one step's tests."""
    any_fails = any(result.status == "failed" for result in own.values())
    missing = []
    for name, result in own.items():
        if _is_red(name, result) or (result.status == "passed" and any_fails):
            continue
        if result.status == "failed" and result.detail != NOT_RUN:
            missing.append(
                f"{_failure(name, result)}\n  It must fail on behaviour: add a stub that it can "
                "call, and assert the real answer."
            )
        elif result.status == "failed":
            missing.append(_failure(name, result))
        else:
            missing.append(
                f"{name} is {result.status} before anything is built, so it proves nothing. "
                "Assert an answer that a stub gets wrong."
            )
    return missing


def _note_red(evidence: Evidence, written: dict[Step, dict[str, Result]]) -> list[str]:
    """Record the red tests, and return the files that are to be locked for them."""
    run, files = evidence.run, []
    red = dict(run.red) if run.locked else {}
    for step, own in written.items():
        for name, result in own.items():
            if _is_red(name, result):
                red[name] = result.file
            files += [result.file] if result.file else step.test_files()
    files = [file for file in dict.fromkeys(files) if os.path.isfile(evidence.project.path(file))]
    earlier = run.acceptance if run.locked else []
    run.acceptance = list(dict.fromkeys(earlier + files))
    # A test may be renamed while its file is unlocked, but not vanish from a locked one.
    run.red = {
        name: file
        for name, file in red.items()
        if name in evidence.results or file in evidence.locks
    }
    return files


def one_test_green(evidence: Evidence) -> list[str]:
    run = evidence.run
    rewritten = set(run.acceptance) - set(run.red.values())  # after an /unlock
    tests = {n: r for n, r in evidence.results.items() if n in run.red or r.file in rewritten}
    if green := [name for name, result in tests.items() if result.status == "passed"]:
        evidence.shown.append(f"Green: {'; '.join(map(progress.in_words, green))}.")
        return []
    first = next((_failure(name, result) for name, result in tests.items()), "None of them ran.")
    return [f"No acceptance test passes yet. {first}"]


def step_green(evidence: Evidence) -> list[str]:
    step = evidence.step
    own = evidence.tests_of(step)
    missing = [_failure(name, result) for name, result in own.items() if result.status != "passed"]
    if missing := missing or _absent(evidence, step, evidence.results):
        return missing
    if own.keys() & evidence.run.red.keys():
        return []
    # No gate saw them red. An earlier step may have solved this one, so the stubs are tried too.
    if any(_fails_on(evidence, tree) for tree in (evidence.base, *evidence.run.stubbed[:1])):
        return []
    return [
        f"Step {step.id}'s tests pass without its change too, so they prove nothing. Add one that "
        "fails on the old code."
    ]


def _fails_on(evidence: Evidence, tree: str) -> bool:
    """Whether one of the step's tests, as they are now, fails on older code."""
    step = evidence.step
    old = evidence.with_new_tests(tree, step.test_files())
    return any(name not in old or old[name].status == "failed" for name in evidence.tests_of(step))


def _count(results: dict[str, Result]) -> str:
    statuses = [result.status for result in results.values()]
    skipped = f" ({statuses.count('skipped')} skipped)" if "skipped" in statuses else ""
    return f"{statuses.count('passed')} of {len(statuses)} tests pass{skipped}"


def no_regression(evidence: Evidence) -> list[str]:
    results = evidence.results
    if results and not evidence.run.demo:
        evidence.shown.append(f"{_count(results)}.")
        if gone := [
            n for n in evidence.at_start if _was(evidence, n) == "passed" and n not in results
        ]:
            evidence.shown.append(f"Passed before, and now removed or renamed: {listed(gone)}.")
    return regressions(evidence, results)


def regressions(evidence: Evidence, results: dict[str, Result]) -> list[str]:
    """Whatever should pass and does not: all but what failed at the start or is not built yet."""
    run, missing = evidence.run, _tampered(evidence)
    proven = [s for s in evidence.at.steps if s.id in run.done and s.id not in run.waived]
    owners: dict[str, list[Step]] = {}
    for step in evidence.at.steps:
        for name in evidence.tests_of(step, results):
            owners.setdefault(name, []).append(step)
    missing += [
        _failure(name, result)
        for name, result in results.items()
        if result.status != "passed"
        and _should_pass(evidence, owners.get(name, []), proven, name, result)
    ]
    missing += [fault for step in proven for fault in _absent(evidence, step, results)]
    edited = set(evidence.changed_code(run.first))
    gone = [
        name
        for name, (was, file) in evidence.at_start.items()
        if was == "passed" and name not in results and file not in edited
    ]
    if gone and not missing:
        missing.append(
            f"Passed at the start and no longer run: {listed(gone, 5)}. Undo the deselection."
        )
    return missing


def _tampered(evidence: Evidence) -> list[str]:
    project, missing = evidence.project, []
    if not evidence.own_step:
        missing += [
            f"{path} is locked, but {how}. Restore it, or ask the person to type /unlock {path}"
            for path, how in locks.broken(project, evidence.locks).items()
        ]
    if names := watch.unresolved(WATCH.load(project)):
        missing.append(
            f"Guarded files are changed: {listed(names)}. Run `{project.command('restore')}`."
        )
    return missing


def _should_pass(
    evidence: Evidence, owners: list[Step], proven: list[Step], name: str, result: Result
) -> bool:
    run, was = evidence.run, _was(evidence, name)
    unbuilt = [step for step in owners if step not in proven]
    if name in run.red and any(step.id in run.touched and not step.cut for step in unbuilt):
        return False  # a change reopened it, though a proven step may share its file
    if len(unbuilt) < len(owners) or (was == "passed" and name not in run.red):
        return True
    if result.detail == NOT_RUN:
        return not any(step.cut for step in unbuilt)
    return not (was or unbuilt or result.status == "skipped")


def suite_passes_clean(evidence: Evidence) -> list[str]:
    results = evidence.run_tests(evidence.clean_root)
    if missing := regressions(evidence, results):
        return ["In a clean checkout of HEAD (is something uncommitted or ignored?):", *missing]
    evidence.note_checks(results)
    evidence.shown.append(f"In a clean checkout, {_count(results)}.")
    passed = any(result.status == "passed" for result in results.values())
    return [] if passed else ["No test passes in a clean checkout of HEAD."]
