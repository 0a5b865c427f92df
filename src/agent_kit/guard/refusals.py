"""A bounded log of refusals, on this machine only. It holds no commands: they may hold secrets."""

from __future__ import annotations

import time

from agent_kit.guard.finding import Finding
from agent_kit.project import Project
from agent_kit.store import StateFile

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import TypedDict

    from agent_kit.clients import Verdict

    class Refusal(TypedDict):
        at: str  # the local date and time
        call: str  # the call's id
        verdict: Verdict
        path: str
        entry: str  # the entry or rule that refused it

    class RefusalLog(TypedDict, total=False):
        refusals: list[Refusal]


REFUSALS: StateFile[RefusalLog] = StateFile(
    "refusals", {"refusals": [{"at": str, "verdict": str, "path": str, "entry": str}]}
)
MAX_REFUSALS = 200


def record(project: Project, call_id: str, finding: Finding) -> int:
    """Log a refusal, and return how many in the log are for the same entry."""
    refusal: Refusal = {
        "at": time.strftime("%Y-%m-%d %H:%M:%S"),
        "call": call_id,
        "verdict": finding.verdict,
        "path": finding.path[:300],
        "entry": finding.entry,
    }
    with REFUSALS.locked(project) as log:
        refusals = log.get("refusals", [])
        if not refusals or not _is_repeat(refusal, refusals[-1]):
            refusals.append(refusal)
        log["refusals"] = refusals[-MAX_REFUSALS:]
    return sum(logged["entry"] == finding.entry for logged in refusals)


def _is_repeat(refusal: Refusal, previous: Refusal) -> bool:
    """Tell whether two differently worded handlers were both given the same call."""
    if not refusal["call"]:
        return False
    return all(refusal.get(key) == previous.get(key) for key in refusal if key != "at")
