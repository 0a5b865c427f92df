"""Remember which prose no code reads, since finding that out searches the whole project."""

from __future__ import annotations

import time

from agent_kit import source
from agent_kit.project import Project
from agent_kit.store import NUMBER, StateFile

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import TypedDict

    class ProseState(TypedDict, total=False):
        unread: dict[str, float]  # when each file was searched for in vain


PROSE: StateFile[ProseState] = StateFile("prose", {"unread": {str: NUMBER}})
MAX_SECONDS = 300  # someone else may write code that reads it


def edited_code(project: Project, names: list[str]) -> list[str]:
    """Return the code among the agent's edits. An edit to code ends what is remembered."""
    stored = PROSE.load(project).get("unread", {})
    unread = {name: at for name, at in stored.items() if at > time.time() - MAX_SECONDS}
    if any(map(source.is_code, names)):
        unread = {}
    unknown = [name for name in names if name not in unread]
    code = source.code_among(project.root, unknown)
    unread.update(dict.fromkeys(set(unknown).difference(code), time.time()))
    if unread != stored:
        PROSE.save(project, {"unread": unread})
    return code
