"""The runtime's bundle: one text file that holds every file of src/agent_kit.

kit.py reads the same format. A header comes first, then each file under a line `==> PATH <==`.
"""

import ast

from agent_starter import text

_TITLE = (
    b"The runtime of agent-starter, generated from its src/agent_kit. kit.py imports from here.\n"
    b"`agent-starter update` replaces this file whole. An edit holds updates back.\n"
)
_LAST_FILE = b"last file: "
_CHECKSUM = b"sha256: "
_START = b"\n==> "
_END = b" <==\n"
_BUILTIN = "agent_kit/builtin/"


def pack(files: dict[str, bytes]) -> bytes:
    """Return the bundle of these files, by path."""
    body = b""
    for path, data in sorted(files.items()):
        if _START in b"\n" + data:
            raise ValueError(f"{path} has a line that starts with ==>, which would end it early")
        body += _START + path.encode() + _END + data
    header = _TITLE + _LAST_FILE + max(files, default="").encode() + b"\n"
    return header + _CHECKSUM + text.fingerprint(body).encode() + b"\n" + body


def unpack(data: bytes) -> dict[str, bytes]:
    """Return a bundle's files, by path."""
    files = {}
    for section in text.plain(data).split(_START)[1:]:
        path, _, content = section.partition(_END)
        files[text.decode(path)] = content
    return files


def is_unedited(data: bytes) -> bool:
    """Tell whether a bundle is exactly as some build wrote it, by its own checksum."""
    _, _, rest = text.plain(data).partition(_CHECKSUM)
    checksum, _, body = rest.partition(b"\n")
    return text.fingerprint(body).encode() == checksum


def is_cut_short(data: bytes) -> bool:
    """Tell whether the file that the header names as the last is missing, or breaks off."""
    header = text.plain(data).partition(_START)[0]
    last = text.decode(header.partition(_LAST_FILE)[2].partition(b"\n")[0])
    if not last:
        return False
    content = unpack(data).get(last)
    if not content:
        return True
    try:
        if last.endswith(".py"):
            ast.parse(content)
    except (SyntaxError, ValueError):
        return True
    return False


def builtins(data: bytes | None) -> dict[str, bytes]:
    """Return the built-in files of a bundle, by name, such as packs/commands.json."""
    files = {}
    for path, content in unpack(data or b"").items():
        if path.startswith(_BUILTIN) and not path.endswith(".py"):
            files[path.removeprefix(_BUILTIN)] = content
    return files
