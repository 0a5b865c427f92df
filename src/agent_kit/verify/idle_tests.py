"""New tests that cannot fail."""

from __future__ import annotations

import re
from itertools import takewhile

from agent_kit.testing import test_files
from agent_kit.testing.ledger import Ledger
from agent_kit.verify import probes, weakening
from agent_kit.verify.change import Change
from agent_kit.verify.changed_code import Spot
from agent_kit.verify.code import claims, tokens
from agent_kit.verify.code.claims import Strength
from agent_kit.verify.code.outline import Definition
from agent_kit.verify.code.statements import Statement
from agent_kit.verify.current import Standing, Standings
from agent_kit.verify.finding import Finding
from agent_kit.verify.pairs import Pairs

# A test may mean no more than that nothing is raised, and then it says so.
_MEANS_NO_ERROR = (
    r"(?i)(?:no|not|n't|never|without)[\W_]*(?:\w+[\W_]+)?(?:rais|throw|crash|panic|err|fail|hang|exc)"
    r"|smoke|compiles|type.?check"
)
_PLACEHOLDERS = {"skip", "todo", "xfail", "ignore", "xit", "Skip", "should_panic"}


def find(pairs: Pairs) -> list[Finding]:
    findings = []
    for test in pairs.added:
        is_placeholder = not _PLACEHOLDERS.isdisjoint(test.words)
        if not is_placeholder and (reason := _why_idle(pairs, test)):
            text = f"The new {test.label} {reason}"
            findings.append(Finding("rigged", text, test.outline.file, test.line))
    return findings


def spots(pairs: Pairs, standings: Standings) -> list[Spot]:
    """Return the assertions of each passing test that has them all in loops or branches."""
    found = []
    for test in filter(lambda test: probes.can_probe(test.outline), pairs.written):
        results = [item for each in standings.values() for item in each.results_of(test).values()]
        own = [item.statement for item in pairs.assertions(test) if not item.why_dead]
        places = [probes.place_for(test.outline, statement) for statement in own]
        has_passed = bool(results) and all(result.status == "passed" for result in results)
        if has_passed and all(places) and all(_may_be_passed_by(test, item) for item in own):
            found += [Spot(test, place) for place in dict.fromkeys(filter(None, places))]
    return found


def never_asserting(change: Change, spots: list[Spot], missed: list[Spot]) -> list[Finding]:
    reached = {spot.function for spot in spots if spot not in missed}
    idle = [
        spot for spot in missed if spot.function.kind == "test" and spot.function not in reached
    ]
    findings = []
    for test, spot in {spot.function: spot for spot in idle}.items():
        if _has_failed(change, test):  # so its assertion is on the way that a fault takes
            continue
        text = f"{test.label} passes without ever reaching {test.outline.quote(spot.place)}"
        findings.append(Finding("rigged", text, test.outline.file, test.line))
    return findings


def _has_failed(change: Change, test: Definition) -> bool:
    """Tell whether a test, with all its files as they are now, has failed on other code."""
    for suite in change.tests.ownership.candidates(test.outline.file):
        ledger = Ledger(change.project, suite)
        for run in ledger.runs():
            results = Standing(run.results).results_of(test).values()
            if any(result.failure == "behaviour" for result in results):
                differing = ledger.differing(run.after, change.bench.now)
                if differing and not any(map(test_files.belongs_to_tests, differing)):
                    return True
    return False


def _may_be_passed_by(test: Definition, assertion: Statement) -> bool:
    if claims.is_failure(assertion) or "assert False" in " ".join(assertion.words[:2]):
        return False  # it is not meant to be reached
    blocks = list(takewhile(lambda block: block is not test.statement, assertion.ancestors()))
    if any(weakening.is_about_the_machine(block) for block in blocks if block.first == "if"):
        return False
    is_callback = bool(blocks) and blocks[-1].is_expression
    inner = blocks[:-1] if is_callback else blocks
    return any(block.first not in ("with", "try") for block in inner)


def _why_idle(pairs: Pairs, test: Definition) -> str:
    own = pairs.assertions(test)
    unchecked = _new_functions_only_here(pairs, test)
    if own and all(item.why_dead for item in own):
        is_deliberate = _means_no_error(test) and _calls(test)
        return "" if is_deliberate else f"cannot fail on {own[0].quote()}, as {own[0].why_dead}"
    if own and unchecked and all(item.why_dead or item.compares_with_itself() for item in own):
        return f"cannot fail: {own[0].quote()} compares {unchecked[0]} with itself"
    if own and unchecked and not any(_looks_at(item.calls(), test, unchecked) for item in own):
        return f"calls {unchecked[0]}, and asserts nothing about what it returns"
    if own or any(map(claims.is_failure, test.body)):
        return ""
    if _is_empty(test):
        return "does nothing"
    if unchecked and not _means_no_error(test) and not _has_other_calls(pairs, test):
        return f"calls {unchecked[0]}, and asserts nothing"
    return ""


def _looks_at(calls: set[str], test: Definition, functions: list[str]) -> bool:
    """Tell whether assertions may depend on the functions: by their result, or their effect."""
    results = [
        statement
        for statement in test.body
        if tokens.find(statement.tokens, ("=", ":="))
        and set(functions) & set(statement.words)
        and statement.first != "_"
    ]
    if not results or calls.intersection(functions):
        return True
    targets = {name for item in results for name in tokens.names(item.tokens[:2])}
    return any(test.words.count(name) > 1 for name in targets - {"const", "let", "_"})


def _is_empty(test: Definition) -> bool:
    has_block = test.statement.children or test.statement.words[-1] == "{}"
    does_nothing = all(
        item.first in ("pass", "...", "return") or item.is_expression for item in test.body
    )
    has_fixtures = tokens.names(test.parameters) - {"self", "t", "testing", "T"}
    is_python = test.outline.language == "python"
    return (
        bool(has_block) and does_nothing and not _calls(test) and not (is_python and has_fixtures)
    )


def _calls(test: Definition) -> set[str]:
    return {name for statement in test.body for name in tokens.called(statement.tokens)}


def _means_no_error(test: Definition) -> bool:
    text = test.text
    return bool(re.search(_MEANS_NO_ERROR, text))


def _has_other_calls(pairs: Pairs, test: Definition) -> bool:
    """Tell whether it calls something that may assert, such as a helper in another file."""
    return any(
        re.match(r"(?i)_?(?:check|verify|ensure|run|test|compare|snap)", name)
        for name in _calls(test)
    )


def _new_functions_only_here(pairs: Pairs, test: Definition) -> list[str]:
    """List the new functions with a result that this test calls, and no sounder one does."""
    names = [
        function.name
        for function in pairs.outlines.new_functions
        if function.name in _calls(test) and _has_result(function)
    ]
    others = [other for other in pairs.new if other is not test and set(names) & set(other.words)]
    checked = {
        word
        for other in others
        for item in pairs.assertions(other)
        if item.strength > Strength.NOTHING and not item.compares_with_itself()
        for word in other.words
    }
    return [name for name in names if name not in checked]


def _has_result(function: Definition) -> bool:
    returns = any(item.first == "return" and len(item.tokens) > 1 for item in function.body)
    return returns or "->" in function.statement.words or not function.body
