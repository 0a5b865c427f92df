"""What the kit does differently as a plugin, which runs in every repository on a machine."""

from __future__ import annotations

import os

from agent_kit.project import (
    ENTRY,
    PLUGIN_MARKER,
    Project,
    folder_and_parents,
    private_folder,
    session_folder,
)
from agent_kit.store import StateFile

TYPE_CHECKING = False
if TYPE_CHECKING:
    from agent_kit.clients import Event
    from agent_kit.guard.finding import Finding

INTRODUCTION = (
    "agent-starter runs here as a plugin, so its agents and commands have a prefix: where a note "
    "says `reviewer`, `builder` or `explorer`, start `agent-starter:reviewer` and so on, and "
    "/step is also /agent-starter:step. A refusal says what to do instead; follow it, or ask."
)
# Where the plugin is. `agent-starter status` and the like have no other way to find it.
LAST_USED: StateFile[dict[str, str]] = StateFile("plugin")


def note_own_place(project: Project) -> None:
    place = {"folder": project.kit}
    if project.git_dir and LAST_USED.load(project.shared()) != place:
        LAST_USED.save(project.shared(), place)


def projects_own_kit() -> str:
    """Return the project's own kit.py, looked for where its hook command looks. Empty if none."""
    start = session_folder(os.getcwd())
    project = Project(start)
    in_main_checkout = os.path.normpath(
        os.path.join(project.home, os.path.relpath(start, project.root))
    )
    for folder in folder_and_parents(start) + folder_and_parents(in_main_checkout):
        if os.path.isfile(f"{folder}/{ENTRY}") and not os.path.exists(f"{folder}/{PLUGIN_MARKER}"):
            return f"{folder}/{ENTRY}"
    return ""


def allow_review_diff(event: Event, project: Project, finding: Finding) -> None:
    """Let the reviewer read its diff, which is outside the working tree: the client would ask."""
    for path in event.calls[0].reads:
        folder, name = os.path.split(os.path.realpath(path))
        is_diff = name.startswith("review-") and name.endswith(".diff")
        if is_diff and folder == private_folder(project.root):
            finding.allow("The kit wrote this for the reviewer.")
