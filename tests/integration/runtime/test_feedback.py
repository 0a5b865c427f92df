import json
import shutil
import time
from concurrent.futures import ThreadPoolExecutor

import pytest

from support.wired import SILENT, call

SHOP = "def total(prices):\n    return sum(prices)\n"
WRONG = SHOP.replace("sum(prices)", "sum(prices) + 1")
TEST = "from shop import total\n\n\ndef test_total():\n    assert total([1, 2]) == 3\n"
RED = "import shop\n\n\ndef test_tax():\n    assert shop.tax(10) == 2\n"
# Fails on every second run.
FLAKY = """import os, pathlib

def test_coin():
    mark = pathlib.Path(os.environ["HOME"], "coin")
    mark.unlink() if mark.exists() else mark.touch()
    assert mark.exists()
"""


@pytest.fixture
def counted(project):
    """A project whose test command only notes that it ran."""
    return project.policy(test_command='echo run >> "$HOME/runs"').commit()


def runs(project):
    return project.run("sh", "-c", 'cat "$HOME/runs"').stdout.split()


@pytest.fixture
def shop(project):
    project.policy(test_command="python3 -m pytest")
    return project.write({"shop.py": SHOP, "test_shop.py": TEST}).commit()


def test_a_regression_is_told_at_once_and_green_once(shop):
    told = shop.edit({"shop.py": WRONG}).told
    assert told.startswith(
        "Broken by this change:\n- test_shop.py::test_total\n"
        "    test_shop.py:5: assert total([1, 2]) == 3\n    assert 4 == 3\n"
    )
    assert shop.edit({"shop.py": "\n" + WRONG}).told.startswith("Tests: 1 broken (")
    told = shop.edit({"shop.py": WRONG.replace("1", "2")}).told
    assert told.startswith("Still broken, in another way:") and "assert 5 == 3" in told
    assert shop.edit({"shop.py": SHOP}).told.startswith("Now passing: test_shop.py::test_total.")
    assert shop.edit({"shop.py": SHOP + "\n"}) == SILENT


@pytest.mark.parametrize(
    "command",
    ["sed -i 's/sum/max/' shop.py", "rm shop.py", "sed -i 's/sum/max/' shop.py; python3 -m pytest"],
)
def test_an_edit_through_the_shell_counts(shop, command):
    assert shop.bash(command).told.startswith("Broken by this change:\n- test_shop.py")


def test_a_red_locked_test_is_a_count_and_hides_nothing(shop):
    shop.write({"pytest.ini": "[pytest]\naddopts = -x\n", "test_a_tax.py": RED})
    shop.kit("lock", "test_a_tax.py")
    told = shop.edit({"shop.py": WRONG}).told
    assert "test_total" in told and "test_tax" not in told
    assert "Tests: 1 broken, 1 red already or by design" in told


def test_a_new_failing_test_is_shown_once_and_is_no_regression(shop):
    assert shop.edit({"test_tax.py": RED}).told.startswith("New, and failing:\n- test_tax.py::")
    assert shop.edit({"shop.py": SHOP + "\n"}) == SILENT
    reply = shop.fire("Stop")
    assert not reply.verdict and reply.shown.endswith("The new test_tax.py::test_tax fails")


def test_a_locked_file_that_cannot_load_yet_is_red_and_then_green(shop):
    shop.write({"test_tax.py": RED.replace("shop", "rates")}).kit("lock", "test_tax.py")
    assert shop.edit({"shop.py": SHOP + "\n"}).told.startswith("Tests: 1 pass, 1 red already")
    told = shop.edit({"rates.py": "def tax(price):\n    return 2\n"}).told
    assert told.startswith("Now passing: test_tax.py::test_tax.\nTests: 2 pass")


def test_many_failures_stay_brief(shop):
    many = TEST + "".join(f"def test_{n}():\n    assert total([{n}]) == {n}\n" for n in range(40))
    told = shop.write({"test_shop.py": many}).commit().edit({"shop.py": WRONG}).told
    assert "and 33 more" in told and "Tests: 41 broken" in told and len(told) < 800


def test_without_a_commit_a_failure_is_not_blamed_on_the_change(shop):
    shutil.rmtree(shop / ".git")
    assert shop.edit({"shop.py": WRONG}).told.startswith("Failing, with no earlier run")


def test_skipping_or_deleting_a_broken_test_is_noticed(shop):
    shop.write({"test_other.py": "def test_other():\n    pass\n"}).edit({"shop.py": WRONG})
    skipped = TEST.replace("def test", "import pytest\n@pytest.mark.skip\ndef test")
    assert shop.edit({"test_shop.py": skipped}).told.startswith("Did not run, which counts as")
    assert "No longer there, though it was broken" in shop.bash("rm test_shop.py").told


@pytest.mark.parametrize(
    "files",
    [
        {"conftest.py": "def pytest_runtest_setup():\n    __import__('pytest').skip()\n"},
        {"conftest.py": "def pytest_collection_modifyitems(items):\n    items.clear()\n"},
        {"pytest.ini": "[pytest]\naddopts = -k 'not total'\n"},
    ],
    ids=["skipped", "deselected", "-k"],
)
def test_a_locked_test_that_is_kept_from_running_fails(shop, files):
    shop.kit("lock", "test_shop.py")
    told = shop.edit(files).told
    assert told.startswith("Did not run, which counts as failing: test_shop.py::test_total.")
    assert shop.fire("Stop").verdict == "block"
    assert "Tests: 1 pass" in shop.edit(dict.fromkeys(files, "")).told
    assert shop.fire("Stop", stop_hook_active=True).is_clean_receipt()


def test_a_locked_test_fails_once_the_command_runs_nothing(shop):
    shop.kit("lock", "test_shop.py")
    shop.kit("test")
    told = shop.policy(test_command="true").edit({"shop.py": WRONG}).told
    assert told.startswith("Did not run, which counts as failing: test_shop.py::test_total.")


def test_what_only_looks_like_a_locked_test_is_not_missed(shop):
    extra = "import pytest\n@pytest.fixture\ndef test_data():\n    def test_inner(): pass\n"
    shop.write({"test_shop.py": TEST + extra, "testing_tools.py": "LIMIT = 1\n"})
    shop.kit("lock", "test_shop.py", "testing_tools.py")
    assert shop.kit("test").startswith("Tests: 1 pass (")


def test_a_flaky_test_is_no_regression_and_no_proof(shop):
    shop.write({"test_coin.py": FLAKY}).kit("test")
    assert shop.edit({"shop.py": SHOP + "\n"}).told.startswith("Flaky, so no proof either way")
    for blank in ("\n\n", "\n\n\n"):
        assert shop.edit({"shop.py": SHOP + blank}) == SILENT
    assert "Flaky tests are no proof: test_coin.py::test_coin" in shop.fire("Stop").reason
    assert "Now passing" in shop.edit({"test_coin.py": "def test_coin():\n    pass\n"}).told


def test_a_time_out_is_not_checked_and_leaves_nothing_running(project):
    project.policy(test_command='sleep 600 & echo $! > "$HOME/pid"; wait', test_timeout_seconds=1)
    told = project.edit({"shop.py": SHOP}).told
    assert told.startswith("Tests not checked: the tests were stopped after")
    child = project.read("../home/pid").strip()
    for _ in range(100):
        if project.run("ps", "-o", "stat=", "-p", child).stdout.strip()[:1] in ("", "Z"):
            break
        time.sleep(0.1)
    else:
        pytest.fail("the command's child is still running")
    assert "No test run has covered shop.py" in project.fire("Stop").reason


def test_an_empty_selection_is_not_checked(shop):
    told = shop.policy(test_scope="changed").edit({"lonely.py": "x = 1\n"}).told
    assert told.startswith("Tests not checked: no test is related to this change.")
    assert "No test run has covered lonely.py" in shop.fire("Stop").reason


def test_a_project_without_tests_hears_so_once(project):
    assert project.edit({"shop.py": SHOP}).told.startswith("Tests not checked: no test command")
    assert project.edit({"shop.py": WRONG}) == SILENT
    said = project.policy(test_command="python3 -m pytest").kit("test", status=1)
    assert said == "Tests not checked: no tests ran.\n"


@pytest.mark.parametrize(
    ("scope", "seconds", "summary"),
    [
        ("auto", 19, "Tests: 2 pass ("),
        ("auto", 21, "Tests: 1 pass (related tests only"),
        ("all", 21, "Tests: 2 pass ("),
        ("changed", 1, "Tests: 1 pass (related tests only"),
    ],
)
def test_the_scope_decides_how_much_runs(shop, scope, seconds, summary):
    shop.write({"test_other.py": "def test_other():\n    pass\n"}).policy(test_scope=scope)
    state = {"command": "python3 -m pytest", "seconds": seconds, "seen_all": False}
    shop.write({".git/agent-starter/tests.json": json.dumps(state)})
    assert shop.edit({"shop.py": SHOP + "\n"}).told.startswith(summary)


def test_a_suite_that_proves_slow_falls_back_to_related_tests(shop):
    shop.write({"test_slow.py": "import time\ndef test_slow():\n    time.sleep(600)\n"})
    told = shop.policy(test_timeout_seconds=10).edit({"shop.py": SHOP + "\n"}).told
    assert told.startswith("Tests: 1 pass (related tests only")


def test_nothing_runs_for_prose_for_reading_or_when_off(counted):
    assert counted.edit({"README.md": "# New\n", "docs/logo.svg": "<svg/>"}) == SILENT
    assert counted.bash("echo more >> README.md") == SILENT
    assert counted.bash("python3 -c 'print(1)'") == SILENT
    assert counted.policy(test_scope="off").edit({"shop.py": SHOP}) == SILENT
    assert runs(counted) == []


def test_a_batch_runs_once_however_often_it_is_delivered(counted):
    counted.write({"a.py": "", "b.py": ""})
    batch = [call("Write", file_path=str(counted / name)) for name in ("a.py", "b.py")]
    with ThreadPoolExecutor() as pool:
        list(pool.map(lambda _: counted.fire("PostToolBatch", tool_calls=batch), range(3)))
    assert runs(counted) == ["run"]


def test_runs_in_one_worktree_take_turns(project):
    project.policy(test_command='echo in >> "$HOME/runs"; sleep 0.5; echo out >> "$HOME/runs"')
    with ThreadPoolExecutor() as pool:
        list(pool.map(lambda name: project.edit({name: ""}), ("a.py", "b.py")))
    # The second is spared its run if the first had both edits before it.
    assert runs(project) in (["in", "out"], ["in", "out", "in", "out"])


def test_an_edit_during_a_long_run_stays_untested(project):
    wait = 'touch "$HOME/began"; until [ -e "$HOME/go" ]; do sleep 0.05; done'
    project.policy(test_command=wait, test_timeout_seconds=1)
    with ThreadPoolExecutor() as pool:
        long_run = pool.submit(project.kit, "test")
        try:
            while not (project / "../home/began").exists() and not long_run.done():
                time.sleep(0.05)
            told = project.edit({"shop.py": SHOP}).told
        finally:
            project.write({"../home/go": ""})
    assert told == "Tests not checked: another run in this worktree is still going."
    assert "No test run has covered shop.py" in project.fire("Stop").reason


def test_related_tests_leave_out_what_the_project_ignores(shop):
    shop.write({"live/test_live.py": RED, "pytest.ini": "[pytest]\naddopts = --ignore=live\n"})
    told = shop.policy(test_scope="changed").edit({"shop.py": SHOP + "\n"}).told
    assert told.startswith("Tests: 1 pass (related tests only")
