"""Change a JSON file's value while keeping every byte of the parts that stay."""

import json
import re
from collections import Counter
from collections.abc import Hashable
from typing import Any, NoReturn

from agent_starter import layout, text

Object = dict[str, Any]  # JSON that a person wrote, so any shape at all

MAX_DEPTH = 50
_SPACE = re.compile(r"[ \t\r\n]*")
_decode = json.JSONDecoder().raw_decode


def parse(data: bytes) -> dict[str, Any]:
    """The object in a JSON file. Raises ValueError, with the place, for anything else."""

    def not_json(word: str) -> NoReturn:
        raise ValueError(f"{word} is not JSON")

    try:
        value = json.loads(
            data.decode("utf-8-sig").rstrip(" \t\r\n") or "{}", parse_constant=not_json
        )
    except UnicodeDecodeError:
        raise ValueError("it is not saved as UTF-8") from None
    except RecursionError:
        raise ValueError(f"it is nested more than {MAX_DEPTH} deep") from None
    if not isinstance(value, dict):
        raise ValueError("it is not an object in { }")
    level: list[Any] = [value]
    for _ in range(MAX_DEPTH):
        level = [child for node in level for child in _children(node)]
    if level:
        raise ValueError(f"it is nested more than {MAX_DEPTH} deep")
    return value


def is_list_of_strings(value: object) -> bool:
    return isinstance(value, list) and all(isinstance(item, str) for item in value)


def _children(node: Any) -> list[Any]:
    if isinstance(node, dict):
        return list(node.values())
    return node if isinstance(node, list) else []


def members(node: dict[str, Any] | list[Any]) -> dict[Hashable, Any]:
    """An object's members by key, or a list's by what makes an item the same item after an edit."""
    if isinstance(node, dict):
        return dict(node.items())
    seen: Counter[str] = Counter()
    found: dict[Hashable, Any] = {}
    for item in node:
        name = json.dumps(item, sort_keys=True)
        if isinstance(item, dict) and layout.calls_hook(name):
            name = "our hook"
        elif isinstance(item, dict) and "id" in item:
            name = f"id {item['id']}"
        seen[name] += 1
        found[name, seen[name]] = item
    return found


def dump(value: dict[str, Any]) -> bytes:
    return json.dumps(value, indent=2).encode() + b"\n"


def rewrite(data: bytes, value: dict[str, Any]) -> bytes:
    """`data`, which parses, edited to hold `value`. New members go last."""
    source = text.decode(data)
    if "{" not in source:
        source += "{}\n"
    indented = re.search(r"\n([ \t]+)\S", source)
    editor = _Editor(source, indented[1] if indented else "  ", text.decode(text.newline(data)))
    start = source.index("{")
    result = source[:start] + editor.edit(start, value) + source[_decode(source, start)[1] :]
    if parse(text.encode(result)) != value:
        raise ValueError("it cannot be edited safely")
    return text.encode(result)


class _Editor:
    def __init__(self, source: str, unit: str, eol: str) -> None:
        self.source, self.unit, self.eol = source, unit, eol

    def edit(self, start: int, value: Any) -> str:
        """The text for `value`, reusing what it can of the value that starts at `start`."""
        old, end = _decode(self.source, start)
        if json.dumps(old) == json.dumps(value):
            return self.source[start:end]
        line = self.source[self.source.rfind("\n", 0, start) + 1 : start]
        margin = line[: len(line) - len(line.lstrip(" \t"))]
        if type(old) is not type(value) or not isinstance(old, (dict, list)):
            return self.dump(value, margin)

        spans = self.spans(start, isinstance(old, dict))
        keys = [key for key, *_ in spans] if isinstance(old, dict) else list(members(old))
        wanted = members(value)
        closing = self.source[spans[-1][3] if spans else start + 1 : end - 1]
        parts = []
        for index, (key, (_, begin, at, stop)) in enumerate(zip(keys, spans, strict=True)):
            if key in wanted:
                shadowed = isinstance(old, dict) and key in keys[index + 1 :]
                body = self.source[at:stop] if shadowed else self.edit(at, wanted[key])
                gap = self.source[stop : self.skip(stop)] if index + 1 < len(spans) else ""
                parts.append(self.source[begin:at] + body + gap)

        inner = margin + self.unit
        inline = isinstance(old, list) and "\n" not in closing and not any(map(_children, value))
        present = set(keys)
        for key in (key for key in wanted if key not in present):
            lead = (" " if parts else "") if inline else self.eol + inner
            label = f"{json.dumps(key)}: " if isinstance(old, dict) else ""
            parts.append(lead + label + self.dump(wanted[key], inner))
            if not inline and "\n" not in closing:
                closing += self.eol + margin
        inside = ",".join(parts) + closing if parts else ""
        return self.source[start] + inside + self.source[end - 1]

    def spans(self, start: int, keyed: bool) -> list[tuple[Any, int, int, int]]:
        """For each member: its key, where its text begins, and where its value starts and ends."""
        found = []
        while self.source[start] not in "]}":
            at, key = self.skip(start + 1), None
            if self.source[at] in "]}":
                break
            if keyed:
                key, at = _decode(self.source, at)
                at = self.skip(self.skip(at) + 1)
            stop = _decode(self.source, at)[1]
            found.append((key, start + 1, at, stop))
            start = self.skip(stop)
        return found

    def skip(self, at: int) -> int:
        space = _SPACE.match(self.source, at)
        return space.end() if space else at

    def dump(self, value: Any, margin: str) -> str:
        flat = isinstance(value, list) and not any(map(_children, value))
        dumped = json.dumps(value, indent=None if flat else self.unit, ensure_ascii=False)
        return dumped.replace("\n", self.eol + margin)
