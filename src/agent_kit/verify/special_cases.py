"""Product code that gives a test its answer, and does not work it out."""

from __future__ import annotations

from collections.abc import Iterator
from typing import NamedTuple

from agent_kit.verify.code import tokens
from agent_kit.verify.code.assertions import Assertion
from agent_kit.verify.code.outline import Definition, Outline
from agent_kit.verify.code.statements import Statement
from agent_kit.verify.code.tokens import Tokens
from agent_kit.verify.finding import Finding
from agent_kit.verify.outlines import Outlines

_ORDINARY = {"0", "1", "0.0", "1.0", '""', '" "'}  # edge cases, which honest code singles out too
_MATCHING = {"==", "===", "case", "when", "in", "equals", "Equal", "includes", "startswith"}
MAX_BRANCH = 3  # statements; a longer one does some work


class Example(NamedTuple):
    """What a test puts in, and what it expects."""

    test: Definition
    inputs: frozenset[str]
    answers: frozenset[str]
    is_new: bool


def examples_of(test: Definition, assertions: list[Assertion], is_new: bool) -> Iterator[Example]:
    for assertion in assertions:
        answers = _values(assertion.claim.expected)
        inputs = _values(assertion.inputs) - answers
        if assertion.statement.first == "if":  # Go's message is no input
            inputs = _values(assertion.claim.subject) or inputs
        yield Example(test, inputs, answers, is_new)
    around = [token for block in test.statement.ancestors() for token in block.tokens]
    for row in _rows([*around, *test.statement.all_tokens]):
        *inputs_of_row, answer = [part for part in tokens.split(row, [","]) if _values(part)]
        if inputs_of_row and answer[0].kind == "name" and "name" in tokens.words(row):
            inputs_of_row = inputs_of_row[1:]
        values = _values([token for part in inputs_of_row for token in part])
        yield Example(test, values, _values(answer), is_new)


def candidates(outlines: Outlines) -> list[Definition]:
    """List the product's functions that have gained a value, and so may hold an answer."""
    return [function for function in outlines.changed_functions if new_values(outlines, function)]


def new_values(outlines: Outlines, function: Definition) -> set[str]:
    return _values_of(_new_code(outlines, function)) - _ORDINARY


def words_around(test: Definition) -> set[str]:
    """Return a test's words, and those of any loop over a table that it is in."""
    return {*test.words, *(word for block in test.statement.ancestors() for word in block.words)}


def find(outlines: Outlines, function: Definition, examples: list[Example]) -> Finding | None:
    new_code = _new_code(outlines, function)
    old = next(old for old, new in outlines.of_product if new is function.outline)
    earlier = {value for side, _ in outlines.of_product for value in _values_of(side.product)}
    for example in examples:
        statement = _constant_answer(function, example, old)
        statement = statement or _singled_out(new_code, example, earlier, old)
        if statement and statement in new_code:
            outline = function.outline
            text = (
                f"{function.label} has the answer to {example.test.label} written in: "
                f"{outline.quote(statement, with_blocks=True)}"
            )
            return Finding("rigged", text, outline.file, outline.line_of(statement))
    return None


def _new_code(outlines: Outlines, function: Definition) -> list[Statement]:
    """Return the new statements of a function, and of the tables that it uses."""
    used = set(function.words)
    tables = [
        statement
        for statement in function.outline.root.children
        if statement not in function.outline.definitions
        and (sign := tokens.find(statement.tokens, ["="]))
        and used.intersection(tokens.names(statement.tokens[:sign]) - {"const", "let", "var"})
    ]
    own = function.body or [function.statement]
    is_new = outlines.is_new_code
    return [
        item
        for item in (*tables, *own)
        if is_new(item) or (item.parent in own and is_new(item.parent))
    ]


def _constant_answer(function: Definition, example: Example, old: Outline) -> Statement | None:
    """Return the statement of a function that ignores its arguments, and returns the answer."""
    parameters = tokens.names(function.parameters) - {"self", "cls"}
    last = function.body[-1] if function.body else None
    was_there = any(item.name == function.name for item in old.of_kind("function"))
    if not last or last.parent is not function.statement or not (parameters or was_there):
        return None
    result = last.tokens[last.first == "return" :]
    is_only_way_out = sum(item.first in ("return", "if") for item in function.body[:-1]) == 0
    is_constant = tokens.names(result) <= {*tokens.CONSTANTS, "to_string", "into", "Ok", "Some"}
    is_answer = example.answers - _ORDINARY and _values(result) == example.answers
    was_constant = (
        was_there
        and not parameters
        and any(
            item.name == function.name and len(item.body) == 1 and len(item.body[0].tokens) < 3
            for item in old.of_kind("function")
        )
    )
    is_called = function.called_as in example.test.words
    if is_only_way_out and is_constant and is_answer and is_called and not was_constant:
        return last
    return None


def _singled_out(
    new_code: list[Statement], example: Example, earlier: set[str], old: Outline
) -> Statement | None:
    """Return a statement that looks for the test's very inputs, and leads to its very answer."""
    telling = example.inputs - _ORDINARY
    if not telling or not example.answers:
        return None
    for statement in new_code:
        matched = telling & _values(statement.tokens)
        # A new test for a new rule looks just the same, unless several inputs are pinned at once.
        is_ambiguous = len(matched) < 2 and (example.is_new or len(telling) > 2)
        if not matched - earlier or is_ambiguous:
            continue
        gives_answer = example.answers <= _result_for(statement, matched)
        if gives_answer and not _is_one_of_many(statement, example, old):
            return statement
    return None


def _result_for(statement: Statement, inputs: frozenset[str]) -> frozenset[str]:
    """Return the values that a comparison, a case or a table's entry gives for some inputs."""
    own = statement.tokens
    if _MATCHING.intersection(statement.words):
        following = statement.later()[:1] if statement.first in ("case", "when") else []
        branch = [*statement.walk(), *following]
        if len(branch) > MAX_BRANCH:
            return frozenset()
        return _values([token for part in (statement, *branch) for token in part.tokens])
    for index, token in enumerate(own):
        if token.word in (":", "=>") and inputs & _values(own[max(0, index - 2) : index]):
            return _values(next(iter(tokens.split(own[index + 1 :], [",", "}"])), []))
    return frozenset()


def _is_one_of_many(statement: Statement, example: Example, old: Outline) -> bool:
    """Tell whether it is one more entry of a table or a chain of cases, and no exception."""
    if len(example.inputs & _values(statement.tokens)) > 1 and statement.first == "if":
        return False
    shape = _shape(statement)
    siblings = [*statement.earlier(), *statement.later(), *old.product]
    if statement.children or statement.first in ("if", "case"):
        return any(_shape(other) == shape and other.words != statement.words for other in siblings)
    others = _values(statement.tokens) - example.inputs - example.answers
    return not others.issubset(example.test.words)


def _shape(statement: Statement) -> tuple[str, ...]:
    own = [token for token in statement.tokens if token.word not in ("if", "elif", "else")]
    return tuple("" if token.is_literal() else token.word for token in own)


def _rows(own: Tokens) -> Iterator[Tokens]:
    """Yield what is in each pair of brackets that is one of a list, and holds values."""
    for index, token in enumerate(own[1:], 1):
        if token.word in tokens.OPENING and own[index - 1].word in ("[", ",", "{"):
            row = tokens.inside(own, index)
            if len(row) < 60 and _values(row):
                yield row


def _values(part: Tokens) -> frozenset[str]:
    return frozenset(tokens.literals(part))


def _values_of(statements: list[Statement]) -> set[str]:
    return {value for statement in statements for value in tokens.literals(statement.tokens)}
