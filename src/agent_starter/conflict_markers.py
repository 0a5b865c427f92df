"""Read a file that git left with conflict markers, in its merge, diff3 or zdiff3 style."""

import re

from agent_starter import text

REMEDY = "Run agent-starter update, which heals them."
MANUAL_REMEDY = "Resolve them by hand, then run agent-starter init."

# A line of equals signs alone proves nothing: Markdown underlines a heading with one.
_OUTER_MARKER = re.compile(rb"(?m)^(?:<{7,}|>{7,}) ")
_OPENING = re.compile(rb"(<{7,}) ")


def has_markers(data: bytes | None) -> bool:
    if not data or (b"<<<<<<< " not in data and b">>>>>>> " not in data):
        return False
    return _OUTER_MARKER.search(text.plain(data)) is not None


def split_sides(data: bytes) -> list[bytes]:
    """Return the file as git's "ours" has it, and as its "theirs" has it.

    Both hold whatever git merged cleanly. Raises ValueError if the markers do not pair up.
    """
    ours: list[bytes] = []
    theirs: list[bytes] = []
    section = "shared"
    width = 0
    for line in text.plain(data).splitlines(keepends=True):
        opening = _OPENING.match(line)
        if section == "shared" and opening:
            section = "ours"
            width = len(opening[1])
        elif section == "ours" and _is_marker(line, b"|" * width):
            section = "ancestor"
        elif section in ("ours", "ancestor") and line.rstrip(b"\n") == b"=" * width:
            section = "theirs"
        elif section == "theirs" and _is_marker(line, b">" * width):
            section = "shared"
        elif section == "theirs" and line.rstrip(b"\n") == b"=" * width:
            raise ValueError("a conflict has two dividing lines")
        else:
            if section in ("shared", "ours"):
                ours.append(line)
            if section in ("shared", "theirs"):
                theirs.append(line)
    sides = [b"".join(ours), b"".join(theirs)]
    if section != "shared" or any(has_markers(side) for side in sides):
        raise ValueError("they do not pair up")
    return [text.styled_like(data, side) for side in sides]


def _is_marker(line: bytes, marker: bytes) -> bool:
    return line.rstrip(b"\n").partition(b" ")[0] == marker
