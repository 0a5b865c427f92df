"""One walk through a workflow: its state, which every worktree shares, and its append-only log."""

from __future__ import annotations

import json
import os
import time

from agent_kit import store
from agent_kit.errors import KitError
from agent_kit.files import read_text
from agent_kit.project import Project

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

FORMAT = 1
RUNNING, BACKUP, LAST_DAY = "flow", "flow-backup", "flow-last-day"
LAST = "flow-last"
_LOST = (
    "The running workflow's record and its backup are both damaged, so it has ended. Every file "
    "stays as it is. /step or /next starts another."
)
# What a saved run's fields hold, where the type of the default does not say enough.
_SHAPES: dict[str, Any] = {
    "outer": [str],
    "titles": {str: str},
    "done": {str: int},
    "red": {str: str},
    "generated": {str: str},
    "checks": {str: [str, str]},
    "approved": {str: str},
    "overrides": [{"gate": str, "place": str, "reason": str}],
    "lanes": {str: {"paths": [str], "tests": [str], "owner": str, "agent": str, "root": str}},
    "notes": {str: [[str]]},
    "proofs": {str: [str]},
}


def now() -> float:
    """The time; or, for rehearsals, the number in the file that AGENT_STARTER_CLOCK names."""
    file = os.environ.get("AGENT_STARTER_CLOCK")
    return float(read_text(file)) if file else time.time()


class Run:
    def __init__(self, saved: dict[str, Any]) -> None:
        self.format = FORMAT
        self.id = self.workflow = self.phase = self.root = ""
        self.outer: list[str] = []  # the workflow and phase that /change interrupted
        self.changes = 0  # how many times it has done so
        self.last_change = ""  # as the person typed it
        self.ended = ""  # "finished" or "abandoned"
        self.request = ""  # as the person typed it
        self.modes: list[str] = []
        self.allow = False  # tests and commits need no permission

        self.started = self.demo = self.paused = self.checked_in = self.building = 0.0
        self.last_done = 0.0  # when the latest step was proven
        self.earned = 0  # the estimates of all the work proven so far, in minutes
        self.passed_at_checkin = 0

        # git trees: at the start, when the current step began, and as last reviewed
        self.first = self.base = self.reviewed = ""
        self.stubbed: list[str] = []  # and each time the tests were locked
        self.generated: dict[str, str] = {}  # source that git ignores, as blobs from the start
        self.first_commit = ""  # HEAD at the start
        self.good = ""  # the last commit that passed a gate

        self.earlier: list[str] = []  # titles of the steps that were ticked before the start
        self.titles: dict[str, str] = {}  # the steps by number, as PLAN.md last had them
        self.only = ""  # the one step that /next took
        self.done: dict[str, int] = {}  # proven steps, with their estimates
        self.built: list[str] = []  # titles of the steps that were ever proven
        self.waived: list[str] = []  # done steps whose tests a person overrode
        self.touched: list[str] = []  # the steps that a change would reopen
        self.acceptance: list[str] = []  # test files
        self.locked = False  # whether they have been agreed and locked
        self.red: dict[str, str] = {}  # tests that were seen to fail, and their files
        self.checks: dict[str, list[str]] = {}  # each planned test's status and file

        self.approved: dict[str, str] = {}  # each artifact's text, as the person agreed to it
        self.carried: list[str] = []  # artifacts of a stop that was folded into the next
        self.pending: dict[str, Any] = {}  # the stop that waits for the person
        self.question = ""  # something else that waits for them
        self.failed: list[Any] = []  # the gate that last failed, its words, and how often in a row
        self.overrides: list[dict[str, str]] = []

        self.reviewing: dict[str, str] = {}  # for each reviewer at work, the tree it was given
        self.review: dict[str, Any] = {}
        self.lanes: dict[str, dict[str, Any]] = {}
        self.merged = ""  # the step whose lane is merged and not yet proven
        self.ran: dict[str, str] = {}  # commands that succeeded, by fingerprint, and on which tree
        self.examples: dict[str, str] = {}  # the held-back ones: where they are, and the result
        self.left: dict[str, str] = {}  # the documents as the day left them, by fingerprint
        self.notes: dict[str, list[list[str]]] = {}  # what the agent put on record, by kind
        self.proofs: dict[str, list[str]] = {}  # what each gate of a finished phase found
        self.report = ""  # a playbook's closing report, for the person
        vars(self).update(saved)
        if self.format != FORMAT:
            raise KitError("This workflow was started by a newer kit. Run agent-starter update.")

    def stop_waiting(self) -> None:
        self.pending, self.question = {}, ""

    def follow(self, titles: dict[str, str]) -> None:
        """Keep what is known of each step with its title, when PLAN.md is renumbered."""
        numbers = {title: id for id, title in titles.items()}
        found = {
            id: id if titles.get(id) == title else numbers[title]
            for id, title in self.titles.items()
            if title in numbers
        }
        # A step that was reworded keeps its number, unless another step has moved there.
        moved = {id: id for id in self.titles if id not in found.values()}
        moved.update(found)
        moved.update({id: id for id in titles if id not in self.titles})
        self.done = {moved[id]: minutes for id, minutes in self.done.items() if id in moved}
        self.lanes = {moved[id]: lane for id, lane in self.lanes.items() if id in moved}
        self.touched = [moved[id] for id in self.touched if id in moved]
        self.waived = [moved[id] for id in self.waived if id in moved]
        self.only, self.merged = moved.get(self.only, ""), moved.get(self.merged, "")
        self.titles = {moved[id]: title for id, title in self.titles.items() if id in moved}
        self.titles.update(titles)


def _saved(shared: Project, name: str) -> dict[str, Any]:
    """A run's fields. They belong together, so one that is damaged spoils them all."""
    saved = store.untyped(name).load(shared)
    if isinstance(saved.get("format"), int) and saved["format"] > FORMAT:
        return saved  # for Run to refuse
    for key, default in vars(Run({})).items():
        plain = {float: (int, float), list: [str]}.get(type(default), type(default))
        shape = list if key == "failed" else _SHAPES.get(key, plain)
        if not store.fits(saved.get(key, default), shape):
            return {}
    return saved if all(saved.get(key) for key in ("format", "workflow", "phase", "root")) else {}


def load(project: Project, name: str = RUNNING) -> Run | None:
    shared = project.shared()
    saved = _saved(shared, name)
    if not saved and name == RUNNING and project.has_workflow():
        saved = _saved(shared, BACKUP)
    is_over = name == RUNNING and saved.get("ended")  # and only its report is left to show
    return Run(saved) if saved and not is_over else None


def take_report(project: Project) -> str:
    """The closing report that the person has not seen, once. The caller holds `lock`."""
    if not project.has_workflow():
        return ""
    saved = _saved(project.shared(), RUNNING)
    os.remove(store.state_path(project.shared(), f"{RUNNING}.json"))
    return str(saved.get("report", _LOST))


def save(project: Project, run: Run) -> None:
    """The caller holds `lock`."""
    shared = project.shared()
    if not run.ended:
        store.untyped(BACKUP).save(shared, vars(run))
        store.untyped(RUNNING).save(shared, vars(run))
        return
    store.untyped(LAST).save(shared, vars(run))
    if run.demo:
        store.untyped(LAST_DAY).save(shared, vars(run))
    if run.report:  # the hooks call on a workflow only while this file is there
        store.untyped(RUNNING).save(shared, vars(run))
    elif project.has_workflow():
        os.remove(store.state_path(shared, f"{RUNNING}.json"))


def lock(project: Project) -> store.Lock:
    return store.Lock(project.shared(), "workflow")


def log(project: Project, run: Run, text: str) -> None:
    with open(
        store.state_path(project.shared(), f"log-{run.id}.jsonl"), "a", encoding="ascii"
    ) as file:
        # The break comes first, in case the last line was torn.
        file.write("\n" + json.dumps([now(), text]))


def timeline(project: Project, run: Run) -> list[tuple[float, str]]:
    rows = []
    for line in read_text(f"{project.shared().state}/log-{run.id}.jsonl").splitlines():
        try:
            at, text = json.loads(line)
            rows.append((float(at), str(text)))
        except (ValueError, TypeError):
            continue
    return rows
