"""Three-way merges: prose by line, JSON by key."""

import tempfile
from pathlib import Path
from typing import Any

from agent_starter import git, json_text, text

_ABSENT: Any = object()


class Conflict(Exception):
    """Both sides changed the same place. The message says where."""


def lines(base: bytes, mine: bytes, new: bytes) -> bytes:
    with tempfile.TemporaryDirectory() as folder:
        for name, data in (("mine", mine), ("base", base), ("new", new)):
            Path(folder, name).write_bytes(text.plain(data))
        done = git.run(Path(folder), "merge-file", "--stdout", "mine", "base", "new")
    if done.stderr and done.returncode:
        raise Conflict(f"it could not be merged ({text.decode(done.stderr).splitlines()[0]})")
    if done.returncode:
        raise Conflict("you and the template changed the same lines")
    return text.styled_like(mine, done.stdout)


def values(base: Any, mine: Any, new: Any, *, prefer_new: bool = False) -> tuple[Any, list[str]]:
    """The merged value, and the keys at which both sides changed. There, one side is preferred."""
    clashes: list[str] = []

    def merge(base: Any, mine: Any, new: Any, where: str, in_list: bool) -> Any:
        if new in (base, mine):
            return mine
        if mine == base:
            return new
        if mine is _ABSENT:
            return _ABSENT
        kind = type(mine)
        # A list item that one side edited and the other dropped cannot be half removed.
        divisible = kind in (dict, list) and not (in_list and new is _ABSENT)
        if not divisible or any(type(x) is not kind for x in (base, new) if x is not _ABSENT):
            clashes.append(where)
            return new if prefer_new else mine
        sides = [{} if x is _ABSENT else json_text.members(x) for x in (base, mine, new)]
        merged = {}
        for key in {**sides[1], **sides[2]}:
            inner = where if kind is list else f"{where}.{key}".lstrip(".")
            was, own, fresh = (side.get(key, _ABSENT) for side in sides)
            if (value := merge(was, own, fresh, inner, kind is list)) is not _ABSENT:
                merged[key] = value
        if new is _ABSENT and not merged:
            return _ABSENT
        return merged if kind is dict else list(merged.values())

    return merge(base, mine, new, "", False), clashes


def minus(whole: Any, part: Any) -> Any:
    """A JSON object without what `part` has of it."""
    return values(part, whole, {})[0]


def common(one: Any, other: Any) -> Any:
    """What two JSON values have in common; None if nothing."""
    if isinstance(one, dict) and isinstance(other, dict):
        shared = {key: common(one[key], other[key]) for key in one if key in other}
        return {key: value for key, value in shared.items() if value is not None} or None
    if isinstance(one, list) and isinstance(other, list):
        return [item for item in one if item in other] or None
    return one if one == other else None
