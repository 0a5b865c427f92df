"""Read a client's transcript, a file of JSON lines that can be huge, from its end."""

from __future__ import annotations

import json
import os

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator
    from typing import Any, Callable

TAIL = 8_000_000  # bytes that are searched


def latest(path: str, words: tuple[str, ...], pick: Callable[[Any], Any]) -> Any:
    """The newest thing that `pick` finds, in a row that has one of the words. None if nothing."""
    wanted = [json.dumps(word).encode() for word in words]
    for line in _lines_backwards(path):
        try:
            found = pick(json.loads(line)) if any(word in line for word in wanted) else None
        except (ValueError, KeyError, TypeError, AttributeError):
            continue  # half written, or a row of another kind
        if found is not None:
            return found
    return None


def _lines_backwards(path: str) -> Iterator[bytes]:
    if not os.path.isfile(path):
        return
    with open(path, "rb") as file:
        end = file.seek(0, os.SEEK_END)
        floor, step, rest = max(0, end - TAIL), 32_768, b""
        while end > floor:
            start = file.seek(max(floor, end - step))
            rest, *lines = (file.read(end - start) + rest).split(b"\n")
            yield from reversed(lines)
            end, step = start, step * 2
        yield rest
