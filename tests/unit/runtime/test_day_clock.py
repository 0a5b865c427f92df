"""What a build day adds to the engine: deadlines, folded stops, pace, cuts and check-ins."""

import pytest

from agent_kit.workflow.gates import Gate, passed
from agent_kit.workflow.gates.registry import GATES

DAY = """\
# Day
## Plan
- share: 10
- stop: the plan
- approves: plan
- rules: no-stop-on-a-short-day
Plan it.
## Build
- share: 65
- gates: landed
- rules: repeats
- then: finish-step
Build it.
## Freeze
- share: 25
- stop: the gaps
- rules: starts-on-time
Freeze it.
"""
PLAN = """\
- [ ] 1. Totals (must, 40 min)
- [ ] 2. Colours (should, 40 min)
- [ ] 3. Ranking (must, 40 min)
- [ ] 4. Export (could, 30 min)
"""


@pytest.fixture
def day(kit, monkeypatch):
    """It is 09:00, and no day has started."""
    monkeypatch.setitem(GATES, "landed", Gate(lambda: lambda _: passed(), proves_commit=True))
    return kit.workflow("build-day", DAY).write({"PLAN.md": PLAN}).commit()


@pytest.fixture
def building(day):
    """A four-hour day, at 09:24, as Build begins. It may last until 12:00."""
    day.type("/step demo 13:00 Totals for finance")
    day.at_minute(24).approve()
    return day


def test_each_phase_gets_its_share_of_the_hours(day):
    assert day.type("/step demo 13:00 Totals").told.startswith("Day: Plan, until 09:24.")
    assert "Deadlines: Plan 09:24, Build 12:00, Final checks 13:00." in day.approve()
    assert day.running().is_build_day


def test_the_same_file_without_a_demo_time_has_no_clock(day):
    assert day.type("/build-day").told.startswith("Day: Plan.\n")
    assert day.status()["minutes_left"] is None and not day.running().is_build_day
    assert not day.stop("Done.").verdict


def test_a_short_day_folds_a_stop_into_the_next(day):
    day.type("/step in 90m Totals")
    day.kit("check")
    assert day.status()["phase"] == "build" and day.running().approvals.carried == ["plan"]


def test_a_pause_moves_the_demo_by_its_length(building):
    building.type("/step pause")
    assert building.at_minute(54).status()["minutes_left"] == 216
    assert "Resumed after 30 min. The demo is now at 13:30." in building.type("/step").shown
    assert building.status()["minutes_behind"] == 0


@pytest.mark.parametrize(
    ("minutes_taken", "behind", "next_step", "advice"),
    [
        (40, 0, "2", None),
        (48, 24, "2", 'Drop "Export"? Recommended: /step cut 4'),
        (60, 69, "3", "Musts only, until the day is back on time."),
    ],
)
def test_the_pace_so_far_decides_what_is_built_next(
    building, minutes_taken, behind, next_step, advice
):
    building.at_minute(24 + minutes_taken).kit("check")
    status = building.status()
    assert (status["minutes_behind"], status["step"]) == (behind, next_step)
    assert status["decision"] == advice or status["decision"].startswith(advice)


def test_the_freeze_starts_on_time_once_there_is_something_to_show(building):
    assert "Time is up" not in building.at_minute(181).fire("PostToolBatch").told
    building.kit("check")
    assert "Time is up for building" in building.fire("PostToolBatch").told
    status = building.status()
    assert [step["status"] for step in status["steps"]] == ["done", "cut", "cut", "cut"]
    assert (status["phase"], status["void"]) == ("freeze", [])


def test_a_check_in_comes_every_half_hour(building):
    assert not building.at_minute(29).fire("PostToolBatch").shown
    assert "Next: Totals, by 10:04" in building.at_minute(30).fire("PostToolBatch").shown
    assert not building.at_minute(59).fire("PostToolBatch").shown
