"""A stop for the person: draw up its card, see whether that still holds, and approve it."""

from __future__ import annotations

from agent_kit.workflow import actions, artifacts, engine, plain_words, timeline
from agent_kit.workflow.workspace import Workspace

TYPE_CHECKING = False
if TYPE_CHECKING:
    from agent_kit.workflow.position import Position
    from agent_kit.workflow.state.decisions import Card


def draw_up(
    workspace: Workspace, decision: str, approves: list[str], evidence: list[str], *, advances: bool
) -> None:
    """Make the run wait, and note exactly what the person is about to be shown."""
    position = workspace.position
    approves = list(dict.fromkeys(approves))
    lines = position.kind.card_lines(position)
    for artifact in approves:
        lines += artifacts.card_lines(position, artifact)
    if position.kind.has_clock:  # a room reads this card
        evidence = [_for_the_room(line) for line in evidence]
    card: Card = {
        "decision": decision,
        "card": lines + [line for line in evidence if line not in lines],
        "texts": {artifact: artifacts.text(position, artifact) for artifact in approves},
        "tree": workspace.tree,
        "advances": advances,
        "shown": False,
    }
    position.run.approvals.wait_for(card)


def restate(position: Position, old_lines: list[str]) -> None:
    """Bring a waiting card's opening lines up to date with a setting that the person has made."""
    card = position.run.approvals.pending
    if card and card["card"][: len(old_lines)] == old_lines:
        card["card"] = position.kind.card_lines(position) + card["card"][len(old_lines) :]


def _for_the_room(line: str) -> str:
    if line.startswith((" ", "$")):  # a command and its output are shown as they are
        return line
    return plain_words.without_test_ids(line)


def changed_since(card: Card, workspace: Workspace) -> str:
    """Name what has changed since a card was drawn up. Empty if nothing has."""
    position = workspace.position
    texts = card["texts"]
    changed = [name for name, text in texts.items() if artifacts.text(position, name) != text]
    changed += [name for name in artifacts.changed_since_approval(position) if name not in texts]
    names = [artifacts.display_name(artifact) for artifact in changed]
    names += workspace.changed_code(card["tree"])
    return ", ".join(names[:3])


def approve(card: Card, workspace: Workspace) -> str:
    """Record the person's approval, and return the next prompt."""
    position = workspace.position
    run = position.run
    was_unlocked = run.acceptance.is_locked and "lock-tests" not in position.phase.actions
    if "tests" in card["texts"] and was_unlocked:
        _lock_edited_tests(position, card)
    timeline.add(position.project, run, f"Approved: {card['decision']}")
    run.approvals.accept(card)
    if "tests" in card["texts"]:
        from agent_kit.workflow.answers import approved_tests

        approved_tests.remember(position)
    if card["advances"]:
        return engine.advance(position, workspace)
    review = run.reviews.latest
    if review and review["verdict"] == "pass" and not workspace.changed_code(review["tree"]):
        return f"The code as it is has passed its review already.\n{engine.go_on(position)}"
    return engine.go_on(position)


def _lock_edited_tests(position: Position, card: Card) -> None:
    """Lock again after an /unlock. What was seen of a file says nothing of its tests now."""
    position.run.acceptance.forget_red_in(artifacts.unapproved_test_files(position))
    actions.lock_acceptance_tests(position)
    card["texts"]["tests"] = artifacts.text(position, "tests")
