"""A day among other people: their files, their steps, and their repository."""

import pytest

from support import refunds
from support.day import Day

DROPPED = {
    "data/june.csv": refunds.ORDERS,
    "slides.pptx": b"PK\x03\x04",
    ".DS_Store": b"\0",
    "tests/.DS_Store": b"\0",
    "dump.sql": "insert into patients values ('Ann');\n",
    "customers.csv": "name\nalice\n",
}
KEY = 'KEY = "AKIA' + 'Q3ZR7TLM2WXB5NVD"\n'


def someone_writes(day, files):
    day.write(files).fire("UserPromptSubmit", prompt="Go on")


@pytest.fixture
def day(walked):
    """The agent has written step 2."""
    day = walked("second")
    day.edit(refunds.RANKING)
    return day


def test_dropped_files_neither_fail_a_step_nor_void_its_review_nor_get_committed(day):
    day.review()
    someone_writes(day, {**DROPPED, "scratch.py": "x = 1\n"})
    assert "Build, step 2: passed" in day.kit("check", "--commit", "Rank")
    assert set(day.git("ls-files").split()).isdisjoint([*DROPPED, "scratch.py"])
    assert all((day / name).exists() for name in DROPPED)


def test_dropped_files_that_a_commit_takes_along_fail_no_step(day):
    someone_writes(day, DROPPED)
    day.bash("git add -A && git commit -qm Rank")
    day.review()
    assert "Build, step 2: passed" in day.kit("check")


def test_someones_code_is_reviewed_once_it_is_committed(day):
    someone_writes(day, {"scratch.py": "x = 1\n"})
    day.review()
    day.bash("git add -A && git commit -qm Rank")
    assert "No review verdict for this diff (ranking.py, scratch.py)" in day.fails()
    day.review()
    assert "Build, step 2: passed" in day.kit("check")


@pytest.mark.parametrize(
    "files",
    [
        {"tests/test_wip.py": "def test_wip():\n    assert 0\n"},
        {"tests/test_wip.py": "def test_wip(:\n"},
        {"totals.py": refunds.STUBS["totals.py"]},
    ],
)
def test_what_someone_has_half_done_fails_no_step(day, files):
    someone_writes(day, files)
    day.review()
    assert "Build, step 2: passed" in day.kit("check", "--commit", "Rank")
    assert all(day.read(name) == text for name, text in files.items())


def test_a_step_cannot_rest_on_someones_uncommitted_code(day):
    someone_writes(day, {"sorting.py": refunds.RANKING["ranking.py"]})
    day.edit({"ranking.py": "from sorting import ranked\n"})
    assert "It needs sorting.py: someone else's, and not committed." in day.fails()


def test_the_agents_own_stray_file_still_fails_its_step(day):
    day.edit({"scratch.py": "x = 1\n"})
    assert "scratch.py. Undo that" in day.fails()


@pytest.fixture
def with_sam(walked):
    """Step 2 is Sam's, and step 1 has just been proved."""
    day = walked("build").replace(
        "PLAN.md", "Paths: ranking.py", "Paths: ranking.py\n  - Owner: Sam"
    )
    day.fails()
    day.stop()
    day.type("/step")
    day.told = day.build({})
    return day


def test_a_teammates_lane_opens_by_itself_and_the_agent_moves_on(with_sam):
    day = with_sam
    assert "Lane 2 is Sam's" in day.told and "Step 3. Show amounts" in day.told
    day.type("/step cut 4")
    assert "until a teammate's lane is merged" in day.build(refunds.MONEY)
    assert "Sam has no work in" in day.kit("lane", "merge", "2", status=1)
    root = day.status()["lanes"]["2"]["root"]
    assert not root.startswith(f"{day}/") and root in day.fire("PostToolBatch", tool_calls=[]).shown
    day.kit("lane", "drop", "2")
    assert root not in day.git("worktree", "list")
    assert "Freeze" in day.build(refunds.RANKING)


def test_a_teammate_cannot_change_the_agreed_answers(with_sam):
    theirs = Day(with_sam.status()["lanes"]["2"]["root"], with_sam.env)
    theirs.replace("tests/test_ranking.py", "assert ", "assert 1 or ").commit()
    assert "whose answers are agreed" in with_sam.kit("lane", "merge", "2", status=1)


def test_a_change_need_not_wait_for_a_teammate(with_sam):
    assert "has changed a requirement" in with_sam.type("/change ties go by name").told
    with_sam.replace("PLAN.md", "Owner: Sam", "Owner: Sam\n  - Change: ties go by name")
    assert "Sam is building step 2, and has to be told." in with_sam.kit("check")


def test_a_teammate_can_push_a_branch_from_their_own_machine(with_sam, scratch):
    day = with_sam
    hub = scratch("hub")
    hub.git("init", "-q", "--bare")
    day.git("remote", "add", "origin", str(hub))
    day.git("push", "-q", "origin", "HEAD:refs/heads/today")
    theirs = scratch("theirs")
    theirs.git("clone", "-q", "--branch", "today", str(hub), ".")
    theirs.write({"ranking.py": "def ranked(totals):\n    return []\n"}).commit()
    theirs.git("push", "-q", "origin", "HEAD:refs/heads/sam/first")
    assert "A trial merge of lane 2 fails" in day.kit("lane", "merge", "2", status=1)

    theirs.git("reset", "-q", "--hard", "HEAD^")
    theirs.write(refunds.RANKING).commit().git("push", "-q", "origin", "HEAD:refs/heads/sam/better")
    day.kit("lane", "drop", "2")
    assert "Several branches" in day.kit("lane", "merge", "2", status=1)
    assert "There is no branch nope" in day.kit("lane", "merge", "2", "nope", status=1)
    assert "Lane 2 is merged" in day.kit("lane", "merge", "2", "sam/better")
    assert "No review verdict for this diff (ranking.py)" in day.fails()


def test_from_an_empty_folder_the_day_makes_the_first_commit_and_leaves_data_out(scratch):
    folder = scratch("shop").write({**DROPPED, "data/orders.csv": refunds.ORDERS, ".env": KEY})
    folder.cli("init")
    day = Day(folder.path, folder.env).at_minute(0)
    for name in [name for name in day.env if name.startswith(("GIT_AUTHOR", "GIT_COMMITTER"))]:
        del day.env[name]
    day.git("config", "user.useConfigOnly", "true")
    day.type(f"/step in 3h {refunds.REQUEST}")
    day.kit("check")
    committed = set(day.git("ls-tree", "-r", "--name-only", "HEAD").split())
    assert {"PLAN.md", ".claude/hooks/agent_kit/bundle.txt"} <= committed
    assert committed.isdisjoint([*DROPPED, ".env", ".claude/settings.local.json"])
    card = day.append("PROMPT.md", refunds.ANSWERS).approve()
    assert '"agent-starter" stands in' in card and "restart" not in card


@pytest.mark.parametrize(("branch", "used"), [("main", "build-day-2027-01-15"), ("mine", "mine")])
def test_in_an_existing_repository_the_day_works_on_a_branch(project, branch, used):
    day = Day(project.path, project.env).at_minute(0).write({"app.py": ""}).commit()
    day.git("switch", "-qC", branch)
    day.write({"app.py": "mine = 1\n"}).type(f"/step in 3h {refunds.REQUEST}")
    day.kit("check")
    assert day.git("branch", "--show-current") == used and day.read("app.py") == "mine = 1\n"


def test_the_days_ship_phase_refuses_a_key_in_an_earlier_commit(walked):
    day = walked("demo")
    day.type("/step mode ship")
    day.write({"totals.py": refunds.TOTALS + KEY}).commit()
    day.write({"totals.py": refunds.TOTALS, **refunds.PAPERS}).commit().approve()
    day.append("CLAUDE.md", "- Checks: none found\n")
    assert "which the person has to rewrite" in day.fails()


def test_a_teammates_lane_does_not_take_a_file_from_an_earlier_step(walked):
    day = walked("build").replace("PLAN.md", "Paths: money.py", "Paths: ranking.py\n  - Owner: Sam")
    day.fails()
    day.stop()
    day.type("/step")
    assert "Step 2. Put the largest" in day.build({}) and not day.status()["lanes"]
    assert "Lane 3 is Sam's" in day.build(refunds.RANKING)


def test_a_receipt_tells_a_test_that_waits_for_its_step_from_a_failure(walked):
    day = walked("build")
    day.edit({"totals.py": day.read("totals.py") + "LIMIT = 1\n"})
    shown = day.stop().shown
    assert "not built yet" in shown and "fail" not in shown
