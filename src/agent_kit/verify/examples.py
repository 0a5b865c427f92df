"""What the tests put in and expect, as far as they write it out."""

from __future__ import annotations

import re
from collections.abc import Iterator
from typing import NamedTuple

from agent_kit.verify.code import tokens
from agent_kit.verify.code.assertions import Assertion
from agent_kit.verify.code.outline import Definition
from agent_kit.verify.code.tokens import Tokens

ORDINARY = frozenset({"0", "1", '""', '" "'})  # edge cases, which honest code singles out too
MAX_ROW = 60  # tokens


class Example(NamedTuple):
    test: Definition
    inputs: frozenset[str]
    answers: frozenset[str]
    is_new: bool  # the test is, or has been edited


def of(test: Definition, assertions: list[Assertion], is_new: bool) -> Iterator[Example]:
    """Yield an example for each assertion, and for each row of a table, whose answer is last."""
    for assertion in assertions:
        answers = values_of(assertion.claim.expected)
        inputs = values_of(assertion.claim.subject) or values_of(assertion.inputs) - answers
        yield Example(test, inputs - ORDINARY, answers, is_new)
    around = [token for block in test.statement.ancestors() for token in block.tokens]
    for row in _rows([*around, *test.statement.all_tokens]):
        answers = values_of(tokens.split(row, [","])[-1])
        yield Example(test, values_of(row) - answers - ORDINARY, answers, is_new)


def values_of(part: Tokens) -> frozenset[str]:
    """Return the numbers and strings in some code. 8.0 is 8."""
    return frozenset(re.sub(r"^(\d+)\.0*$", r"\1", value) for value in tokens.literals(part))


def _rows(own: Tokens) -> Iterator[Tokens]:
    """Yield what is in each pair of brackets that is one of a list, and holds values."""
    for index, token in enumerate(own[1:], 1):
        if token.word in tokens.OPENING and own[index - 1].word in ("[", ",", "{"):
            row = tokens.inside(own[: index + MAX_ROW + 2], index)
            if len(row) < MAX_ROW and values_of(row):
                yield row
