"""A bounded log of the kit's unexpected errors, with their tracebacks."""

from __future__ import annotations

import os
import time

from agent_kit import store
from agent_kit.files import read_bytes, write_bytes
from agent_kit.project import Project

NAME = "errors.log"
MAX_BYTES = 100_000
MAX_ENTRY = 20_000
_ENTRY_START = b"--- "


def describe(error: Exception, activity: str) -> str:
    """Log an error, and return a few words on it that name the log, if that could be written."""
    import traceback

    lines = traceback.format_exception(type(error), error, error.__traceback__)
    # An error's message may quote a whole file, so each part is cut, and then the whole.
    trace = "".join(line[:2000].rstrip("\n") + "\n" for line in lines)[-MAX_ENTRY:]
    heading = f"{time.strftime('%Y-%m-%d %H:%M:%S')} {activity}\n"
    entry = _ENTRY_START + f"{heading}{trace}".encode(errors="backslashreplace")
    summary = f"{type(error).__name__}: {error}"[:300]
    try:
        project = Project(os.getcwd()).shared()
        path = store.state_path(project, NAME)
        with store.Lock(project, "errors", wait_seconds=1):
            write_bytes(path, _newest((read_bytes(path) or b"") + entry))
    except Exception:  # failing to log must not hide the error itself
        return summary
    return f"{summary}; the traceback is in {path}"


def _newest(log: bytes) -> bytes:
    """Drop whole entries from the start until the log fits."""
    if len(log) <= MAX_BYTES:
        return log
    kept = log[-MAX_BYTES:]
    return kept[kept.find(b"\n" + _ENTRY_START) + 1 :]
