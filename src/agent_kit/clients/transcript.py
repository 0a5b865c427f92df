"""Read a client's transcript, a file of JSON lines that can be huge, from its end."""

from __future__ import annotations

import json
import os

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator
    from typing import Any, Callable, TypeVar

    Value = TypeVar("Value")

MAX_SEARCHED = 8_000_000  # bytes
FIRST_CHUNK = 32_768


def latest(
    path: str, words: tuple[str, ...], extract: Callable[[Any], Value | None]
) -> Value | None:
    """Return the newest value that `extract` finds in a row that has one of the words."""
    markers = [json.dumps(word).encode() for word in words]
    for line in _lines_backwards(path):
        if not any(marker in line for marker in markers):
            continue
        try:
            value = extract(json.loads(line))
        except (ValueError, KeyError, TypeError, AttributeError):
            continue  # half written, or a row of another kind
        if value is not None:
            return value
    return None


def _lines_backwards(path: str) -> Iterator[bytes]:
    if not os.path.isfile(path):
        return
    with open(path, "rb") as file:
        end = file.seek(0, os.SEEK_END)
        earliest = max(0, end - MAX_SEARCHED)
        chunk_size = FIRST_CHUNK
        partial_line = b""
        while end > earliest:
            start = file.seek(max(earliest, end - chunk_size))
            partial_line, *lines = (file.read(end - start) + partial_line).split(b"\n")
            yield from reversed(lines)
            end = start
            chunk_size *= 2
        yield partial_line
