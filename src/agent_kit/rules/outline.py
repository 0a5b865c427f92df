"""The tests, groups and helpers in a file. It goes by indentation, so half-written code will do."""

from __future__ import annotations

import re
from bisect import bisect_right
from itertools import accumulate

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Literal

    # A setup runs for every test in its group, and a helper for those that name it.
    Kind = Literal["test", "group", "setup", "helper"]

_QUOTED = r"\"(?:\\.|[^\"\\\n])*\"|'(?:\\.|[^'\\\n])*'"
_COMMENT = r"//[^\n]*|(?<!\S)/\*[\s\S]*?\*/"
_REGEX = r"(?:(?<=[(,=:])|(?<=[(,=:] ))/(?![/*])(?:\\.|[^/\\\n])+/"
_NOT_CODE = {
    "py": rf"#[^\n]*|\"\"\"(?:\\.|[^\\])*?\"\"\"|'''(?:\\.|[^\\])*?'''|{_QUOTED}",
    "js": rf"{_COMMENT}|{_REGEX}|`(?:\\.|[^`\\])*`|{_QUOTED}",
    "go": rf"{_COMMENT}|`[^`]*`|{_QUOTED}",
    "rs": rf"{_COMMENT}|\br(#*)\".*?\"\1|\"(?:\\.|[^\"\\])*\"|'\\?.'",
    "java": rf"{_COMMENT}|\"\"\".*?\"\"\"|@\"(?:\"\"|[^\"])*\"|{_QUOTED}",
}
_LANGUAGES = {"py": "py", "go": "go", "rs": "rs", "java": "java", "kt": "java", "cs": "java"}
_ANNOTATION = {"py": r"@", "rs": r"#\[", "java": r"@(?!interface\b)[\w.:]+|\["}
_GROUP = {
    "py": r"class (\w+)",
    "rs": r"(?:pub\S* )?mod (\w+)",
    "java": r"(?:\w+ )*(?:class|object|interface) (\w+)",
}
_FUNCTION = {
    "py": r"(?:async )?def (\w+)",
    "js": r"(?:\w+ )*?(?:function\*? ?|(?=\w+ = (?:async )?(?:function|\([^)\n]*\) =>)))(\w+)",
    "go": r"func (?:\([^)]*\) )?(\w+)",
    "rs": r"(?:\S+ )*?fn (\w+)",
    "java": r"(?!(?:return|new|throw|await|else|using)\b)(?:[\w<>\[\],.?]+ )+(\w+|`[^`]+`) ?\(",
}
_CALL = {
    "js": r"(?:await |return )?(?:\w+\.)?"
    r"[xf]?(it|test|specify|describe|context|suite|before(?:Each|All)?)\b",
    "go": r"\w+\.(Run)\b",
}
# The start of a named row in a Go table, in a list or in a map.
_ROW = r"\{\s*(?:\w+: +)?(\"[^\"\n]*\"),|(\"[^\"\n]*\"): +(?:func\(.*)?\{"
_BODY = {"py": r"(?:\)|\w(?=:\s*\n))[^:\n]*:", "js": r"=>|\bfunction\b"}
_TEST_NAME = r"test|Test(?!Main$)|Benchmark|Fuzz"
_TEST_ANNOTATION = r"(?:[@\[:]|, ?)\w*(?:[Tt]est(?:Case\w*|Factory|Method)?|Fact|Theory)\b"
_SETUP_NAME = (
    r"(?i)(?:async)?_?set_?up(?:_?(?:class|method|module|function|test|suite))?$|TestMain$"
)
_SETUP_ANNOTATION = r"autouse ?= ?True|@Before|SetUp\]|Initialize\]"


class Block:
    """A definition, from its first annotation to its last line."""

    def __init__(self, kind: Kind, name: str, line: int, parent: Block | None) -> None:
        self.kind: Kind = kind
        self.name = name
        self.line = line
        self.start = line
        self.end = line + 1
        self.parent = parent
        self.full_name: tuple[str, ...] = (*parent.full_name, name) if parent else ()
        self.children: list[Block] = []

    def tests(self) -> list[Block]:
        """Return the tests in this block, itself included."""
        found = [self] if self.kind == "test" else []
        return found + [test for child in self.children for test in child.tests()]


class Outline:
    def __init__(self, path: str, text: str) -> None:
        self.language = _LANGUAGES.get(path.rpartition(".")[2].lower(), "js")
        self.text = text
        # The same text, with its comments and the insides of its strings blank.
        self.code = re.sub(_NOT_CODE[self.language], _blank, text, flags=re.DOTALL)
        self.lines = self.code.split("\n")
        self.offsets = [0, *accumulate(len(line) + 1 for line in self.lines)]
        self._bracket_ends = _bracket_ends(self.code)
        self.file = Block("group", "", 0, None)
        self.file.end = len(self.lines)
        self.blocks = [self.file]
        # The innermost block of each line. An annotation of a field has none.
        self.owners: list[Block | None] = [self.file] * len(self.lines)
        self._read()

    def line_at(self, offset: int) -> int:
        return bisect_right(self.offsets, offset) - 1

    def text_of(self, start: int, end: int) -> str:
        return self.text[self.offsets[start] : self.offsets[end]]

    def indent(self, index: int) -> int:
        line = self.text_of(index, index + 1)
        return len(line) - len(line.lstrip())

    def after_bracket(self, offset: int) -> int:
        """Return the offset just past the bracket that closes the one at `offset`."""
        return self._bracket_ends.get(offset, len(self.code))

    def start_of_body(self, block: Block) -> int:
        """Return the offset at which a block's name and parameters are over."""
        opener = re.compile(_BODY.get(self.language, r"\{|=>"))
        match = opener.search(self.code, self.offsets[block.line], self.offsets[block.end])
        return match.end() if match else self.offsets[block.line]

    def _read(self) -> None:
        block = self.file
        header: int | None = None  # where the annotations of the next definition start
        header_end = 0
        for index, line in enumerate(self.lines):
            offset = self.offsets[index] + len(line) - len(line.lstrip())
            if index < header_end or not (self._starts_statement(line) or self._row_name(offset)):
                self.owners[index] = block
                continue
            while block.parent and self.indent(index) <= self.indent(block.line):
                block.end = index
                block = block.parent
            rest = self._after_annotations(offset)
            if rest > offset:
                header = index if header is None else header
                header_end = self.line_at(rest) + 1
                if self.code[rest : rest + 1] in ("\n", ""):
                    continue
            start = index if header is None else header
            owner = self._definition(rest, self.code[self.offsets[start] : rest], block)
            if owner:
                owner.start = start
                block.children.append(owner)
                self.blocks.append(owner)
                block = owner
            elif header is None:
                owner = block
            self.owners[start : index + 1] = [owner] * (index + 1 - start)
            header = None
        while block.parent:
            block.end = len(self.lines)
            block = block.parent

    def _starts_statement(self, line: str) -> bool:
        """Rule out a blank line, a bracket, a string's end, a label and a compiler's directive."""
        return not re.match(r"\s*(?:$|[)\]{}\"'`]|#(?!\[))|(?!try|else)\w+:$", line)

    def _row_name(self, offset: int) -> str:
        """Return the name of the row that starts here, if it has a function that tests."""
        row = self.language == "go" and re.compile(_ROW).match(self.code, offset)
        if not row:
            return ""
        end = self.after_bracket(offset if row[1] else row.end() - 1)
        if "*testing." not in self.code[offset:end]:
            return ""
        return self.text[slice(*row.span(row.lastindex or 0))]

    def _after_annotations(self, offset: int) -> int:
        if self.language not in _ANNOTATION:
            return offset
        while match := re.compile(_ANNOTATION[self.language]).match(self.code, offset):
            offset = match.end()
            if match[0].endswith("["):
                offset = self.after_bracket(offset - 1)
            elif self.language == "py":
                offset = self._skip(r"[\w.]*", offset)
            if self.code.startswith("(", offset):
                offset = self.after_bracket(offset)
            offset = self._skip(r"[ \t]*", offset)
        return offset

    def _skip(self, pattern: str, offset: int) -> int:
        match = re.compile(pattern).match(self.code, offset)
        return match.end() if match else offset

    def _definition(self, offset: int, annotations: str, parent: Block) -> Block | None:
        index = self.line_at(offset)
        line = self.code[offset : self.offsets[index + 1]][:300]
        language = self.language
        if name := self._row_name(offset):
            return Block("test", name, index, parent)
        if language in _CALL and (call := re.match(_CALL[language], line)):
            return self._call(offset, offset + call.end(), parent)
        if language in _GROUP and (match := re.match(_GROUP[language], line)):
            return Block("group", match[1], index, parent)
        match = re.match(_FUNCTION[language], line)
        if not match or parent.kind != "group":  # a local function is part of its owner
            return None
        return Block(self._kind_of_function(match[1], annotations), match[1], index, parent)

    def _kind_of_function(self, name: str, annotations: str) -> Kind:
        if re.match(_SETUP_NAME, name) or re.search(_SETUP_ANNOTATION, annotations):
            return "setup"
        if self.language in ("rs", "java") and re.search(_TEST_ANNOTATION, annotations):
            return "test"
        if self.language != "js" and re.match(_TEST_NAME, name) and "fixture" not in annotations:
            return "test"
        return "helper"

    def _call(self, start: int, offset: int, parent: Block) -> Block | None:
        """Read a call such as `it.each(rows)("adds", ...)`, from the end of its first word."""
        while True:
            opening = self._skip(r"(?:\.\w+|`[^`]*`|<[^\n(]*>)* ?", offset)
            if not self.code.startswith("(", opening):
                return None
            offset = self.after_bracket(opening)
            if not self.code.startswith(("(", "."), offset) or self._has_body(opening, offset):
                break
        index = self.line_at(start)
        callee = self.code[start:opening].partition("(")[0]
        if "before" in callee:
            return Block("setup", callee, index, parent)
        first = self._skip(r"\s*", opening + 1)
        is_named = self.code[first : first + 1] in ('"', "'", "`")
        if not is_named and not self._has_body(opening, offset):
            return None  # such as `test.skip(isMobile)`, which is about the block around it
        name = self.text[first : self._skip(r"[^,)]*", first)]
        kind: Kind = "group" if re.search("describe|context|suite", callee) else "test"
        return Block(kind, re.sub(r"[\s\\\"'`]", "", name), index, parent)

    def _has_body(self, opening: int, end: int) -> bool:
        """Tell whether a call's arguments are a name and then a function."""
        body = r"\([^,(\[{]*(?:\([^()]*\))?,[\s\S]*?(?:=>|\bfunc)"
        return bool(re.compile(body).match(self.code, opening, end))


def _bracket_ends(code: str) -> dict[int, int]:
    ends = {}
    openings = []
    for match in re.finditer(r"[()\[\]{}]", code):
        if match[0] in "([{":
            openings.append(match.start())
        elif openings:
            ends[openings.pop()] = match.end()
    return ends


def _blank(match: re.Match[str]) -> str:
    blank = re.sub(r"[^\n]", " ", match[0])
    if match[0].startswith(("#", "//", "/*")):
        return blank
    quote = match[0][0] if match[0][0] in "'`" else '"'
    return quote + blank[1:-1] + quote
