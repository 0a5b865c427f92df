"""File contents as text: compared without regard to line endings, written back in their own."""

import hashlib

BOM = b"\xef\xbb\xbf"


def decode(data: bytes) -> str:
    return data.decode("utf-8", "surrogateescape")


def encode(text: str) -> bytes:
    return text.encode("utf-8", "surrogateescape")


def plain(data: bytes) -> bytes:
    """Return the content with LF line endings and no BOM."""
    return data.removeprefix(BOM).replace(b"\r\n", b"\n")


def fingerprint(data: bytes) -> str:
    return hashlib.sha256(plain(data)).hexdigest()


def newline(data: bytes) -> bytes:
    """Return the line ending that most of the lines have."""
    if 2 * data.count(b"\r\n") > data.count(b"\n"):
        return b"\r\n"
    return b"\n"


def styled_like(model: bytes, data: bytes) -> bytes:
    """Return `data` with the line endings and BOM of `model`, unless it is binary."""
    if b"\0" in data:
        return data
    styled = plain(data).replace(b"\n", newline(model))
    if model.startswith(BOM):
        return BOM + styled
    return styled


def with_block(data: bytes, name: str, lines: list[str]) -> bytes:
    """Return an ignore file with our marked block set to `lines`, or taken out if that is empty."""
    begin = encode(f"# {name}: begin")
    end = encode(f"# {name}: end")
    line_ending = newline(data)
    block = b""
    if lines:
        block = line_ending.join([begin, *(encode(line) for line in lines), end]) + line_ending
    before, has_begin, rest = data.partition(begin)
    _, has_end, after = rest.partition(end)
    if has_begin and has_end:
        return before + block + after.removeprefix(line_ending)
    if block and data and not data.endswith(b"\n"):
        return data + line_ending + block
    return data + block
