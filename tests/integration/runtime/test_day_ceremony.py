"""A day spends no request that it can spare, and what it shows and commits is true."""

import os

from support import ROOT, refunds
from support.wired import call


def test_a_setting_keeps_the_card_and_a_new_time_says_that_it_does_not(walked):
    day = walked("capture")
    day.append("PROMPT.md", refunds.ANSWERS).kit("check")
    assert "/step allow" in day.stop().shown
    assert "It ends with a pull request." in day.type("/step mode team ship").shown
    assert "until the day ends" in day.type("/step allow").shown
    card = day.stop().shown
    assert "/step allow" not in card and "It ends with a pull request." in card
    assert "The card is withdrawn" in day.type("/step demo 14:00").shown
    assert "nothing was approved" in day.type("/step").shown
    day.kit("check")
    day.stop()
    day.type("/step allow")
    assert "Approved: the scope" in day.type("/step").shown


def test_a_linter_that_stops_the_tests_is_named_and_a_check_formats_first(walked):
    day = walked("red")
    day.env["PATH"] += f"{os.pathsep}{ROOT}/.venv/bin"
    day.policy(test_command="ruff format --check --no-cache tests && python3 -m pytest")
    ugly = {name: text.replace(" == ", "==") for name, text in refunds.TESTS.items()}
    for name in ugly:
        day.offer_write(name)
    day.write({**ugly, **refunds.STUBS, "ruff.toml": "[format]\n"})
    told = day.fails()
    assert "fails before any test runs" in told and "would be reformatted" in told
    assert "Write it" not in told and told.count("Mend that first") == 1
    assert (
        "Formatted tests/test_totals.py"
        in day.offer(f"python3 {day}/.claude/hooks/kit.py check").told
    )
    assert "Red tests: passed" in day.kit("check")


def test_an_edit_a_review_and_a_commit_fit_in_one_batch(walked):
    day = walked("second")
    day.env["PATH"] += f"{os.pathsep}{ROOT}/.venv/bin"
    day.write({".git/info/exclude": "ruff.toml\n__pycache__\n", "ruff.toml": "[format]\n"})
    day.offer_write("ranking.py")
    day.write({"ranking.py": refunds.RANKING["ranking.py"] + "X=1\n"}).review()
    assert "X = 1" in day.read("ranking.py")
    assert "step 2: passed" in day.kit("check", "--commit", "Rank")
    assert "Building step" not in day.git("show", "HEAD:NOTES.md")
    assert "Building step 3" in day.read("NOTES.md")


def test_the_last_check_goes_on_to_the_freeze_card_with_its_gaps(walked):
    day = walked("second")
    day.type("/step mode ship")
    day.type("/step cut 4")
    assert "add `--stop`" in day.build(refunds.RANKING)
    day.write(refunds.MONEY).review("BLOCKER: money.py:1 5 gives 0.5\nVERDICT: block")
    assert "goes in a new file" in day.fails()
    day.edit({"tests/test_more.py": "def test_more():\n    assert str(5) == '5'\n"})
    day.review("SUGGESTION: money.py:2 name the currency\nVERDICT: pass")
    told = day.kit("check", "--commit", "Show money", "--stop")
    assert "step 3: passed" in told and "Freeze: passed" in told and "Sum it up" not in told
    batch = [call("Bash", command="python3 .claude/hooks/kit.py check --stop")]
    card = day.fire("PostToolBatch", tool_calls=batch).shown
    assert "Cut: 4. Export" in card and "name the currency" in card
    assert "the acceptance checks (4) and other tests (1)" in card
    assert f"version {day.git('rev-parse', 'HEAD')[:10]}" in card
    assert day.git("status", "--porcelain") == ""


def test_a_commit_of_only_the_plan_and_notes_says_so(walked):
    day = walked("build")
    day.review()
    day.append("NOTES.md", "Totals are in cents.\n").kit("check", "--commit", "Total the refunds")
    assert day.git("log", "-1", "--format=%s").startswith("Update the plan and notes for step 1")


def test_the_kit_itself_says_that_only_a_teammates_step_is_left(walked):
    day = walked("second")
    day.type("/step cut 4")
    day.replace("PLAN.md", "Paths: money.py", "Paths: money.py\n  - Owner: Sam").fails()
    day.stop()
    assert "add `--stop`" in day.type("/step").told
    assert "until a teammate's lane is merged" in day.build(refunds.RANKING)
    batch = [call("Bash", command="python3 .claude/hooks/kit.py check --stop")]
    assert "Now under way: Show amounts" in day.fire("PostToolBatch", tool_calls=batch).shown


def test_the_card_of_a_change_has_no_bare_heading_and_a_line_to_say(walked):
    day = walked("second")
    day.type("/change partial refunds count too")
    day.replace("PLAN.md", "totals.py, report.py", "totals.py, report.py\n  - Change: partials")
    day.kit("check")
    card = day.stop("Done.").shown
    assert "now: partial refunds count too" in card and "now: Changes" not in card
    assert "Say: This is what your change costs." in card
