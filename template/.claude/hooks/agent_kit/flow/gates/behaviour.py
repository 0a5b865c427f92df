# fmt: off
# flake8: noqa  # isort: skip_file  # pylint: skip-file
"""Gates that compare the tests' results on the old code and the new."""

from __future__ import annotations

import os
import re

from agent_kit import KitError, store
from agent_kit.flow import trees
from agent_kit.flow.evidence import Evidence
from agent_kit.flow.gates.tests import NOT_BEHAVIOUR
from agent_kit.guard.watch import listed
from agent_kit.plan import Step
from agent_kit.run_tests import related


def fails_on_old_code(evidence: Evidence) -> list[str]:
    passing = [name for name, result in evidence.results.items() if result.status == "passed"]
    old = evidence.on_old_code
    # A test that only fails to import something new says nothing about the fault.
    proof = [
        name
        for name in passing
        if name in old
        and old[name].status == "failed"
        and not re.search(NOT_BEHAVIOUR, old[name].detail)
    ]
    if not proof:
        return [
            "No test fails on the old code and passes on the new. Write one that shows the fault "
            "through code that was already there, then make it pass."
        ]
    evidence.shown.append(f"{listed(proof, 3)} fails on the old code and passes now.")
    return []


def criteria_noted(evidence: Evidence) -> list[str]:
    criteria = evidence.run.notes.get("criterion", [])
    evidence.shown += [f"{text} ({test})" for text, test in criteria]
    command = evidence.project.command("note criterion 'WHAT MUST HOLD' FILE::TEST")
    return [] if criteria else [f"No acceptance criterion is noted. For each one, run `{command}`."]


def criteria_met(evidence: Evidence) -> list[str]:
    missing = []
    used: set[str] = set()
    for text, test in evidence.run.notes.get("criterion", ()):
        holder = Step("", 0, text, "")
        holder.tests = [test]
        own = evidence.tests_of(holder)
        new = [
            n
            for n in own
            if n not in evidence.on_old_code or evidence.on_old_code[n].status == "failed"
        ]
        if not own or any(result.status != "passed" for result in own.values()):
            missing.append(f'"{text}": {test} {"does not pass" if own else "did not run"}.')
        elif not new or not all(_asserts(evidence, own[name].file, name) for name in new):
            missing.append(
                f'"{text}": {test} passes on the old code or asserts nothing, so it proves nothing.'
            )
        elif set(new) <= used:
            missing.append(f'"{text}" needs a test of its own; {test} already stands for another.')
        used.update(new)
        evidence.shown.append(f"{text}: {test} went from red to green.")
    return missing


def _asserts(evidence: Evidence, file: str, name: str) -> bool:
    """A Python test with an empty body still fails on the old code, if its file imports the new."""
    function = re.escape(name.rpartition("::")[2].partition("[")[0])
    text = store.read_text(evidence.project.path(file))
    return not re.search(
        rf"def {function}\(.*\n\s+(?:pass|\.\.\.|assert (?:True|1))\s*(?:\n\S|\n\n|\Z)", text
    )


def preview_ready(evidence: Evidence) -> list[str]:
    notes = evidence.run.notes.get("preview")
    path = os.path.abspath(notes[0][0]) if notes else ""
    if not path.endswith(".html") or "<" not in store.read_text(path):
        return [
            f"Write the preview, then run `{evidence.project.command('note preview FILE.html')}`."
        ]
    if evidence.changed_code(evidence.run.first):
        return [
            "The preview is to throw away: keep it outside the project, and change no code yet."
        ]
    evidence.shown.append(f"Open {path}. Type /step and the option you want; then /step to go on.")
    return []


def tests_untouched(evidence: Evidence) -> list[str]:
    changed = evidence.changed_code(evidence.run.first)
    known = {file for _, file in evidence.at_start.values()}
    support = r"(?:^|/)(?:conftest\.py$|tests?/|__tests__/|__snapshots__/|testdata/)"
    edited = [
        file
        for file in changed
        # Rust keeps its tests in the source file, so there only the results can be compared.
        if related.is_test(file)
        or re.search(support, file)
        or (file in known and not file.endswith(".rs"))
    ]
    if edited:
        return [
            f"A refactoring changes no test, and these changed: {listed(edited)}. Put them back."
        ]
    evidence.shown.append(f"Changed: {listed(changed)}.")
    return [] if changed else ["No code has changed yet."]


def same_results(evidence: Evidence) -> list[str]:
    before = {name: status for name, (status, _) in evidence.at_start.items()}
    after = {name: result.status for name, result in evidence.results.items()}
    if "passed" not in before.values():
        return [
            "No test passed before, so nothing would show a change. Ask the person for /harden "
            "first."
        ]
    evidence.shown.append(f"The same {len(before)} tests give the same results.")
    return [
        f"{name}: {before.get(name, 'absent')} before, {after.get(name, 'absent')} now."
        for name in {**before, **after}
        if before.get(name) != after.get(name)
    ]


def fault_caught(evidence: Evidence) -> list[str]:
    faults = evidence.run.notes.get("fault", [])
    if not faults:
        return [f"No fault is noted. Run `{evidence.project.command('note fault FILE OLD NEW')}`."]
    missing = []
    for file, old, new in faults:
        named = f"{file}: `{old}` to `{new}`"
        passed = [name for name, (status, _) in evidence.at_start.items() if status == "passed"]
        if _killers(evidence, evidence.run.first, passed, file, old, new):
            evidence.shown.append(f"{named} was caught already.")
            continue
        passing = [name for name, result in evidence.results.items() if result.status == "passed"]
        if killers := _killers(evidence, evidence.tree, passing, file, old, new):
            evidence.shown.append(
                f"{named} survived before, and {listed(killers, 2)} now catches it."
            )
        else:
            missing.append(
                f"{named} still survives. Add a test that passes now and would fail then."
            )
    if not missing and not any("survived" in line for line in evidence.shown):
        return ["The old tests catch every noted fault. Note one that they miss."]
    return missing


def _killers(
    evidence: Evidence, tree: str, passing: list[str], file: str, old: str, new: str
) -> list[str]:
    """Those of the passing tests that stop passing with the fault, in a scratch copy."""
    name = evidence.project.relative(evidence.project.path(file))
    if (
        name.startswith("..")
        or related.is_test(name)
        or not trees.holds(evidence.project, tree, name)
    ):
        raise KitError(f"A fault goes in the project's own code, and {file} is not that.")
    path = os.path.join(evidence.checkout(tree), name)
    text = store.read_text(path)
    if text.count(old) != 1:
        raise KitError(
            f"`{old}` has to be in {file} exactly once, before and now. It is there "
            f"{text.count(old)} times."
        )
    store.write_bytes(path, text.replace(old, new).encode(), os.stat(path).st_mode & 0o777)
    results = evidence.run_tests(path.removesuffix(name))
    return [test for test in passing if test not in results or results[test].status == "failed"]
