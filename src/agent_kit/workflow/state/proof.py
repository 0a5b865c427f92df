"""What a run keeps for its gates to compare with: trees, test results, reviews and notes."""

from __future__ import annotations

import time

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from typing import Literal, TypedDict

    ReviewVerdict = Literal["pass", "block"]

    class Review(TypedDict):
        tree: str  # what the reviewer was given
        verdict: ReviewVerdict
        blockers: list[str]
        round: int

    class Examples(TypedDict, total=False):
        """The held-back examples. They have a result once they have run."""

        path: str
        result: str
        failing: str
        commit: str  # the one that they ran on
        steps_built: int  # how many had been by then


MAX_REVIEWERS = 5
OUTDATED = " on an earlier version, and have not run on this one"


class Baselines:
    """The earlier states of the code, as ids of git trees and commits."""

    def __init__(self) -> None:
        self.start_tree = ""  # empty until there is a repository
        self.start_commit = ""
        self.step_tree = ""  # when the current step or phase began
        self.reviewed_tree = ""
        self.stub_trees: list[str] = []  # each time the tests were locked
        self.last_good_commit = ""  # the last that passed a gate
        self.generated: dict[str, str] = {}  # for a 0.2 kit on another branch, which shares this
        self.stale_builds: list[str] = []  # output folders that were older than their source
        self.started_at = 0.0  # by the real clock, which a pause does not move
        self.suites: list[str] = []  # each one's command and folder at the start
        self.built_earlier: list[str] = []  # the files of a step that was built before the run

    def note_suites(self, suites: list[str]) -> None:
        self.suites = suites

    def start(self, tree: str, commit: str = "") -> None:
        self.start_tree = tree
        self.step_tree = tree
        self.reviewed_tree = tree
        self.start_commit = commit
        self.started_at = time.time()

    def move_trees(self, moved: Callable[[str], str]) -> None:
        """Replace each earlier state of the working tree."""
        self.start_tree = moved(self.start_tree)
        self.step_tree = moved(self.step_tree)
        self.reviewed_tree = moved(self.reviewed_tree)

    def note_first_commit(self, commit: str) -> None:
        self.start_commit = commit

    def take_in_earlier_work(self, tree: str, files: list[str]) -> None:
        """Have work from before the run reviewed and committed. `tree` is the code without it."""
        self.reviewed_tree = tree
        self.built_earlier = files

    def begin_step(self, tree: str) -> None:
        self.step_tree = tree

    def note_builds(self, stale: list[str], start_tree: str) -> None:
        self.stale_builds = stale
        if self.step_tree == self.start_tree:
            self.step_tree = start_tree
        self.start_tree = start_tree

    def note_reviewed(self, tree: str) -> None:
        self.reviewed_tree = tree

    def note_stubs(self, tree: str) -> None:
        self.stub_trees.append(tree)

    def note_good_commit(self, commit: str) -> None:
        self.last_good_commit = commit


class Acceptance:
    """The tests that say what done means."""

    def __init__(self) -> None:
        self.files: list[str] = []
        self.is_locked = False  # whether they have been agreed and locked
        self.seen_red: dict[str, str] = {}  # the tests that were seen to fail, and their files
        self.latest: dict[str, list[str]] = {}  # each planned test's last status, and its file
        self.examples: Examples = {}

    def status_of(self, test: str) -> str:
        """Return a planned test's last known status. Empty if it has none."""
        if test not in self.latest:
            return ""
        status, _ = self.latest[test]
        return status

    @property
    def still_red(self) -> set[str]:
        return {test for test in self.seen_red if self.status_of(test) != "passed"}

    def set_files(self, files: list[str]) -> None:
        self.files = files

    def set_red(self, tests: dict[str, str]) -> None:
        self.seen_red = tests

    def forget_red_in(self, files: list[str]) -> None:
        self.seen_red = {test: file for test, file in self.seen_red.items() if file not in files}

    def lock(self) -> None:
        self.is_locked = True

    def set_latest(self, rows: dict[str, list[str]]) -> None:
        self.latest = rows

    def update_latest(self, test: str, status: str, file: str) -> None:
        if test in self.latest:
            self.latest[test] = [status, file]

    def outdate_examples(self) -> None:
        if "result" in self.examples:
            self.examples["result"] = self.examples["result"].removesuffix(OUTDATED) + OUTDATED

    def set_examples(self, examples: Examples) -> None:
        self.examples = examples


class Reviews:
    def __init__(self) -> None:
        self.in_progress: dict[str, str] = {}  # each reviewer's id, and the tree that it was given
        self.latest: Review | None = None
        self.unread_tree = ""  # what the last reviewer was given, if it read nothing
        self.is_reading_unknown = False  # the client did not show what the latest one read

    def begin(self, agent: str, tree: str) -> None:
        # A reviewer that was interrupted never ends, so only the newest few are kept.
        others = list(self.in_progress.items())[1 - MAX_REVIEWERS :]
        self.in_progress = {**dict(others), agent: tree}

    def end(self, agent: str) -> str:
        """Return the tree that a reviewer was given. Empty if it is not known."""
        return self.in_progress.pop(agent, "")

    def set_latest(self, review: Review | None, is_reading_unknown: bool = False) -> None:
        self.latest = review
        self.is_reading_unknown = is_reading_unknown
        self.unread_tree = ""

    def note_unread(self, tree: str) -> None:
        self.unread_tree = tree


class Notes:
    """What the agent has put on record, and the commands that it was seen to run."""

    def __init__(self) -> None:
        self.by_kind: dict[str, list[list[str]]] = {}  # each note is a few words or phrases
        self.commands: dict[str, str] = {}  # those that succeeded, by fingerprint, and their tree
        self.open_step = ""  # as the kit last wrote it in NOTES.md

    def of_kind(self, kind: str) -> list[list[str]]:
        return self.by_kind.get(kind, [])

    def replace(self, kind: str, notes: list[list[str]]) -> None:
        self.by_kind[kind] = notes

    def set_open_step(self, text: str) -> None:
        self.open_step = text

    def note_command(self, fingerprint: str, tree: str) -> None:
        self.commands[fingerprint] = tree
