"""Where a run stands: its phase, its steps, and its pace. This only reads."""

from __future__ import annotations

from agent_kit.flow import clock
from agent_kit.flow.run import Run
from agent_kit.flow.workflow import Phase, Workflow
from agent_kit.plan import Plan, Step, TestIndex
from agent_kit.project import Project

PROPOSE_CUT, MUSTS_ONLY = 0.05, 0.15  # how late, as a share of the day
REVIEW_MINUTES = 5  # what is left of a step once its tests pass
REWORK = 1 / 3


class Position:
    def __init__(self, project: Project, run: Run) -> None:
        self.project = project if project.root == run.root else Project(run.root, project.home)
        self.run = run
        self.reload()

    def reload(self) -> None:
        run = self.run
        self.workflow = Workflow(self.project, run.workflow)
        self.main = Workflow(self.project, run.outer[0]) if run.outer else self.workflow
        self.plan = Plan(self.project)
        self._indexed: object = None
        self.steps = [s for s in self.plan.steps if not (s.ticked and s.title in run.earlier)]
        run.follow({step.id: step.title for step in self.plan.steps})

    @property
    def phase(self) -> Phase:
        return self.workflow.phase(self.run.phase)

    @property
    def main_phase(self) -> Phase:
        return self.main.phase(self.run.outer[1] if self.run.outer else self.run.phase)

    def phases(self, workflow: Workflow) -> list[Phase]:
        """Those that this run's modes call for."""
        run = self.run
        holds = set(run.modes)
        if run.locked and (run.touched or not run.outer):  # a change that only cuts needs no tests
            holds.add("locked")
        in_hand = (run.phase, *run.outer[1:])
        return [p for p in workflow.phases if not p.when or holds & set(p.when) or p.id in in_hand]

    def schedule(self) -> dict[str, tuple[float, float]]:
        return clock.schedule(self.run, self.phases(self.main))

    def build_window(self) -> tuple[float, float]:
        """The hours for building: the phases that end in a commit of working code."""
        times = self.schedule()
        spans = [
            times[p.id]
            for p in self.phases(self.main)
            if "committed" in p.gates and "starts-on-time" not in p.rules
        ]
        return (spans[0][0], spans[-1][1]) if spans else (self.run.started, self.run.demo)

    def is_past_building(self) -> bool:
        if not self.run.demo or not self.run.building:
            return False
        return self.schedule()[self.main_phase.id][0] >= self.build_window()[1] - 1

    def is_open(self, step: Step) -> bool:
        """Not proven and not cut. A tick alone proves nothing."""
        return step.id not in self.run.done and not step.cut

    def open_steps(self) -> list[Step]:
        return list(filter(self.is_open, self.steps))

    def is_ready(self, step: Step) -> bool:
        earlier = filter(None, map(self.plan.step, step.after))
        return not any(self.is_open(each) and each in self.steps for each in earlier)

    def step(self) -> Step | None:
        """The one to work on now, outside any lane."""
        run, waiting = self.run, self.open_steps()
        if run.merged or run.only:
            return next((step for step in waiting if step.id == (run.merged or run.only)), None)
        free = [step for step in waiting if step.id not in run.lanes and self.is_ready(step)]
        if self.lateness() >= MUSTS_ONLY:
            free = [step for step in free if step.priority == "must"]
        return free[0] if free else None

    def step_in_hand(self) -> Step | None:
        """The step, in a phase that builds one."""
        return self.step() if "finish-step" in self.phase.then else None

    def place(self) -> str:
        """The phase, with its step or its change: what an override applies to."""
        if step := self.step_in_hand():
            return f"{self.phase.title}, step {step.id}"
        change = f", change {self.run.changes}" if self.run.outer else ""
        return self.phase.title + change

    def override(self, gate: str) -> str:
        """The person's reason for passing a gate here, if they gave one."""
        reasons = {
            each["place"]: each["reason"] for each in self.run.overrides if each["gate"] == gate
        }
        return reasons.get(self.place(), "") if reasons else ""

    def status_of(self, step: Step) -> str:
        if step.id in self.run.done:
            return "done"
        if step.cut:
            return "cut"
        if step.ticked:
            return "unverified"
        return "in a lane" if step.id in self.run.lanes else "open"

    def cut_order(self) -> list[Step]:
        """Coulds before shoulds, each from the bottom of the plan."""
        steps = self.open_steps()[::-1]
        return [
            step for priority in ("could", "should") for step in steps if step.priority == priority
        ]

    def pace(self) -> float:
        """Minutes taken for each minute estimated."""
        run = self.run
        taken = run.last_done - run.building
        return min(3, max(0.5, taken / (60 * run.earned))) if run.earned and run.building else 1

    def works(self, step: Step) -> bool:
        return step.id in self.run.done or set(self.checks(step).values()) == {"passed"}

    def estimate(self, step: Step) -> int:
        """Its minutes in the plan; a share of them if it was built once, and is only changing."""
        rebuilt = step.title in self.run.built
        return max(REVIEW_MINUTES, round(step.minutes * REWORK)) if rebuilt else step.minutes

    def seconds_left(self, step: Step) -> float:
        """At this pace. The step in hand has had the time since the last one was done."""
        whole = 60 * self.estimate(step) * self.pace()
        least = min(whole, 60 * REVIEW_MINUTES)
        if self.works(step):
            return least
        first = next(filter(self.is_open, self.steps), None)
        under_way = step.id in self.run.lanes or (step is first and not self.run.outer)
        if not under_way:
            return whole
        spent = clock.moment(self.run) - (self.run.last_done or self.run.building)
        return max(least, whole - spent)

    def behind(self) -> float:
        """Seconds late: for the freeze while there is a plan to build, otherwise for this phase."""
        run = self.run
        if not run.demo:
            return 0
        at, freeze = clock.moment(run), self.build_window()[1]
        if not run.building or self.is_past_building():
            return at - self.schedule()[self.main_phase.id][1]
        left = {step.id: self.seconds_left(step) for step in self.open_steps()}
        in_lanes = [left.pop(id) for id in run.lanes if id in left]  # these run side by side
        return at + max(in_lanes, default=0) + sum(left.values()) - freeze

    def lateness(self) -> float:
        return self.behind() / (self.run.demo - self.run.started) if self.run.demo else 0

    def checks(self, step: Step) -> dict[str, str]:
        """A step's tests, with their last known status."""
        checks = self.run.checks
        if self._indexed is not checks:  # in place, only their statuses change
            index = TestIndex({name: file for name, (_, file) in checks.items()})
            self._names = {each.id: index.of(each) for each in self.plan.steps}
            self._indexed = checks
        return {name: checks[name][0] for name in self._names.get(step.id, ())}
