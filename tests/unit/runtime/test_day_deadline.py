"""The end of Build, and the projection toward it, on a day with a thin slice and real gates."""

import random

import pytest

from agent_kit.build_day import kind, pace
from agent_kit.control import active
from agent_kit.journal import trees
from agent_kit.project import Project
from agent_kit.testing.results import Result
from agent_kit.workflow.gates import Gate, failed, passed
from agent_kit.workflow.gates.registry import GATES
from support.day import MORNING

DAY = """\
# Day
## Plan
- share: 10
- stop: the plan
- approves: plan
Plan it.
## Slice
- share: 15
- gates: green, committed
Slice it.
## Build
- share: 50
- gates: step-passes, in-paths, reviewed, committed
- rules: repeats
- then: finish-step
Build it.
## Freeze
- share: 25
- stop: the gaps
- rules: starts-on-time
Freeze it.
"""
STEPS = [("must", 20), ("must", 25), ("must", 20), ("should", 25)]
BUILD_BEGINS = 60
FREEZE = 180  # minutes after 09:00


def step_passes(evidence):
    if all(result.status == "passed" for result in evidence.tests_of(evidence.step).values()):
        return passed()
    return failed("It is red.")


@pytest.fixture
def begin(kit, monkeypatch):
    """Return a function that takes a four-hour day through its thin slice."""
    monkeypatch.setitem(GATES, "green", Gate(lambda: lambda seen: passed(*seen.results)))
    monkeypatch.setitem(GATES, "step-passes", Gate(lambda: step_passes))
    monkeypatch.setattr(trees, "run_git", lambda *_: "")  # for the reviewer's diff

    def begin(steps=STEPS, slice_ends=BUILD_BEGINS):
        plan = ""
        for number, (priority, minutes) in enumerate(steps, 1):
            plan += f"- [ ] {number}. Part {number} ({priority}, {minutes} min)\n"
            plan += f"  - Tests: test_{number}.py\n  - Paths: part{number}.py\n"
            set_tests(kit, number, "failed")
        kit.workflow("build-day", DAY).write({"PLAN.md": plan}).commit()
        kit.at_minute(0).type("/step demo 13:00 Totals")
        kit.at_minute(24).approve()
        kit.results["test_1.py::a"] = Result("passed", "test_1.py")
        kit.write({"part1.py": "sliced = 1\n"}).commit().at_minute(slice_ends).kit("check")
        return kit

    return begin


def set_tests(day, number, status):
    for name in "ab":
        day.results[f"test_{number}.py::{name}"] = Result(status, f"test_{number}.py")


def solve(day, *numbers):
    for number in numbers:
        set_tests(day, number, "passed")
        day.write({f"part{number}.py": "solved = 1\n"})
    return day


def finish(day, number, minute):
    solve(day.at_minute(minute), number).build({})
    return day


def statuses(day):
    return [step["status"] for step in day.status()["steps"]]


def position_of(day):
    return active.current(Project(str(day)))


@pytest.fixture
def frozen(begin):
    """Step 1 is done, and at 12:02 the rest were cut."""
    day = finish(begin(), 1, 70)
    assert "Cut: Part 2; Part 3; Part 4" in day.at_minute(182).fire("PostToolBatch").shown
    return day


def test_finished_steps_are_ticked_before_anything_is_cut(begin):
    day = solve(finish(begin(), 1, 70), 2, 3)
    day.review()
    day.commit().at_minute(182)
    assert "it ticks what is finished first" in day.fire("PostToolBatch").told
    assert "it ticks what is finished first" in day.type("/step").told
    assert statuses(day) == ["done", "open", "open", "open"]
    assert "Step 2. Part 2: passed.\nStep 3. Part 3: passed." in day.kit("check")
    assert statuses(day) == ["done", "done", "done", "cut"]
    assert day.running().baselines.last_good_commit == day.head
    assert (day.status()["phase"], day.status()["void"]) == ("freeze", [])


def test_a_finished_step_behind_an_unfinished_one_is_ticked(begin):
    day = solve(finish(begin(), 1, 70), 4).at_minute(182)
    day.build({})
    assert statuses(day) == ["done", "cut", "cut", "done"]


@pytest.mark.parametrize(("is_reviewed", "status"), [(True, "done"), (False, "cut")])
def test_a_green_step_gets_one_last_call(begin, is_reviewed, status):
    day = solve(finish(begin(), 1, 70), 2).commit().at_minute(182)
    assert "Step 2: No review verdict" in day.fails()
    assert "Time is up" not in day.at_minute(184).fire("PostToolBatch").told
    assert "Time is up" in day.at_minute(188).fire("PostToolBatch").told
    if is_reviewed:
        day.review()
    day.kit("check")
    assert statuses(day) == ["done", status, "cut", "cut"]
    card = day.approve()
    assert "test_2.py" not in card  # its tests pass, cut or not


def test_half_built_work_does_not_take_a_finished_step_with_it(begin):
    day = solve(finish(begin(), 1, 70), 2)
    day.review()
    day.commit().write({"part3.py": "half (\n"}).at_minute(182)
    assert "kit.py park" in day.fails()
    (day / "part3.py").unlink()
    day.kit("check")
    assert statuses(day) == ["done", "done", "cut", "cut"]


def test_the_freeze_is_announced_once_for_each_deadline(begin):
    day = finish(begin(), 1, 70)
    assert "Building ends" not in day.at_minute(169).fire("PostToolBatch").shown
    reply = day.at_minute(170).fire("PostToolBatch")
    assert "Building ends at 12:00, in 10 min." in reply.shown and "/step extend" in reply.shown
    assert "Still open: Part 2; Part 3; Part 4." in reply.told
    assert not day.at_minute(171).fire("PostToolBatch").shown
    assert "until 12:20, and the demo stays at 13:00" in day.type("/step extend 20").shown
    assert not day.at_minute(185).fire("PostToolBatch").shown
    assert "Building ends at 12:20" in day.at_minute(191).fire("PostToolBatch").shown
    assert "Day: Freeze, until 13:00" in day.at_minute(200).fire("PostToolBatch").told


@pytest.mark.parametrize(
    ("typed", "until"),
    [("extend", "12:17"), ("extend 30", "12:32"), ("Extend build by half an hour", "12:32")],
)
def test_extending_after_the_freeze_reopens_what_ran_out_of_time(frozen, typed, until):
    assert f"Day: Build, until {until}.\nStep 2." in frozen.type(f"/step {typed}").told
    assert statuses(frozen) == ["done", "open", "open", "open"]
    assert frozen.status()["void"] == []
    assert statuses(finish(frozen, 2, 190))[1] == "done"


def test_extending_leaves_what_the_person_cut(begin):
    day = finish(begin(), 1, 70)
    day.type("/step cut 3")
    day.at_minute(182).fire("PostToolBatch")
    day.type("/step extend 20")
    assert statuses(day) == ["done", "open", "cut", "open"]


def test_an_extension_leaves_time_to_get_ready(frozen):
    refusal = frozen.type("/step extend 1h").shown
    assert "Nothing changed" in refusal and "Type /step extend 48" in refusal
    assert frozen.status()["phase"] == "freeze"
    assert "until 12:50" in frozen.type("/step extend 48").shown


def test_an_amendment_that_begins_with_extend_moves_nothing(frozen):
    for amendment in ("extend the report to June", "extend step 3", "extend the timeout to 5 min"):
        assert "Nothing is approved yet" in frozen.type(f"/step {amendment}").told
    assert frozen.status()["phase"] == "freeze"


def test_a_step_that_is_brought_back_gets_its_time_and_is_built(frozen):
    assert "Name a step that is cut: 2, 3, 4." in frozen.type("/step uncut 1").shown
    assert "Day: Build, until 12:27.\nStep 4." in frozen.type("/step uncut 4").told
    assert statuses(finish(frozen, 4, 200)) == ["done", "cut", "cut", "done"]
    assert frozen.status()["phase"] == "freeze"


def test_an_early_slice_is_on_time(begin):
    day = finish(begin(slice_ends=51), 1, 86)  # 70 minutes of work are left, and 94 to do it in
    assert kind.describe_pace(position_of(day)) == "on time"
    assert pace.seconds_behind(position_of(day)) == -24 * 60


def test_musts_that_do_not_fit_are_at_risk_and_the_advice_ends_that(begin):
    day = finish(begin(), 1, 145)
    assert "35 min behind, musts at risk" in day.kit("status")
    advice = day.status()["decision"]
    assert "they need 10 min more" in advice and "/step extend 11" in advice
    day.type("/step extend 11")
    assert "at risk" not in day.kit("status")


def test_a_should_does_not_push_a_must_past_the_freeze(begin):
    day = finish(begin([("must", 20), ("should", 30), ("must", 30)]), 1, 130)
    assert day.status()["step"] == "3"


def test_the_pace_at_a_later_time_is_what_the_clock_will_show(begin):
    day = finish(begin(), 1, 70)
    minutes = range(70, 240, 7)
    foretold = [kind.describe_pace(position_of(day), MORNING + 60 * minute) for minute in minutes]
    assert foretold == [kind.describe_pace(position_of(day.at_minute(m))) for m in minutes]
    assert foretold[0] == "on time" and foretold[-1].endswith("behind, musts at risk")


@pytest.mark.parametrize("seed", range(12))
def test_the_projection_on_a_simulated_day(begin, seed):
    """Each step takes its estimate times the team's pace, within 10%. The slice takes any time."""
    chance = random.Random(seed)
    estimates = [chance.randint(15, 30) for _ in range(5)]
    team_pace = chance.uniform(0.6, 2)
    minute = chance.randint(35, 80)
    day = begin([("must", estimate) for estimate in estimates], slice_ends=minute)
    lengths = [estimate * team_pace * chance.uniform(0.9, 1.1) for estimate in estimates]
    lengths[0] *= chance.random()  # the slice did the rest
    really_behind = minute + sum(lengths) - FREEZE
    for number, length in enumerate(lengths[:-1], 1):
        minute += length
        if minute >= FREEZE:
            break
        position = position_of(finish(day, number, minute))
        projected = pace.seconds_behind(position) / 60
        if number == 1:  # nothing is known of the pace yet
            assert projected == pytest.approx(minute + sum(estimates[1:]) - FREEZE)
        elif number > 2:
            margin = 0.23 * sum(lengths[number:])  # the noise in both what is timed and is left
            assert projected == pytest.approx(really_behind, abs=margin)
            if abs(really_behind) > margin + 1:
                assert pace.are_musts_at_risk(position) == (really_behind > 0)
