"""Commands that the repository's own kit carries out."""

import subprocess
import sys
from pathlib import Path

from agent_starter import git, layout
from agent_starter.errors import Problem


def run(name: str, words: tuple[str, ...], summary: str) -> int:
    here = Path.cwd()
    kit = _kit_above(here)
    if not kit and (place := git.locate(here)):  # a worktree may use the main checkout's
        kit = _kit_above(place.common_dir.parent / place.prefix)
    if not kit:
        raise Problem(f"{summary} That needs a kit, and {here} has none. Run agent-starter init.")
    return subprocess.call([sys.executable, "-I", "-S", kit, name, *words])


def _kit_above(folder: Path) -> Path | None:
    places = (each / layout.ENTRY for each in (folder, *folder.parents))
    return next((place for place in places if place.is_file()), None)
