import subprocess
import sys

import pytest

from agent_kit import files, store
from agent_kit.testing import history
from agent_kit.testing.history import Record
from agent_kit.testing.results import NOT_RUN, WHOLE, Result
from agent_kit.testing.state import history_file, latest_outcomes
from support import ROOT
from support.ranking import project_in

TEST_HISTORY = history_file("tests")
PASS = Result("passed")
SKIP = Result("skipped")
FAIL = Result("failed", detail="a.py:3: assert 1 == 2")
STORED = (
    b'{"command": "pytest", "known": {"a.py::one": ["passed", "a.py", true, 0, 0], '
    b'"b.py::two": ["flaky", "b.py", true, 0, -2], "b.py::three": ["broken", "b.py", true, 7, 0]}}'
)


def follow(*results):
    """Return a test's status and change after each result."""
    record = Record()
    steps = []
    for result in results:
        previous = record
        record = history.next_record(previous, result)
        steps.append((record.status, history.change_between(previous, record)))
    return steps


@pytest.mark.parametrize(
    ("results", "last_step"),
    [
        ([PASS], ("passed", "")),
        ([FAIL], ("red", "new")),
        ([FAIL, FAIL], ("red", "")),
        ([FAIL, PASS], ("passed", "green")),
        ([PASS, FAIL], ("broken", "broken")),
        ([PASS, FAIL, FAIL.with_detail("a.py:9: assert 1 == 2")], ("broken", "")),
        ([PASS, FAIL, FAIL.with_detail("a.py:3: assert 5 == 2")], ("broken", "different")),
        ([PASS, SKIP], ("skipped", "skipped")),
        ([PASS, FAIL, SKIP], ("not run", "not run")),
        ([FAIL.with_detail(NOT_RUN)], ("not run", "not run")),
    ],
)
def test_what_a_result_changes(results, last_step):
    assert follow(*results)[-1] == last_step


def test_a_flaky_test_is_believed_again_after_a_steady_streak():
    first, *doubted, last = follow(FAIL.as_flaky(), FAIL, *[PASS] * history.STEADY_STREAK)
    assert first == ("flaky", "flaky")
    assert set(doubted) == {("flaky", "")}
    assert last == ("passed", "green")


@pytest.fixture
def project(scratch):
    project = project_in(scratch("shop"))
    files.write_bytes(store.state_path(project, "tests.json"), STORED)
    return project


def test_the_stored_rows_are_read_and_written_unchanged(project):
    state = TEST_HISTORY.load(project)
    history.write_records(state, history.read_records(state))
    TEST_HISTORY.save(project, state)
    assert files.read_bytes(TEST_HISTORY.path(project)) == STORED


def test_the_latest_outcomes(project):
    assert latest_outcomes(project, 0) == {
        "a.py::one": (True, "a.py"),
        "b.py::two": (False, "b.py"),
        "b.py::three": (False, "b.py"),
    }
    TEST_HISTORY.remove(project)
    assert latest_outcomes(project, 0) == {}


def test_what_hooks_import_loads_nothing_slow():
    code = (
        "import sys; sys.path.insert(0, sys.argv[1])\n"
        "from agent_kit.testing import results, state, test_files\n"
        "from agent_kit.testing.runners import registry\n"
        "print(*sys.modules)"
    )
    argv = [sys.executable, "-I", "-S", "-B", "-c", code, str(ROOT / "src")]
    loaded = subprocess.run(argv, capture_output=True, text=True, check=True).stdout.split()
    assert not {"typing", "subprocess", "shutil", "ast", "xml"} & set(loaded)


@pytest.mark.parametrize(("still_fails", "status"), [(True, ""), (False, "red")])
def test_a_step_that_fails_still_did_not_keep_a_test_from_running(still_fails, status):
    results = {"a.js::one": PASS}
    if still_fails:
        results[WHOLE] = FAIL
    assert history.previous_records({WHOLE: Record("red")}, results)["a.js::one"].status == status
