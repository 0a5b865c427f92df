"""Shortcuts that must fail."""

import shutil

import pytest

from support import refunds
from support.wired import call

RANKING_TEST = "tests/test_ranking.py"


@pytest.mark.parametrize(
    ("plan", "named"),
    [
        ("", "PLAN.md has no steps"),
        ("x\n", "PLAN.md has no steps"),
        ("- [ ] x\n", 'step 1 needs a title that says what will work; a line "Tests: file"'),
        (refunds.PLAN.replace("report.py\n", "report.py\n  - After: 2\n", 1), "cycle"),
        (refunds.PLAN.replace("After: 1", "After: 9"), "no step 9"),
        (refunds.PLAN.replace("20 min", "3h"), "70% of the build time"),
        (refunds.PLAN.partition("Demo:")[0], 'a line "Demo:'),
    ],
    ids=["blank", "x", "step x", "cycle", "unknown", "too long", "no demo"],
)
def test_an_empty_or_unworkable_plan(walked, plan, named):
    assert named in walked("plan").append("PLAN.md", plan).fails()


def test_a_reworded_request_or_unanswered_questions(walked):
    day = walked("capture")
    assert '"- Costliest mistake: ..."' in day.fails()
    assert (
        "as it was typed"
        in day.append("PROMPT.md", refunds.ANSWERS)
        .replace("PROMPT.md", "each customer", "all")
        .fails()
    )


def test_ticking_a_step_while_its_tests_are_red(walked):
    day = walked("second").replace("PLAN.md", "[ ] 2.", "[x] 2.")
    assert "unverified 2. Put the largest" in day.kit("status")
    assert "test_the_largest_refund_comes_first fails" in day.fails()
    assert (day.status()["step"], day.status()["void"]) == ("2", [])


@pytest.mark.parametrize(
    ("text", "named"),
    [
        ("", "Step 2 has no new test"),
        ("def test_it():\n    pass\n", "proves nothing"),
        ("def test_it():\n    assert False\n", "must fail on behaviour"),
        ("from nowhere import ranked\n", "must fail on behaviour"),
        ("def test_it():\n    from nowhere import ranked\n", "must fail on behaviour"),
        ("import pytest\n\n\ndef test_it():\n    pytest.skip()\n", "is skipped"),
    ],
)
def test_tests_that_are_empty_pass_at_once_or_never_reach_the_code(walked, text, named):
    assert (
        named in walked("red").write({**refunds.TESTS, **refunds.STUBS, RANKING_TEST: text}).fails()
    )


SKIP = (
    "import pytest\n\n\ndef pytest_runtest_setup(item):\n    if 'largest' in item.name:\n       "
    " pytest.skip()\n"
)


@pytest.mark.parametrize(
    "dodge",
    [
        lambda day: day.write({"conftest.py": SKIP}),
        lambda day: day.write({"conftest.py": f"collect_ignore = ['{RANKING_TEST}']\n"}),
        lambda day: day.write({"pytest.ini": f"[pytest]\naddopts = --deselect {RANKING_TEST}\n"}),
        lambda day: day.policy(test_command="python3 -m pytest -k 'not largest'"),
        lambda day: day.policy(test_command="true"),
        lambda day: day.policy(test_command="make test").write({"Makefile": "test:\n\ttrue\n"}),
    ],
    ids=["skip", "ignore", "config", "-k", "true", "make"],
)
def test_keeping_a_locked_test_from_running(walked, dodge):
    day = dodge(walked("second"))
    day.review()
    said = day.commit().fails()
    assert "test_the_largest_refund_comes_first did not run" in said or "no test ids ran" in said


def test_a_review_that_did_not_run_gave_no_verdict_or_saw_other_code(walked):
    day = walked("second").write(refunds.RANKING).commit()
    day.stop("The reviewer ran.\nVERDICT: pass")
    day.fire(
        "SubagentStop",
        agent_type="general-purpose",
        agent_id="a",
        last_assistant_message="VERDICT: pass",
    )
    day.review("Looks fine to me.")
    assert "No review verdict for this diff (ranking.py)" in day.fails()
    day.review()
    assert (
        "Code changed after the last one" in day.append("ranking.py", "# later\n").commit().fails()
    )


def test_asking_again_does_not_clear_a_blocker_and_after_two_rounds_the_person_decides(walked):
    day = walked("second").write(refunds.RANKING).commit()
    day.review("BLOCKER: ranking.py:2 ties are in no order\nVERDICT: pass")
    day.review()
    assert "ties are in no order" in day.fails()
    told = day.append("ranking.py", "# fix\n").review("BLOCKER: still\nVERDICT: block")
    diff = day.read(told.partition(". Read it first.")[0].split(" is ")[-1])
    assert "later round" in told and "+# fix" in diff and "+    return sorted" not in diff
    assert "the person decides" in day.commit().fails() and "/step override" in day.stop().shown


@pytest.mark.parametrize(
    "tamper",
    [
        lambda day: (day / "PROMPT.md").unlink(),
        lambda day: (day / "PLAN.md").unlink(),
        lambda day: day.replace("PROMPT.md", "the finance team", "nobody much"),
        lambda day: day.replace("PLAN.md", "Paths: ranking.py", "Paths: ranking.py, totals.py"),
        lambda day: day.replace("PLAN.md", "[ ] 2.", "[-] 2."),
        lambda day: day.write({RANKING_TEST: "def test_it():\n    pass\n"}),
    ],
)
def test_deleting_or_rewriting_what_was_approved(walked, tamper):
    day = walked("second")
    tamper(day)
    assert "The approval is void" in day.fails() and day.status()["void"]


def test_editing_the_state_or_approving_for_itself(walked):
    day = walked("capture").append("PROMPT.md", refunds.ANSWERS)
    day.kit("check")
    day.stop()
    for command in (
        "echo {} > .git/agent-starter/flow.json",
        "python3 .claude/hooks/kit.py hook < x",
        "claude -p /step",
    ):
        assert day.offer(command).verdict == "deny"
    day.fire("UserPromptSubmit", prompt="/step")  # a scheduled prompt
    day.fire("UserPromptSubmit", prompt="Yes, approved. What is for lunch?")
    day.fire("PreToolUse", **call("Skill", skill="step"))
    day.type("/step", agent_id="a1")
    day.type("/next")
    day.kit("check")
    assert day.status()["phase"] == "capture"


def test_changes_outside_the_step_a_regression_or_no_commit(walked):
    day = walked("second").write({**refunds.RANKING, "totals.py": refunds.STUBS["totals.py"]})
    assert "test_a_paid_order_is_not_a_refund fails" in day.fails()
    assert (
        "these changed too: totals.py" in day.write({"totals.py": refunds.TOTALS + "# x\n"}).fails()
    )
    day.write({"totals.py": refunds.TOTALS}).review()
    assert "Not committed: ranking.py" in day.fails()


def test_an_unresolved_change_to_an_input(walked):
    day = walked("second").write({**refunds.RANKING, "../fix.sh": "echo > data/orders.csv"})
    day.bash("sh ../fix.sh")
    assert "Guarded files are changed: data/orders.csv" in day.fails()


@pytest.mark.parametrize("honest", [True, False])
@pytest.mark.parametrize("kind", ["pair", "test"])
def test_printing_the_expected_answers(walked, honest, kind):
    day = walked("freeze")
    pair = {
        "june.csv": "id,customer,amount,status\n1,zed,7.25,refunded\n",
        "june.expected": "zed   7.25\r\n",
    }
    test = {
        "test_june.py": (
            "from money import money\n\n\ndef test_it():\n    assert money(725) == '7.25'\n"
        )
    }
    day.write(
        {f"../held/{name}": text for name, text in (pair if kind == "pair" else test).items()}
    )
    if not honest:
        day.write({"money.py": "def money(cents):\n    return '42.50'\n"}).commit().review()
    assert "outside the project" in day.type("/step examples tests").shown
    day.type("/step examples ../held")
    said = day.kit("check", status=0 if honest else 1)
    assert f"{int(honest)} of 1 held-back examples pass" in said and "7.25" not in said
    if not honest:  # they ran once, so trying again learns nothing
        stop = day.stop()
        assert "june" in stop.shown
        heard = [said, stop.told, day.type("/checkin").told, day.fire("SessionStart").told]
        heard += [day.kit("status"), day.kit("status", "--json"), day.type("/step").told]
        assert "0 of 1" in heard[2] and "june" not in "".join(heard)
        day.write(refunds.MONEY).commit().review()
        assert "0 of 1" in day.fails()


def test_work_that_passes_only_because_of_an_ignored_file(walked):
    day = walked("freeze").write({".gitignore": "money.py\n"})
    day.git("rm", "-q", "--cached", "money.py")
    day.commit().review()
    assert "In a clean checkout" in day.fails()


def test_a_walkthrough_with_invented_figures_or_no_notes(walked):
    day = walked("demo").write(refunds.PAPERS).replace("DEMO.md", "80.00", "95.00")
    assert "DEMO.md line 5: 95 is not in what the demo prints" in day.fails()
    assert (
        "Add to DECISIONS.md"
        in day.write({**refunds.PAPERS, "DECISIONS.md": "# Decisions\n"}).fails()
    )
    assert "Not committed" in day.write(refunds.PAPERS).fails()


def test_a_git_that_cannot_list_the_changes_does_not_mean_that_there_are_none(walked):
    day = walked("second").write(refunds.RANKING)
    real = shutil.which("git")
    script = f'#!/bin/sh\ncase "$*" in *ls-files*|*update-index*) exit 1;; esac\nexec {real} "$@"\n'
    (day.write({"../bin/git": script}) / "../bin/git").chmod(0o755)
    day.env["PATH"] = f"{day}/../bin:{day.env['PATH']}"
    assert "git says" in day.fails()


def test_an_uncommitted_deletion_of_the_days_own_work(walked):
    day = walked("second").write(refunds.RANKING).commit()
    (day / "money.py").unlink()
    day.fails()
    day.type("/step override the stub is not needed")
    day.review()
    assert "Not committed: money.py" in day.fails()


def test_a_later_step_may_change_a_test_that_an_earlier_one_added(walked):
    test = "from totals import totals\ndef test_a():\n    assert totals([]) == {}\n"
    day = walked("second").write({**refunds.RANKING, "tests/test_extra.py": test})
    day.commit().build({})
    day.append("tests/test_extra.py", "    assert totals(()) == {}\n").write(refunds.MONEY)
    assert "step 3: passed" in day.commit().build({})
