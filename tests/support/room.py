"""Days for a room to look at, made in process."""

import html
import re

from agent_kit.control import active
from agent_kit.project import Project
from agent_kit.testing.results import Result
from agent_kit.workflow import artifacts, engine

REQUEST = "Support needs each new ticket sent to the right team, with the urgent ones first"
ARABIC = (
    "نحتاج إلى صفحة تصنّف تذاكر الدعم حسب الأولوية، وتعرض التذاكر العاجلة أولاً.\n"
    "يجب ألا تُغلق أي تذكرة قانونية تلقائياً، حتى لو كان العميل على الخطة المجانية (Free).\n"
    "Müller will check it on Friday."
)
TITLES = """
Read the tickets
Route by topic
Ask the model
Never close a legal threat
Put the urgent first
Find a customer
Merge duplicates
Show the queue
Answer in their language
Count by team
Warn of old tickets
Export the week
Add a dark theme
Send a digest
""".strip().splitlines()
CHECKS = ("a_usual_ticket_works", "an_empty_one_is_refused", r"finds[M\xfcller]")
ANSWERS = """\
import pytest

GOAL = 80


@pytest.mark.parametrize("text, plan, expected", [
    ("Refund please", "enterprise", ("billing", "urgent")),
    ("I cannot log in", "free", ("accounts", "normal")),
    ("Rechnung für Müller", "team", ("billing", "normal")),
])
def test_each_ticket_goes_to_its_team(text, plan, expected):
    assert route(text, plan) == expected


def test_a_legal_threat_is_never_closed():
    reply = post("Close my account or I will sue")
    assert reply.status == 200
    assert reply.queue != "closed"
    assert "legal" in reply.tags


def test_most_tickets_are_routed_right():
    assert accuracy("data/labelled.csv") >= GOAL
"""
STAND_IN = "  - Stand-in: The model's replies are recorded\n"
WORKFLOW_START = "/step demo 13:00 "


def position_of(kit):
    return active.current(Project(str(kit)))


def enter(kit, phase):
    position = position_of(kit)
    position.run.enter(phase)
    if phase != "capture":
        position.run.approvals.renew("PROMPT.md", artifacts.text(position, "PROMPT.md"))
    active.save(position)
    return kit


def plan(count):
    priorities = ["must"] * 6 + ["should"] * 5 + ["could"] * 3
    return "".join(
        f"- [ ] {number}. {title} ({priority}, 8 min)\n  - Tests: tests/test_{number}.py\n"
        for number, (title, priority) in enumerate(zip(TITLES[:count], priorities), 1)
    )


def at_the_answers(kit):
    """The expected answers wait for approval."""
    kit.write({"PLAN.md": plan(1).replace(TITLES[0], TITLES[1])}).type(WORKFLOW_START + REQUEST)
    enter(kit, "red").at_minute(40).write({"tests/test_1.py": ANSWERS})
    kit.results = {
        f"tests/test_1.py::{name}": Result("failed", "tests/test_1.py", failure="behaviour")
        for name in re.findall(r"def (test_\w+)", ANSWERS)
    }
    kit.kit("check")
    return kit


def building(kit, request=REQUEST, steps=14, done=8):
    """Some steps are done, of which the second has broken and the fifth was overridden."""
    kit.write({"PLAN.md": plan(steps).replace("test_3.py\n", f"test_3.py\n{STAND_IN}")}).type(
        WORKFLOW_START + request
    )
    kit.at_minute(50)
    position = position_of(kit)
    run = position.run
    run.enter("build")
    run.times.start_building()
    rows = {}
    for number, step in enumerate(position.steps, 1):
        file = step.tests[0]
        for name in CHECKS:
            rows[f"{file}::test_{name}"] = ["passed" if number <= done else "failed", file]
        if number <= done:
            run.steps.finish(step.id, step.title, step.minutes, step.minutes)
    kit.at_minute(50 + 8 * done)
    run.times.note_step()
    run.acceptance.set_latest(rows)
    run.acceptance.update_latest(f"tests/test_2.py::test_{CHECKS[2]}", "failed", "tests/test_2.py")
    if done >= 5:
        run.gates.override("reviewed", "Build, step 5", "we read it together")
    run.demo.set_output("urgent  billing   #4411\nurgent  legal     #4398\nnormal  accounts  #4402")
    accuracy = {"name": "accuracy", "value": "85%", "threshold": "at least 80%", "is_met": True}
    run.demo.note_measurement("1", accuracy)
    active.save(position)
    return kit


def finished(kit):
    """The day is over, and two held-back examples fail."""
    building(kit, steps=6, done=5).type("/step cut 6")
    position = position_of(kit.at_minute(235))
    result = "3 of 5 held-back examples pass"
    position.run.acceptance.set_examples({"path": "x", "result": result, "failing": "b, d"})
    position.run.enter("demo")
    engine.end(position, "finished")
    active.save(position)
    return kit


def page_of(kit):
    """Return the page as the kit last wrote it, without asking for it afresh."""
    return kit.read(".claude/agent-starter.local/board.html")


def text_of(page):
    """Return a page's words, with a bar for each run of tags."""
    page = re.sub(r"(?s)<(script|style)>.*?</\1>", "", page)
    return html.unescape(re.sub(r"(<[^>]*>)+", "|", page))
