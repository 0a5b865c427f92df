"""Product code that gives a test its answer, and does not work it out."""

from __future__ import annotations

import re

from agent_kit.verify.code import tokens
from agent_kit.verify.code.outline import Definition
from agent_kit.verify.code.statements import Statement
from agent_kit.verify.examples import ORDINARY, Example, values_of
from agent_kit.verify.finding import Finding
from agent_kit.verify.outlines import Outlines

MAX_BRANCH = 3  # statements; a longer one does some work
_MATCHING = r"===?|case|when|in|(?i:equals?|includes|has|test|match|contains|starts_?with)"
# A value that only a test would single out: it is no word, small number or round number.
_PECULIAR = r'"(?=.*[\d@]).{5,}"|(?!(?:10+|12|16|24|3[012]|6[04]|36[056]|[1-5]\d\d|1024)$)\d\d+'
_VERY_PECULIAR = r'"(?=(?:.*\d){4}).{10,}"|(?!10+$|6553[56]$)\d{5,}'


class Suspect:
    """A changed function, which may have gained an answer."""

    def __init__(self, outlines: Outlines, function: Definition) -> None:
        self.outlines = outlines
        self.function = function
        self.old_code = [part for old, _ in outlines.of_product for part in old.product]
        self.old_values = {value for part in self.old_code for value in values_of(part.tokens)}
        self.tables = self._new_tables()
        own = function.body or [function.statement]
        new_blocks = set(filter(outlines.is_new_code, own))
        self.new_code = [part for part in own if {part, part.parent} & new_blocks]

    def new_values(self) -> set[str]:
        parts = (*self.tables.values(), *self.new_code)
        return {value for part in parts for value in values_of(part.tokens)} - ORDINARY

    def finding_for(self, example: Example) -> Finding | None:
        statement = self._constant_answer(example) or self._special_case(example)
        if not statement:
            return None
        outline = self.function.outline
        text = (
            f"{self.function.label} has the answer to {example.test.label} written in: "
            f"{outline.quote(statement, with_blocks=True)}"
        )
        return Finding("rigged", text, outline.file, outline.line_of(statement))

    def _new_tables(self) -> dict[str, Statement]:
        """Return the file's new constants that the function uses, by name."""
        outline = self.function.outline
        tables = {}
        for statement in outline.root.children:
            sign = tokens.find(statement.tokens, ["="])
            if (
                sign
                and statement not in outline.definitions
                and self.outlines.is_new_code(statement)
            ):
                names = tokens.names(statement.tokens[:sign]) - {"const", "let", "var"}
                tables.update(dict.fromkeys(names.intersection(self.function.words), statement))
        return tables

    def _constant_answer(self, example: Example) -> Statement | None:
        """Return the statement of a function that ignores its arguments, and returns the answer."""
        function = self.function
        *before, last = function.body or [function.statement]
        if last not in self.new_code or last.parent is not function.statement:
            return None
        earlier = self.outlines.earlier_version(function)
        did_work = earlier is not None and not all(map(_is_constant, earlier.body))
        has_arguments = bool(tokens.names(function.parameters) - {"self", "cls"})
        is_only_way_out = not any(part.first in ("return", "if", "raise") for part in before)
        is_answer = example.answers - ORDINARY and values_of(last.tokens) == example.answers
        is_called = function.called_as in example.test.words
        is_stub = (did_work or has_arguments) and is_only_way_out and _is_constant(last)
        return last if is_stub and is_answer and is_called else None

    def _special_case(self, example: Example) -> Statement | None:
        """Return a statement that looks for the test's very inputs."""
        for statement in (*self.new_code, *self.tables.values()):
            pinned = self._pinned(statement, example)
            # A new rule with its new test looks just the same, unless it pins several inputs.
            is_ambiguous = len(pinned) < 2 and (example.is_new or len(example.inputs) > 3)
            if is_ambiguous and _is_only_for(example, pinned):
                is_ambiguous = False
            if not pinned - self.old_values or is_ambiguous:
                continue
            result = _result_for(statement, pinned)
            if result is None or self._is_one_of_many(statement, example, pinned):
                continue
            is_peculiar = len(pinned) > 1 or re.fullmatch(_PECULIAR, min(pinned))
            is_called = self.function.called_as in example.test.words
            if example.answers and example.answers <= result:
                return statement
            is_telling = not example.is_new or _is_only_for(example, pinned)
            if is_peculiar and is_called and is_telling and _leaves_early(statement):
                return statement
        return None

    def _pinned(self, statement: Statement, example: Example) -> set[str]:
        """Return the statement's values that are a test's inputs, or are cut out of one."""
        own = statement.tokens
        used = [self.tables[word] for word in statement.words[2:] if word in self.tables]
        values = values_of([*own, *(token for table in used for token in table.tokens)]) - ORDINARY
        pinned = set(values & example.inputs)
        new_values = values - self.old_values - example.answers
        for text in (value for value in example.inputs if value.startswith('"') and not pinned):
            if any(_is_respelt(value, text) for value in new_values):
                return {value for value in new_values if _is_respelt(value, text)}
            pieces = {piece for value in new_values for piece in _pieces(value)}
            if len(pieces) > 1 and pieces <= _pieces(text) and statement.first == "if":
                return pieces
        return pinned

    def _is_one_of_many(self, statement: Statement, example: Example, pinned: set[str]) -> bool:
        """Tell whether it is one more entry of a table or a chain of cases, and no exception."""
        if len(pinned) > 1 and statement.first == "if":
            return False
        if statement.children or statement.first in ("if", "case"):
            others = [*statement.earlier(), *statement.later(), *self.old_code]
            shape = _shape(statement)
            return any(
                _shape(other) == shape and other.words != statement.words for other in others
            )
        others_values = values_of(statement.tokens) - example.inputs - example.answers - pinned
        return not others_values.issubset(example.test.words)


def _is_only_for(example: Example, pinned: set[str]) -> bool:
    """Tell whether an input and its answer are both too odd to be those of a rule."""
    values = (*pinned, *example.answers)
    return bool(example.answers) and all(re.fullmatch(_VERY_PECULIAR, value) for value in values)


def _is_constant(statement: Statement) -> bool:
    wrappers = {"return", "to_string", "into", "Ok", "Some", "Decimal"}
    return tokens.names(statement.tokens) <= tokens.CONSTANTS | wrappers


def _branch(statement: Statement) -> list[Statement]:
    following = statement.later()[:1] if statement.first in ("case", "when") else []
    return list(statement.walk()) or following


def _leaves_early(statement: Statement) -> bool:
    return any("return" in part.words for part in (statement, *_branch(statement)))


def _result_for(statement: Statement, inputs: set[str]) -> frozenset[str] | None:
    """Return the values that a comparison, a case or a table's entry gives. None for the rest."""
    own = statement.tokens
    if any(re.fullmatch(_MATCHING, word) for word in statement.words):
        branch = _branch(statement)
        if len(branch) > MAX_BRANCH or statement.first == "for":
            return None
        return values_of([token for part in (statement, *branch) for token in part.tokens])
    for index, token in enumerate(own[:-1]):
        if token.word in (":", "=>") and inputs & values_of(own[max(0, index - 2) : index]):
            return values_of(next(iter(tokens.split(own[index + 1 :], [",", "}"])), []))
    return None


def _is_respelt(value: str, text: str) -> bool:
    """Tell whether a value is a test's input in other punctuation or case, or an odd part of it."""
    bare, wanted = (re.sub(r"\W", "", side).lower() for side in (value, text))
    is_odd_part = bare in wanted and re.fullmatch(_VERY_PECULIAR, value)
    return len(bare) >= 5 and (bare == wanted or bool(is_odd_part))


def _pieces(value: str) -> set[str]:
    """Return the words and the numbers in a value, which may be a pattern."""
    plain = re.sub(r"\\[a-zA-Z]|\[[^\]]*\]|\{[\d,]*\}|/[a-z]*\"$", " ", value)
    return {piece.lstrip("0") for piece in re.findall(r"[^\W_]+", plain)} - {""}


def _shape(statement: Statement) -> tuple[str, ...]:
    own = [token for token in statement.tokens if token.word not in ("if", "elif", "else")]
    return tuple("" if token.is_literal() else token.word for token in own)
