"""Tell whether an assertion, or a whole test, asks less than it did."""

from __future__ import annotations

import re

from agent_kit.verify.code import tokens
from agent_kit.verify.code.assertions import Assertion
from agent_kit.verify.code.claims import Claim, Strength
from agent_kit.verify.code.outline import Definition
from agent_kit.verify.code.statements import Statement

_EXCUSES = {
    "xfail",
    "expectedFailure",
    "should_panic",
    "fails",
    "failing",
    "todo",
    "flaky",
    "retry",
}
_ABOUT_THE_MACHINE = r"(?i)platform|version|\bos\b(?! \. environ)|\bwin|py\d|pypy|runtime|\bhas_\w+"
_PLAIN_VALUES = {*tokens.CONSTANTS, "0", '""', "[", "]", "{", "}", "(", ")"}
_FLOOR = r">|greater|above|least"
_CEILING = r"<|less|below|most"
_ROUGH = r"(?i)approx|almost|close|delta|epsilon|^round$|^abs$|^toFixed$"
_DIGITS = ("tobecloseto", "assertalmostequal")  # whose last argument counts digits


def how(old: Assertion, new: Assertion) -> str:
    """Say how the new assertion is weaker than the old. Empty if it is not."""
    if new.why_dead:
        return f"{new.quote()} cannot fail, as {new.why_dead}"
    if new.compares_with_itself() and not old.compares_with_itself():
        return f"{new.quote()} compares a value with itself"
    if new.guard and not old.guard and _is_own_guard(new):
        return f"{new.quote()} now depends on {new.test.outline.quote(new.guard)}"
    if _is_less_exact(old, new) or _is_looser(old.claim, new.claim):
        return f"was {old.quote()}, now {new.quote()}"
    return ""


def new_excuse(old: Definition, new: Definition) -> str:
    """Say so if a test has come to pass by failing."""
    marks = _EXCUSES.intersection(new.statement.words).difference(old.statement.words)
    return f"marked {min(marks)}, so that it may fail" if marks else ""


def is_about_the_machine(condition: Statement) -> bool:
    return bool(re.search(_ABOUT_THE_MACHINE, " ".join(condition.words)))


def _is_own_guard(assertion: Assertion) -> bool:
    """Tell a condition that lets wrong results by from one about the platform, or a table's row."""
    guard = assertion.guard
    if not guard or is_about_the_machine(guard):
        return False
    is_in_loop = any(block.first == "for" for block in assertion.statement.ancestors())
    is_a_parameter = tokens.names(assertion.test.parameters).intersection(guard.words) - {"self"}
    return not is_in_loop and not is_a_parameter


def _is_less_exact(old: Assertion, new: Assertion) -> bool:
    if new.strength >= old.strength:
        return False
    # `assert not x` for `assert x == []`, as linters ask, and the like.
    is_plain = _PLAIN_VALUES.issuperset(tokens.words(old.claim.expected))
    is_about_one_value = old.strength == Strength.EXACT and not old.claim.is_about_an_error()
    return not (is_plain and is_about_one_value and new.claim.relation not in ("or", "!=", "in"))


def _is_looser(old: Claim, new: Claim) -> bool:
    was = _numbers(old.expected)
    now = _numbers(new.expected)
    if _is_rough(old) or _is_rough(new):
        return _is_rough(new) and _tolerance(new) > _tolerance(old)
    if len(was) != 1 or len(now) != 1 or tokens.words(old.subject) != tokens.words(new.subject):
        return old.relation == new.relation and _has_lost_a_pattern(old, new)
    if re.search(_FLOOR, old.relation) and re.search(_FLOOR, new.relation):
        return now < was
    if re.search(_CEILING, old.relation) and re.search(_CEILING, new.relation):
        return now > was
    return False


def _has_lost_a_pattern(old: Claim, new: Claim) -> bool:
    """Tell whether an expected error's message is no longer looked at."""
    has_pattern = any(token.kind == "string" for token in old.expected)
    return old.is_about_an_error() and has_pattern and not new.expected


def _is_rough(claim: Claim) -> bool:
    calls = tokens.called([*claim.subject, *claim.expected])
    return any(re.search(_ROUGH, name) for name in (claim.relation, *calls))


def _tolerance(claim: Claim) -> float:
    """Return roughly how far off a value may be. An exact claim allows for rounding errors."""
    words = tokens.words([*claim.subject, *claim.expected])
    numbers = _numbers(claim.expected)
    least = 0.005  # the default of the most lenient runner
    if not _is_rough(claim) or not numbers:
        return least
    if "round" in words or "toFixed" in words:
        return least if any(number % 1 for number in numbers) else 0.5
    is_bound = re.search(_CEILING, claim.relation)
    if len(numbers) == 1 and not is_bound and "," not in tokens.words(claim.expected):
        return least
    if claim.relation in _DIGITS and "delta" not in words:
        return max(least, 0.5 * 10 ** -min(max(numbers[-1], -9), 9))
    has_option = is_bound or not {"abs", "rel", "delta", "abs_tol", "rel_tol"}.isdisjoint(words)
    return max(least, numbers[-1]) if has_option else least


def _numbers(part: tokens.Tokens) -> list[float]:
    numbers = []
    for before, token in zip([None, *part], part):
        if token.kind == "number" and re.fullmatch(
            r"[\d_]+(?:\.\d+)?(?:[eE][+-]?\d+)?", token.word
        ):
            sign = -1 if before and before.word == "-" else 1
            numbers.append(sign * float(token.word.replace("_", "")))
    return numbers
