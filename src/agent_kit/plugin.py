"""What the kit does differently as a plugin, which runs in every repository on a machine."""

from __future__ import annotations

import os

from agent_kit.project import ENTRY, MARKER, Project, above, private_folder, session_folder

TYPE_CHECKING = False
if TYPE_CHECKING:
    from agent_kit.clients import Event
    from agent_kit.guard.finding import Finding

INTRODUCTION = (
    "agent-starter runs here as a plugin, so its agents and commands have a prefix: where a note "
    "says `reviewer`, `builder` or `explorer`, start `agent-starter:reviewer` and so on, and "
    "/step is also /agent-starter:step. A refusal says what to do instead; follow it, or ask."
)


def own_kit() -> str:
    """The project's own kit.py, looked for where its hook command looks."""
    folder = session_folder(os.getcwd())
    project = Project(folder)
    in_main_checkout = os.path.join(project.home, os.path.relpath(folder, project.root))
    for place in (*above(folder), *above(os.path.normpath(in_main_checkout))):
        if os.path.isfile(f"{place}/{ENTRY}") and not os.path.exists(f"{place}/{MARKER}"):
            return f"{place}/{ENTRY}"
    return ""


def allow_review_diff(event: Event, project: Project, finding: Finding) -> None:
    """It lies outside the working tree, where the client would ask before a read."""
    for path in event.calls[0].reads:
        folder, name = os.path.split(os.path.realpath(path))
        is_diff = name.startswith("review-") and name.endswith(".diff")
        if is_diff and folder == private_folder(project.root) and not finding.verdict:
            finding.verdict, finding.reason = ("allow", "The kit wrote this for the reviewer.")
