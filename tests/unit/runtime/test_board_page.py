"""What the cards and the board say, as the day goes on."""

import pytest

from agent_kit.control import active
from agent_kit.testing.results import Result
from agent_kit.workflow import plain_words
from support import refunds, room

TESTS = "tests/test_1.py"


def board(kit):
    return room.text_of(room.page_of(kit))


@pytest.fixture
def unlocked(kit):
    """The answers were approved, and the person has unlocked them during the build."""
    room.at_the_answers(kit).stop()
    kit.type("/step")
    room.enter(kit, "build").type(f"/unlock {TESTS}")
    return kit


def card_after(kit, old, new):
    kit.replace(TESTS, old, new).fails()
    return kit.stop().shown.replace("\u2192", "->")


def test_at_a_stop_the_board_has_every_line_of_the_card(kit):
    card = room.at_the_answers(kit).running().approvals.pending["card"]
    assert "    route('Refund please', 'enterprise') \u2192 ('billing', 'urgent')" in card
    text = board(kit).replace("|", "")
    assert all(line.strip(" :") in text for line in card) and "/step" not in text


def test_a_weakened_answer_is_shown_as_it_was_and_as_it_is_now(unlocked):
    card = card_after(unlocked, "GOAL = 80", "GOAL = 8")
    assert (
        "  most tickets are routed right\n"
        "    was: accuracy('data/labelled.csv') -> at least 80\n"
        "    now: accuracy('data/labelled.csv') -> at least 8\n"
    ) in card
    assert "legal" not in card and "|was|accuracy(" in board(unlocked)
    unlocked.type("/step")
    unlocked.type(f"/unlock {TESTS}")
    assert "-> at least 8\n    now: " in card_after(unlocked, "GOAL = 8", "GOAL = 9")


@pytest.mark.parametrize(
    ("old", "new", "shown"),
    [
        ('    assert "legal" in reply.tags\n', "", "was: reply.tags -> contains 'legal'"),
        ("def test_most", "def most", "most tickets are routed right (removed)"),
        ("def test_most", "@pytest.mark.skip\ndef test_most", "now: Given pytest.mark.skip"),
        ("GOAL = 80", "GOAL = 8\naccuracy = len", "now: accuracy = len"),
        ("import pytest", "import pytest\nroute = max", "now: route = max"),
    ],
)
def test_no_kind_of_change_to_a_test_goes_unseen(unlocked, old, new, shown):
    assert shown in card_after(unlocked, old, new)


def test_answers_that_an_earlier_kit_approved_are_shown_whole(unlocked):
    (unlocked / ".git/agent-starter/flow-answers.json").unlink()
    card = card_after(unlocked, "GOAL = 80", "GOAL = 8")
    assert "is not on record" in card and "at least 8\n" in card and "contains 'legal'" in card


def test_no_request_is_cut_short(kit):
    lines = [f"Wish {number}: {'very ' * 80}long." for number in range(40)]
    kit.type(room.WORKFLOW_START + "\n".join(lines))
    assert "\n".join(lines) in board(kit)
    room.enter(kit, "capture").append("PROMPT.md", "## Questions and answers" + refunds.ANSWERS)
    card = kit.approve()
    assert all(line in card for line in lines)


def test_a_broken_or_overridden_step_is_not_called_done(kit):
    text = board(room.building(kit))
    assert "|Route by topic|was done, now fails|finds (Müller)|" in text
    assert "|Ask the model|works with a stand-in|" in text
    assert "|Put the urgent first|not fully proven|" in text and "|Read the tickets|done|" in text
    handover = kit.type("/step abandon").told
    assert "Was done, and now fails: 2. Route by topic.\n" in handover
    assert "Accepted without full proof: 5. Put the urgent first.\n" in handover


def test_a_step_whose_check_has_come_to_be_skipped_is_not_called_done(kit):
    position = room.position_of(room.building(kit))
    position.run.acceptance.update_latest(f"{TESTS}::test_{room.CHECKS[0]}", "skipped", TESTS)
    active.save(position)
    assert "|Read the tickets|not proven|a usual ticket works (did not run)|" in board(kit)


def test_a_question_says_what_is_missing_and_names_no_test(kit):
    room.building(kit).results = {
        "tests/test_9.py::test_a": Result("failed", "tests/test_9.py", failure="behaviour")
    }
    for _ in range(3):
        kit.fails()
    assert "|You decide|The work is stuck without proof from its own checks. Go on" in board(kit)
    assert "::" not in board(kit)


def test_the_demo_its_figures_and_what_is_faked_are_shown_to_the_end(kit):
    text = board(room.finished(kit))
    for shown in ("#4411", "|85%| |accuracy (goal: at least 80%)|", "replies are recorded"):
        assert shown in text
    assert "|3 of 5| |held-back examples pass|" in text and "b, d" not in text


def test_the_board_keeps_up_with_a_pause_and_an_abandon(kit):
    room.building(kit).type("/step pause")
    assert "|paused|" in board(kit) and "on time" not in board(kit)
    kit.type("/step")
    assert "|paused|" not in board(kit) and "|Latest|10:54|Resumed" in board(kit)
    kit.type("/step abandon")
    assert "|Stopped|" in board(kit) and "being built" not in board(kit)


def test_a_day_whose_workflow_is_broken_leaves_the_board_when_abandoned(kit):
    room.building(kit).workflow("build-day", "# Day\n\n## Build\n\n- gates: none-such\n\nGo.")
    kit.type("/step abandon")
    assert "No build day is running" in board(kit)


@pytest.mark.parametrize(
    ("message", "for_the_room"),
    [
        ('Drop "Export"? Recommended: /step cut 4', 'Drop "Export"?'),
        ("Build on (/step extend 9), or drop it (/step cut 2)?", "Build on, or drop it?"),
        ("Tests ask permission; /step allow ends that.", "Tests ask permission."),
        ("Open docs/step and app/next.", "Open docs/step and app/next."),
    ],
)
def test_the_drivers_commands_stay_off_the_board(message, for_the_room):
    assert plain_words.without_commands(message) == for_the_room
