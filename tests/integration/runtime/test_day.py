"""What must simply work."""

import re

import pytest

from support import refunds
from support.day import CLOSING, STAGES, Day
from support.wired import SILENT, call


@pytest.fixture
def idle(project):
    return Day(project.path, project.env).at_minute(0)


def test_with_no_day_a_typo_fix_meets_no_ceremony(idle):
    assert (
        idle.edit({"README.md": "# The shop\n"}) + idle.stop("Fixed.") + idle.type("/deploy now")
        == SILENT
    )
    assert idle.status() == {"workflow": None, "phase": None} and "No workflow" in idle.kit("check")


def test_a_bare_step_asks_and_the_problem_is_kept_as_typed(idle):
    assert "the problem, in their own words, and the demo time" in idle.type("/step").told
    problem = "Totals <!-- by 5pm -->\n# per café"
    assert "Ask the person for the demo time" in idle.type(f"/step {problem}").told
    assert "demo at 16:30" in idle.type("/step 4:30pm").shown
    assert "> Totals <\\!-- by 5pm -->\n> # per café\n" in idle.read("PROMPT.md")
    assert (idle.status()["phase"], idle.status()["minutes_left"]) == ("preflight", 450)


@pytest.mark.parametrize("stage", STAGES)
def test_each_prompt_is_short_and_comes_back_after_clear(walked, stage):
    day = walked(stage)
    prompt = day.type("/step").told
    assert 200 < len(prompt) <= 2000 and prompt in day.fire("SessionStart", source="clear").told


def test_step_approves_exactly_what_was_shown_once(walked):
    day = walked("plan").append("PLAN.md", refunds.PLAN)
    day.kit("check")
    day.type("/step")  # before the card
    assert "Cut first, if time runs short: 4, then 3" in day.stop().shown
    assert "The person now decides: the plan" in day.fire("SessionStart", source="compact").told
    day.replace("PLAN.md", "15 min", "16 min")
    assert "Nothing was approved: PLAN.md changed" in day.type("/step").shown

    day.kit("check")
    day.stop()
    assert "Nothing is approved yet" in day.type("/step Sam: make 3 a could").told
    day.type("/step")
    assert day.status()["phase"] == "plan"
    day.approve()
    day.type("/step")
    assert day.status()["phase"] == "red" and "Sam: make 3 a could" in day.read(
        day.kit("board").strip()
    )


def test_a_changed_plan_is_shown_as_a_difference_and_approved_in_place(walked):
    day = walked("second").replace("PLAN.md", "Paths: ranking.py", "Paths: ranking.py, order.py")
    day.fails()
    card = day.stop().shown
    assert "now: 2. Put the largest" in card and "3. Show" not in card
    assert "Step 2." in day.type("/step").told and day.status()["void"] == []


def test_code_supplies_a_missing_closing_line_and_the_agent_is_never_sent_back(walked):
    day = walked("capture")
    reply = day.stop("Done.\n**Next:** questions")
    assert reply.verdict == "" and reply.shown.endswith("Say: Now under way: Scope.")
    assert day.stop(CLOSING) == SILENT
    day.append("PROMPT.md", refunds.ANSWERS).kit("check")
    reply = day.stop("Here is the scope.")
    assert reply.verdict == "" and reply.shown.endswith("right?\nNext: you decide the scope.")


def test_check_with_stop_ends_the_turn_on_a_card_and_only_there(walked):
    day = walked("capture")
    command = f"python3 {day}/.claude/hooks/kit.py check --stop"
    assert day.offer(command).verdict == "allow"
    assert day.bash(command).shown == ""
    shown = day.append("PROMPT.md", refunds.ANSWERS).bash(command).shown
    assert "You decide: the scope" in shown and "Say: " in shown
    assert "Approved" in day.type("/step").shown


def test_a_command_counts_for_a_check_in_the_same_batch(walked):
    day = walked("demo")
    day.type("/step mode ship")
    day.write(refunds.PAPERS).commit().approve()
    day.append("CLAUDE.md", "- Checks: `true`\n")
    day.fire("PostToolUse", **call("Bash", command="true"))
    assert "not yet (pr-written)" in day.fails()


def test_a_demo_may_be_meant_to_exit_with_another_status(walked):
    day = walked("slice").write(refunds.SLICE).append("report.py", "sys.exit(3)\n").commit()
    assert 'end the plan\'s Demo line with "exits 3"' in day.fails()
    day.replace("PLAN.md", "orders.csv`", "orders.csv` (exits 3)").kit("check")
    assert "which exits 3" in day.stop().shown


def test_the_final_checks_name_what_was_assumed_and_what_reviews_left_open(walked):
    day = walked("freeze")
    day.review("SUGGESTION: report.py:3 an empty file prints nothing\nVERDICT: pass")
    card = day.approve()
    assert "refund (assumed)" in card and "\n  an empty file prints nothing" in card


def test_a_yes_in_words_is_told_what_to_type(walked):
    day = walked("capture").append("PROMPT.md", refunds.ANSWERS)
    assert day.fire("UserPromptSubmit", prompt="yes, go on") == SILENT
    day.kit("check")
    day.stop()
    assert "type /step" in day.fire("UserPromptSubmit", prompt="Yes, go on").shown
    assert day.fire("UserPromptSubmit", prompt="Yesterday's file is wrong") == SILENT
    assert day.status()["phase"] == "capture" and "Approved" in day.type("/step").shown


@pytest.mark.parametrize("source", ["clear", "startup", "resume"])
def test_a_new_conversation_sees_the_card_before_it_can_approve(walked, source):
    day = walked("capture").append("PROMPT.md", refunds.ANSWERS)
    day.kit("check")
    day.stop()
    day.fire("SessionStart", source=source)
    assert "the finance team" in day.type("/step").shown and day.status()["phase"] == "capture"
    day.fire("SessionStart", source="compact")
    assert "Approved" in day.type("/step").shown


def test_only_the_check_and_what_the_person_allowed_need_no_permission(walked):
    day = walked("second")
    check = f"python3 {day}/.claude/hooks/kit.py check"
    commit = "git add -A && git commit -m 'Rank; then (show)'"
    assert [day.offer(c).verdict for c in (check, f"{check}; make", commit)] == ["allow", "", ""]
    day.type("/step allow")
    commands = (
        commit,
        "python3 -m pytest",
        "git commit -m $(make)",
        "git add . | make",
        "git push",
    )
    assert [day.offer(command).verdict for command in commands] == ["allow", "allow", "", "", "ask"]
    uses = [call("PowerShell", command=each) for each in ("git add a", r"git add a\; make")]
    assert [day.fire("PreToolUse", **use).verdict for use in uses] == ["allow", ""]


def test_a_check_in_comes_every_half_hour_with_the_figures(walked):
    day = walked("second")
    first = day.fire("UserPromptSubmit").told
    assert "10:05  Build | 2 of 4 checks pass (+2) | 2h55 left | on time" in first
    assert (
        "Works: Total the refunds for each customer\nNext: Put the largest refund first, by 10:"
        in first
    )
    assert day.at_minute(94).fire("PostToolBatch") == SILENT
    assert "3 of 4 checks pass (+1)" in day.at_minute(95).edit(refunds.RANKING).told
    assert "3 of 4 checks pass |" in day.type("/checkin").shown


def test_late_proposes_a_cut_then_builds_only_musts(walked):
    day = walked("second")
    assert "Decide" not in day.at_minute(140).type("/checkin").shown
    assert (
        'Drop "Export to a spreadsheet"? Recommended: /step cut 4'
        in day.at_minute(155).type("/checkin").shown
    )
    assert "Musts only" in day.at_minute(177).type("/checkin").shown
    assert "Build day: Freeze" in day.at_minute(178).build(refunds.RANKING)
    assert [step["status"] for step in day.status()["steps"]] == ["done", "done", "cut", "cut"]


def test_the_freeze_comes_on_time_and_demos_the_last_good_commit(walked):
    day = walked("second")
    day.bash("echo 'half (' > ranking.py; echo 'new = 1' > helper.py")
    assert "Time is up for building" in day.at_minute(185).fire("PostToolBatch").told
    assert "kit.py park" in day.fails()
    branch = day.kit("park").partition("branch ")[2].split(".")[0]
    assert day.git("show", f"{branch}:helper.py") == "new = 1" and not (day / "helper.py").exists()
    card = day.approve()
    assert (
        "Cut checks, which still fail: the largest refund comes first;" in card
        and "alice 4250" in card
    )


def test_the_freeze_keeps_a_finished_step_and_the_person_can_bring_another_back(walked):
    day = walked("second").write(refunds.RANKING)
    day.review()
    day.commit().bash("echo 'half (' > money.py")
    assert "it ticks what is finished first" in day.at_minute(187).fire("PostToolBatch").told
    assert "kit.py park" in day.fails()
    assert day.kit("park").startswith("money.py: back")
    assert "Step 2. Put the largest refund first: passed." in day.kit("check")
    assert "Step 3." in day.type("/step extend 20").told
    day.at_minute(195).build(refunds.MONEY)
    assert [step["status"] for step in day.status()["steps"]][:3] == ["done"] * 3


def test_the_same_failure_three_times_goes_to_the_person(walked):
    day = walked("second")
    assert ["Stop here" in day.fails() for _ in range(3)] == [False, False, True]
    reply = day.stop("I am stuck.")
    assert "/step park" in reply.shown and not reply.verdict
    assert "Step 3." in day.type("/step park").told and day.status()["void"] == []


def test_an_override_needs_a_reason_covers_one_gate_and_shows_in_the_handover(walked):
    day = walked("second").write(refunds.RANKING).commit()
    assert "Nothing changed" in day.type("/step override no time").shown
    day.fails()
    assert "a reason" in day.type("/step override").shown
    day.type("/step override we read it together")
    assert "Step 3." in day.kit("check") and "No review verdict" in day.write(refunds.MONEY).fails()
    assert (
        "Accepted without a passed review, in Build, step 2 (we read it together)"
        in day.type("/step abandon").told
    )


def test_a_pause_stops_the_clock(walked):
    day = walked("capture")
    day.at_minute(10).type("/step pause")
    assert "paused" in day.at_minute(70).fails() and day.status()["minutes_left"] == 230
    assert day.stop("Enjoy lunch.") + day.fire("UserPromptSubmit") == SILENT
    assert "The demo is now at 14:00" in day.type("/step").shown


def test_a_change_unlocks_only_the_touched_tests_and_they_are_seen_to_fail(walked):
    day = walked("freeze")
    day.type("/change partial refunds count too")
    assert "PLAN.md is as it was" in day.fails() and day.offer_write("tests/test_totals.py").verdict
    card = day.replace(
        "PLAN.md", "report.py\n", "report.py\n  - Change: partials count\n"
    ).approve()
    assert (
        "may change: tests/test_totals.py\nCosts: about 7 min" in card
        and "now: partial refunds" in card
    )
    assert [day.offer_write(f"tests/test_{name}.py").verdict for name in ("totals", "money")] == [
        "",
        "deny",
    ]
    assert "with /change: tests/test_totals.py" in day.kit("verify", "--base", "HEAD")
    assert "proves nothing" in day.fails()
    card = day.append("tests/test_totals.py", refunds.PARTIAL_TEST).approve()
    assert (
        "a partial refund counts (new)\n    totals([order('a', '1', 'partial')]) \u2192 {" in card
    )
    assert day.status()["step"] == "1"
    assert day.offer_write("tests/test_totals.py").verdict == "deny"
    assert "Freeze" in day.build(
        {"totals.py": refunds.TOTALS.replace('"refunded",', '"refunded", "partial"')}
    )


def test_a_damaged_state_file_or_workflow_loses_nothing_and_locks_nobody_in(walked):
    day = walked("second").write({".git/agent-starter/flow.json": '{"form'})
    assert day.status()["step"] == "2"
    day.replace(".claude/kit/workflows/build-day.md", "gates: tests-red", "gates: tests-rde")
    assert re.search(r'build-day.md line \d+: "gates" cannot be "tests-rde"', day.fails())
    assert day.offer_write("data/x").verdict == "deny"
    day.type("/step abandon")
    assert day.status()["workflow"] is None


def test_a_second_day_keeps_the_first_ones_documents(walked):
    day = walked("demo").write(refunds.PAPERS).commit()
    day.approve()
    plan = day.read("PLAN.md")
    assert day.status()["workflow"] is None and "Timeline" in day.read(day.kit("board").strip())
    day.at_minute(300).type("/step in 3h Now the same for exchanges")
    assert day.read("docs/build-days/2027-01-15/PLAN.md") == plan
    assert "Cut: 4. Export" in day.read("docs/build-days/2027-01-15/HANDOVER.md")
    assert refunds.REQUEST not in day.read("PROMPT.md") and day.status()["steps"] == []
    assert day.status()["modes"] == ["existing"]


def test_on_a_short_day_the_first_three_stops_are_one(idle):
    idle.type(f"/step in 90m {refunds.REQUEST}")
    assert "Capture and ask" in idle.kit("check")
    assert "Build day: Plan" in idle.append("PROMPT.md", refunds.ANSWERS).kit("check")
    card = idle.append("PLAN.md", refunds.PLAN).approve()
    assert all(text in card for text in ("Demo at 10:30", "the finance team", "Put the largest"))


def test_a_day_may_begin_before_git_init(scratch):
    shop = scratch("shop").write({"app.py": ""})
    shop.cli("init")
    day = Day(shop.path, shop.env).at_minute(0)
    day.type(f"/step in 3h {refunds.REQUEST}")
    assert "git init" in day.fails()
    day.git("init", "-q")
    day.kit("check")
    assert "app.py" in day.git("ls-files").split()


def test_preflight_fails_with_the_guard_off_and_notes_what_is_red_already(idle):
    idle.write({"test_old.py": "def test_old():\n    assert 1 == 2\n"}).type(
        "/step in 3h mode new, fix it all"
    )
    settings = idle.read(".claude/settings.local.json")
    idle.write({".claude/settings.local.json": '{"disableAllHooks": true}'})
    assert "agent-starter doctor" in idle.fails()
    assert "Capture and ask" in idle.write({".claude/settings.local.json": settings}).kit("check")
    card = idle.append("PROMPT.md", refunds.ANSWERS).approve()
    assert 'Failing before we start: "old"' in card and "a trial write to data/ was refused" in card
    assert "Demo at 12:00." in card and "mode" not in card


def test_next_takes_one_step_through_the_same_gate_without_a_day(idle):
    idle.write({**refunds.STUBS, "test_old.py": "def test_old():\n    assert 1\n"}).commit()
    assert "Next step: Plan" in idle.type("/next").told and "no open step" in idle.fails()
    assert "Step 1. Total" in idle.append("PLAN.md", refunds.PLAN).kit("check")
    assert "tests/test_totals.py did not run" in idle.fails()
    assert (
        "pass without its change too"
        in idle.write({"tests/test_totals.py": "def test_it():\n    pass\n"}).fails()
    )
    idle.write({"tests/test_totals.py": refunds.TESTS["tests/test_totals.py"]})
    assert "Proven: 1. Total" in idle.build(refunds.SLICE)
    assert idle.status()["workflow"] is None and "[x] 1." in idle.read("PLAN.md")
    idle.type("/next")
    assert "Step 2." in idle.kit("check")


FACTS = (
    "- Run: `python3 -c pass`\n- Ship: a tag\n- Conventions: none found\n- Owners: none found\n-"
    " Change goes in: shop.py\n"
)


def test_onboard_wants_every_fact_and_sees_the_command_run(idle):
    assert "`explorer`" in idle.type("/onboard").told and '"- Owners:"' in idle.fails()
    assert (
        "`python3 -c pass` has not been seen to succeed" in idle.append("CLAUDE.md", FACTS).fails()
    )
    idle.bash("python3 -c pass")
    assert "Onboarding: finished" in idle.kit("check")


def test_ship_mode_wants_their_checks_on_this_code_and_a_pull_request(walked):
    day = walked("demo").write(refunds.PAPERS).commit()
    day.type("/step mode ship")
    day.approve()
    assert (
        "not been seen to succeed"
        in day.append("CLAUDE.md", "- Checks: `python3 -m pytest`\n").fails()
    )
    day.bash("python3 -m pytest")
    assert 'heading "Rollback"' in day.fails()
    day.write(
        {
            "PR.md": "".join(
                f"## {name}\nOne small report, run by hand.\n"
                for name in ("Summary", "Rollout", "Rollback")
            )
        }
    )
    assert "the pull request" in day.approve() and day.status()["workflow"] is None


def test_the_status_line_has_the_figures_unless_the_user_has_their_own(walked):
    day = walked("second")
    command = day.json(".claude/settings.json")["statusLine"]["command"]
    assert (
        day.run("sh", "-c", command).stdout == "Build | 2 of 4 checks pass | 2h55 left | on time\n"
    )
    day.write({"../own/settings.json": '{"statusLine": {"command": "cat"}}'}).env[
        "CLAUDE_CONFIG_DIR"
    ] = str(day / "../own")
    assert day.run("sh", "-c", command, feed="theirs").stdout == "theirs"


def test_the_installed_cli_forwards_to_the_repositorys_kit(walked):
    day = walked("second")
    assert day.cli("status", "--json") == day.kit("status", "--json")
    assert "not yet" in day.cli("check", status=1) and "only reads" in day.cli("explain", "ls -l")
    assert all(
        f"  {name} " in day.cli("--help")
        for name in ("status", "check", "lock", "verify", "restore", "explain", "lane", "board")
    )


def test_a_renumbered_plan_keeps_each_proof_with_its_step(walked):
    day = walked("second")
    swapped = day.read("PLAN.md").replace("[x] 1.", "[x] 9.").replace("[ ] 4.", "[ ] 1.")
    day.write({"PLAN.md": swapped.replace("After: 1", "After: 9")})
    statuses = {step["id"]: step["status"] for step in day.status()["steps"]}
    assert (statuses["9"], statuses["1"]) == ("done", "open")


def test_a_test_may_pass_at_once_beside_one_that_fails(walked):
    stubs = {**refunds.STUBS, "totals.py": "def totals(orders):\n    return {}\n"}
    day = walked("red").write({**refunds.TESTS, **stubs})
    assert "a paid order is not a refund (passes already)" in day.approve()
    assert "No acceptance test passes yet" in day.commit().fails()


def test_a_should_whose_file_exists_may_wait_for_its_tests(walked):
    day = walked("plan")
    plan = refunds.PLAN.replace("tests/test_export.py", "tests/test_money.py::test_export")
    day.append("PLAN.md", plan).approve()
    day.write({**refunds.TESTS, **refunds.STUBS}).kit("check")


def test_a_step_that_an_earlier_one_solved_is_proven_against_the_stubs(walked):
    day = walked("second")
    day.build(refunds.RANKING)
    day.build(refunds.MONEY)
    test = "from money import money\n\n\ndef test_a_cent():\n    assert money(1) == '0.01'\n"
    assert "Freeze" in day.build({"tests/test_export.py": test})


def test_a_test_renamed_after_an_unlock_is_approved_and_locked_again(walked):
    day, file = walked("second"), "tests/test_ranking.py"
    day.unlock(file)
    assert "void" in day.replace(file, "the_largest_refund", "the_most").fails()
    day.stop()
    day.type("/step")
    assert day.offer_write(file).verdict == "deny"
    assert "Step 3." in day.build(refunds.RANKING)


def test_a_stubbed_step_does_not_fail_every_later_one(walked):
    day = walked("second")
    day.fails()
    day.type("/step override the order can wait")
    day.build({})
    assert "Step 4." in day.build(refunds.MONEY)


NEW_STEP = "- [ ] 5. Count the orders (must, 5 min)\n  - Tests: tests/test_n.py\n  - Paths: n.py\n"


def test_a_change_that_adds_a_step_does_not_hold_up_the_one_in_hand(walked):
    day = walked("second")
    day.type("/change count the orders too")
    day.append("PLAN.md", NEW_STEP).approve()
    test = "from n import n\n\n\ndef test_none():\n    assert n([]) == 0\n"
    day.write({"tests/test_n.py": test, "n.py": "def n(orders):\n    return None\n"}).approve()
    assert "changed too: n.py" in day.write(refunds.RANKING).append("n.py", "# more\n").fails()
    assert "Step 3." in day.replace("n.py", "# more\n", "").build({})


def test_a_change_that_only_cuts_goes_straight_back(walked):
    day = walked("second")
    day.type("/change no export after all")
    day.replace("PLAN.md", "[ ] 4.", "[-] 4.").approve()
    assert (day.status()["phase"], day.status()["void"]) == ("build", [])


@pytest.mark.parametrize("stage", ["plan", "red"])
def test_a_change_before_the_tests_are_locked_is_recorded_once(walked, stage):
    day = walked(stage)
    for _ in range(2):
        day.type("/change count the orders too")
    assert day.read("PROMPT.md").count("> count the orders too") == 1
    if stage == "red":
        day.append("PLAN.md", NEW_STEP).approve()
    assert day.status()["phase"] == stage


def test_abandoning_a_change_halfway_keeps_the_day_and_locks_the_tests(walked):
    day, file = walked("second"), "tests/test_totals.py"
    day.type("/change partial refunds count too")
    day.replace("PLAN.md", "report.py\n", "report.py\n  - Change: partials count\n").approve()
    assert "not locked yet" in day.type("/change and exchanges").shown
    day.append(file, refunds.PARTIAL_TEST).type("/step abandon")
    assert (day.status()["phase"], day.status()["void"]) == ("build", ["tests"])
    assert day.offer_write(file).verdict == "deny"


def test_the_step_that_ends_a_pause_approves_nothing_even_if_it_comes_twice(walked):
    day = walked("preflight")
    day.kit("check")
    day.type("/step pause")
    day.stop()
    assert "Approved" not in (day.type("/step") + day.type("/step")).shown


def test_an_answer_that_looks_like_a_time_does_not_move_the_demo(walked):
    day = walked("capture")
    day.type("/step 12.50")
    assert day.status()["minutes_left"] == 240


def test_park_brings_back_a_deleted_file_and_overwrites_no_ignored_one(walked):
    day = walked("second").write({".gitignore": "money.py\n"})
    day.bash("""echo "only = 'here'" > money.py""")
    day.git("rm", "-q", "--cached", "money.py")
    assert "Nothing was set aside" in day.commit().kit("park", status=1)
    assert day.read("money.py") == "only = 'here'\n"
    day.bash("rm money.py")
    day.kit("park")
    assert day.read("money.py") == refunds.STUBS["money.py"]


def test_park_takes_only_what_the_agent_alone_changed(walked):
    day = walked("second")
    day.bash("echo 'new = 1' > helper.py; git add helper.py; git commit -qm half")
    day.write({"committed.py": "mine = 0\n"}).commit()
    persons = {"notes.ipynb": "{}", "slides.html": "<p>", ".env": "KEY=1\n", "old.py": "mine = 1"}
    day.write(persons).append("money.py", "# mine\n")
    day.bash("echo 'half (' | tee -a money.py >> ranking.py; mv old.py moved.py; touch .env.local")
    day.bash("git stash -qu")
    day.bash("git stash pop -q")
    said = day.kit("park")
    branch = said.partition("branch ")[2].split(".")[0]
    assert said.startswith("helper.py, ranking.py: back") and "Ask the person" in said
    assert day.git("diff", "--name-only", "HEAD", branch) == "ranking.py"
    assert "# mine" in day.read("money.py") and day.read("moved.py") == persons.pop("old.py")
    assert {name: day.read(name) for name in persons} == persons
    assert (day / "committed.py").exists() and (day / ".env.local").exists()


def test_a_long_path_does_not_make_a_long_prompt(scratch):
    shop = scratch("/".join(["deep" * 50] * 4))
    shop.write({"README.md": "# Shop\n"}).commit().cli("init")
    day = Day(shop.path, shop.env).at_minute(0)
    day.write({".claude/kit/workflows/x.md": "## Go\n\n" + "Run `{kit} check`. " * 3})
    assert f"{day}/.claude/hooks/kit.py" in (told := day.type("/x").told) and len(told) <= 2000


def test_a_project_in_a_subfolder_of_its_repository(scratch):
    top = scratch("mono").write({"other/app.py": "x = 1\n", "shop/README.md": "# Shop\n"}).commit()
    day = Day(top / "shop", top.env)
    day.cli("init")
    day.at_minute(0).write(refunds.STUBS).append("PLAN.md", refunds.PLAN)
    top.commit().write({"other/app.py": "x = 2\n"})
    day.type("/next")
    day.kit("check")
    day.write({**refunds.SLICE, "tests/test_totals.py": refunds.TESTS["tests/test_totals.py"]})
    day.review()
    assert "Not committed: report.py" in day.fails()
    day.git("add", ".")
    day.git("commit", "-qm", "Total the refunds")
    assert "Proven: 1." in day.kit("check")


def test_a_change_after_the_time_for_building_says_that_it_would_be_cut(walked):
    day = walked("freeze").at_minute(190)
    day.type("/change count the orders too")
    assert "Drops out: every touched step" in day.append("PLAN.md", NEW_STEP).approve()


def test_documents_that_were_the_users_first_keep_every_byte(scratch):
    own = {"PLAN.md": b"# Ours\r\n- [x] Old work \xff\r\n", "PROMPT.md": b"Our caf\xe9\r\n"}
    shop = scratch("shop").write(own).commit()
    shop.cli("init")
    day = Day(shop.path, shop.env).at_minute(0)
    for line in (f"/step in 3h {refunds.REQUEST}", "/step abandon", "/step in 3h Now exchanges"):
        day.type(line)
    assert all((day / name).read_bytes().startswith(data) for name, data in own.items())
    assert day.status()["steps"] == []


def test_the_card_shows_each_expected_answer_and_allow_leaves_it_standing(walked):
    day = walked("red").write({**refunds.TESTS, **refunds.STUBS})
    day.kit("check")
    assert "with two decimals\n    money(4250) \u2192 '42.50'" in day.stop().shown
    day.type("/step allow")
    assert "Approved" in day.type("/step").shown


def test_one_typed_cut_that_is_delivered_twice_cuts_once(walked):
    day = walked("second")
    for _ in range(2):
        day.type("/step cut", prompt_id="p7")
    assert [step["status"] for step in day.status()["steps"]] == ["done", "open", "open", "cut"]


def test_the_forecast_counts_lanes_side_by_side_and_green_steps_as_nearly_done(walked):
    day = walked("second")
    day.kit("lane", "open", "2", "3")
    figures = day.at_minute(149).type("/checkin").shown
    assert "on time" in figures and "Next: Put the largest refund first; Show amounts" in figures


def test_the_suite_runs_again_only_to_confirm_news(walked, tmp_path):
    runs = tmp_path / "runs"
    day = walked("second").write({"conftest.py": f"open({str(runs)!r}, 'a').write('x')\n"})
    assert "step-green" in day.fails() and runs.read_text() == "x"
    day.write(refunds.RANKING).fails()
    assert runs.read_text() == "xxx" + "x"  # the last is on the receipt's probes
