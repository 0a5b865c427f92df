"""File contents as text: compared without regard to line endings, written back in their own."""

import hashlib

BOM = b"\xef\xbb\xbf"


def decode(data: bytes) -> str:
    return data.decode("utf-8", "surrogateescape")


def encode(text: str) -> bytes:
    return text.encode("utf-8", "surrogateescape")


def plain(data: bytes) -> bytes:
    return data.removeprefix(BOM).replace(b"\r\n", b"\n")


def fingerprint(data: bytes) -> str:
    return hashlib.sha256(plain(data)).hexdigest()


def newline(data: bytes) -> bytes:
    return b"\r\n" if 2 * data.count(b"\r\n") > data.count(b"\n") else b"\n"


def styled_like(model: bytes, data: bytes) -> bytes:
    if b"\0" in data:
        return data
    return (BOM if model.startswith(BOM) else b"") + plain(data).replace(b"\n", newline(model))


def with_block(data: bytes, name: str, lines: list[str]) -> bytes:
    """An ignore file with our marked block set to `lines`, or taken out if there are none."""
    begin, end = encode(f"# {name}: begin"), encode(f"# {name}: end")
    eol = newline(data)
    block = eol.join([begin, *map(encode, lines), end, b""]) if lines else b""
    head, found, rest = data.partition(begin)
    _, closed, tail = rest.partition(end)
    if found and closed:
        return head + block + tail.removeprefix(eol)
    return data + (eol if block and data and not data.endswith(b"\n") else b"") + block
