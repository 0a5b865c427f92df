"""A run's records: who may write them, and how they are stored."""

import ast
import json
import random

import pytest

from agent_kit.errors import KitError
from agent_kit.workflow.gates.registry import GATES
from agent_kit.workflow.state import stored_form
from agent_kit.workflow.state.run import Run
from support import ROOT

RUNTIME = ROOT / "src/agent_kit"
STATE = RUNTIME / "workflow/state"
RECORDS = {name for name, value in vars(Run("", "", "")).items() if hasattr(value, "__dict__")}
# Every key that the released kit stores, each with a value that is not its default.
RELEASED = {
    "format": 1,
    "id": "2027-01-15-090000-abcd",
    "workflow": "change",
    "phase": "red",
    "root": "/shop",
    "outer": ["build-day", "build"],
    "changes": 1,
    "last_change": "partial refunds",
    "ended": "abandoned",
    "request": "refunds",
    "modes": ["new"],
    "allow": True,
    "started": 1.0,
    "demo": 2.0,
    "paused": 3.0,
    "checked_in": 4.0,
    "building": 5.0,
    "last_done": 6.0,
    "earned": 20,
    "passed_at_checkin": 2,
    "first": "t1",
    "base": "t2",
    "reviewed": "t3",
    "stubbed": ["t4"],
    "generated": {"_version.py": "b1"},
    "first_commit": "c1",
    "good": "c2",
    "earlier": ["Old"],
    "titles": {"1": "Totals"},
    "only": "1",
    "done": {"1": 20},
    "built": ["Totals"],
    "waived": ["1"],
    "touched": ["2"],
    "acceptance": ["test_a.py"],
    "locked": True,
    "red": {"test_a.py::a": "test_a.py"},
    "checks": {"test_a.py::a": ["passed", "test_a.py"]},
    "approved": {"plan": "1. Totals"},
    "carried": ["PROMPT.md"],
    "pending": {
        "decision": "the plan",
        "card": ["a"],
        "texts": {"plan": "b"},
        "tree": "t5",
        "advances": True,
        "shown": True,
    },
    "question": "Park it?",
    "failed": ["tests-red", "- none", 2],
    "overrides": [{"gate": "reviewed", "place": "Build", "reason": "late"}],
    "reviewing": {"a1": "t6"},
    "review": {"tree": "t7", "verdict": "block", "blockers": ["x"], "round": 1},
    "lanes": {
        "2": {"paths": ["a"], "tests": [], "base": "c3", "owner": "", "agent": "a2", "root": "/l"}
    },
    "merged": "3",
    "ran": {"123": "t8"},
    "examples": {"path": "/held"},
    "left": {"PLAN.md": "456"},
    "notes": {"tried": [["an idea"]]},
    "proofs": {"reviewed": ["passed"]},
    "report": "Done.",
}


def test_all_that_the_released_kit_stored_is_read_and_written_back():
    run = stored_form.decode(RELEASED)
    assert run.is_build_day and run.main_workflow == "build-day"
    assert run.gates.last_failure.count == 2
    added = {"queued": {}, "build_day": True, "first_at": 0, "first_suites": []}
    added.update(demo_output="", measurements={}, stand_ins=[])
    added.update(measured_at={}, reported_stand_ins={})
    added.update(unread="", reading_unknown=False, noted_step="")
    added.update(untimed=0, extension=0, freeze_announced=False, last_call=0)
    added.update(begun_early=[], out_of_time=[], brought_back=[])
    added.update(notices=[], session="", earlier_sessions=[])
    added.update(stale_builds=[], built_earlier=[], lesser_proofs={}, preferred="", taken_over=[])
    assert stored_form.encode(run) == {**RELEASED, **added}


def test_every_field_of_a_run_is_stored():
    run = Run("", "", "")
    fields = {f"{record}.{name}" for record in RECORDS for name in vars(getattr(run, record))}
    fields |= vars(run).keys() - RECORDS
    assert fields == {field for field, _ in stored_form.FIELDS.values()}


def test_a_new_run_comes_back_as_it_was():
    run = Run("id", "fix", "/shop")
    run.enter("fix")
    stored = json.loads(json.dumps(stored_form.encode(run)))
    assert (stored["pending"], stored["outer"]) == ({}, [])  # as the released kit expects
    assert stored_form.encode(stored_form.decode(stored)) == stored


def test_a_damaged_run_is_dropped_whole_and_never_crashes():
    chance = random.Random(14)
    rubbish = [None, 1, "a", [], [1], ["a"], {}, {"a": 1}, {"a": {}}, [[]]]
    for _ in range(2000):
        key = chance.choice(sorted(RELEASED))
        damaged = {**RELEASED, key: chance.choice(rubbish)}
        if run := stored_form.decode(damaged):
            stored = stored_form.encode(run)
            assert stored[key] == damaged[key] or not (stored[key] or damaged[key])


def test_a_newer_format_is_refused():
    with pytest.raises(KitError, match="newer kit"):
        stored_form.decode({**RELEASED, "format": 2})


def nodes_in(paths):
    for path in paths:
        for node in ast.walk(ast.parse(path.read_text(encoding="utf-8"))):
            yield path.relative_to(RUNTIME).as_posix(), node


def names_a_run(node):
    """Whether an expression goes through a run, as in `position.run.steps.done[id]`."""
    words = ast.unparse(node).replace("[", ".").split(".")[:-1]
    return bool({"run", "approvals", "baselines", "acceptance"}.intersection(words))


def test_only_a_records_own_methods_write_its_fields():
    folders = [RUNTIME / name for name in ("workflow", "build_day", "control", "loop", "commands")]
    paths = [path for folder in folders for path in folder.rglob("*.py") if path.parent != STATE]
    writes = [
        (file, ast.unparse(node))
        for file, node in nodes_in(paths)
        if isinstance(node, (ast.Attribute, ast.Subscript))
        and not isinstance(node.ctx, ast.Load)
        and names_a_run(node)
    ]
    assert writes == []


def test_gates_call_nothing_on_a_run_that_writes():
    readers = {"of_kind", "current", "get", "items", "values", "copy", "splitlines"}
    calls = [
        (file, ast.unparse(node.func))
        for file, node in nodes_in((RUNTIME / "workflow/gates").glob("*.py"))
        if isinstance(node, ast.Call)
        and isinstance(node.func, ast.Attribute)
        and names_a_run(node.func)
        and node.func.attr not in readers
    ]
    assert calls == []


def test_the_engine_names_no_gate_and_no_workflow():
    workflows = {path.stem for path in (ROOT / "template/.claude/kit/workflows").glob("*.md")}
    names = [
        (file, node.value)
        for file, node in nodes_in((RUNTIME / "workflow").glob("*.py"))
        if isinstance(node, ast.Constant) and node.value in {*GATES, *workflows} - {"ship"}
    ]
    assert names == []  # "ship" is also a mode
