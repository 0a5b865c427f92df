"""Commands that the repository's own kit carries out."""

import subprocess
import sys
from pathlib import Path

from agent_starter import git, layout
from agent_starter.errors import Problem


def run(name: str, arguments: tuple[str, ...], summary: str) -> int:
    folder = Path.cwd()
    entry = _find_entry(folder)
    if entry is None and (location := git.locate(folder)):  # a worktree may use the main checkout's
        entry = _find_entry(location.common_dir.parent / location.prefix)
    if entry is None:
        raise Problem(f"{summary} That needs a kit, and {folder} has none. Run agent-starter init.")
    return subprocess.call([sys.executable, "-I", "-S", entry, name, *arguments])


def _find_entry(start: Path) -> Path | None:
    """Return the kit.py of a folder, or of the nearest one above it that has a kit."""
    for folder in (start, *start.parents):
        if (folder / layout.ENTRY).is_file():
            return folder / layout.ENTRY
    return None
