"""Tell the tests from the code in a Rust or Zig file, which holds both."""

from __future__ import annotations

import re

_STRING = r'"(?:\\.|[^"\\])*"'
_CHARACTER = r"'(?:\\(?:u\{\w+\}|x\w\w|.)|[^'\\])'"  # not a lifetime, which has no closing quote
_RUST_TEXT = rf'//[^\n]*|/\*|\b[bc]?r(#*)".*?"\1|{_STRING}|{_CHARACTER}'
_ZIG_TEXT = rf"//[^\n]*|\\\\[^\n]*|{_STRING}|{_CHARACTER}"
_RUST_TEST = (
    r"#\[\s*(?:cfg\(\s*(?:test|all\((?:[^()]*,)?\s*test\s*(?:,[^\]]*)?\))\s*\)\s*\]"
    r"|(?:\w+::)*(?:test|rstest|test_case)\s*[\](])"
)
_ZIG_TEST = r"(?m)^[ \t]*test\b"
_BLOCK_NAME = r"\b(?:mod\s+\w+|(?:impl|trait|struct|enum|union|fn)\b[^{};]*?)\s*$"


class _Span:
    """Where a test, or a block that may hold one, is in a file's text."""

    def __init__(self, start: int, end: int, path: list[str]) -> None:
        self.start = start
        self.end = end
        self.path = path  # the headings of the blocks that it is in, such as `mod prices`


def transplant(file: str, old_text: str, new_text: str) -> str:
    """Return the old text with the new text's tests in place of its own."""
    if not file.endswith((".rs", ".zig")):
        return old_text
    old_spans = _test_spans(file, old_text)
    new_spans = _test_spans(file, new_text)
    old_tests = [(span.path, old_text[span.start : span.end]) for span in old_spans]
    if old_tests == [(span.path, new_text[span.start : span.end]) for span in new_spans]:
        return old_text
    text = old_text
    for span in reversed(old_spans):
        text = text[: span.start] + text[span.end :]
    for span in new_spans:
        position = _end_of_block(file, text, span.path)
        if position is not None:  # a block that the old code lacks has no old behaviour to test
            text = f"{text[:position]}\n{new_text[span.start : span.end]}\n{text[position:]}"
    return text


def test_lines(file: str, text: str) -> set[int]:
    """Return the numbers of the lines that belong to the file's tests."""
    lines: set[int] = set()
    for span in _test_spans(file, text):
        first = text.count("\n", 0, span.start) + 1
        last = text.count("\n", 0, span.end) + 1
        lines.update(range(first, last + 1))
    return lines


def _code_only(file: str, text: str) -> str:
    """Return the text with spaces in place of its strings and comments."""
    pattern = re.compile(_ZIG_TEXT if file.endswith(".zig") else _RUST_TEXT, re.DOTALL)
    pieces = []
    position = 0
    while match := pattern.search(text, position):
        end = match.end()
        if match[0] == "/*":
            end = _end_of_comment(text, match.start())
        pieces.append(text[position : match.start()])
        pieces.append(re.sub(r"[^\n]", " ", text[match.start() : end]))
        position = end
    return "".join(pieces) + text[position:]


def _end_of_comment(text: str, start: int) -> int:
    depth = 0  # Rust's comments nest
    for mark in re.compile(r"/\*|\*/").finditer(text, start):
        depth += 1 if mark[0] == "/*" else -1
        if depth == 0:
            return mark.end()
    return len(text)


def _test_spans(file: str, text: str) -> list[_Span]:
    code = _code_only(file, text)
    pattern = re.compile(_ZIG_TEST if file.endswith(".zig") else _RUST_TEST)
    blocks = _blocks(code)
    spans = []
    position = 0
    while match := pattern.search(code, position):
        start = _start_of_item(text, code, match.start())
        position = _end_of_item(code, match.start())
        around = [block.path for block in blocks if block.start < start < block.end]
        spans.append(_Span(start, position, max(around, key=len, default=[])))
    return spans


def _start_of_item(text: str, code: str, position: int) -> int:
    """Return where an item starts, with the attributes and doc comments above `position`."""
    while True:
        line_start = code.rfind("\n", 0, position) + 1
        if code[line_start:position].strip():
            return position
        previous_start = code.rfind("\n", 0, max(line_start - 1, 0)) + 1
        is_attribute = re.fullmatch(r"\s*#\[[^{};]*\]\s*", code[previous_start:line_start])
        is_doc_comment = text[previous_start:line_start].lstrip().startswith("///")
        if not is_attribute and not is_doc_comment:
            return line_start
        position = previous_start


def _end_of_item(code: str, start: int) -> int:
    """Return where an item ends: after its braces or semicolon, or a field's comma."""
    depth = 0
    for mark in re.compile(r"[\[\](){};,]").finditer(code, start):
        if mark[0] in "[({":
            depth += 1
        elif mark[0] in "])}":
            depth -= 1
        if depth < 0:  # it was the last thing in its block
            return mark.start()
        if depth > 0 or mark[0] in "])":
            continue
        heading = code[start : mark.start()]
        is_item = re.search(r"\b(?:fn|impl|struct|enum|type|static|const)\b", heading)
        if mark[0] == "," and (is_item or heading.count("<") > heading.count(">")):
            continue  # between type parameters
        if mark[0] == "}" and (ending := re.compile(r"\s*[;,]").match(code, mark.end())):
            return ending.end()
        return mark.end()
    return len(code)


def _blocks(code: str) -> list[_Span]:
    """Return each pair of braces. Its path ends with its own heading."""
    blocks = []
    open_blocks: list[_Span] = []
    heading_start = 0
    for mark in re.finditer(r"[{};]", code):
        if mark[0] == "{":
            heading = code[heading_start : mark.start()]
            if name := re.search(_BLOCK_NAME, heading):
                heading = name[0]
            path = open_blocks[-1].path if open_blocks else []
            open_blocks.append(_Span(mark.start(), len(code), [*path, " ".join(heading.split())]))
        elif mark[0] == "}" and open_blocks:
            block = open_blocks.pop()
            block.end = mark.start()
            blocks.append(block)
        heading_start = mark.end()
    return blocks


def _end_of_block(file: str, text: str, path: list[str]) -> int | None:
    if not path:
        return len(text)
    for block in _blocks(_code_only(file, text)):
        if block.path == path:
            return block.end
    return None
