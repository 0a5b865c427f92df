"""A bounded log of refusals, on this machine only. It holds no commands: they may hold secrets."""

from __future__ import annotations

import time

from agent_kit import store
from agent_kit.guard.before import Finding
from agent_kit.project import Project

KEPT = 200


def record(project: Project, call: str, finding: Finding) -> int:
    """Log a refusal. Returns how many in the log are for the same entry."""
    with store.Locked(project, "refusals") as log:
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
