"""What the person has decided in a run, and what waits for them."""

from __future__ import annotations

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import TypedDict

    class Card(TypedDict):
        """A stop that waits for the person."""

        decision: str  # what they decide
        card: list[str]  # the lines that they are shown
        texts: dict[str, str]  # each artifact that they would approve, and its text
        tree: str  # the code that it was drawn up for
        advances: bool  # whether approving it closes the phase
        shown: bool

    class Override(TypedDict):
        gate: str
        place: str  # the phase, with its step or its change
        reason: str


class Approvals:
    def __init__(self) -> None:
        self.approved: dict[str, str] = {}  # each artifact's text, as the person agreed to it
        self.carried: list[str] = []  # artifacts of a stop that was folded into the next
        self.pending: Card | None = None
        self.question = ""  # something other than a card that waits for the person

    def is_waiting(self) -> bool:
        return bool(self.pending or self.question)

    def wait_for(self, card: Card) -> None:
        self.pending = card

    def mark_shown(self, shown: bool) -> None:
        if self.pending:
            self.pending["shown"] = shown

    def withdraw_card(self) -> None:
        self.pending = None

    def ask(self, question: str) -> None:
        self.question = question

    def withdraw_question(self) -> None:
        self.question = ""

    def stop_waiting(self) -> None:
        self.withdraw_card()
        self.withdraw_question()

    def carry(self, artifacts: list[str]) -> None:
        self.carried += artifacts

    def accept(self, card: Card) -> None:
        self.approved.update(card["texts"])
        self.pending = None
        self.carried = []

    def renew(self, artifact: str, text: str) -> None:
        """Let an approval cover a change that the kit or the person made."""
        self.approved[artifact] = text


class Failure:
    """The gate that failed last."""

    def __init__(self, gate: str, text: str, count: int) -> None:
        self.gate = gate
        self.text = text
        self.count = count  # how often in a row it has failed with this text


class GateHistory:
    def __init__(self) -> None:
        self.last_failure: Failure | None = None
        self.overrides: list[Override] = []
        self.proofs: dict[str, list[str]] = {}  # what each gate of a passed phase found

    def note_failure(self, gate: str, text: str) -> int:
        """Record a failure, and return how often in a row it has been the same."""
        count = 1
        last = self.last_failure
        if last and last.gate == gate and last.text == text:
            count = last.count + 1
        self.last_failure = Failure(gate, text, count)
        return count

    def forget_failure(self) -> None:
        self.last_failure = None

    def note_pass(self, proofs: dict[str, list[str]]) -> None:
        self.forget_failure()
        self.proofs.update(proofs)

    def override(self, gate: str, place: str, reason: str) -> None:
        self.overrides.append({"gate": gate, "place": place, "reason": reason})
        self.forget_failure()

    def withdraw_overrides(self, places: list[str]) -> None:
        """Forget what was let pass in phases that will be judged again, on other code."""
        self.overrides = [item for item in self.overrides if item["place"] not in places]
