"""Group tokens into a tree of statements, by indentation or by braces."""

from __future__ import annotations

from collections.abc import Iterator
from functools import cached_property

from agent_kit.verify.code import tokens
from agent_kit.verify.code.tokens import CLOSING, OPENING, Token

MAX_CHARACTERS = 1_000_000  # a longer file is generated, and is read as empty
MAX_DEPTH = 60  # of blocks; any that are deeper are read as plain brackets
INDENTED = ("python", "ruby")
CONTINUING = ("else", "elif", "elsif", "elseif", "except", "catch", "rescue", "finally", "ensure")
_PYTHON_HEADINGS = {*CONTINUING, "if", "for", "while", "try", "with", "def", "class"}
_ENDS_AT_SEMICOLON = ("rust", "php", "dotnet", "c")
_RUST_BLOCKS = {"fn", "if", "else", "for", "while", "loop", "mod", "impl", "trait", "unsafe"}
_BEFORE_BLOCK = ("=>", "->", ")", "else", "try", "catch", "do", "finally")
_BEFORE_VALUE = (":", "|", "&", "<", ",", "?", "=", ":=", "struct", "interface", "return", *OPENING)
_CAN_END_LINE = (*CLOSING, "++", "--", "{}")
_CAN_START_LINE = ("@", "!", "++", "--", "#", "[", "(", "*")


class Statement:
    """A simple statement, or the heading of a block with its decorators.

    A block inside brackets, such as a callback, is a child of the statement that holds it.
    """

    def __init__(self, parent: Statement | None) -> None:
        self.parent = parent
        self.tokens: list[Token] = []  # less those of its blocks
        self.children: list[Statement] = []
        self.is_expression = False  # it is such a block
        self.end = 0  # with its blocks

    @property
    def start(self) -> int:
        return self.tokens[0].start

    @property
    def first(self) -> str:
        return self.tokens[0].word if self.tokens else ""

    @cached_property
    def words(self) -> tuple[str, ...]:
        return tokens.words(self.tokens)

    @cached_property
    def all_tokens(self) -> list[Token]:
        """Its own tokens and those of its blocks, in order."""
        inner = [token for child in self.children for token in child.all_tokens]
        return sorted({*self.tokens, *inner}, key=lambda token: token.start)

    def add(self, token: Token) -> None:
        self.tokens.append(token)
        self.reach(token.end)

    def reach(self, end: int) -> None:
        for statement in (self, *self.ancestors()):
            statement.end = end

    def ancestors(self) -> Iterator[Statement]:
        """Yield the blocks that it is in, innermost first."""
        if self.parent:
            yield self.parent
            yield from self.parent.ancestors()

    def walk(self) -> Iterator[Statement]:
        """Yield every statement inside it, in order."""
        for child in self.children:
            yield child
            yield from child.walk()

    def earlier(self) -> list[Statement]:
        """List the statements before it in its block."""
        siblings = self.parent.children if self.parent else [self]
        return siblings[: siblings.index(self)]

    def later(self) -> list[Statement]:
        siblings = self.parent.children if self.parent else [self]
        return siblings[siblings.index(self) + 1 :]

    def is_text(self) -> bool:
        """Tell whether it is only a string, as a docstring is."""
        return all(token.kind == "string" for token in self.tokens)


def read(text: str, language: str) -> Statement:
    """Return a statement with no tokens, which holds those of a file."""
    file = Statement(None)
    if len(text) > MAX_CHARACTERS:
        return file
    if language in INDENTED:
        _read_indented(file, text, language)
    else:
        _BraceReader(text, language).read_block(file, 0)
    return file


def _read_indented(file: Statement, text: str, language: str) -> None:
    open_blocks = [(-1, file)]
    for line in _logical_lines(text, language):
        indent = line[0].start - text.rfind("\n", 0, line[0].start)
        latest = open_blocks[-1][1]
        if language == "python" and latest.first == "@" and latest.tokens[-1].word != ":":
            statement = latest  # which so far is only decorators
        else:
            while open_blocks[-1][0] >= indent or len(open_blocks) > MAX_DEPTH:
                statement = open_blocks.pop()[1]
            if line[0].word == "end" and language == "ruby":
                statement.reach(line[-1].end)
                continue
            statement = _add_child(open_blocks[-1][1])
            open_blocks.append((indent, statement))
        colon = tokens.find(line, [":"])
        has_inline_body = language == "python" and line[0].word in _PYTHON_HEADINGS
        cut = colon + 1 if colon and has_inline_body else len(line)
        for token in line[:cut]:
            statement.add(token)
        if line[cut:]:
            body = _add_child(statement)
            for token in line[cut:]:
                body.add(token)


def _logical_lines(text: str, language: str) -> Iterator[list[Token]]:
    line: list[Token] = []
    depth = 0
    is_joined = False
    for token in tokens.read(text, language):
        if line and not depth and not is_joined and "\n" in text[line[-1].end : token.start]:
            goes_on = line[-1].word in (",", ".", "=", "&&", "||", "+") or token.word == "."
            if language == "python" or not goes_on:
                yield line
                line = []
        is_joined = token.word == "\\"
        if not is_joined:
            line.append(token)
        depth = max(0, depth + (token.word in OPENING) - (token.word in CLOSING))
    if line:
        yield line


def _add_child(parent: Statement) -> Statement:
    child = Statement(parent)
    parent.children.append(child)
    return child


class _BraceReader:
    def __init__(self, text: str, language: str) -> None:
        self.text = text
        self.language = language
        self.tokens = iter(tokens.read(text, language))

    def read_block(self, block: Statement, level: int) -> None:
        """Read statements up to the brace that closes a block."""
        statement: Statement | None = None
        # For the statement and each bracket that is open in it, where the latest part began.
        parts = [0]
        for token in self.tokens:
            is_outside = len(parts) == 1
            if token.word == "}" and is_outside and block.parent:
                block.reach(token.end)
                return
            if statement and is_outside and self._ends_before(statement, token):
                statement = None
            if token.word == ";" and is_outside and not self._is_go_heading(statement):
                if statement:
                    statement.reach(token.end)
                statement = None
                continue
            if not statement:
                statement = _add_child(block)
                parts = [0]
            part = statement.tokens[parts[-1] :]
            if token.word == "{" and level < MAX_DEPTH and self._opens_block(part, token):
                self._read_inner(statement, token, [] if is_outside else part, level)
                continue
            statement.add(token)
            if token.word in OPENING:
                parts.append(len(statement.tokens))
            elif token.word in CLOSING and not is_outside:
                parts.pop()
            elif token.word == "," and not is_outside:
                parts[-1] = len(statement.tokens)

    def _read_inner(
        self, statement: Statement, brace: Token, heading: list[Token], level: int
    ) -> None:
        """Read a block. It has a heading of its own if it is inside brackets."""
        statement.add(brace._replace(word="{}"))
        block = statement
        if heading:
            block = _add_child(statement)
            block.tokens = heading
            block.is_expression = True
        self.read_block(block, level + 1)

    def _is_go_heading(self, statement: Statement | None) -> bool:
        headings = ("if", "else", "for", "switch")
        return self.language == "go" and statement is not None and statement.first in headings

    def _ends_before(self, statement: Statement, token: Token) -> bool:
        last = statement.tokens[-1]
        if last.word == "{}":
            is_do_while = statement.first == "do" and token.word == "while"
            return token.word not in (".", ",", ";", "?", "(") and not is_do_while
        if last.word == ":" and statement.first in ("case", "default"):
            return True
        if self.language in _ENDS_AT_SEMICOLON or "\n" not in self.text[last.end : token.start]:
            return False
        if statement.first == "@" and self.language == "jvm":
            return False
        can_end = last.kind != "symbol" or last.word in _CAN_END_LINE
        can_start = token.kind != "symbol" or token.word in _CAN_START_LINE
        return can_end and can_start and not _lacks_body(statement)

    def _opens_block(self, part: list[Token], brace: Token) -> bool:
        """Tell a block from a value, by what comes before its brace."""
        if not part:
            return False
        last = part[-1].word
        if self.language == "go":  # gofmt puts no space before a value's brace
            return last not in _BEFORE_VALUE and part[-1].end < brace.start
        outside = [token.word for _, token in tokens.outside_brackets(part)]
        if self.language == "rust":
            has_keyword = not _RUST_BLOCKS.isdisjoint(outside) and "match" not in outside
            return has_keyword or last in ("|", "||", "=>", "move")
        if last in _BEFORE_BLOCK or "class" in outside or outside[0] == "namespace":
            return True
        has_return_type = "(" in outside and (":" in outside or "throws" in outside)
        return has_return_type and last not in _BEFORE_VALUE and "?" not in outside


def _lacks_body(statement: Statement) -> bool:
    """Tell whether it is a heading such as `if (x)`, whose body follows without braces."""
    outside = [token.word for _, token in tokens.outside_brackets(statement.tokens)]
    if outside[0] == "else":
        outside = outside[1:]
    return not outside or outside in (["if", "("], ["for", "("], ["while", "("])
