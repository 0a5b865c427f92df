"""The database hosts that the person has agreed to test with. All worktrees share them.

A hook cannot hear an answer. But a call that the person was asked about runs only on a yes, so the
hosts are noted with the question, and approved when that same call is reported to have run.
"""

from __future__ import annotations

from agent_kit.project import Project
from agent_kit.store import StateFile

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import TypedDict

    class HostsState(TypedDict, total=False):
        approved: list[str]
        asked: dict[str, list[str]]  # the hosts that a question named, by the id of its call


HOSTS: StateFile[HostsState] = StateFile("databases", {"approved": [str], "asked": {str: [str]}})
QUESTIONS_KEPT = 20  # one that is answered no is never heard of again


def load(project: Project) -> list[str]:
    return HOSTS.load(project.shared()).get("approved", [])


def approve(project: Project, hosts: list[str]) -> None:
    with HOSTS.locked(project.shared()) as state:
        state["approved"] = sorted({*state.get("approved", []), *hosts})


def note_question(project: Project, call_id: str, hosts: list[str]) -> None:
    with HOSTS.locked(project.shared()) as state:
        questions = [*state.get("asked", {}).items(), (call_id, hosts)]
        state["asked"] = dict(questions[-QUESTIONS_KEPT:])


def note_call_ran(project: Project, call_id: str) -> None:
    if hosts := HOSTS.load(project.shared()).get("asked", {}).get(call_id):
        approve(project, hosts)
