"""A bounded log of refusals, on this machine only. It holds no commands: they may hold secrets."""

from __future__ import annotations

import time

from agent_kit import store
from agent_kit.guard.finding import Finding
from agent_kit.project import Project

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

REFUSALS: store.StateFile[dict[str, Any]] = store.StateFile(
    "refusals", {"refusals": [{"at": str, "verdict": str, "path": str, "entry": str}]}
)
KEPT = 200


def record(project: Project, call: str, finding: Finding) -> int:
    """Log a refusal. Returns how many in the log are for the same entry."""
    with REFUSALS.locked(project) as log:
        rows = log.get("refusals", [])
        row = {
            "call": call,
            "verdict": finding.verdict,
            "path": finding.path[:300],
            "entry": finding.entry,
        }
        # Two differently worded handlers may both be given the same call.
        if not (call and rows and row.items() <= rows[-1].items()):
            rows.append({"at": time.strftime("%Y-%m-%d %H:%M:%S"), **row})
        log["refusals"] = rows[-KEPT:]
    return sum(each["entry"] == finding.entry for each in rows)
