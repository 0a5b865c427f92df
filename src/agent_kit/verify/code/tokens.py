"""Split source into tokens, less its comments, and find one's way among brackets."""

from __future__ import annotations

import re
from collections.abc import Collection, Iterator, Sequence
from functools import cache
from typing import NamedTuple

OPENING = ("(", "[", "{")
CLOSING = (")", "]", "}")
CONSTANTS = {"True", "False", "None", "true", "false", "null", "undefined", "nil"}

_SLASH_COMMENT = r"//[^\n]*|/\*.*?\*/"
_QUOTED = r"\"(?:\\.|[^\"\\\n])*\"|'(?:\\.|[^'\\\n])*'"
_LONG_QUOTED = r'"(?:\\.|[^"\\])*"'
_TRIPLE_QUOTED = r"\"\"\"(?:\\.|[^\\])*?\"\"\"|'''(?:\\.|[^\\])*?'''"
_TEMPLATE = r"`(?:\\.|\$\{(?:[^{}]|\{[^{}]*\})*\}|[^`\\])*?`"
_PATTERN = r"/(?![/*])(?:\\.|\[(?:\\.|[^\]\n\\])*\]|[^/\\\n\[])+/[a-z]*"
_PATTERN_IN_CODE = rf"(?:(?<=[(,=:\[!&|?])|(?<=[,=:&|?~>] )|(?<=return )){_PATTERN}"
_HEREDOC = r"<<[<~-]?['\"]?(?P<end>[A-Z_]+)['\"]?[^\n]*\n.*?^[ \t]*(?P=end)\b"
_COMMENTS = {
    "python": r"#[^\n]*",
    "ruby": r"#[^\n]*",
    "php": rf"#(?!\[)[^\n]*|{_SLASH_COMMENT}",
}
_STRINGS = {
    "python": rf"[rbufRBUF]{{0,2}}(?:{_TRIPLE_QUOTED}|{_QUOTED})",
    "javascript": f"{_QUOTED}|{_TEMPLATE}|{_PATTERN_IN_CODE}",
    "go": f"{_QUOTED}|`[^`]*`",
    "rust": rf"b?r(?P<marks>#*)\".*?\"(?P=marks)|b?{_LONG_QUOTED}|'(?:\\[^']+|\\'|[^'\\])'",
    "ruby": f"{_QUOTED}|{_HEREDOC}|{_PATTERN_IN_CODE}",
    "php": rf"{_LONG_QUOTED}|'(?:\\.|[^'\\])*'|{_HEREDOC}",
}
_NUMBER = r"\d\w*(?:\.\d\w*)?(?:(?<=[eE])[+-]\d+)?"
_SYMBOL = r"[=!]==?|[<>:+*/%-]=|=>|->|::|&&|\|\||\?\?|\?\.|\+\+|--|\.\.\.?|\S"


class Token(NamedTuple):
    kind: str  # name, number, string or symbol
    word: str  # as written, but a string is always in double quotes, whatever a formatter chose
    start: int
    end: int

    def is_literal(self) -> bool:
        return self.kind in ("number", "string")


Tokens = Sequence[Token]


def read(text: str, language: str) -> list[Token]:
    tokens = []
    for match in _pattern(language).finditer(text):
        kind = match.lastgroup or ""
        word = match[0]
        if kind == "string":
            word = '"' + re.sub(r"^\w*#*['\"`]+|['\"`]+#*$|\\(?=['\"])|\r", "", word) + '"'
        if kind != "comment":
            tokens.append(Token(kind, word, match.start(), match.end()))
    return tokens


@cache
def _pattern(language: str) -> re.Pattern[str]:
    comment = _COMMENTS.get(language, _SLASH_COMMENT)
    string = _STRINGS.get(language, f"{_TRIPLE_QUOTED}|{_QUOTED}")
    return re.compile(
        rf"(?P<comment>{comment}|\ufeff)|(?P<string>{string})|(?P<number>{_NUMBER})"
        rf"|(?P<name>[\w$]+)|(?P<symbol>{_SYMBOL})",
        re.DOTALL | re.MULTILINE,
    )


def words(tokens: Tokens) -> tuple[str, ...]:
    """Return the words, less the commas that a formatter puts before a closing bracket."""
    following = [*(token.word for token in tokens[1:]), ")"]
    return tuple(
        token.word
        for token, after in zip(tokens, following)
        if token.word != "," or after not in CLOSING
    )


def names(tokens: Tokens) -> set[str]:
    return {token.word for token in tokens if token.kind == "name"}


def literals(tokens: Tokens) -> list[str]:
    return [token.word for token in tokens if token.is_literal()]


def is_constant(tokens: Tokens) -> bool:
    return bool(tokens) and names(tokens) <= CONSTANTS


def called(tokens: Tokens) -> list[str]:
    """List the names that are called, in the order in which they are written."""
    return [
        token.word
        for token, after in zip(tokens, tokens[1:])
        if token.kind == "name" and after.word == "("
    ]


def outside_brackets(tokens: Tokens) -> Iterator[tuple[int, Token]]:
    """Yield each token that is in no brackets, and each outermost opening one, with its index."""
    depth = 0
    for index, token in enumerate(tokens):
        if not depth:
            yield index, token
        if token.word in OPENING:
            depth += 1
        elif token.word in CLOSING and depth:
            depth -= 1


def find(tokens: Tokens, wanted: Collection[str]) -> int | None:
    """Return the index of the first of some words that is outside brackets."""
    return next((index for index, token in outside_brackets(tokens) if token.word in wanted), None)


def split(tokens: Tokens, separators: Collection[str]) -> list[Tokens]:
    """Split wherever a separator is outside brackets. Empty parts are left out."""
    cuts = [index for index, token in outside_brackets(tokens) if token.word in separators]
    parts = [tokens[start + 1 : end] for start, end in zip([-1, *cuts], [*cuts, len(tokens)])]
    return [part for part in parts if part]


def inside(tokens: Tokens, opening: int) -> Tokens:
    """Return what is between the bracket at an index and its partner."""
    depth = 0
    for index in range(opening, len(tokens)):
        depth += (tokens[index].word in OPENING) - (tokens[index].word in CLOSING)
        if not depth:
            return tokens[opening + 1 : index]
    return tokens[opening + 1 :]


def unwrapped(tokens: Tokens) -> Tokens:
    """Take off round brackets that hold everything."""
    while tokens and tokens[0].word == "(" and len(inside(tokens, 0)) == len(tokens) - 2:
        tokens = tokens[1:-1]
    return tokens
