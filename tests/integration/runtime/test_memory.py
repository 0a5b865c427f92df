import json

import pytest

from support.wired import SILENT

PLAN = "# Plan\n\n- [x] 1. Load\n- [ ] 2. Total refunds\n  - Test: tests/test_refunds.py\n"
PLAN += "- [ ] 3. Export\n"


def start(project, source="clear"):
    return project.fire("SessionStart", source=source).told


def review(project, *blockers):
    text = "".join(f"- **BLOCKER:** {blocker}\n" for blocker in blockers) + "VERDICT: block"
    project.fire("SubagentStop", agent_type="reviewer", agent_id="a1", last_assistant_message=text)


@pytest.mark.parametrize("source", ["startup", "resume", "clear", "compact"])
def test_the_open_step_newest_notes_and_lessons_fit_1500_characters(project, source):
    assert start(project, source) == ""
    notes = "".join(f"- note {n} {'x' * 60}\n" for n in range(500))
    lessons = "".join(f"- lesson {n}\n" for n in range(500))
    told = start(
        project.write({"PLAN.md": PLAN, "NOTES.md": f"# Notes\n{notes}## Lessons\n{lessons}"}),
        source,
    )
    assert len(told) <= 1500
    assert all(
        text in told for text in ("2. Total refunds", "test_refunds.py", "note 499", "lesson 499")
    )
    assert not any(text in told for text in ("Load", "Export", "note 0 "))


@pytest.mark.parametrize(
    "plan",
    [
        "\ufeff* [X] Load\r\n\r\n* [ ] Total\r\n",
        "1. [x] Load\n2. [] Total\n",
        "```\n- [ ] Load\n```\n### [ ] Total\nwith care\n### [ ] Load\n",
        b"- [x] Load\n- [ ] Total \xe9\n",
    ],
)
def test_plans_as_people_write_them(project, plan):
    told = start(project.write({"PLAN.md": plan}))
    assert "Total" in told
    assert "Load" not in told


def test_notes_kept_newest_first_and_one_endless_line(project):
    notes = "".join(f"- 2026-12-{day:02} {'x' * 200}\n" for day in range(28, 0, -1))
    assert "2026-12-28" in start(project.write({"NOTES.md": notes}))
    assert 1000 < len(start(project.write({"NOTES.md": "y" * 5_000_000}))) <= 1500


def test_lessons_are_capped_unrepeated_and_fade_and_the_persons_lines_stay(project):
    own = "# Notes\r\n\r\n## Lessons\r\n\r\n- Mine.\r\n"
    project.write({"NOTES.md": own + "- Ancient. <!-- kit 2020-01-01 -->\r\n\r\n## Later\r\nText"})
    review(project, *(f"a.py:1 fault {n}" for n in range(12)))
    review(project, "a.py:7 Fault 11!", "none")
    notes = project.read("NOTES.md")
    assert notes.startswith(own)
    assert "\r\n\r\n## Later\r\nText" in notes
    assert "\n" not in notes.replace("\r\n", "")
    assert notes.count("<!-- kit") == 8
    assert notes.lower().count("fault 11") == 1
    assert "Ancient" not in notes
    assert "fault 0" not in notes


def test_repeated_refusals_become_one_lesson(project):
    counts = []
    for n in range(4):
        project.offer_write(f"data/{n}.csv")
        counts.append(project.read("NOTES.md").count("data/ is protected"))
    assert counts == [0, 0, 1, 1]


def test_notes_that_were_theirs_first_are_not_written_to(repo):
    repo.write({"NOTES.md": "Release notes\n"}).cli("init")
    review(repo, "a.py:1 loses cents")
    assert repo.read("NOTES.md") == "Release notes\n"
    assert "loses cents" in start(repo)


def test_changed_instructions_are_told_once_with_a_bounded_diff(project):
    start(project, "startup")
    project.append("CLAUDE.md", "Prices are in kroner.\n").write(
        {".claude/rules/a.md": "word\n" * 5000}
    )
    told = project.fire("UserPromptSubmit").told
    assert "CLAUDE.md" in told
    assert "+Prices are in kroner." in told
    assert len(told) < 1500
    assert (
        project.fire("UserPromptSubmit")
        == SILENT
        == project.edit({"CLAUDE.md": "The agent's own edit."})
    )


def reply(tokens, **more):
    usage = {"input_tokens": 0, "cache_read_input_tokens": tokens}
    return json.dumps({"type": "assistant", "message": {"usage": usage}, **more}) + "\n"


def advice(project, *rows, **fields):
    with open(f"{project}.jsonl", "a") as transcript:
        transcript.writelines(rows)
    told = project.fire("PostToolBatch", **fields).told
    if "Wrap up" in told:
        return "wrap"
    if "/clear" in told:
        return "warn"
    return told


def test_the_budget_speaks_once_for_each_threshold_and_again_after_compaction(project):
    assert project.fire("UserPromptSubmit") == SILENT  # no transcript yet
    sizes = (149_999, 150_000, 200_000, 300_000, 400_000)
    assert [advice(project, reply(size)) for size in sizes] == ["", "warn", "", "wrap", ""]
    boundary = {
        "type": "system",
        "subtype": "compact_boundary",
        "compactMetadata": {"postTokens": 9},
    }
    assert advice(project, json.dumps(boundary) + "\n") == ""
    assert advice(project, reply(160_000)) == "warn"


def test_the_budget_reads_past_rows_that_are_not_the_conversations_size(project):
    long_row = json.dumps({"type": "user", "message": "x" * 300_000}) + "\n"
    rows = [
        reply(160_000),
        long_row,
        reply(0),
        reply(900_000, isSidechain=True),
        reply(900_000)[:-9],
    ]
    assert advice(project, *rows, agent_id="a1") == ""
    assert advice(project) == "warn"


def test_a_small_window_lowers_the_thresholds(project):
    window = {"context_window": {"context_window_size": 100_000}}
    assert [advice(project, reply(size), **window) for size in (50_000, 65_000, 80_000)] == [
        "",
        "warn",
        "wrap",
    ]
    assert project.fire("UserPromptSubmit") == SILENT
    assert advice(project, **window) == ""


def test_a_long_lesson_is_not_cut_inside_a_quotation(project):
    start = "a.py:1 " + "the count is wrong " * 10
    report = f'BLOCKER: {start}"1 of 1, may sing" at 50%\nVERDICT: block'
    project.fire("SubagentStop", agent_type="reviewer", agent_id="r", last_assistant_message=report)
    assert f"{start}... <!--" in project.read("NOTES.md")
