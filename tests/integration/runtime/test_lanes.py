import pytest

from support import refunds
from support.day import Day
from support.wired import SILENT, call


def start_builder(day, agent):
    """As the client does: a worktree from HEAD, then the hook."""
    day.git("worktree", "add", "-q", f".claude/worktrees/{agent}")
    lane = Day(day / f".claude/worktrees/{agent}", day.env)
    lane.env = day.env
    lane.told = day.fire("SubagentStart", agent_type="builder", agent_id=agent, cwd=str(lane)).told
    return lane


@pytest.fixture
def day(walked):
    return walked("second")


@pytest.fixture
def lane(day):
    assert "Start 2 `builder`" in day.kit("lane", "open", "2", "3")
    return start_builder(day, "a")


def test_two_lanes_are_built_merged_one_at_a_time_and_reviewed(day, lane):
    other = start_builder(day, "b")
    assert (
        "step 2" in lane.told
        and "step 3" in other.told
        and "No lane" in start_builder(day, "c").told
    )
    assert "test_the_largest_refund_comes_first fails" in day.kit("check", cwd=lane.path, status=1)
    assert (
        day.stop() == SILENT and "Lanes open: 2, 3" in day.fire("SessionStart", source="clear").told
    )
    lane.write(refunds.RANKING).commit()
    other.write(refunds.MONEY).commit()
    assert "ready to merge" in day.kit("check", cwd=lane.path)

    day.kit("lane", "merge", "3")
    assert "Lane 2 is queued" in day.kit("lane", "merge", "2")
    assert "No review verdict for this diff (money.py)" in day.fails()
    assert lane.path.exists()
    assert "step 3: passed.\nLane 2 is merged" in day.build({})
    assert "No review verdict for this diff (ranking.py)" in day.fails()
    assert "Step 4." in day.build({}) and not lane.path.exists()


def test_a_queued_lane_that_cannot_be_merged_is_named_and_stays_open(day, lane):
    start_builder(day, "b").write(refunds.MONEY)
    lane.write(refunds.RANKING).commit()
    assert "takes step numbers" in day.kit("lane", "merge", "main", status=1)
    assert "Lane 2 is merged.\nLane 3 is queued" in day.kit("lane", "merge", "2", "3")
    day.review()
    told = day.fails()
    assert "step 2: passed" in told and "Lane 3 has left the queue, unmerged" in told
    assert "Not committed: money.py" in told and list(day.status()["lanes"]) == ["3"]


def test_a_lane_is_merged_under_its_new_number_after_the_plan_is_renumbered(day, lane):
    lane.write(refunds.RANKING).commit()
    day.replace("PLAN.md", "2. Put the largest", "9. Put the largest")
    assert "Lane 9 is merged" in day.kit("lane", "merge", "9")


@pytest.mark.parametrize("name", ["money.py", "PLAN.md", "uv.lock", "../../../ranking.py"])
def test_a_lane_writes_only_its_own_paths(day, lane, name):
    assert day.offer_write(lane / "ranking.py", agent_id="a", cwd=str(lane)) == SILENT
    assert day.offer(f"echo > {day}/../scratch", agent_id="a", cwd=str(lane)) == SILENT
    for who in ({"agent_id": "a"}, {"cwd": str(lane)}):
        assert "outside lane 2" in day.offer(f"echo > {lane}/{name}", **who).reason


@pytest.mark.parametrize("stray", [("rm", "money.py"), ("mv", "money.py", "ranking.py", "-f")])
def test_the_real_diff_is_compared_with_the_owned_paths(day, lane, stray):
    lane.write(refunds.RANKING).git(*stray)
    lane.commit()
    assert "Outside the lane's paths (ranking.py): money.py" in day.kit(
        "lane", "merge", "2", status=1
    )


def test_a_broken_lane_does_not_pass_on_the_main_checkouts_code(day, lane):
    day.env["PYTHONPATH"] = str(day)  # as an editable install does
    day.write(refunds.RANKING)
    assert "fails" in day.kit("check", cwd=lane.path, status=1)
    edit = call("Write", file_path=str(lane.append("ranking.py", "# lane\n") / "ranking.py"))
    assert (
        "2 pass" in day.fire("PostToolBatch", tool_calls=[edit], cwd=str(lane), agent_id="a").told
    )


def test_on_a_conflict_or_a_failing_trial_the_lane_is_kept_and_the_checkout_untouched(day, lane):
    before = day.git("rev-parse", "HEAD")
    lane.append("ranking.py", "# not done\n").commit()
    assert "A trial merge of lane 2 fails" in day.kit("lane", "merge", "2", status=1)
    assert day.git("rev-parse", "HEAD") == before

    day.kit("lane", "drop", "3")
    day.write({**refunds.MONEY, "ranking.py": refunds.STUBS["ranking.py"] + "# here too\n"}).fails()
    day.type("/step override shared file")
    day.build({})
    lane.write(refunds.RANKING).commit()
    before = day.git("rev-parse", "HEAD"), day.git("status", "--porcelain")
    assert "conflicts with this branch" in day.kit("lane", "merge", "2", status=1)
    assert (
        day.git("rev-parse", "HEAD"),
        day.git("status", "--porcelain"),
    ) == before and lane.path.exists()

    lane.git("merge", "-q", "--no-edit", "-X", "ours", before[0])
    assert "Lane 2 is merged" in day.kit("lane", "merge", "2")


@pytest.mark.parametrize(
    ("prepare", "named"),
    [
        (lambda day: day.append("totals.py", "# shared\n"), "Commit these first"),
        (lambda day: day.replace("PLAN.md", "Paths: money.py", "Paths: Ranking.py"), "both own"),
        (lambda day: day.replace("PLAN.md", "Paths: money.py", "Paths: *.py"), "both own"),
        (
            lambda day: day.replace("PLAN.md", "Paths: money.py", "Paths: money.py\n  - After: 2"),
            "not done",
        ),
        (lambda day: day.policy(max_lanes=1), "At most 1 lanes"),
        (lambda day: day.type("/step demo 10:50"), "two hours or more"),
    ],
)
def test_lanes_open_only_on_safe_ground(day, prepare, named):
    prepare(day)
    assert named in day.kit("lane", "open", "2", "3", status=1)
    assert day.status()["lanes"] == {}


def test_a_teammate_can_own_a_lane(day):
    day.replace("PLAN.md", "Paths: money.py", "Paths: money.py\n  - Owner: Sam").fails()
    day.stop()
    assert "Lane 3 is Sam's" in day.type("/step").told
    assert "Lane 3 is Sam's" in day.kit("lane", "open", "3")
    day.write({".git/info/exclude": ".env\n"})
    own = Day(day.status()["lanes"]["3"]["root"], day.env)
    own.write({**refunds.MONEY, ".env": "theirs"}).commit()
    assert "Lane 3 is merged" in day.kit("lane", "merge", "3") and own.read(".env") == "theirs"


def test_a_merge_loses_no_ignored_file_of_the_persons(day, lane):
    day.write({".git/info/exclude": "notes.cfg\n"})
    lane.fire("PreToolUse", tool_name="Bash", tool_input={"command": "make"}, tool_use_id="a")
    lane.fire("PostToolUse", tool_name="Bash", tool_input={"command": "make"}, tool_use_id="a")
    lane.write({**refunds.RANKING, "notes.cfg": "mine"}).commit()
    assert "Lane 2 is merged" in day.kit("lane", "merge", "2") and lane.read("notes.cfg") == "mine"


def test_a_merge_overwrites_no_ignored_file(day):
    day.replace("PLAN.md", "Paths: money.py", "Paths: money.py, rates.cfg").commit()
    day.write({".git/info/exclude": "rates.cfg\n", "rates.cfg": "mine"}).kit("lane", "open", "3")
    lane = start_builder(day, "a").write({**refunds.MONEY, "rates.cfg": "the lane's"})
    lane.git("add", "--force", "rates.cfg")
    lane.commit()
    assert "would overwrite rates.cfg" in day.kit("lane", "merge", "3", status=1)
    assert day.read("rates.cfg") == "mine"


def test_a_new_builder_takes_the_lane_of_one_that_died(day, lane):
    day.git("worktree", "remove", "--force", str(lane))
    assert "step 2" in start_builder(day, "b").told


def test_a_lane_that_the_freeze_cut_cannot_drive_the_day(day, lane):
    lane.write(refunds.RANKING)
    assert "Time is up" in day.at_minute(185).fire("PostToolBatch").told
    assert "not an open lane" in day.kit("check", cwd=lane.path, status=1)
    assert lane.read("ranking.py") == refunds.RANKING["ranking.py"]


def test_a_merge_that_a_git_hook_refuses_leaves_the_checkout_untouched(day, lane):
    lane.write(refunds.RANKING).commit()
    before = day.git("status", "--porcelain")
    hook = ".git/hooks/commit-msg"
    (day.write({hook: "#!/bin/sh\nexit 1\n"}) / hook).chmod(0o755)
    day.kit("lane", "merge", "2", status=1)
    assert day.git("status", "--porcelain") == before


def test_a_builder_that_starts_during_a_merge_keeps_its_lane(day, lane):
    lane.write(refunds.RANKING).commit()
    day.git("worktree", "add", "-q", ".claude/worktrees/b")
    cwd = str(day / ".claude/worktrees/b")
    start = day.payload("SubagentStart", agent_type="builder", agent_id="b", cwd=cwd)
    hook = ".git/hooks/post-merge"
    script = f"#!/bin/sh\necho '{start}' | python3 .claude/hooks/kit.py hook\n"
    (day.write({hook: script}) / hook).chmod(0o755)
    day.kit("lane", "merge", "2")
    assert day.status()["lanes"]["3"]["root"] == cwd


def test_a_lanes_receipt_is_given_once_it_is_merged_and_not_before(day, lane):
    unused = refunds.RANKING["ranking.py"] + "\n\ndef spare(n):\n    return n + 1\n"
    lane.write({"ranking.py": unused}).commit()
    day.kit("lane", "merge", "2")
    assert "spare" not in day.fire("PostToolBatch", tool_calls=[]).shown
    day.build({})
    shown = day.fire("PostToolBatch", tool_calls=[]).shown
    assert "No test ran this changed code in ranking.py: spare" in shown
    assert "Not checked" not in shown
