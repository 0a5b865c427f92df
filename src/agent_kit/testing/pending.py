"""The agent's changes that no test run has covered yet.

They are kept apart from the results, so that a change is noted even while another run is going.
"""

from __future__ import annotations

import os

from agent_kit import store
from agent_kit.project import Project

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

EDITS: store.StateFile[dict[str, Any]] = store.StateFile("edits", {"seen": dict, "untested": dict})
Stamps = dict[str, list[int]]


def note(project: Project, files: list[str]) -> list[str]:
    """Returns the files that differ from when they were last noted."""
    with EDITS.locked(project) as state:
        seen, waiting = state.setdefault("seen", {}), state.setdefault("untested", {})
        stamps = {file: _stamp(project, file) for file in files}
        changed = {file: stamp for file, stamp in stamps.items() if seen.get(file) != stamp}
        seen.update(changed)
        waiting.update(changed)
    return list(changed)


def untested(project: Project) -> Stamps:
    return dict(EDITS.load(project).get("untested", {}))


def settle(project: Project, covered: Stamps) -> None:
    """`covered` is what was untested when a run began. A file edited since then stays so."""
    with EDITS.locked(project) as state:
        waiting = state.get("untested", {}).items()
        state["untested"] = {file: stamp for file, stamp in waiting if covered.get(file) != stamp}


def _stamp(project: Project, file: str) -> list[int]:
    try:
        status = os.lstat(project.path(file))
    except OSError:
        return []
    return [status.st_mtime_ns, status.st_size, status.st_mode, status.st_ino]
