"""Put one JavaScript assertion into words: node's `assert`, or `expect` from Jest or Chai."""

from __future__ import annotations

import re

from agent_kit.workflow.answers.check import as_written, expectation
from agent_kit.workflow.answers.javascript_syntax import match_outline, split

_METHODS = {
    "equals": "equal strictequal deepequal deepstrictequal be eql",
    "above": "begreaterthan above",
    "at least": "begreaterthanorequal least",
    "below": "belessthan below",
    "at most": "belessthanorequal most",
    "about": "becloseto",
    "contains": "contain containequal include matchobject",
    "matches": "match",
    "length": "havelength lengthof",
}
_RELATIONS = {method: name for name, methods in _METHODS.items() for method in methods.split()}
_OPERATORS = {"===": "equals", ">=": "at least", "<=": "at most", ">": "above", "<": "below"}
_ASSERT = r"(?:await |return )?(?:t\.)?assert(?:\.strict)?\.?(\w*)\((_*)\)"
_EXPECT = r"(?:await |return )?expect\((_*)\)((?:\.\w+)*)\.(\w+)\((_*)\)"
_CHAIN_WORDS = {"", "to", "be", "deep", "have", "at", "not", "resolves"}


def describe(statement: str) -> str:
    """Return what a statement expects. Empty if it is no assertion."""
    answer = ""
    if call := match_outline(_ASSERT, statement):
        answer = _assert(call[0].lower(), split(call[1]))
    elif call := match_outline(_EXPECT, statement):
        subject, chain, matcher, expected = call
        answer = _expect(subject, set(chain.split(".")), matcher.lower(), expected)
    if not answer and re.search(r"\b(?:assert|expect|should)\b", statement):
        return as_written(statement)
    return answer


def _assert(method: str, arguments: list[str]) -> str:
    if not arguments:
        return ""
    subject, *rest = arguments
    if method in ("", "ok"):
        return _condition(subject)
    if method in ("throws", "rejects"):
        return _error(subject, ", ".join(rest), negated=False)
    positive = re.sub(r"^(?:doesnot|not)", "", method)
    if positive in _RELATIONS and rest:
        return expectation(subject, _RELATIONS[positive], rest[0], negated=positive != method)
    return ""


def _condition(code: str) -> str:
    sides = match_outline(r"([^&|?=<>!]+) (===|>=|<=|>|<) ([^&|?=<>]+)", code)
    if not sides:
        return expectation(code, "true")
    subject, operator, expected = sides
    return expectation(subject, _OPERATORS[operator], expected)


def _expect(subject: str, chain: set[str], matcher: str, expected: str) -> str:
    negated = "not" in chain
    matcher = matcher.removeprefix("to")
    if matcher in ("throw", "throwerror"):
        return _error(subject, expected, negated=negated)
    if not chain <= _CHAIN_WORDS:
        return ""
    if matcher in ("betruthy", "befalsy"):
        return expectation(subject, "true", negated=negated != (matcher == "befalsy"))
    if matcher in ("benull", "beundefined"):
        return expectation(subject, "equals", matcher.removeprefix("be"), negated=negated)
    if matcher in _RELATIONS:
        return expectation(subject, _RELATIONS[matcher], expected, negated=negated)
    return ""


def _error(action: str, error: str, *, negated: bool) -> str:
    subject = re.sub(r"^(?:async )?\(\) => ", "", action)
    return expectation(subject, "raises", f"({error})" if error else "", negated=negated)
