"""Three-way merges: prose by line, JSON by key."""

import re
import tempfile
from collections.abc import Hashable
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, NamedTuple

from agent_starter import git, json_text, text

_ABSENT: Any = object()
_SIDES = ("current", "base", "new")
_CONFLICT = re.compile(rb"(?ms)^<{7} current\n(.*?)^\|{7} base\n(.*?)^={7}\n(.*?)^>{7} new\n")


class Conflict(Exception):
    """Both sides changed the same place. The message says where."""


class Merged(NamedTuple):
    value: json_text.Object
    clashes: list[str]  # the keys that both sides changed, where one side was preferred


def lines(base: bytes, current: bytes, new: bytes) -> bytes:
    """Return `current` with the changes from `base` to `new`. Raises Conflict."""
    with tempfile.TemporaryDirectory() as folder:
        for name, data in zip(_SIDES, (current, base, new), strict=True):
            Path(folder, name).write_bytes(text.plain(data))
        result = git.run(Path(folder), "merge-file", "--stdout", "--diff3", *_SIDES)
    if result.returncode and result.stderr:
        raise Conflict(f"it could not be merged ({text.decode(result.stderr).splitlines()[0]})")
    merged = result.stdout
    if result.returncode:
        merged = _CONFLICT.sub(_keep_lines_added_around, merged)
    return text.styled_like(current, merged)


def _keep_lines_added_around(conflict: re.Match[bytes]) -> bytes:
    """git calls it a conflict when the user has only added lines next to those that changed."""
    current, base, new = conflict.groups()
    before, found, after = (b"\n" + current).partition(b"\n" + base)
    if not base or not found:
        raise Conflict("you and the template changed the same lines")
    return (before + b"\n" + new + after)[1:]


def values(
    base: json_text.Object,
    current: json_text.Object,
    new: json_text.Object,
    *,
    prefer_new: bool = False,
) -> Merged:
    """Return `current` with the changes from `base` to `new`."""
    merger = _Merger(prefer_new)
    value = merger.merge(base, current, new, key_path="", is_list_item=False)
    return Merged(value, merger.clashes)


def minus(whole: json_text.Object, part: json_text.Object) -> json_text.Object:
    """Return an object without what `part` has of it."""
    return values(part, whole, {}).value


def common(first: Any, second: Any) -> Any:
    """Return what two JSON values have in common; None if nothing."""
    if isinstance(first, dict) and isinstance(second, dict):
        shared = {key: common(first[key], second[key]) for key in first if key in second}
        return {key: value for key, value in shared.items() if value is not None} or None
    if isinstance(first, list) and isinstance(second, list):
        return [item for item in first if item in second] or None
    if first == second:
        return first
    return None


@dataclass
class _Merger:
    prefer_new: bool
    clashes: list[str] = field(default_factory=list)

    def merge(self, base: Any, current: Any, new: Any, *, key_path: str, is_list_item: bool) -> Any:
        if new in (base, current):
            return current
        if current == base:
            return new
        if current is _ABSENT:
            return _ABSENT
        # A list item that one side edited and the other dropped cannot be half removed.
        is_dropped_item = is_list_item and new is _ABSENT
        if not is_dropped_item and _are_alike_containers(base, current, new):
            return self._merge_members(base, current, new, key_path)
        self.clashes.append(key_path)
        if self.prefer_new:
            return new
        return current

    def _merge_members(self, base: Any, current: Any, new: Any, key_path: str) -> Any:
        is_list = isinstance(current, list)
        base_members = _members(base)
        current_members = _members(current)
        new_members = _members(new)
        merged = {}
        for key in current_members | new_members:
            member_path = key_path
            if not is_list:
                member_path = f"{key_path}.{key}".lstrip(".")
            value = self.merge(
                base_members.get(key, _ABSENT),
                current_members.get(key, _ABSENT),
                new_members.get(key, _ABSENT),
                key_path=member_path,
                is_list_item=is_list,
            )
            if value is not _ABSENT:
                merged[key] = value
        if new is _ABSENT and not merged:
            return _ABSENT
        if is_list:
            return list(merged.values())
        return merged


def _are_alike_containers(*sides: object) -> bool:
    kinds = {type(side) for side in sides if side is not _ABSENT}
    return kinds in ({dict}, {list})


def _members(container: Any) -> dict[Hashable, Any]:
    if container is _ABSENT:
        return {}
    return json_text.members(container)
