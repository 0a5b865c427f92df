"""PLAN.md, as people and models write it."""

import random

import pytest

from agent_kit import durations, plan
from agent_kit.loop import passes
from agent_kit.project import Project
from support import refunds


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


LENGTHS = {
    ".5h": 30,
    "0,5 h": 30,
    "1/2 h": 30,
    "½ hour": 30,
    "half an hour": 30,
    "1 1/2 hours": 90,
    "1½h": 90,
    "an hour and a half": 90,
    "two and a half hours": 150,
    "2 hours and 30 minutes": 150,
    "1h 30m": 90,
    "1h30m": 90,
    "1 hr 30": 90,
    "~20 mins": 20,
    "20-30 min": 30,
    "1 to 2 hours": 120,
    "7.6 min": 8,
}
AFTER = {
    "1-4": "1234",
    "1\u20133": "123",
    "steps 1 to 3": "123",
    "1, 3..4": "134",
    "#1 and #2": "12",
    "2 (for its v3 API)": "2",
    "2 - uses its 3 columns": "2",
    "all of the above": "1234",
    "previous step": "4",
    "none": "",
    "-": "",
}
FIRST_LINES = [
    "- [{}] 7. Rank them",
    "- [{}] **Step 7:** Rank them",
    "- [{}] **Step 7**: Rank them",
    "- [{}] **Step 7: Rank them**",
    "- [{}] **7.** Rank them",
    "* [{}] Step 7 \u2014 Rank them",
    "+ [{}] 07) Rank them",
    "- [{}] #7 - Rank them",
    "- **[{}] 7. Rank them**",
    "> - [{}] 7. Rank them",
    "- 7. [{}] Rank them",
    "\u2022 [{}] 7: Rank them",
]
MARKS = {" ": "open", "~": "open", "/": "open", "WIP": "open", "X": "done", "✓": "done", "-": "cut"}


def test_any_mix_of_spellings_reads_as_what_was_meant(read):
    chance = random.Random(17)
    above = "".join(f"- [x] {number}. Earlier\n" for number in range(1, 5))
    for _ in range(400):
        length, minutes = chance.choice(list(LENGTHS.items()))
        after, ids = chance.choice(list(AFTER.items()))
        mark, state = chance.choice(list(MARKS.items()))
        size = chance.choice([f" (must, {length})", f" [Must]\n  - **Time:** {length}"])
        text = f"{above}{chance.choice(FIRST_LINES).format(mark)}{size}\n  - After: {after}\n"
        parsed = read(text)
        step = parsed.steps[-1]
        assert facts(step) == ("7", "Rank them", "must", minutes, [], [], list(ids)), text
        assert (step.ticked, step.cut, parsed.faults) == (state == "done", state == "cut", []), text
        assert parsed.is_done() == (state != "open"), text
        plan.mark(Project(str(read.folder), str(read.folder)), step, "x")
        assert read((read.folder / "PLAN.md").read_bytes()).steps[-1].ticked, text


@pytest.mark.parametrize("text", ["2 days", "90 sec", "2 x 20 min", "20 min + 1h", "1/0 h", ""])
def test_what_is_not_one_length_is_not_guessed_at(text):
    assert durations.parse_minutes(text) == 0


@pytest.mark.parametrize(
    "line",
    [
        "**Step 2:** Rank them",
        "### Step 2: Rank them",
        "2. Rank them",
        "- Rank them (must, 20 min)",
        "- [?] 2. Rank them",
        "- [in progress] 2. Rank them",
        "- ( ) 2. Rank them",
        "- Step 2: [ ] Rank them",
        "- Rank them [ ]",
        "☐ Rank them",
        "| [ ] | Rank them |",
        "```",
        "  - After: the parser",
        "  - After: 4-1",
        "  - After: 1.2",
        "  - Minutes: 2 days",
    ],
)
def test_the_loop_never_calls_a_plan_done_over_a_line_it_cannot_read(read, line):
    parsed = read(f"- [x] 1. Total them\n{line}\n")
    (fault,) = parsed.faults
    assert fault.startswith("PLAN.md line 2: ") and not parsed.is_done()
    assert "PLAN.md line 2: " in passes._why_no_step_is_open(parsed)


def test_a_plan_with_no_steps_is_not_done(read):
    assert "has no steps" in passes._why_no_step_is_open(read("# Plan\n\nWe shall see.\n"))


def test_prose_around_the_steps_is_no_fault(read):
    parsed = read(
        "# Plan\n1. Keep it small\nUse `[ ]` for a step.\n## Step 9: Groundwork (must)\nFirst:\n"
        "- [x] 1. Total them\n  - Needs: pandas 2\n  1. Read it\n  - [ ] a detail\n"
        "## Notes\nStep 1: took longer.\n- [a](a.md) has more\n[1]: https://example.com\n"
    )
    assert parsed.faults == [] and parsed.is_done()


def test_a_step_that_is_indented_too_far_is_still_a_step(read):
    assert read("- [x] 1. Total\n  - [ ] 2. Rank (must, 20 min)\n").open_step().id == "2"


@pytest.mark.parametrize("line", ["[-] Rank (must)", "[ ] Rank (must, cut)", "[ ] Rank (cut)"])
def test_a_cut_step_can_be_opened_again(read, line):
    (step,) = read(f"- {line}\n").steps
    plan.mark(Project(str(read.folder), str(read.folder)), step, " ")
    assert step.cut and read((read.folder / "PLAN.md").read_bytes()).open_step().title == "Rank"
