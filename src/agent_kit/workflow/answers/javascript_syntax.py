"""Take JavaScript and TypeScript apart by their brackets, with no parser."""

from __future__ import annotations

import re

_STRING = r"\"(?:\\.|[^\"\\\n])*\"|'(?:\\.|[^'\\\n])*'|`(?:\\.|[^`\\])*`"
_COMMENT = r"//[^\n]*|/\*.*?\*/"
_PATTERN = r"(?:(?<=[(,=:\[!&|])|(?<=[,=:&|] ))/(?![/*])(?:\\.|\[(?:\\.|[^\]\n])*\]|[^/\\\n])+/"
_OPAQUE = rf"(?s)(?P<comment>{_COMMENT})|{_STRING}|{_PATTERN}"
_NAME = r"(?<![\w$])(?:(?<!\.)|(?<=\.\.\.))([A-Za-z_$][\w$]*)(\.[\w$]+)?"


def without_comments(code: str) -> str:
    return re.sub(_OPAQUE, lambda match: "" if match["comment"] else match[0], code)


def _without_text(code: str) -> str:
    """Blank the strings and patterns, keeping every position."""
    return re.sub(_OPAQUE, lambda match: '"' * len(match[0]), code)


def outline(code: str) -> str:
    """Blank whatever is inside a string or brackets, keeping every position."""
    characters = []
    depth = 0
    for character in _without_text(code):
        if character in ")]}":
            depth -= 1
        characters.append(character if depth <= 0 else "_")
        if character in "([{":
            depth += 1
    return "".join(characters)


def match_outline(pattern: str, code: str) -> list[str]:
    """Return the code of each group, if the whole outline fits a pattern."""
    match = re.fullmatch(pattern, outline(code), re.DOTALL)
    if not match:
        return []
    return [code[start:end].strip() for start, end in match.regs[1:]]


def split(code: str, separator: str = ",") -> list[str]:
    """Split at a pattern, wherever it is outside strings and brackets."""
    parts = []
    start = 0
    for match in re.finditer(separator, outline(code)):
        parts.append(code[start : match.start()].strip())
        start = match.end()
    parts.append(code[start:].strip())
    return [part for part in parts if part]


def statements(code: str) -> list[str]:
    return split(code, r";|(?<![=,+\-*&|?:>\s])\s*\n(?!\s*(?:[.?:+&|{]|else\b|catch\b))")


def on_one_line(code: str) -> str:
    """Join the lines that a formatter broke. A string keeps what it has."""

    def join(match: re.Match[str]) -> str:
        if match["opening"]:
            return match["opening"]
        if match["closing"]:
            return match["closing"]
        if match["gap"]:
            return " "
        return match[0].replace("\n", "\\n")

    breaks = r"(?P<opening>[(\[])\s*\n\s*|,?\s*\n\s*(?P<closing>[)\].])|(?P<gap>\s*\n\s*)"
    return re.sub(f"{_OPAQUE}|{breaks}", join, code)


def unquote(code: str) -> str:
    if re.fullmatch(_STRING, code, re.DOTALL):
        return re.sub(r"\\(['\"`])", r"\1", code[1:-1])
    return code


def fill(code: str, values: dict[str, str]) -> str:
    """Put each known name's value in its place. A name may have one dot in it."""
    bare = _without_text(code)
    for match in reversed(list(re.finditer(_NAME, bare))):
        name = match[0] if match[0] in values else match[1]
        if name not in values:
            continue
        end = match.start() + len(name)
        before = bare[: match.start()].rstrip()
        after = bare[end:].lstrip()
        value = values[name]
        if re.match(r"=(?!=)|\+[+=]|-[-=]", after):
            continue  # it is being assigned
        if before.endswith(("{", ",")) and _innermost_bracket(before) == "{":
            if after.startswith(":"):
                continue  # a key
            if after.startswith((",", "}")):
                value = f"{name}: {value}"
        code = code[: match.start()] + value + code[end:]

    def interpolate(match: re.Match[str]) -> str:
        return unquote(values.get(match[1], match[0]))

    return re.sub(r"\$\{([\w$.]+)\}", interpolate, code)


def _innermost_bracket(before: str) -> str:
    brackets = [""]
    for character in before:
        if character in "([{":
            brackets.append(character)
        elif character in ")]}" and brackets[-1]:
            brackets.pop()
    return brackets[-1]
