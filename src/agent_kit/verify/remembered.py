"""Receipts by the trees that they are about, and what the agent has been sent back for."""

from __future__ import annotations

import re

from agent_kit.project import Project
from agent_kit.store import StateFile
from agent_kit.verify.finding import Finding
from agent_kit.verify.receipt import Receipt

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any, TypedDict

    class RememberedState(TypedDict, total=False):
        receipts: dict[str, dict[str, Any]]
        sent: list[str]


MAX_RECEIPTS = 8
MAX_SENT = 200
_FILE: StateFile[RememberedState] = StateFile(
    "receipts", {"receipts": {str: {"findings": [[str, str, str, int]]}}, "sent": [str]}
)


def load(project: Project, key: str) -> Receipt | None:
    stored = _FILE.load(project).get("receipts", {}).get(key, {})
    receipt = Receipt()
    if stored.keys() != vars(receipt).keys():  # there is none, or it is another kit's
        return None
    vars(receipt).update(stored, findings=[Finding(*row) for row in stored["findings"]])
    return receipt


def save(project: Project, key: str, receipt: Receipt) -> None:
    with _FILE.locked(project) as state:
        receipts = {**state.get("receipts", {}), key: vars(receipt)}
        state["receipts"] = dict(list(receipts.items())[-MAX_RECEIPTS:])


def take_unsent(project: Project, findings: list[Finding]) -> list[Finding]:
    """Return the findings that the agent has not been sent back for, as it now will be."""
    if not findings:
        return []
    with _FILE.locked(project) as state:
        sent = state.get("sent", [])
        unsent = [finding for finding in findings if _without_lines(finding) not in sent]
        state["sent"] = [*sent, *map(_without_lines, unsent)][-MAX_SENT:]
    return unsent


def forget_sent(project: Project) -> None:
    """The person has been told, so the same thing done again is a new matter."""
    if _FILE.load(project).get("sent"):
        with _FILE.locked(project) as state:
            del state["sent"]


def _without_lines(finding: Finding) -> str:
    return re.sub(r":\d+", "", finding.text)
