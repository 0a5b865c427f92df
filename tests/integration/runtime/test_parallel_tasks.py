"""A playbook belongs to its worktree and its session, and a new task sets the open one aside."""

import pytest

from support.day import Day
from support.wired import call

OTHER = {"session_id": "s2"}
SHOP = "def total():\n    return 0\n\n\n\n\ndef tax():\n    return 0\n"


def fixed(day, name):
    day.replace("shop.py", f"{name}():\n    return 0", f"{name}():\n    return 1")
    test = f"import shop\ndef test_{name}():\n    assert shop.{name}() > 0\n"
    return day.write({f"test_{name}.py": test})


@pytest.fixture
def shop(project):
    project.write({"shop.py": SHOP, "test_shop.py": "def test_a():\n    assert 1\n"}).commit()
    return Day(project.path, project.env).at_minute(0)


def test_two_worktrees_each_prove_their_own_fix(shop):
    shop.git("worktree", "add", "-q", "../other")
    other = Day(shop.path.with_name("other"), shop.env).at_minute(0)
    shop.type("/fix the total")
    assert other.status()["workflow"] is None and "the total" in other.kit("check", status=1)
    assert "the total" not in other.type("/fix the tax", **OTHER).told
    assert "test_tax fails on the old code" in fixed(other, "tax").kit("check")
    assert "the tax" in other.stop(**OTHER).shown
    assert "Nothing changed" in other.type("/step abandon", **OTHER).shown
    assert "test_total fails on the old code" in fixed(shop, "total").kit("check")


def test_a_playbook_says_nothing_to_another_session_until_that_takes_it_up(shop):
    shop.type("/fix the total")
    started = shop.fire("SessionStart", source="startup", **OTHER)
    assert "the total" in started.shown and "the total" not in started.told
    assert not shop.stop(**OTHER).shown
    assert shop.offer("python3 .claude/hooks/kit.py check", **OTHER).verdict == "deny"
    assert "another session's" in shop.type("/step abandon", **OTHER).shown
    assert "the total" in shop.type("/step", **OTHER).told
    assert "unverified" in shop.stop(**OTHER).shown and not shop.stop().shown


def test_clear_compaction_and_resume_keep_a_session_its_playbook(shop):
    shop.type("/fix the total")
    shop.fire("UserPromptSubmit", prompt="Hello.", **OTHER)
    for source in ("compact", "resume"):
        assert "the total" in shop.fire("SessionStart", source=source).told
    shop.fire("UserPromptSubmit", prompt="Hello again.", **OTHER)
    shop.fire("SessionEnd", reason="clear")
    assert "the total" in shop.fire("SessionStart", source="clear", session_id="s3").told
    shop.fire("SessionEnd", reason="clear", **OTHER)
    assert "the total" not in shop.fire("SessionStart", source="clear", session_id="s4").told


def test_a_task_that_was_set_aside_is_not_proved_by_the_one_in_between(shop):
    shop.type("/fix the total")
    shop.kit("note", "tried", "the prices are rounded")
    assert 'Set aside: /fix ("the total")' in shop.type("/fix the tax").shown
    fixed(shop, "tax").kit("check")
    assert "/step resume 1" in shop.stop().shown
    assert "prices are rounded" in shop.type("/step resume").told
    assert "test_tax" not in shop.append("shop.py", "X = 1\n").fails()
    proof = fixed(shop, "total").kit("check")
    assert "test_total fails on the old code" in proof and "test_tax" not in proof


def test_work_from_before_a_task_was_set_aside_still_counts_for_it(shop):
    shop.type("/fix the total")
    fixed(shop, "total").type("/fix the tax")
    assert "test_total" not in fixed(shop, "tax").kit("check")
    shop.commit().type("/fix the total")
    assert "test_total fails on the old code" in shop.kit("check")


def test_a_session_whose_task_was_displaced_is_told_and_cannot_end_the_other(shop):
    shop.type("/fix the total")
    shop.type("/fix the tax", **OTHER)
    assert "is set aside" in shop.offer("python3 .claude/hooks/kit.py check").reason
    assert 'Abandoned: /fix ("the total")' in shop.type("/step abandon").shown
    assert "unverified" in shop.stop(**OTHER).shown


def test_a_day_is_not_set_aside_but_leaves_other_worktrees_free(shop):
    shop.type("/step in 3h Count the orders please")
    assert "claude --worktree" in shop.type("/fix it").shown
    shop.git("worktree", "add", "-q", "../other")
    other = Day(shop.path.with_name("other"), shop.env).at_minute(0)
    other.type("/fix it", **OTHER)
    assert (shop.status()["workflow"], other.status()["workflow"]) == ("build-day", "fix")


def fix_through_hooks(day, name, **session):
    """The same fix as an agent makes it, so that the journal knows whose it is."""
    use = call("Bash", command="python3 make_the_fix.py")
    day.fire("PreToolUse", **use, **session)
    fixed(day, name).fire("PostToolUse", **use, **session)
    return day.fire("PostToolBatch", tool_calls=[use], **session)


def test_another_sessions_edits_prove_nothing_and_hide_no_fix_in_the_same_file(shop):
    shop.type("/fix the total")
    fix_through_hooks(shop, "tax", **OTHER)
    assert "No test fails on the old code" in shop.fails()
    fix_through_hooks(shop, "total")
    proof = shop.kit("check")
    assert "test_total fails on the old code" in proof and "test_tax" not in proof


def test_what_a_displaced_session_goes_on_to_do_counts_for_its_own_task_alone(shop):
    shop.type("/fix the total")
    shop.type("/fix the tax", **OTHER)
    assert "is set aside" in fix_through_hooks(shop, "total").shown
    assert "No test fails on the old code" in shop.fails()
    fix_through_hooks(shop, "tax", **OTHER)
    assert "test_total" not in shop.kit("check")
    shop.type("/step")
    proof = shop.kit("check")
    assert "test_total fails on the old code" in proof and "test_tax" not in proof


def test_a_fix_that_is_merged_from_another_worktree_proves_nothing(shop):
    shop.git("worktree", "add", "-q", "../other")
    shop.type("/fix the total")
    fixed(Day(shop.path.with_name("other"), shop.env), "tax").commit()
    shop.git("merge", "-q", "other")
    assert "No test fails on the old code" in shop.fails()


@pytest.mark.parametrize(
    ("away", "back"),
    [
        ("git stash -u", "git stash pop"),
        ("git switch -c a && git add -A && git commit -m a && git switch main", "git switch a"),
    ],
)
def test_work_that_was_put_away_stays_its_own_tasks(shop, away, back):
    shop.type("/fix the total")
    assert fixed(shop, "total").run("sh", "-c", away).returncode == 0
    shop.type("/fix the tax")
    assert shop.run("sh", "-c", back).returncode == 0
    assert "No test fails on the old code" in shop.fails()
    shop.type("/step resume")
    assert "test_total fails on the old code" in shop.kit("check")
