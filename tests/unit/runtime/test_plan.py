"""PLAN.md and demo times, as people write them."""

import random
import time

import pytest

from agent_kit import plan
from agent_kit.build_day import clock
from agent_kit.errors import KitError
from agent_kit.project import Project
from support import refunds
from support.day import MORNING


@pytest.fixture
def read(scratch):
    folder = scratch("shop")

    def parse(text):
        return plan.Plan(Project(str(folder.write({"PLAN.md": text})), str(folder)))

    parse.folder = folder
    return parse


def facts(step):
    return step.id, step.title, step.priority, step.minutes, step.tests, step.paths, step.after


@pytest.mark.parametrize(
    "text",
    [
        (
            "- [ ] 2. Rank them (must, 90 min)\n  - Tests: t/test_a.py\n  - Paths: a.py, lib/\n  -"
            " After: 1\n"
        ),
        (
            "\ufeff* [] 2) **Rank them** (MUST; 1h30)\r\n\r\n\t* **Test:** `t/test_a.py`, in"
            " order\r\n\t* FILES: .\\a.py and lib/\r\n\t* Depends on: step 1\r\n"
        ),
        (
            "2. [ ] Rank them\n   Priority: Must\n   Time: 1.5 hours\n   Tests: t/test_a.py.\n  "
            " Paths: a.py; lib/\n   Needs: #1\n"
        ),
        (
            "### [ ] Step 2: Rank them [must, 90m]\n\nSome prose.\n\n- Tests: t/test_a.py\n- Paths:"
            " `a.py` `lib/`\n- After: 1\n"
        ),
        (
            "<!--\n- [ ] 1. Hint\n-->\n```\n- [ ] 9. Sample\n```\n- [\xa0] 2. Rank them (must)\n-"
            " Minutes: 90\n- Tests: t/test_a.py\n- Paths: a.py lib/\n- After: 1\n  - [ ] a detail\n"
        ),
    ],
)
def test_each_way_of_writing_a_step_reads_the_same(read, text):
    found = read(text)
    assert ([facts(step) for step in found.steps], found.faults) == (
        [("2", "Rank them", "must", 90, ["t/test_a.py"], ["a.py", "lib/"], ["1"])],
        [],
    )


@pytest.mark.parametrize(
    "line",
    ["  - Minutes: soon", "  - Priority: high", "  - Paths: ../other/a.py", "- [ ] 1. Again"],
)
def test_what_cannot_be_read_is_named_by_line(read, line):
    (fault,) = read(f"<!--\n\n-->\n- [ ] 1. Rank\n\n{line}\n").faults
    assert fault.startswith("PLAN.md line 6: ")


def test_any_text_parses_and_a_tick_changes_one_character(read):
    rng = random.Random(1)
    pieces = [
        *refunds.PLAN.splitlines(),
        "",
        "```",
        "<!--",
        "-->",
        "# Steps",
        "\x0c",
        "[ ]",
        "é\u2028",
        ":",
    ]
    for _ in range(300):
        eol = rng.choice(["\n", "\r\n"])
        data = eol.join(rng.choices(pieces, k=12)).encode() + rng.choice([b"", b"\n\xff"])
        found = read(data)
        if step := found.open_step():
            plan.mark(Project(str(read.folder), str(read.folder)), step, "x")
            after = (read.folder / "PLAN.md").read_bytes()
            assert len(after) == len(data) and sum(a != b for a, b in zip(data, after)) == 1
            assert next(each for each in read(after).steps if each.line == step.line).ticked


@pytest.mark.parametrize(
    ("typed", "when", "rest"),
    [
        ("demo 16:30", "15 16:30", ""),
        ("4:30pm", "15 16:30", ""),
        ("Demo at 4.30 P.M., refunds", "15 16:30", "refunds"),
        ("demo 4:30", "15 16:30", ""),
        ("demo 16", "15 16:00", ""),
        ("in 3h", "15 12:00", ""),
        ("demo in 2 hours 15 min merge 3 files", "15 11:15", "merge 3 files"),
        ("in 90 minutes", "15 10:30", ""),
        ("Orders after 5pm are late. demo 12pm", "15 12:00", "Orders after 5pm are late."),
        ("demo 08:00", "16 08:00", ""),
        ("3 teams need a report by 5pm", None, "3 teams need a report by 5pm"),
    ],
)
def test_demo_times(monkeypatch, typed, when, rest):
    monkeypatch.setattr(clock, "now", lambda: MORNING)
    demo, left = clock.take_demo_time(typed)
    assert (time.strftime("%d %H:%M", time.localtime(demo)) if demo else None, left) == (when, rest)


@pytest.mark.parametrize("typed", ["demo 25:00", "demo 4:75", "demo 16pm", "in 0h"])
def test_an_impossible_time_is_named(typed):
    with pytest.raises(KitError, match="is not a time"):
        clock.take_demo_time(typed)


def test_a_tick_finds_its_step_after_the_file_has_changed(read):
    step = read(refunds.PLAN).steps[0]
    read("- [ ] 9. Something new\n" * 2 + refunds.PLAN)
    plan.mark(Project(str(read.folder), str(read.folder)), step, "x")
    after = read((read.folder / "PLAN.md").read_text())
    assert [each.id for each in after.steps if each.ticked] == ["1"]


def test_the_size_may_stand_anywhere_in_the_title_and_other_brackets_stay(read):
    (step,) = read("- [ ] Expire (after 5 min idle) (should, 20 min) for Zoë\n").steps
    assert facts(step)[1:4] == ("Expire (after 5 min idle) for Zoë", "should", 20)


def test_a_test_named_like_its_file_stands_for_itself_alone(read):
    (step,) = read("- [ ] Rank\n  - Tests: test_a.py::test_a\n").steps
    names = ("test_a.py::test_a[1]", "test_a.py::test_b")
    assert [step.has_test(name, "test_a.py") for name in names] == [True, False]
