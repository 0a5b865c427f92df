"""One walk through a workflow."""

from __future__ import annotations

import os
import time

from agent_kit.workflow.state.decisions import Approvals, GateHistory
from agent_kit.workflow.state.demo import Demo
from agent_kit.workflow.state.proof import Acceptance, Baselines, Notes, Reviews
from agent_kit.workflow.state.steps import Change, Lanes, Steps
from agent_kit.workflow.state.times import Times, now

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Literal

    Ending = Literal["", "finished", "abandoned"]


class Run:
    def __init__(self, id: str, workflow: str, root: str, is_build_day: bool = False) -> None:
        self.id = id
        self.workflow = workflow
        self.phase = ""
        self.root = root  # the project's folder in the worktree that it runs in
        self.is_build_day = is_build_day
        self.session = ""  # the one that it speaks to; empty until a session has taken it up
        self.earlier_sessions: list[str] = []  # whose edits are its work too
        self.request = ""  # as the person typed it
        self.modes: list[str] = []
        self.commands_allowed = False  # whether tests and commits need no permission
        self.ended: Ending = ""
        self.report = ""  # a playbook's closing report, until the person has seen it
        self.notices: list[str] = []  # for the person, from a command that only the agent sees
        self.documents_at_end: dict[str, str] = {}  # a fingerprint of each, by name

        self.times = Times()
        self.steps = Steps()
        self.lanes = Lanes()
        self.change = Change()
        self.approvals = Approvals()
        self.gates = GateHistory()
        self.baselines = Baselines()
        self.acceptance = Acceptance()
        self.reviews = Reviews()
        self.notes = Notes()
        self.demo = Demo()

    @classmethod
    def new(cls, workflow: str, root: str, is_build_day: bool = False) -> Run:
        """Return a run whose id starts with today's date."""
        stamp = time.strftime("%Y-%m-%d-%H%M%S", time.localtime(now()))
        return cls(f"{stamp}-{os.urandom(2).hex()}", workflow, root, is_build_day)

    @property
    def main_workflow(self) -> str:
        """The workflow that was started, even while a change has interrupted it."""
        if self.change.interrupted:
            return self.change.interrupted.workflow
        return self.workflow

    @property
    def main_phase(self) -> str:
        if self.change.interrupted:
            return self.change.interrupted.phase
        return self.phase

    def switch_workflow(self, workflow: str) -> None:
        self.workflow = workflow

    def move_to(self, root: str) -> None:
        self.root = root

    def give_to(self, session: str) -> None:
        if self.session not in ("", session, *self.earlier_sessions):
            self.earlier_sessions.append(self.session)
        self.session = session

    def enter(self, phase: str) -> None:
        self.phase = phase
        self.gates.forget_failure()
        self.approvals.withdraw_card()

    def set_request(self, request: str) -> None:
        self.request = request

    def set_modes(self, modes: list[str]) -> None:
        self.modes = modes

    def allow_commands(self, allowed: bool) -> None:
        self.commands_allowed = allowed

    def end(self, how: Ending) -> None:
        self.ended = how
        self.times.stop()
        self.approvals.stop_waiting()

    def set_report(self, report: str) -> None:
        self.report = report

    def tell_person(self, notices: list[str]) -> None:
        self.notices = self.notices + notices

    def take_notices(self) -> list[str]:
        notices = self.notices
        self.notices = []
        return notices

    def note_documents(self, fingerprints: dict[str, str]) -> None:
        self.documents_at_end = fingerprints

    def follow_titles(self, titles: dict[str, str]) -> None:
        """Keep what is known of each step with its title, when PLAN.md is renumbered."""
        new_ids = self.steps.follow_titles(titles)
        self.lanes.renumber(new_ids)
        self.change.renumber(new_ids)
        self.demo.renumber(new_ids)
