"""What counts as a review, and what the kit keeps of one."""

import json

import pytest

from agent_kit.clients import claude_reads
from agent_kit.journal import trees
from agent_kit.memory import notes_file
from agent_kit.workflow import reviews

PASS = "VERDICT: pass"
NOTES = "# Notes\n\n## Lessons\n\n## State\n\nThe totals work on the real file.\n"
PLAN = "- [ ] 1. Ask the model\n  - Tests: test_a.py\n  - Paths: a.py\n"
WORKFLOW = """\
## Plan
- gates: step-planned
Plan it.

## Build
- gates: reviewed
- then: finish-step
Build it.
"""


def row(kind, **block):
    return json.dumps({"type": kind, "message": {"content": [block]}}) + "\n"


def used(tool, is_error=False):
    call = row("assistant", type="tool_use", id="t1", name=tool)
    return call + row("user", type="tool_result", tool_use_id="t1", is_error=is_error)


TASK = json.dumps({"type": "user", "message": {"content": "Review it"}}) + "\n"
REPLY = row("assistant", type="text", text=PASS)


@pytest.fixture
def building(kit, monkeypatch):
    def read_blob(_, name):
        tree, _, file = name.partition(":./")
        return kit.snapshots[tree][file].decode()

    monkeypatch.setattr(claude_reads, "MAX_WAIT_SECONDS", 0)
    monkeypatch.setattr(reviews, "_write_diff", lambda *_: "")
    monkeypatch.setattr(trees, "read_blob", read_blob)
    kit.write({"PLAN.md": PLAN, "NOTES.md": NOTES}).workflow("go", WORKFLOW).type("/go")
    kit.kit("check")
    return kit.write({"a.py": "ANSWER = 'billing'\n"})


def review(kit, transcript, report=PASS):
    kit.write({"../agent.jsonl": transcript})
    agent = {"agent_type": "reviewer", "agent_id": "a1"}
    brief = kit.fire("SubagentStart", **agent).told
    path = str(kit / "../agent.jsonl")
    kit.fire("SubagentStop", last_assistant_message=report, agent_transcript_path=path, **agent)
    return brief


@pytest.mark.parametrize("calls", ["", used("Glob"), used("Read", is_error=True)])
def test_a_reviewer_that_read_nothing_has_not_reviewed(building, calls):
    review(building, TASK + calls + REPLY)
    assert "The last reviewer read no file" in building.fails()
    review(building, TASK + used("Read") + REPLY)
    assert "finished" in building.kit("check")


@pytest.mark.parametrize("transcript", ["", TASK, TASK + REPLY[:20], "[1]\n" + REPLY])
def test_where_reads_cannot_be_seen_the_verdict_counts_and_says_so(building, transcript):
    review(building, transcript)
    assert building.running().reviews.is_reading_unknown
    building.workflow("go", WORKFLOW.replace("- then:", "- stop: it\n- then:"))
    assert "The reviewer passed a.py. What it read could not be seen." in building.kit("check")


def test_suggestions_outlive_clear_and_are_not_the_agents_notes(building):
    report = f"- **SUGGESTION:** a.py:1 name the teams once\nSUGGESTION: none\n{PASS}"
    review(building, used("Read"), report)
    review(building, used("Read"), report)
    assert building.read("NOTES.md").count("<!-- kit -->") == 1
    assert "a.py:1 name the teams once" in building.fire("SessionStart", source="clear").told
    building.workflow("go", WORKFLOW.replace("reviewed", "notes-written"))
    assert "Add to NOTES.md" in building.fails()
    assert "Add to NOTES.md" not in building.append("NOTES.md", "The model is next.\n").fails()


def test_a_stand_in_that_only_the_reviewer_saw_is_handed_over(building):
    review(building, used("Read"), f"STAND-IN: the model, a fixed answer.\n{PASS}")
    handover = building.kit("check")
    assert "Stand-in, not the real thing: the model, a fixed answer." in handover
    assert "not proven on the real thing: 1. Ask the model" in handover and "Proven" not in handover


def test_a_stand_in_that_is_replaced_is_no_longer_listed(building):
    review(building, used("Read"), f"STAND-IN: the model\n{PASS}")
    building.write({"a.py": "import model\n"})
    assert "- the model" in review(building, used("Read"), f"NOW REAL: The model.\n{PASS}")
    handover = building.kit("check")
    assert "Proven: 1. Ask the model" in handover and "Stand-in" not in handover


def test_a_days_open_step_is_in_the_notes_until_it_is_done(kit):
    day = "## Build\n- share: 50\n- then: finish-step\n- rules: repeats\nGo.\n\n## End\nStop.\n"
    kit.write({"NOTES.md": NOTES}).workflow("build-day", day).type("/step demo 13:00 Sort tickets")
    kit.write({"PLAN.md": PLAN + PLAN.replace("1. Ask", "2. Score")}).kit("check")
    assert "## Open step\n\n- Building step 2. Score the model." in kit.read("NOTES.md")
    kit.kit("check")
    assert kit.read("NOTES.md") == NOTES


@pytest.mark.parametrize("text", [NOTES, NOTES.replace("\n", "\r\n"), "# Notes\nMine", ""])
def test_the_kits_section_leaves_every_other_line_alone(text):
    with_entry = notes_file.with_section(text, "Open step", lambda _: ["one --> two"])
    assert "- one two <!-- kit -->" in with_entry
    assert ("\r\n" in text) == ("\n" not in with_entry.replace("\r\n", ""))
    assert notes_file.with_section(with_entry, "Open step", lambda _: []).rstrip() == text.rstrip()
    edited = with_entry.replace("- one", "- A person's line\n- one")
    assert "- A person's line" in notes_file.with_section(edited, "Open step", lambda _: [])
