"""The test files as the person approved them, so that a later card can show what they were."""

from __future__ import annotations

from agent_kit.files import read_text
from agent_kit.store import StateFile
from agent_kit.workflow.position import Position

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import TypedDict

    class ApprovedTests(TypedDict, total=False):
        approval: str  # the text of the approval that these belong to
        sources: dict[str, str]  # by file


# Apart from the run, which every hook loads.
APPROVED: StateFile[ApprovedTests] = StateFile(
    "flow-answers", {"approval": str, "sources": {str: str}}
)


def remember(position: Position) -> None:
    """Keep the tests as the person has just approved them."""
    project = position.project
    run = position.run
    sources = {file: read_text(project.path(file)) for file in run.acceptance.files}
    approval = run.approvals.approved.get("tests", "")
    APPROVED.save(project, {"approval": approval, "sources": sources})


def sources(position: Position) -> dict[str, str]:
    """Return each file's text. Nothing if an earlier kit took the approval."""
    stored = APPROVED.load(position.project)
    if stored.get("approval") != position.run.approvals.approved.get("tests"):
        return {}
    return stored.get("sources", {})
