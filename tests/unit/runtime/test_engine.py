"""The engine, on workflows and gates that it has never heard of."""

import json

import pytest

from agent_kit.errors import KitError
from agent_kit.testing import formatters
from agent_kit.testing.results import Result
from agent_kit.workflow.actions import ACTIONS
from agent_kit.workflow.gates import Gate, failed, passed
from agent_kit.workflow.gates.registry import GATES, load_check

ERRAND = """\
# Errand

## Write
- gates: has-note
- stop: the note
- approves: note.md
- commit: Add the note

Write note.md, then run `{kit} check`.

## Post
- gates: has-note

Post it.
"""
PLAN = "- [ ] 1. First\n  - Tests: test_a.py\n- [ ] 2. Second\n  - Tests: test_b.py\n"


def has_note(evidence):
    if "note.md" in evidence.changed_files(evidence.run.baselines.start_tree):
        return passed("The note is there.")
    return failed("Write note.md.")


@pytest.fixture
def register(monkeypatch):
    def register(name, check, **meaning):
        monkeypatch.setitem(GATES, name, Gate(lambda: check, **meaning))

    return register


@pytest.fixture
def errand(kit, register):
    register("has-note", has_note, outcome="The note is written")
    kit.workflow("errand", ERRAND).type("/errand buy milk")
    return kit


def test_a_phase_is_prompted_with_its_request_and_its_commit(errand):
    prompt = errand.type("/step").told
    assert prompt.splitlines()[:3] == [
        "Errand: Write.",
        "Asked for: buy milk",
        "This phase's commit: Add the note",
    ]
    assert f"{errand.kit_py()} check" in prompt and "Post it" not in prompt


def test_a_failed_gate_says_what_is_missing(errand):
    assert errand.fails() == "Write: not yet (has-note).\n- Write note.md.\n"
    assert "unverified" in errand.stop().shown


def test_a_run_stops_for_the_person_and_ends_with_its_report(errand):
    card = errand.write({"note.md": "milk\n"}).approve()
    assert "You decide: the note." in card and "  milk" in card and "The note is there." in card
    assert errand.status()["phase"] == "post"
    assert "Errand: finished." in errand.kit("check")
    assert "The note is written:\n  The note is there." in errand.stop().shown
    assert errand.status()["workflow"] is None and not errand.stop().shown


def test_a_card_that_was_not_shown_is_not_approved(errand):
    errand.write({"note.md": "milk\n"}).kit("check")
    assert "Approved" not in errand.type("/step").shown
    assert errand.status()["phase"] == "write"


@pytest.mark.parametrize("file", ["note.md", "code.py"])
def test_a_card_does_not_cover_what_changed_after_it(errand, file):
    errand.write({"note.md": "milk\n"}).kit("check")
    errand.stop()
    reply = errand.write({file: "beer\n"}).type("/step")
    assert f"Nothing was approved: {file} changed" in reply.shown
    assert errand.status()["phase"] == "write"


def test_changing_what_was_approved_goes_back_to_the_person(errand):
    errand.write({"note.md": "milk\n"}).approve()
    assert "The approval is void: note.md" in errand.write({"note.md": "beer\n"}).fails()
    assert "was: milk\n  now: beer" in errand.stop().shown
    errand.type("/step")
    assert errand.status()["phase"] == "post" and errand.status()["void"] == []


def test_a_gate_that_upholds_an_artifact_is_run_again_when_it_changes(errand, register):
    register("is-sober", lambda evidence: failed("No beer."), upholds="note.md")
    errand.write({"note.md": "milk\n"}).approve()
    assert "not yet (is-sober)" in errand.write({"note.md": "beer\n"}).fails()


def test_the_third_like_failure_goes_to_the_person_who_may_override_it(errand):
    assert "same failure" not in errand.fails() + errand.fails()
    assert "the same failure 3 times" in errand.fails()
    assert "/step override REASON" in errand.stop().shown
    errand.type("/step override not needed today")
    errand.approve()
    assert "Write note.md." in errand.fails()  # an override is for one phase only
    errand.type("/step abandon")
    assert "The note is written: unverified (overridden: not needed today)" in errand.stop().shown


def test_gates_after_a_failure_are_not_run_and_an_error_is_a_failure(kit, register):
    def cannot_tell(evidence):
        raise KitError("It could not be checked.")

    register("first", cannot_tell)
    register("second", lambda evidence: pytest.fail("it ran"))
    kit.workflow("two", "## One\n- gates: first, second\nDo it.\n").type("/two")
    assert "(first).\n- It could not be checked." in kit.fails()


def test_what_a_gate_finds_is_recorded_before_the_next_gate_runs(kit, register):
    def choose(evidence):
        result = passed()
        result.chosen_step = "2"
        return result

    register("choose", choose)
    register("name-it", lambda evidence: failed(f"It is {evidence.step}."))
    kit.write({"PLAN.md": PLAN}).workflow("two", "## One\n- gates: choose, name-it\nGo.\n")
    kit.type("/two")
    assert "It is 2. Second." in kit.fails()


def test_baselines_move_by_what_a_gate_proves_and_not_by_its_name(kit, register):
    register("plain", lambda evidence: passed())
    register("shipped", lambda evidence: passed(), proves_commit=True, proves_review=True)
    phases = "## A\n- gates: plain\nGo.\n## B\n- gates: shipped\nGo.\n## C\nGo.\n"
    kit.workflow("three", phases).type("/three")
    start = kit.running().baselines.start_tree
    kit.write({"a.py": ""}).commit().kit("check")
    baselines = kit.running().baselines
    assert (baselines.last_good_commit, baselines.reviewed_tree) == ("", start)
    kit.kit("check")
    baselines = kit.running().baselines
    assert (baselines.last_good_commit, baselines.reviewed_tree) == (kit.head, kit.head)


def test_a_repeating_phase_takes_each_step_and_follows_a_renumbering(kit):
    phase = "## Build\n- gates: no-regression\n- rules: repeats\n- then: finish-step\nBuild it.\n"
    kit.results = {f"test_{name}.py::it": Result("passed", f"test_{name}.py") for name in "ab"}
    assert "Step 1. First" in kit.write({"PLAN.md": PLAN}).workflow("all", phase).type("/all").told
    assert "Step 2. Second" in kit.kit("check")
    kit.replace("PLAN.md", "2. Second", "3. Second").replace("PLAN.md", "1. First", "2. First")
    steps = [(step["id"], step["status"]) for step in kit.status()["steps"]]
    assert steps == [("2", "done"), ("3", "open")]
    kit.results["test_a.py::it"] = Result("failed", "test_a.py")
    assert "test_a.py::it fails" in kit.fails()


def test_a_check_keeps_what_a_hook_stored_while_it_ran(kit, register):
    def slow(evidence):
        kit.type("/step allow")
        return failed("Not yet.")

    register("slow", slow)
    kit.workflow("one", "## One\n- gates: slow\nGo.\n").type("/one")
    kit.fails()
    run = kit.running()
    assert run.commands_allowed and run.gates.last_failure.gate == "slow"


def test_a_check_is_thrown_away_if_the_run_ended_while_it_ran(kit, register):
    def slow(evidence):
        kit.type("/step abandon")
        return passed()

    register("slow", slow)
    kit.workflow("one", "## One\n- gates: slow\nGo.\n## Two\nGo.\n").type("/one")
    assert "moved on" in kit.fails() and kit.running() is None


@pytest.mark.parametrize(
    ("setting", "fault"),
    [
        ("gates: in-gti", 'line 2: "gates" cannot be "in-gti"; choose from in-git'),
        ("colour: red", 'line 2: "colour" is not a setting'),
        ("share: half", "whole number of percent"),
        ("like: bad/one", "goes round in a circle"),
        ("like: fix/none", 'has no phase "none"'),
    ],
)
def test_a_fault_in_a_workflow_is_named(kit, setting, fault):
    assert fault in kit.workflow("bad", f"## One\n- {setting}\nGo.\n").type("/bad").shown
    assert kit.running() is None


def test_every_released_setting_and_gate_name_is_still_valid(kit):
    gates = """in-git, guard-works, runner-works, facts-proven, request-captured,
    questions-answered, plan-complete, plan-fits, plan-changed, step-planned, notes-written,
    pr-written, tests-red, one-test-green, step-green, no-regression, suite-passes-clean, in-paths,
    reviewed, committed, tree-clean, demo-runs, examples-pass, walkthrough-true, checks-ran,
    fails-on-old-code, preview-ready, criteria-noted, criteria-met, tests-untouched, same-results,
    fault-caught, benchmark-noted, idea-noted, faster, no-secrets"""
    settings = {
        "id": "all",
        "like": "fix/fix",
        "share": "5%",
        "taken from": "all",
        "stop": "it",
        "approves": "plan, tests, A.md",
        "commit": "One",
        "lens": "security",
        "notes": "tried, criterion, preview, benchmark, fault",
        "gates": " ".join(gates.split()),
        "when": "new, existing, team, ship, locked, ui",
        "then": "lock-tests, unlock-changed, finish-step",
        "rules": "repeats, starts-on-time, no-stop-on-a-short-day",
    }
    lines = "".join(f"- {name}: {value}\n" for name, value in settings.items())
    kit.workflow("all", f"## Everything\n{lines}").type("/all ui")
    assert kit.status()["phase"] == "all"


def test_every_action_that_a_workflow_may_name_exists(kit):
    kit.workflow("all", f"## One\n- then: {', '.join(ACTIONS)}\nGo.\n").type("/all")
    assert "finished" in kit.kit("check")


def test_a_hook_that_saves_the_run_stores_a_renumbering(kit):
    phase = "## Build\n- gates: no-regression\n- rules: repeats\n- then: finish-step\nBuild it.\n"
    kit.results = {"test_a.py::it": Result("passed", "test_a.py")}
    kit.write({"PLAN.md": PLAN}).workflow("all", phase).type("/all")
    kit.kit("check")
    kit.replace("PLAN.md", "2. Second", "3. Second")
    kit.replace("PLAN.md", "- [x] 1. First", "- [ ] 1. Inserted\n- [x] 2. First")
    feedback = {"known": {"test_a.py::it": ["broken", "test_a.py", True, 0, 0]}}
    kit.write({".git/agent-starter/tests.json": json.dumps(feedback)}).fire("PostToolBatch")
    kit.replace("PLAN.md", "2. First", "2. First, reworded")
    assert [step["status"] for step in kit.status()["steps"]] == ["open", "done", "open"]


def test_red_tests_are_recorded_even_if_formatting_them_fails(kit, monkeypatch):
    def full_disk(*_):
        raise OSError(28, "No space")

    monkeypatch.setattr(formatters, "apply", full_disk)
    kit.write({"PLAN.md": "- [ ] 1. First (must)\n  - Tests: test_a.py\n", "test_a.py": ""})
    kit.results = {"test_a.py::it": Result("failed", "test_a.py", failure="behaviour")}
    kit.workflow("red", "## Red\n- gates: tests-red\nGo.\n").type("/red")
    assert "No space" in kit.fails()
    assert kit.running().acceptance.files == ["test_a.py"]


@pytest.mark.parametrize("name", GATES)
def test_every_registered_gate_loads(name):
    assert callable(load_check(name))
