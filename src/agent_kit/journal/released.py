"""Take over the snapshot and the copies that the watch of version 0.2 stored.

That kit removes any copy that it does not know, and a branch may still carry it. So the journal has
a folder of its own, and takes over again whenever that kit has run.
"""

from __future__ import annotations

import marshal
import os

from agent_kit import store
from agent_kit.files import read_bytes
from agent_kit.journal import copies, records
from agent_kit.journal.checkpoint import Checkpoint
from agent_kit.project import Project

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from agent_kit.journal.state import WatchState


def take_over(project: Project, state: WatchState) -> Checkpoint | None:
    """Move its copies into the journal. Return its snapshot, or None if that is damaged."""
    folder = f"{project.state}/copies"
    if os.path.isdir(folder):
        for name in os.listdir(folder):
            os.replace(f"{folder}/{name}", copies.path(project, name))
        os.rmdir(folder)
    try:
        files = marshal.loads(read_bytes(f"{project.state}/watched") or b"")
    except (EOFError, ValueError, TypeError):
        return None
    if "scope" not in state or not store.fits(files, {str: tuple}):
        return None
    checkpoint = Checkpoint(project, state["scope"])
    checkpoint.is_guarded_only = True
    checkpoint.files = {name: records.to_be_read_again(files[name]) for name in files}
    checkpoint.git["head"] = _head_at_snapshot(project, state)
    return checkpoint


def finish(project: Project) -> None:
    """Remove the snapshot, once a checkpoint is stored in its place."""
    if os.path.exists(f"{project.state}/watched"):
        os.remove(f"{project.state}/watched")


def _head_at_snapshot(project: Project, state: Any) -> str:
    """Return where HEAD was, if it has moved since. The state has the length of HEAD's reflog."""
    position = state.get("git")
    if not isinstance(position, dict) or not isinstance(position.get("log"), int):
        return ""
    reflog = read_bytes(f"{project.git_dir}/logs/HEAD") or b""
    return reflog[position["log"] :].partition(b" ")[0].decode(errors="replace")
