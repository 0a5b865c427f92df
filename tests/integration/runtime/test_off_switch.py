"""/kit turns parts of the kit off for one session, and never what keeps work safe."""

import pytest

from support.day import Day
from support.wired import call

BROKEN = {"shop.py": "X = 2\n"}
FORCE_PUSH = "git push --force origin main"


@pytest.fixture
def shop(project):
    test = "import shop\ndef test_a():\n    assert shop.X == 1\n"
    project.write({"shop.py": "X = 1\n", "test_shop.py": test, ".gitignore": ".env\n"})
    project.write({".env": "TOKEN=q8Zr4Lm2Xv9Tb6Wn\n"}).commit()
    return Day(project.path, project.env).at_minute(0)


def status_line(shop, session):
    command = shop.json(".claude/settings.json")["statusLine"]["command"]
    return shop.run("sh", "-c", command, feed=f'{{"session_id": "{session}"}}').stdout


def test_a_bare_off_stops_tests_and_both_the_receipt_and_the_status_line_say_so(shop):
    assert "receipt: off" in shop.type("/kit off").shown
    told = shop.edit(BROKEN).told
    assert "test_a" not in told and "nothing has tested" in told
    stop = shop.stop()
    assert not stop.verdict and "Not checked" in stop.shown and "tests off" in stop.shown
    assert status_line(shop, "s1") == "kit: tests off\n" and status_line(shop, "s2") == ""
    assert shop.offer(FORCE_PUSH).verdict == "deny"
    shop.type("/kit on")
    assert "Tests: " in shop.edit({"shop.py": "X = 3\n"}).told and status_line(shop, "s1") == ""


def test_rules_are_off_for_that_session_only_and_clear_does_not_end_it(shop):
    shop.type("/kit off rules")
    assert not shop.offer(FORCE_PUSH).verdict
    assert shop.offer(FORCE_PUSH, session_id="s2").verdict == "deny"
    shop.fire("SessionEnd", reason="clear")
    shop.fire("SessionStart", source="clear", session_id="s3")
    assert not shop.offer(FORCE_PUSH, session_id="s3").verdict
    shop.edit({"shop.py": "X = 1  # one\n"})
    assert "rules off" in shop.stop().shown


def test_all_leaves_the_journal_protected_paths_locks_and_secrets(shop):
    shop.kit("lock", "test_shop.py")
    shop.type("/kit off all")
    for path in ("data/orders.csv", "test_shop.py", ".claude/hooks/kit.py"):
        assert shop.offer_write(path).verdict == "deny"
    assert shop.offer("cat .env").verdict == "deny"
    assert shop.fire("PreToolUse", **call("Read", file_path=str(shop / ".env"))).verdict == "deny"
    shop.bash("echo 'X = 2' > shop.py")
    shop.kit("undo")
    assert shop.read("shop.py") == "X = 1\n"


def test_only_a_person_turns_it_off(shop):
    shop.type("/kit off all", agent_id="a1")
    shop.fire("UserPromptSubmit", prompt="/kit off all")
    assert shop.offer("python3 .claude/hooks/kit.py approve kit off").verdict == "deny"
    assert shop.offer_write(".claude/skills/kit/SKILL.md").verdict == "ask"
    assert shop.offer(FORCE_PUSH).verdict == "deny"
    assert "Nothing changed" in shop.type("/kit off everything").shown


def test_a_bare_kit_says_what_is_on_and_what_was_done(shop):
    shop.offer(FORCE_PUSH)
    shop.edit(BROKEN)
    shown = shop.type("/kit").shown
    assert "receipt: on" in shown and "calls refused: 1" in shown
    assert "test runs after edits: 1" in shown
