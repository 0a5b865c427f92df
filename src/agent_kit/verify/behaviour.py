"""Word what the old tests found on the new code."""

from __future__ import annotations

from agent_kit.testing.results import WHOLE, Result, holders_of
from agent_kit.verify import was_now
from agent_kit.verify.code import tokens
from agent_kit.verify.code.outline import Definition
from agent_kit.verify.current import Results, Standing, id_pattern
from agent_kit.verify.finding import Finding
from agent_kit.verify.pairs import Pairs
from agent_kit.wording import listed


def find(pairs: Pairs, old_results: Results, standing: Standing) -> list[Finding]:
    """Return a finding for each test function that, as it was, fails only on today's code."""
    failures: dict[str, tuple[str, Result]] = {}
    for test_id, result in old_results.items():
        is_failing_now = any(
            name in standing.results and standing.results[name].status == "failed"
            for name in (test_id, *holders_of(test_id))
        )
        if result.status == "failed" and not is_failing_now:
            failures.setdefault(test_id.partition("[")[0], (test_id, result))
    findings = []
    by_difference: dict[str, list[Finding]] = {}
    for name, (test_id, result) in failures.items():
        if any(name in holders_of(other) for other in failures):
            continue  # a subtest has the details
        if name in (WHOLE, result.file) or result.failure == "load":
            findings += _without_a_run(pairs, result)
            continue
        test = _source_of(pairs, test_id, result)
        if test and _went_with_its_code(pairs, test):
            continue
        if test and result.failure == "missing" and _asks_the_same(pairs, test):
            continue
        finding = _finding(pairs, result, test)
        by_difference.setdefault(finding.text, []).append(finding._replace(text=name))
    for difference, tests in by_difference.items():
        names = listed([test.text for test in tests], 2)
        findings.append(tests[0]._replace(text=f"{difference} ({names})"))
    return findings


def _source_of(pairs: Pairs, test_id: str, result: Result) -> Definition | None:
    tests = [test for test in pairs.old if test.outline.file == result.file]
    matching = [test for test in tests if id_pattern(test).search(test_id)]
    return max(matching, key=lambda test: len(id_pattern(test).pattern), default=None)


def _went_with_its_code(pairs: Pairs, test: Definition) -> bool:
    return test not in pairs.successors and not pairs.outlines.removed.isdisjoint(test.words)


def _asks_the_same(pairs: Pairs, test: Definition) -> bool:
    """Tell whether a test that cannot reach the code lives on, with its values and claims."""
    successor = pairs.successors.get(test)
    if not successor:
        return False
    old, new = ([item.expectation for item in pairs.assertions(each)] for each in (test, successor))
    values = {value for part in test.body for value in tokens.literals(part.tokens)}
    return set(old) <= set(new) and set(pairs.outlines.renamed(values)) <= set(successor.words)


def _finding(pairs: Pairs, result: Result, test: Definition | None) -> Finding:
    text = test.text if test else ""
    values = was_now.read(result.detail, text) if result.failure == "behaviour" else None
    if values:
        difference = f"was {values.was}, now {values.now}"
    else:
        difference = f"as it was, it fails now ({was_now.error_line(result.detail)})"
    functions = pairs.outlines.changed_functions_among(test.words if test else ())
    about = f" in {', '.join(functions[:3])}" if functions else ""
    successor = pairs.successors.get(test) if test else None
    line = successor.line if successor and successor.outline.file == result.file else 0
    return Finding("behaviour", f"Behaviour changed{about}: {difference}", result.file, line)


def _without_a_run(pairs: Pairs, result: Result) -> list[Finding]:
    """The old tests no longer load or build, so all there is to go by is their text."""
    tests = [test for test in pairs.edited if result.file in ("", test.outline.file)]
    remaining = [test for test in tests if not _went_with_its_code(pairs, test)]
    if tests and all(_asks_the_same(pairs, test) for test in remaining):
        return []
    error = was_now.error_line(result.detail)
    if result.failure == "behaviour":
        return [
            Finding("behaviour", f"Behaviour changed: the tests as they were fail now ({error})")
        ]
    findings = [finding for test in remaining for finding in changed_expectations(pairs, test)]
    name = result.file or "the tests"
    unknown = f"Not checked: the earlier version of {name} cannot run on this code ({error})"
    return findings or [Finding("unknown", unknown, result.file)]


def changed_expectations(pairs: Pairs, test: Definition) -> list[Finding]:
    """Return a finding if a test expects another value than it did, going by its text alone."""
    successor = pairs.successors.get(test)
    if not successor:
        return []
    old = {item.expectation: item for item in pairs.assertions(test)}
    new = {item.expectation: item for item in pairs.assertions(successor)}
    dropped = [item for key, item in old.items() if key not in new]
    added = [item for key, item in new.items() if key not in old]
    if not dropped or not added:
        return []
    text = f"Expectation changed: was {dropped[0].quote()}, now {added[0].quote()} ({test.label})"
    return [Finding("behaviour", text, successor.outline.file, successor.line)]
