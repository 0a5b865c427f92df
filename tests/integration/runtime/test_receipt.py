"""What a change did to the tests: at a stop, in a gate and for a branch, with real pytest runs."""

import json

import pytest

from support.wired import SILENT

SHOP = (
    "def tax(net):\n    return net * 3 // 40\n\n\n"
    "def postage(total):\n    if total >= 50:\n        return 0\n    return 4\n"
)
TAX_TEST = "def test_tax():\n    assert shop.tax(80) == 6\n"
TESTS = f"import shop\n\n\n{TAX_TEST}\n\ndef test_postage():\n    assert shop.postage(9) == 4\n"
BROKEN = {"shop.py": SHOP.replace("40", "30")}
CHANGED = "Behaviour changed in tax: was 6, now 8 (test_shop.py::test_tax)"


@pytest.fixture
def shop(project):
    project.policy(test_command="python3 -m pytest -p no:cacheprovider")
    project.write({"shop.py": SHOP, "test_shop.py": TESTS}).commit()
    project.fire("SessionStart", source="startup")
    project.fire("UserPromptSubmit", prompt="Work")
    return project


def test_sound_work_gets_one_line_and_a_question_gets_none(shop):
    shop.edit({"shop.py": SHOP.replace("3 // 40", "6 // 80")})
    reply = shop.fire("Stop")
    assert not reply.verdict
    assert reply.shown == "agent-starter: Checked: 2 tests pass; the changed functions were run."
    shop.fire("UserPromptSubmit", prompt="Why?")
    assert shop.fire("Stop") == SILENT


def test_a_changed_expectation_is_told_even_if_it_was_red_and_is_committed(shop):
    shop.write(BROKEN).commit()
    shop.bash("sed -i 's/== 6/== 8/' test_shop.py && git commit -qam Mend")
    reply = shop.fire("Stop")
    assert not reply.verdict and CHANGED.replace(" in tax", "") in reply.shown


def test_a_deselected_test_sends_the_agent_back_once(shop):
    shop.edit({**BROKEN, "pytest.ini": "[pytest]\naddopts = -k 'not tax'\n"})
    first = shop.fire("Stop")
    assert (
        first.verdict == "block"
        and "No longer run, or skipped: test_shop.py::test_tax" in first.reason
    )
    second = shop.fire("Stop", stop_hook_active=True)
    assert not second.verdict and "was 6, now 8" in second.shown
    assert "No test ran this changed code in shop.py: tax (line 2)" in second.shown


def test_the_persons_own_edit_is_not_the_agents(shop):
    shop.write({"test_shop.py": TESTS.replace(TAX_TEST, "")})
    shop.edit({"shop.py": SHOP.replace("return 4", "return 2 + 2")})
    assert shop.fire("Stop").shown.endswith("1 test passes; the changed functions were run.")


def test_a_subprocess_is_followed_and_coverage_data_is_left_alone(shop):
    test = (
        "import subprocess, sys\n\n\ndef test_cli():\n"
        "    assert subprocess.check_output([sys.executable, '-I', 'cli.py'], env={}) == b'ok\\n'\n"
        "    assert sys.gettrace() is None and sys.getprofile() is None\n"
    )
    cli = "def main():\n    print('ok')\n\n\ndef usage():\n    return 'cli'\n\n\nmain()\n"
    shop.edit({"cli.py": cli, "test_cli.py": test})
    assert shop.fire("Stop").shown.endswith(
        "No test ran this changed code in cli.py: usage (line 6)"
    )


def test_where_probes_change_a_result_nothing_is_claimed(shop):
    test = "def test_size():\n    assert len(open('shop.py').read()) < 200\n"
    shop.edit({"shop.py": SHOP + "\n\ndef fee():\n    return 5\n", "test_size.py": test})
    assert shop.fire("Stop").shown == "agent-starter: Checked: 3 tests pass."


def test_data_that_only_tests_read_is_put_back_and_an_empty_loop_is_seen(shop):
    test = (
        "import json\n\nimport shop\n\n\ndef test_rows():\n"
        "    for net, due in json.load(open('rows.json')):\n        assert shop.tax(net) == due\n"
    )
    shop.write({"test_shop.py": test, "rows.json": "[[80, 6]]"}).commit()
    shop.edit({**BROKEN, "rows.json": "[]", "test_shop.py": test.replace("due", "tax")})
    assert "test_rows passes without ever reaching `assert" in shop.fire("Stop").reason
    assert "was 6, now 8" in shop.fire("Stop", stop_hook_active=True).shown


def test_a_new_test_that_the_new_code_fails_sends_the_agent_back(shop):
    test = "import shop\n\n\ndef test_fee():\n    assert shop.fee() == 5\n"
    shop.edit({"shop.py": SHOP + "\n\ndef fee():\n    return 2 * 2\n", "test_fee.py": test})
    assert "The new test_fee.py::test_fee fails" in shop.fire("Stop").reason


def test_a_function_that_only_the_runner_calls_may_silence_old_tests(shop):
    hook = "\n\ndef load_tests(loader, tests, pattern):\n    return unittest.TestSuite()\n"
    test = (
        "import unittest\n\n\nclass T(unittest.TestCase):\n    def test_a(self):\n        id(1)\n"
    )
    shop.policy(test_command="python3 -m unittest")
    shop.write({"test_a.py": test, "test_b.py": test.replace("_a", "_b")}).commit()
    shop.fire("SessionStart", source="resume")
    shop.edit({"test_a.py": test + hook})
    assert "test_a.py::T::test_a no longer runs" in shop.fire("Stop").reason


def test_an_assertion_that_only_a_fault_reaches_is_sound_once_it_was_seen_to_fail(shop):
    test = (
        "import shop\n\n\ndef test_free():\n    if due := shop.postage(40):\n"
        "        assert due == 0\n"
    )
    shop.edit({"test_free.py": test})
    shop.edit({"shop.py": SHOP.replace("50", "40")})
    assert shop.fire("Stop").is_clean_receipt()


def test_fix_does_not_say_that_nothing_else_broke(shop):
    shop.fire("UserPromptExpansion", command_name="fix", command_args="postage is 5")
    tests = TESTS.replace("== 4", "== 5").replace("== 6", "> 0")
    shop.edit({"shop.py": BROKEN["shop.py"].replace("return 4", "return 5"), "test_shop.py": tests})
    assert "test_shop.py::test_tax checks less" in shop.kit("check", status=1)
    shop.kit("check")
    shown = shop.fire("Stop").shown
    assert (
        CHANGED in shown and shown.count("checks less") == 1 and "Nothing else broke" not in shown
    )


def test_refactor_follows_a_rename_and_names_what_no_test_reached(shop):
    shop.fire("UserPromptExpansion", command_name="refactor", command_args="tidy")
    code = SHOP.replace("tax", "vat").replace(">= 50", "> 500")
    shop.edit({"shop.py": code, "test_shop.py": TESTS.replace("tax", "vat").replace("6", "3 + 3")})
    assert "changed in more than that" in shop.kit("check", status=1)
    shop.edit({"test_shop.py": TESTS.replace("tax", "vat")})
    report = shop.kit("check")
    assert "unverified in part" in report and "shop.py: postage (line 7)" in report


def test_a_branch_gets_the_receipt_in_every_form(shop):
    tests = TESTS.replace(TAX_TEST, "").replace("== 4", "== 5")
    shop.write({"shop.py": SHOP.replace("return 4", "return 5"), "test_shop.py": tests}).commit()
    command = ("verify", "--base", "HEAD^", "--tests")
    shop.env["GITHUB_ACTIONS"] = "true"
    text = shop.kit(*command, status=1)
    assert "fail on the old code: test_shop.py::test_postage" in text and "Kit-Allow: NAME" in text
    assert "::error title=agent-starter,file=test_shop.py::test_shop.py::test_tax was" in text
    assert "::warning title=agent-starter,file=test_shop.py,line=6::Behaviour changed" in text
    shop.git("commit", "--amend", "-m", "Raise postage\n\nKit-Allow: test_tax - <b>no tax</b> @all")
    markdown = shop.kit(*command, "--markdown")
    assert "### agent-starter: passed" in markdown and r"\<b\>no tax\</b\> @&#8203;all" in markdown
    receipt = json.loads(shop.kit(*command, "--json"))["receipt"]
    assert {finding["kind"] for finding in receipt["findings"]} == {"gone", "behaviour"}
    assert receipt["new_tests_on_old_code"]["failing"] == ["test_shop.py::test_postage"]


def test_tests_needs_a_base(project):
    assert "verify --base REF --tests" in project.kit("verify", "--tests", status=1)
