"""Change a JSON file's value while keeping every byte of the parts that stay."""

import json
import re
from collections import Counter
from collections.abc import Hashable
from dataclasses import dataclass
from typing import Any, NoReturn

from agent_starter import layout, text

Object = dict[str, Any]  # JSON that a person wrote, so of any shape at all

MAX_DEPTH = 50
_TOO_DEEP = f"it is nested more than {MAX_DEPTH} deep"
_SPACE = re.compile(r"[ \t\r\n]*")
_decode = json.JSONDecoder().raw_decode


def parse(data: bytes) -> Object:
    """Return the object in a JSON file. Raises ValueError, with the place, for anything else."""
    try:
        source = data.decode("utf-8-sig").rstrip(" \t\r\n")
        value = json.loads(source or "{}", parse_constant=_reject_constant)
    except UnicodeDecodeError:
        raise ValueError("it is not saved as UTF-8") from None
    except RecursionError:
        raise ValueError(_TOO_DEEP) from None
    if not isinstance(value, dict):
        raise ValueError("it is not an object in { }")
    level: list[Any] = [value]
    for _ in range(MAX_DEPTH):
        level = [child for node in level for child in _children(node)]
    if level:
        raise ValueError(_TOO_DEEP)
    return value


def dump(value: Object) -> bytes:
    return json.dumps(value, indent=2).encode() + b"\n"


def rewrite(data: bytes, value: Object, default_indent: str = "  ") -> bytes:
    """Return `data`, which parses, edited to hold `value`. New members go last."""
    source = text.decode(data)
    if "{" not in source:
        source += "{}\n"
    indent = default_indent
    if first_indent := re.search(r"\n([ \t]+)\S", source):
        indent = first_indent[1]
    editor = _Editor(source, indent, text.decode(text.newline(data)))
    start = source.index("{")
    _, end = _decode(source, start)
    result = text.encode(source[:start] + editor.edit(start, value) + source[end:])
    if parse(result) != value:
        raise ValueError("it cannot be edited safely")
    return result


def members(node: Object | list[Any]) -> dict[Hashable, Any]:
    """Return an object's members by key, or a list's by what identifies an item after an edit."""
    if isinstance(node, dict):
        return dict(node.items())
    counts: Counter[str] = Counter()
    items: dict[Hashable, Any] = {}
    for item in node:
        identity = _identify(item)
        counts[identity] += 1
        items[identity, counts[identity]] = item
    return items


def is_list_of_strings(value: object) -> bool:
    return isinstance(value, list) and all(isinstance(item, str) for item in value)


def _reject_constant(word: str) -> NoReturn:
    raise ValueError(f"{word} is not JSON")


def _identify(item: object) -> str:
    dumped = json.dumps(item, sort_keys=True)
    if isinstance(item, dict) and layout.calls_hook(dumped):
        return "our hook"
    if isinstance(item, dict) and "id" in item:
        return f"id {item['id']}"
    return dumped


def _children(node: object) -> list[Any]:
    if isinstance(node, dict):
        return list(node.values())
    if isinstance(node, list):
        return node
    return []


def _is_flat_list(value: object) -> bool:
    return isinstance(value, list) and not any(_children(item) for item in value)


@dataclass
class _Span:
    """Where one member of an object or a list lies in the source."""

    key: Hashable  # as `members` gives it
    start: int  # just after the bracket or comma before it
    value_start: int
    value_end: int


@dataclass
class _Editor:
    source: str
    indent: str
    newline: str

    def edit(self, start: int, value: Any) -> str:
        """Return the text for `value`, reusing what it can of the value that starts at `start`."""
        old, end = _decode(self.source, start)
        if json.dumps(old) == json.dumps(value):
            return self.source[start:end]
        margin = self._margin(start)
        if type(old) is not type(value) or not isinstance(old, (dict, list)):
            return self._dump(value, margin)

        spans = self._spans(start, old)
        wanted = members(value)
        parts = self._edit_members(spans, wanted)
        last_end = spans[-1].value_end if spans else start + 1
        closing_space = self.source[last_end : end - 1]
        is_inline = _is_flat_list(value) and "\n" not in closing_space
        present = {span.key for span in spans}
        for key, member in wanted.items():
            if key in present:
                continue
            member_text = self._dump(member, margin + self.indent)
            if isinstance(old, dict):
                member_text = f"{json.dumps(key)}: {member_text}"
            if not is_inline:
                member_text = self.newline + margin + self.indent + member_text
                if "\n" not in closing_space:
                    closing_space += self.newline + margin
            elif parts:
                member_text = " " + member_text
            parts.append(member_text)

        opening = self.source[start]
        closing = self.source[end - 1]
        if not parts:
            return opening + closing
        return opening + ",".join(parts) + closing_space + closing

    def _edit_members(self, spans: list[_Span], wanted: dict[Hashable, Any]) -> list[str]:
        """Return the text of each member that stays, without the commas."""
        # Of two members with one key the later counts, and the earlier is left as it is.
        effective = {span.key: span for span in spans}
        parts = []
        for span in spans:
            if span.key not in wanted:
                continue
            part = self.source[span.start : span.value_start]
            if span is effective[span.key]:
                part += self.edit(span.value_start, wanted[span.key])
            else:
                part += self.source[span.value_start : span.value_end]
            if span is not spans[-1]:
                part += self.source[span.value_end : self._skip_space(span.value_end)]
            parts.append(part)
        return parts

    def _spans(self, start: int, container: Object | list[Any]) -> list[_Span]:
        spans: list[_Span] = []
        list_keys = iter(members(container))
        separator = start  # the opening bracket, and then each comma
        while self.source[separator] not in "]}":
            position = self._skip_space(separator + 1)
            if self.source[position] in "]}":
                break
            if isinstance(container, dict):
                key, key_end = _decode(self.source, position)
                colon = self._skip_space(key_end)
                position = self._skip_space(colon + 1)
            else:
                key = next(list_keys)
            _, value_end = _decode(self.source, position)
            spans.append(_Span(key, separator + 1, position, value_end))
            separator = self._skip_space(value_end)
        return spans

    def _margin(self, position: int) -> str:
        """Return the indentation of the line that `position` is in."""
        line_start = self.source.rfind("\n", 0, position) + 1
        line = self.source[line_start:position]
        return line.removesuffix(line.lstrip(" \t"))

    def _skip_space(self, position: int) -> int:
        if space := _SPACE.match(self.source, position):
            return space.end()
        return position

    def _dump(self, value: object, margin: str) -> str:
        if _is_flat_list(value):
            return json.dumps(value, ensure_ascii=False)
        dumped = json.dumps(value, indent=self.indent, ensure_ascii=False)
        return dumped.replace("\n", self.newline + margin)
