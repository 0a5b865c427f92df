import pytest

from support.wired import SILENT

CHECK = "date +%N > result.json; grep -q right shop.py\n"  # it leaves an artefact in the tree


@pytest.fixture
def shop(project):
    project.policy(test_command="sh check.sh")
    return project.write({"check.sh": CHECK, "shop.py": "right = 1\n"}).commit()


def test_tested_work_ends_with_one_line(shop):
    shop.edit({"shop.py": "right = 2\n"})
    assert shop.fire("Stop").shown == "agent-starter: Checked: the test command passes."


@pytest.mark.parametrize("flagged", [True, False])
def test_a_regression_sends_the_agent_back_once(shop, flagged):
    shop.edit({"shop.py": "wrong = 1\n"})
    first = shop.fire("Stop")
    assert first.verdict == "block" and "should pass do not: the test command" in first.reason
    second = shop.fire("Stop", stop_hook_active=flagged)
    assert not second.verdict and "implemented, unverified" in second.shown
    assert shop.fire("Stop") == SILENT


def test_a_new_gap_does_not_start_a_loop(shop):
    shop.policy(test_scope="off").edit({"a.py": ""})
    assert shop.fire("Stop").verdict == "block"
    shop.edit({"b.py": ""})
    reply = shop.fire("Stop", stop_hook_active=True)
    assert not reply.verdict and "a.py, b.py" in reply.shown


def test_mending_it_ends_with_a_clean_receipt(shop):
    shop.edit({"shop.py": "wrong = 1\n"})
    shop.fire("Stop")
    shop.edit({"shop.py": "right = 3\n"})
    assert shop.fire("Stop", stop_hook_active=True).is_clean_receipt()


def test_a_question_ends_in_silence_even_with_tests_broken(shop):
    shop.edit({"shop.py": "wrong = 1\n"})
    shop.fire("UserPromptSubmit", prompt="What does it do?")
    shop.bash("cat shop.py")
    shop.edit({"NOTES.md": "It sells.\n"})
    assert shop.fire("Stop") == SILENT


@pytest.mark.parametrize(
    "command",
    [
        "sh check.sh",
        "cd . && CI=1 sh check.sh --verbose 2>&1 | tail -5; echo $?",
        "python3 .claude/hooks/kit.py test",
    ],
)
def test_what_the_tests_leave_behind_is_no_change(shop, command):
    shop.edit({"shop.py": "wrong = 1\n"})
    shop.fire("UserPromptSubmit", prompt="Do the tests pass?")
    assert shop.bash(command) == SILENT
    assert shop.bash("python3 -c 'print(1)'") == SILENT
    assert shop.fire("Stop") == SILENT


@pytest.mark.parametrize(
    ("command", "covers"),
    [
        ("sh check.sh", True),
        ("python3 .claude/hooks/kit.py test", True),
        ("echo 'right = 3' > shop.py && sh check.sh", True),
        ("sh check.sh || true", False),
        ("sh check.sh && echo 'right = 3' > shop.py", False),
    ],
)
def test_the_agents_own_run_covers_its_edits(shop, command, covers):
    shop.policy(test_scope="off").edit({"shop.py": "right = 2\n"})
    assert "No test run has covered shop.py. Run `python3 " in shop.fire("Stop").reason
    shop.bash(command)
    assert ("unverified" not in shop.fire("Stop", stop_hook_active=True).shown) == covers


def test_a_changed_protected_file_is_unverified_until_restored(shop):
    shop.write({"tidy.sh": "echo 2 >> data/orders.csv\n"}).commit()
    shop.bash("sh tidy.sh")
    reply = shop.fire("Stop")
    assert "Guarded files are changed: data/orders.csv" in reply.reason
    assert "implemented, unverified" in reply.shown and "restore" not in reply.shown
    shop.kit("restore")
    assert shop.fire("Stop", stop_hook_active=True) == SILENT


def test_code_without_tests_is_unverified(project):
    project.edit({"shop.py": ""})
    assert "There are no tests to run." in project.fire("Stop").shown
    project.fire("UserPromptSubmit", prompt="More")
    project.edit({"cart.py": ""})
    reply = project.fire("Stop")
    assert not reply.verdict and "implemented, unverified" in reply.shown


def test_a_command_that_was_failing_already_covers_nothing(shop):
    shop.write({"check.sh": "python3 shop.py; exit 1\n", "shop.py": "wrong = 1\n"}).commit()
    told = shop.edit({"shop.py": "wrong = 2\n"}).told
    assert told.startswith("Tests: `sh check.sh` failed, as it did before")
    assert "No test run has covered shop.py" in shop.fire("Stop").reason
