"""Where a run stands: its phase and its steps."""

from __future__ import annotations

import os

from agent_kit.guard.paths import stem
from agent_kit.project import Project
from agent_kit.step import Step, TestIndex
from agent_kit.workflow import definition
from agent_kit.workflow.definition import Phase, Workflow
from agent_kit.workflow.state import storage
from agent_kit.workflow.state.run import Run

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Mapping
    from typing import Literal, Protocol

    from agent_kit.plan import Plan

    StepStatus = Literal["done", "cut", "unverified", "in a lane", "open"]

    class KnownGate(Protocol):
        proof: str  # what is gone without, if a person overrides it


REVIEW_MINUTES = 5  # what is left of a step once its tests pass
REWORK_SHARE = 1 / 3  # of its estimate, for a step that was built once and is only changing


class Span:
    """A stretch of time, in seconds since the epoch."""

    def __init__(self, start: float, end: float) -> None:
        self.start = start
        self.end = end


class RunKind:
    """What a kind of run adds to the engine. These defaults are for one with no clock."""

    has_clock = False
    has_report = True  # whether it closes with a report of its gates
    follows_plan = False  # whether it builds the steps of PLAN.md
    closing = ""  # how the agent is to end each reply

    def eligible_steps(self, position: Position, steps: list[Step]) -> list[Step]:
        """Return those of the ready steps that may be started now."""
        return steps

    def hand_out_steps(self, position: Position) -> str:
        """Give teammates the steps that are theirs, and return what the agent should pass on."""
        return ""

    def allows_lanes(self, position: Position) -> bool:
        return True

    def skips_stop(self, position: Position) -> bool:
        """Tell whether the phase's stop is folded into the next one."""
        return False

    def overdue_phase(self, position: Position) -> Phase | None:
        """Return a later phase that has to start now, finished or not."""
        return None

    def build_window(self, position: Position) -> Span:
        """Return the time that there is for building."""
        return Span(0, 0)

    def seconds_behind(self, position: Position) -> float:
        return 0

    def deadline(self, position: Position) -> str:
        """Return when the phase should end, in words. Empty if that is open."""
        return ""

    def time_figures(self, position: Position) -> list[str]:
        """Return what the status line says about time."""
        return []

    def proposal(self, position: Position) -> str:
        """Return what the person is advised to decide, when nothing else waits for them."""
        return ""

    def prompt_lines(self, position: Position) -> list[str]:
        """Return what the agent needs to know besides the phase's prompt."""
        return []

    def card_lines(self, position: Position) -> list[str]:
        """Return what a card shows besides its artifacts and evidence."""
        return []

    def on_end(self, position: Position) -> None:
        """Record anything more as the run ends."""


class Position:
    """PLAN.md is read when it is first needed. Until then the run's step ids may be out of date."""

    def __init__(
        self, project: Project, run: Run, kind: RunKind, gates: Mapping[str, KnownGate]
    ) -> None:
        self.project = storage.home_of(project, run)
        self.run = run
        self.kind = kind
        self.gates = gates
        self._plan: Plan | None = None
        self._steps: list[Step] = []
        self._indexed_results: object = None
        self._tests_by_step: dict[str, list[str]] = {}
        self.read_workflows()

    def read_workflows(self) -> None:
        run = self.run
        self.workflow = definition.load(self.project, run.workflow, self.gates)
        self.main_workflow = self.workflow
        if run.change.interrupted:
            self.main_workflow = definition.load(self.project, run.main_workflow, self.gates)

    def read_plan(self) -> Plan:
        """Read PLAN.md afresh, and bring the run's step ids in line with it."""
        from agent_kit.plan import Plan

        plan = Plan(self.project)
        earlier = self.run.steps.ticked_at_start
        self._plan = plan
        self._steps = [step for step in plan.steps if not (step.ticked and step.title in earlier)]
        self._indexed_results = None
        self.run.follow_titles({step.id: step.title for step in plan.steps})
        self.run.demo.set_stand_ins(self._stand_ins(plan))
        return plan

    def _stand_ins(self, plan: Plan) -> list[str]:
        stand_ins = list(plan.stand_ins)
        for step in plan.steps:
            if not step.cut:
                stand_ins += step.stand_ins
        for reported in self.run.demo.reported_stand_ins.values():
            stand_ins += reported
        return list(dict.fromkeys(stand_ins))

    def ensure_plan(self) -> Plan:
        return self._plan or self.read_plan()

    @property
    def plan(self) -> Plan:
        return self.ensure_plan()

    @property
    def steps(self) -> list[Step]:
        """The plan's steps, less those that were ticked before this run."""
        self.ensure_plan()
        return self._steps

    @property
    def phase(self) -> Phase:
        return self.workflow.phase(self.run.phase)

    @property
    def main_phase(self) -> Phase:
        return self.main_workflow.phase(self.run.main_phase)

    def is_in_first_phase(self) -> bool:
        return self.run.phase == self.workflow.phases[0].id

    def stops_for_person(self) -> bool:
        return bool(self.phase.stop) and not self.kind.skips_stop(self)

    def is_change_approved(self) -> bool:
        """Tell whether a change is in progress, and past the person's first look at it."""
        return bool(self.run.change.interrupted) and not self.is_in_first_phase()

    def phases_in_play(self, workflow: Workflow) -> list[Phase]:
        """Return the phases that this run's modes call for."""
        run = self.run
        conditions = set(run.modes)
        only_cuts = run.change.interrupted and not run.change.touched  # so it needs no new tests
        if run.acceptance.is_locked and not only_cuts:
            conditions.add("locked")
        entered = (run.phase, run.main_phase)
        return [
            phase
            for phase in workflow.phases
            if not phase.when or conditions.intersection(phase.when) or phase.id in entered
        ]

    def later_phases(self) -> list[Phase]:
        phases = self.phases_in_play(self.workflow)
        return phases[phases.index(self.phase) + 1 :]

    def is_open(self, step: Step) -> bool:
        """Tell whether a step is neither proven nor cut. A tick alone proves nothing."""
        return step.id not in self.run.steps.done and not step.cut

    def open_steps(self) -> list[Step]:
        return [step for step in self.steps if self.is_open(step)]

    def is_ready(self, step: Step) -> bool:
        """Tell whether none of the steps that it comes after is still open."""
        for step_id in step.after:
            earlier = self.plan.step(step_id)
            if earlier and self.is_open(earlier) and earlier in self.steps:
                return False
        return True

    def next_step(self) -> Step | None:
        """Return the step to work on now, outside any lane."""
        run = self.run
        open_steps = self.open_steps()
        if fixed_id := run.lanes.merged or run.steps.chosen:
            candidates = [step for step in open_steps if step.id == fixed_id]
        else:
            ready = [step for step in open_steps if self.is_ready(step) and self.is_free(step)]
            preferred = [step for step in ready if step.title == run.steps.preferred]
            candidates = preferred or self.kind.eligible_steps(self, ready)
        if not candidates:
            return None
        return candidates[0]

    def is_teammates(self, step: Step) -> bool:
        return bool(step.owner) and step.title not in self.run.steps.taken_over

    def lane_that_shares_a_path(self, step: Step) -> tuple[str, str] | None:
        """Return the id of an open lane that owns one of a step's paths, and that path."""
        for lane_id, lane in self.run.lanes.open.items():
            if path := shared_path(step.paths, lane["paths"]):
                return lane_id, path
        return None

    def is_free(self, step: Step) -> bool:
        """Tell whether no one else is to build a step, or is at work in its paths."""
        if step.id in self.run.lanes.open or self.is_teammates(step):
            return False
        return not self.lane_that_shares_a_path(step)

    def is_waiting_for_lanes(self) -> bool:
        """Tell whether there is nothing to do until a lane can be merged."""
        lanes = self.run.lanes
        if not lanes.open or lanes.merged or not self.phase.repeats:
            return False
        return bool(lanes.of_builders) or not self.next_step()

    def current_step(self) -> Step | None:
        """Return the step that is being built, in a phase that builds one."""
        if self.phase.builds_a_step:
            return self.next_step()
        return None

    def label(self) -> str:
        """Name the phase, with its step or its change. An override applies to just that."""
        if step := self.current_step():
            return f"{self.phase.title}, step {step.id}"
        if self.run.change.interrupted:
            return f"{self.phase.title}, change {self.run.change.count}"
        return self.phase.title

    def is_overridden(self, gate: str) -> bool:
        """Tell whether the person has let a gate pass here."""
        overrides = self.run.gates.overrides
        labels = [override["place"] for override in overrides if override["gate"] == gate]
        return bool(labels) and self.label() in labels

    def status_of(self, step: Step) -> StepStatus:
        if step.id in self.run.steps.done:
            return "done"
        if step.cut:
            return "cut"
        if step.ticked:
            return "unverified"
        if step.id in self.run.lanes.open:
            return "in a lane"
        return "open"

    def cut_order(self) -> list[Step]:
        """Return the steps that may be cut: coulds before shoulds, each from the bottom."""
        from_bottom = self.open_steps()[::-1]
        coulds = [step for step in from_bottom if step.priority == "could"]
        shoulds = [step for step in from_bottom if step.priority == "should"]
        return coulds + shoulds

    def estimate(self, step: Step) -> int:
        """Return the minutes of work in a step."""
        if step.title in self.run.steps.ever_done:
            return max(REVIEW_MINUTES, round(step.minutes * REWORK_SHARE))
        return step.minutes

    def works(self, step: Step) -> bool:
        """Tell whether a step is proven, or all its tests passed when they last ran."""
        if step.id in self.run.steps.done:
            return True
        return set(self.test_statuses(step).values()) == {"passed"}

    def test_statuses(self, step: Step) -> dict[str, str]:
        """Return a step's tests, with their last known status."""
        acceptance = self.run.acceptance
        if self._indexed_results is not acceptance.latest:  # in place, only statuses change
            index = TestIndex({test: file for test, (_, file) in acceptance.latest.items()})
            self._tests_by_step = {other.id: index.tests_of(other) for other in self.plan.steps}
            self._indexed_results = acceptance.latest
        return {test: acceptance.status_of(test) for test in self._tests_by_step.get(step.id, ())}


def shared_path(paths: list[str], others: list[str]) -> str:
    """Return the first of the paths that overlaps one of the others. Empty if none does."""
    for path in paths:
        if any(_overlap(path, other) for other in others):
            return path
    return ""


def _overlap(one: str, other: str) -> bool:
    """Nesting counts, and so does letter case: on most laptops they are the same file."""
    first = os.path.join(stem(one).lower(), "")
    second = os.path.join(stem(other).lower(), "")
    return first.startswith(second) or second.startswith(first)
