"""The agent's edits that no test run has covered yet.

They are kept apart from the results, so that an edit is noted even while another run is going.
"""

from __future__ import annotations

import os

from agent_kit.project import Project
from agent_kit.store import StateFile

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import TypedDict

    # For each file, the numbers that an edit changes. There are none once it is deleted.
    Stamps = dict[str, list[int]]

    class EditsState(TypedDict, total=False):
        seen: Stamps  # each file as it was last noted
        untested: Stamps  # those of them that no run has covered


EDITS: StateFile[EditsState] = StateFile("edits", {"seen": dict, "untested": dict})


def note_edits(project: Project, files: list[str]) -> list[str]:
    """Mark as untested the files that differ from when they were last noted, and return them."""
    with EDITS.locked(project) as state:
        seen = state.setdefault("seen", {})
        stamps = {file: _stamp(project, file) for file in files}
        changed = {file: stamp for file, stamp in stamps.items() if seen.get(file) != stamp}
        seen.update(changed)
        state.setdefault("untested", {}).update(changed)
    return list(changed)


def load(project: Project) -> Stamps:
    return EDITS.load(project).get("untested", {})


def mark_tested(project: Project, covered: Stamps) -> None:
    """Mark as tested what was untested when a run began. A file edited since stays untested."""
    with EDITS.locked(project) as state:
        stamps = state.get("untested", {})
        state["untested"] = {
            file: stamp for file, stamp in stamps.items() if covered.get(file) != stamp
        }


def _stamp(project: Project, file: str) -> list[int]:
    try:
        status = os.lstat(project.path(file))
    except OSError:
        return []
    return [status.st_mtime_ns, status.st_size, status.st_mode, status.st_ino]
