"""Commands that the repository's own kit carries out."""

import signal
import subprocess
import sys
from pathlib import Path

from agent_starter import git, layout
from agent_starter.errors import Problem

STOPPING_SECONDS = 8


def run(name: str, arguments: tuple[str, ...], summary: str) -> int:
    folder = Path.cwd()
    entry = _find_entry(folder)
    if entry is None and (location := git.locate(folder)):  # a worktree may use the main checkout's
        entry = _find_entry(location.common_dir.parent / location.prefix)
    if entry is None:
        raise Problem(f"{summary} That needs a kit, and {folder} has none. Run agent-starter init.")
    with subprocess.Popen([sys.executable, "-I", "-S", entry, name, *arguments]) as kit:
        return _wait(kit)


def _wait(kit: "subprocess.Popen[bytes]") -> int:
    """Wait for the kit to end. It is never killed, since it has to stop what it started."""
    previous_handler = signal.signal(signal.SIGTERM, lambda *_: kit.terminate())
    try:
        return kit.wait()
    except KeyboardInterrupt:
        try:
            return kit.wait(STOPPING_SECONDS)  # Ctrl-C at a terminal has reached it too
        except subprocess.TimeoutExpired:
            kit.terminate()
            raise KeyboardInterrupt from None
    finally:
        signal.signal(signal.SIGTERM, previous_handler)


def _find_entry(start: Path) -> Path | None:
    """Return the kit.py of a folder, or of the nearest one above it that has a kit."""
    for folder in (start, *start.parents):
        if (folder / layout.ENTRY).is_file():
            return folder / layout.ENTRY
    return None
