"""Read files that may be missing, and write them atomically."""

from __future__ import annotations

import os
import time

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from typing import TypeVar

    Result = TypeVar("Result")

_IN_USE_SECONDS = 5
_DESKTOP_NAMES = (".ds_store", "thumbs.db", "ehthumbs.db", "desktop.ini", "icon\r")
_DESKTOP_PREFIXES = ("._", "~$", ".~lock.")


def read_bytes(path: str, limit: int = -1, wait: bool = False) -> bytes | None:
    """Return a file's content, or None if it is not a readable file.

    `wait` is for the kit's own files, which another hook may be replacing just now.
    """
    if not os.path.isfile(path):  # opening a pipe would hang
        return None
    try:
        return when_free(lambda: _read(path, limit)) if wait else _read(path, limit)
    except OSError:
        return None


def _read(path: str, limit: int) -> bytes:
    with open(path, "rb") as file:
        return file.read(limit)


def read_text(path: str, limit: int = 2_000_000) -> str:
    """Return a user's file as text, without a BOM or CRs. Empty if it cannot be read."""
    data = read_bytes(path, limit) or b""
    return data.decode(errors="replace").removeprefix("\ufeff").replace("\r\n", "\n")


def replace(source: str, destination: str) -> None:
    when_free(lambda: os.replace(source, destination))


def when_free(action: Callable[[], Result]) -> Result:
    """Do something to a file. Windows refuses while another hook or a virus scanner has it open."""
    deadline = time.monotonic() + _IN_USE_SECONDS
    while True:
        try:
            return action()
        except PermissionError:
            if os.name != "nt" or time.monotonic() > deadline:
                raise
        time.sleep(0.005)


def write_bytes(path: str, data: bytes, mode: int = 0o600) -> None:
    """Write one of the kit's own files. Hooks may write it side by side, so each has a draft."""
    _write_through(f"{path}.{os.getpid()}.tmp", path, data, mode)


def write_project_file(path: str, data: bytes, mode: int = 0o666) -> None:
    """Write a file in the working tree. Its draft has one name, so a rerun clears a killed one."""
    draft = f"{path}.agent-starter.tmp"
    if os.path.lexists(draft):
        os.remove(draft)
    _write_through(draft, path, data, mode)


def _write_through(draft: str, path: str, data: bytes, mode: int) -> None:
    try:
        with open(draft, "wb", opener=lambda name, flags: os.open(name, flags, mode)) as file:
            file.write(data)
        replace(draft, path)
    except OSError:
        if os.path.lexists(draft):
            os.remove(draft)
        raise


def is_desktop_file(name: str) -> bool:
    """Tell whether a file manager or an office program makes a file of this name by itself."""
    return name.startswith(_DESKTOP_PREFIXES) or name.lower() in _DESKTOP_NAMES
