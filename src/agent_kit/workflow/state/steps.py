"""What a run knows of the plan's steps: which are proven, in a lane, or reopened by a change."""

from __future__ import annotations

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import TypedDict

    Renumbering = dict[str, str]  # each step's old id and its new one; a removed step has none

    class Lane(TypedDict):
        paths: list[str]
        tests: list[str]
        base: str  # the commit that it started from
        owner: str  # a person's name; empty for a builder agent
        agent: str  # that agent's id, once it has started
        root: str  # the project's folder in its worktree, once there is one


class Steps:
    def __init__(self) -> None:
        self.ticked_at_start: list[str] = []  # titles; those steps are not this run's
        self.titles: dict[str, str] = {}  # by id, as PLAN.md last had them
        self.chosen = ""  # the id of the only step that this run builds, if it builds just one
        self.done: dict[str, int] = {}  # the proven steps' ids, with their estimates in minutes
        self.ever_done: list[str] = []  # titles, including those that a change reopened
        self.waived: list[str] = []  # ids of done steps whose tests a person overrode
        self.minutes_earned = 0  # the estimates of the proven steps that were timed whole
        self.begun_early: list[str] = []  # titles of those with a test green before their turn
        self.out_of_time: list[str] = []  # titles of those that the clock cut
        self.brought_back: list[str] = []  # titles of those that the person wants after all
        self.preferred = ""  # the title of the one that the person wants next
        self.taken_over: list[str] = []  # titles of those whose owner's lane was dropped
        self.lesser_proofs: dict[str, str] = {}  # by title, for those that no new test proves

    def start(self, ticked_titles: list[str]) -> None:
        self.ticked_at_start = ticked_titles

    def choose(self, step_id: str) -> None:
        self.chosen = step_id

    def prefer(self, title: str) -> None:
        self.preferred = title

    def take_over(self, title: str) -> None:
        self.taken_over.append(title)

    def give_back(self, title: str) -> None:
        self.taken_over = [other for other in self.taken_over if other != title]

    def note_proof(self, title: str, kind: str) -> None:
        self.lesser_proofs.pop(title, None)
        if kind != "tests":
            self.lesser_proofs[title] = kind

    def finish(self, step_id: str, title: str, minutes: int, earned: int) -> None:
        self.done[step_id] = minutes
        self.ever_done.append(title)
        self.minutes_earned += earned

    def note_begun_early(self, titles: list[str]) -> None:
        self.begun_early = titles

    def note_out_of_time(self, titles: list[str]) -> None:
        self.out_of_time += titles

    def bring_back(self, titles: list[str]) -> None:
        self.out_of_time = [title for title in self.out_of_time if title not in titles]
        self.brought_back += titles

    def waive(self, step_id: str) -> None:
        self.waived.append(step_id)

    def reopen(self, step_id: str) -> None:
        del self.done[step_id]
        self.waived = [other for other in self.waived if other != step_id]

    def follow_titles(self, titles: dict[str, str]) -> Renumbering:
        """Keep what is known of each step with its title, when PLAN.md is renumbered."""
        new_ids = self._renumbering(titles)
        self.done = {new_ids[id]: minutes for id, minutes in self.done.items() if id in new_ids}
        self.waived = [new_ids[id] for id in self.waived if id in new_ids]
        self.chosen = new_ids.get(self.chosen, "")
        self.titles = {new_ids[id]: title for id, title in self.titles.items() if id in new_ids}
        self.titles.update(titles)
        return new_ids

    def _renumbering(self, titles: dict[str, str]) -> Renumbering:
        id_by_title = {title: id for id, title in titles.items()}
        by_title = {}
        for id, title in self.titles.items():
            if titles.get(id) == title:
                by_title[id] = id
            elif title in id_by_title:
                by_title[id] = id_by_title[title]
        # A step that was reworded keeps its number, unless another step has moved there.
        taken = set(by_title.values())
        reworded = {id: id for id in self.titles if id not in taken}
        added = {id: id for id in titles if id not in self.titles}
        return {**reworded, **by_title, **added}


class Lanes:
    """The steps that are being built in other worktrees."""

    def __init__(self) -> None:
        self.open: dict[str, Lane] = {}  # by step id
        self.merged = ""  # the id of the step whose lane is merged and not yet proven
        self.queued: dict[str, str] = {}  # those to merge after it, each with any branch named

    @property
    def of_builders(self) -> list[str]:
        """The ids of those that agents build. A teammate's lane holds nothing else up."""
        return [step_id for step_id, lane in self.open.items() if not lane["owner"]]

    def add(self, step_id: str, lane: Lane) -> None:
        self.open[step_id] = lane

    def assign(self, step_id: str, root: str, agent: str = "") -> None:
        self.open[step_id]["root"] = root
        self.open[step_id]["agent"] = agent

    def follow_plan(self, step_id: str, paths: list[str], tests: list[str]) -> None:
        self.open[step_id]["paths"] = paths
        self.open[step_id]["tests"] = tests

    def note_merged(self, step_id: str) -> None:
        del self.open[step_id]
        self.queued.pop(step_id, None)
        self.merged = step_id

    def queue(self, step_id: str, branch: str) -> None:
        self.queued[step_id] = branch

    def take_queued(self) -> tuple[str, str]:
        step_id = next(iter(self.queued))
        return step_id, self.queued.pop(step_id)

    def forget_merged(self) -> None:
        self.merged = ""

    def close(self, step_id: str) -> str:
        """Forget a step's lane, if it has one. Return the folder that keeps its work, if any."""
        if self.merged == step_id:
            self.merged = ""
        self.queued.pop(step_id, None)
        if step_id not in self.open:
            return ""
        return self.open.pop(step_id)["root"]

    def renumber(self, new_ids: Renumbering) -> None:
        self.open = {new_ids[id]: lane for id, lane in self.open.items() if id in new_ids}
        self.merged = new_ids.get(self.merged, "")
        self.queued = {new_ids[id]: name for id, name in self.queued.items() if id in new_ids}


class Interruption:
    """Where the main workflow waits while a change is worked through."""

    def __init__(self, workflow: str, phase: str) -> None:
        self.workflow = workflow
        self.phase = phase


class Change:
    """A changed requirement, from /change."""

    def __init__(self) -> None:
        self.interrupted: Interruption | None = None  # set while one is in progress
        self.count = 0
        self.text = ""  # the latest, as the person typed it
        self.touched: list[str] = []  # ids of the steps that it reopens

    def set_text(self, text: str) -> None:
        self.text = text

    def begin(self, workflow: str, phase: str) -> None:
        """Interrupt the workflow, unless an earlier change has done so and is being restated."""
        if not self.interrupted:
            self.interrupted = Interruption(workflow, phase)
            self.count += 1
        self.touched = []

    def touch(self, step_ids: list[str]) -> None:
        self.touched = step_ids

    def end(self) -> None:
        self.interrupted = None

    def renumber(self, new_ids: Renumbering) -> None:
        self.touched = [new_ids[id] for id in self.touched if id in new_ids]
