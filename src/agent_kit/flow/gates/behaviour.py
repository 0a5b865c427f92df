"""Gates that compare the tests' results on the old code and the new."""

from __future__ import annotations

import ast
import os
import re

from agent_kit.files import read_text, write_bytes
from agent_kit.flow import notes
from agent_kit.flow.evidence import Evidence, belongs_to_tests
from agent_kit.flow.gates.tests import NOT_BEHAVIOUR
from agent_kit.plan import Step
from agent_kit.testing.results import Result
from agent_kit.wording import listed

_PLACE = r'^(\S+):\d+: |File "(.+?)", line'
_UNKNOWN_NAME = r"([\w$.]+)'? is not (?:defined|a function)"
_EMPTY_CALLBACK = r"""['"`]\s*,\s*(?:async\s*)?(?:function\s*)?\(\w*\)\s*(?:=>\s*)?\{\s*\}"""


def _passing(results: dict[str, Result]) -> list[str]:
    return [name for name, result in results.items() if result.status == "passed"]


def fails_on_old_code(evidence: Evidence) -> list[str]:
    red = [name for name in _passing(evidence.results) if _shows_a_fault(evidence, name)]
    if not red:
        return [
            "No test fails on the old code and passes on the new. Write one that shows the fault "
            "through code that was already there, then make it pass. The old code is the working "
            "tree as it was when the command was typed."
        ]
    passing = set(_passing(evidence.in_copy))
    proof = [name for name in red if name in passing]
    if not proof:
        failure = next((r.detail for r in evidence.in_copy.values() if r.status == "failed"), "")
        return [
            f"{red[0]} fails in any clean checkout, with the fix too, so it shows nothing. "
            f"Make it independent of the files that git ignores.\n{failure}"
        ]
    how = "fail on the old code and pass" if proof[1:] else "fails on the old code and passes"
    evidence.shown.append(f"{listed(proof, 3)} {how} now.")
    return []


def _shows_a_fault(evidence: Evidence, name: str) -> bool:
    """Whether a test fails on the old code, other than by asking it for something new."""
    file, old = evidence.results[name].file, evidence.on_old_code
    result = old.get(name) or old.get(file)  # a file that does not load has one result
    if not result or result.status != "failed":
        return False
    places = ["".join(groups) for groups in re.findall(_PLACE, result.detail)]
    if any(place != file and not belongs_to_tests(place) for place in places):
        return True  # the code itself crashed
    if name not in old:
        return False
    if unknown := re.search(_UNKNOWN_NAME, result.detail):
        # Some runners give only the test's line, so ask whether the test uses that name.
        text = read_text(evidence.project.path(file))
        return not re.search(rf"\b{re.escape(unknown[1].rpartition('.')[2])}\b", text)
    return not re.search(NOT_BEHAVIOUR, result.detail)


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
        new = [name for name in own if _was_red(evidence, name) and _has_body(evidence, name)]
        if not own or len(_passing(own)) < len(own):
            missing.append(f'"{text}": {test} {"does not pass" if own else "did not run"}.')
        elif not new:
            missing.append(
                f'"{text}": {test} passes on the old code or asserts nothing, so it proves nothing.'
            )
        elif set(new) <= used:
            missing.append(f'"{text}" needs a test of its own; {test} already stands for another.')
        used.update(new)
        ran = any(name in evidence.on_old_code for name in new)
        how = "went from red to green" if ran else "passes, and did not load on the old code"
        evidence.shown.append(f"{text}: {test} {how}.")
    return missing


def _was_red(evidence: Evidence, name: str) -> bool:
    if result := evidence.on_old_code.get(name):
        return result.status == "failed"
    # Its file imports something new, which does not make an old test in it a new one.
    return evidence.at_start.get(name, [""])[0] != "passed"


def _has_body(evidence: Evidence, name: str) -> bool:
    """An empty test fails on the old code too, if its file imports the new."""
    file, title = evidence.results[name].file, name.rpartition("::")[2]
    text = read_text(evidence.project.path(file))
    if not file.endswith(".py"):
        return not re.search(re.escape(title) + _EMPTY_CALLBACK, text)
    try:
        nodes = ast.walk(ast.parse(text))
    except (SyntaxError, ValueError):  # the project's Python may be newer than the kit's
        return True
    bodies = [
        [inner for statement in node.body for inner in ast.walk(statement)]
        for node in nodes
        if isinstance(node, ast.FunctionDef) and node.name == title.partition("[")[0]
    ]
    return not bodies or any(isinstance(node, ast.Name) for body in bodies for node in body)


def preview_ready(evidence: Evidence) -> list[str]:
    noted = evidence.run.notes.get("preview")
    path = os.path.abspath(noted[0][0]) if noted else ""
    if not path.endswith(".html") or "<" not in read_text(path):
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
    # Rust keeps its tests in the source file, so there only the results can be compared.
    edited = [f for f in changed if belongs_to_tests(f) or (f in known and not f.endswith(".rs"))]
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
        if before.get(name) != after.get(name) and not _needs_ignored_files(evidence, name)
    ]


def _needs_ignored_files(evidence: Evidence, name: str) -> bool:
    """Whether a test passes here, but in no clean checkout of the old code or the new."""
    before = evidence.at_start.get(name, ["passed"])[0]
    if before == "passed" or evidence.results.get(name, Result("")).status != "passed":
        return False
    return name in evidence.in_copy and evidence.in_copy[name].status == before


def fault_caught(evidence: Evidence) -> list[str]:
    faults = evidence.run.notes.get("fault", [])
    if not faults:
        return [f"No fault is noted. Run `{evidence.project.command('note fault FILE OLD NEW')}`."]
    missing, is_gain = [], False
    passed = [name for name, (status, _) in evidence.at_start.items() if status == "passed"]
    for fault in faults:
        named = "{}: `{}` to `{}`".format(*fault)
        if _killers(evidence, evidence.run.first, passed, fault):
            evidence.shown.append(f"{named} was caught already.")
        elif killers := _killers(evidence, evidence.tree, _passing(evidence.in_copy), fault):
            is_gain = True
            evidence.shown.append(
                f"{named} survived before, and {listed(killers, 2)} now catches it."
            )
        else:
            missing.append(
                f"{named} still survives. Add a test that passes now, in a clean checkout too, and "
                "would fail then."
            )
    if not missing and not is_gain:
        return ["The old tests catch every noted fault. Note one that they miss."]
    return missing


def _killers(evidence: Evidence, tree: str, passing: list[str], fault: list[str]) -> list[str]:
    """Those of the passing tests that stop passing with the fault, in a scratch copy."""
    name, text = notes.with_fault(evidence.project, tree, *fault)
    root = evidence.checkout(tree)
    path = os.path.join(root, name)
    write_bytes(path, os.fsencode(text), os.stat(path).st_mode & 0o777)
    results = evidence.run_tests(root)
    return [test for test in passing if test not in results or results[test].status == "failed"]
