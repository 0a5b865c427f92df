"""What the released kit stored opens whole, and teammates and branches that still have it work."""

import json
import shutil

import pytest

from support import environment, refunds
from support.day import STAGES, Day
from support.released import run_released
from support.wired import SILENT, Project

SPOIL = {"spoil.sh": "echo bad > data/orders.csv"}


@pytest.fixture
def old(repo, released):
    """A repository with the released kit, committed and used."""
    run_released(released, repo, "init")
    assert repo.commit().offer_write("data/x").verdict == "deny"
    return repo


def assert_guard_works(project, **where):
    assert project.offer("git push --force", **where).verdict == "deny"
    assert project.offer_write("data/x", **where).verdict == "deny"
    assert project.offer("ls", **where) == SILENT


def test_a_teammate_who_only_pulls_has_the_guard_and_a_clean_tree(old, released, scratch):
    teammate = scratch("teammate")
    teammate.git("clone", "-q", str(old), ".")
    run_released(released, teammate, "init")
    assert_guard_works(teammate)
    old.cli("update")
    old.commit()
    teammate.git("pull", "-q")
    assert_guard_works(teammate)
    # Identical handlers run once, and a client started in a subfolder has only their own file.
    shared = teammate.commands("PreToolUse", "Bash")
    teammate.wiring = ".claude/settings.local.json"
    assert teammate.commands("PreToolUse", "Bash") == shared
    assert_guard_works(teammate, started_in=teammate / "data")
    assert teammate.git("status", "--porcelain", ".claude") == ""


def test_a_branch_and_a_worktree_that_still_have_the_old_kit_are_guarded(old):
    old.git("branch", "before")
    old.cli("update")
    old.commit().wiring = ".claude/settings.local.json"
    for branch in ("before", "main", "before", "main"):
        old.git("switch", "-q", branch)
        assert_guard_works(old)
        assert old.git("status", "--porcelain", ".claude") == ""
    old.git("worktree", "add", "-q", "../side", "before")
    side = Project(old / "../side", old.env)
    assert_guard_works(side)
    assert_guard_works(side, started_in=old)


def test_its_policy_locks_copies_and_edited_pack_hold_after_an_update(old):
    pack = old.json(".claude/kit/packs/commands.json")
    pack["rules"].append({"id": "no-make", "on": "command", "programs": "make", "reason": "No."})
    old.write({".claude/kit/packs/commands.json": json.dumps(pack), "golden/a": "", **SPOIL})
    old.policy(protected=["data/", "golden/"], test_scope="off").write({"test_a.py": ""})
    old.kit("lock", "test_a.py")
    assert "data/orders.csv (changed)" in old.commit().bash("sh spoil.sh").told

    old.cli("update")
    assert "Locked files: 1" in old.kit("verify")
    assert {old.offer_write(file).verdict for file in ("test_a.py", "golden/a")} == {"deny"}
    assert "no-make" in old.offer("make").reason
    assert "data/x" in old.kit("refusals")
    old.kit("restore")
    assert old.read("data/orders.csv") == "id\n1\n"


def test_both_kits_read_a_day_alike_at_every_stage_whichever_wrote_it(released, tmp_path):
    day = Day(tmp_path / "shop", environment(tmp_path))
    run_released(released, day, "init")
    shutil.copytree(day / ".claude", tmp_path / "old")
    day.cli("update")
    shutil.copytree(day.warm_cache() / ".claude", tmp_path / "new")

    def use(kit):
        for folder in ("hooks", "kit"):
            shutil.rmtree(day / ".claude" / folder)
            shutil.copytree(tmp_path / kit / folder, day / ".claude" / folder)

    for number, stage in enumerate(STAGES):
        writer, reader = ("old", "new") if number < 6 else ("new", "old")
        use(writer)
        day.reach(stage)
        if stage == "capture":  # the released kit has a stop there
            day.stop()
            day.type("/step")
        expected = (day.status(), day.kit("status"))
        use(reader)
        assert (day.status(), day.kit("status")) == expected
    use("new")
    day.write(refunds.PAPERS).commit().approve()
    assert day.status()["workflow"] is None
