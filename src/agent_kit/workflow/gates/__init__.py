"""Gates: functions from Evidence to a GateResult. Each has a line in `registry`.

A gate writes no state: what it finds out goes in its result, and `judge` records that. A check
loads every gate's module, so a gate imports anything slow inside its function.
"""

from __future__ import annotations

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable

    from agent_kit.workflow.evidence import Evidence, Results
    from agent_kit.workflow.state.demo import Measurement
    from agent_kit.workflow.state.proof import Examples

    Check = Callable[[Evidence], "GateResult"]

NOT_CHECKED = "Not checked."  # starts a line of evidence that says what a gate could not reach
STILL_FAILS = "Failing before this work, and still:"  # starts one that denies a gate's outcome
LOOK_AT = "Look at this."  # starts one that says what a change did to the tests


class RedTests:
    """The acceptance tests that were seen to fail, and the files to lock for them."""

    def __init__(self, tests: dict[str, str], files: list[str]) -> None:
        self.tests = tests  # each test's file, by its id
        self.files = files


class EarlierWork:
    """A step's files that were written before the run, and the code as it would be without them."""

    def __init__(self, files: list[str], tree_without: str, origin: str) -> None:
        self.files = files
        self.tree_without = tree_without
        self.origin = origin  # such as "in commit 1a2b3c"
        self.red: list[str] = []  # the tests that were seen to fail without it


class GateResult:
    def __init__(self, missing: list[str], shown: list[str] | None = None) -> None:
        self.missing = missing  # each fault and how to mend it; with none, the gate has passed
        self.shown = shown or []  # its evidence, for the person's card and the closing report
        # What the run should remember, whether or not the gate passed:
        self.question = ""  # for the person
        self.start_tree = ""
        self.chosen_step = ""
        self.step_proof = ""  # the kind of proof that the step has
        self.earlier_work: EarlierWork | None = None
        self.touched_steps: list[str] | None = None
        self.red_tests: RedTests | None = None
        self.examples: Examples | None = None
        self.demo_output: str | None = None
        self.measurements: dict[str, Measurement | None] = {}  # by step id; None if it gave none
        self.test_results: Results | None = None
        self.files_to_format: list[str] = []
        self.notices: list[str] = []  # for the person, where no card or report will show them
        self.reported_files: list[str] = []  # edits that need no receipt at the next stop


def passed(*shown: str) -> GateResult:
    return GateResult([], list(shown))


def failed(*missing: str) -> GateResult:
    return GateResult(list(missing))


class Gate:
    """A check, and what passing it means. The engine goes by these, and never by a gate's name.

    outcome          what the closing report says was proven; without one it is not reported
    proof            what the room is told it goes without, if a person overrides it
    upholds          an approved artifact that has to keep passing it whenever that changes
    proves_commit    HEAD is working code, which the demo can fall back on
    proves_review    the code has been reviewed, so the next review starts from here
    proves_step      the step's own tests pass; after an override they need not stay green
    proves_notes     a kind of note, each of which is unverified until this passes
    needs_commit     it looks at what is committed, so `check --commit` commits before it
    needs_commands   it asks which commands the agent was seen to run
    """

    def __init__(
        self,
        find_check: Callable[[], Check],
        *,
        outcome: str = "",
        proof: str = "",
        upholds: str = "",
        proves_commit: bool = False,
        proves_review: bool = False,
        proves_step: bool = False,
        proves_notes: str = "",
        needs_commit: bool = False,
        needs_commands: bool = False,
    ) -> None:
        self.find_check = find_check
        self.outcome = outcome
        self.proof = proof
        self.upholds = upholds
        self.proves_commit = proves_commit
        self.proves_review = proves_review
        self.proves_step = proves_step
        self.proves_notes = proves_notes
        self.needs_commit = needs_commit
        self.needs_commands = needs_commands
