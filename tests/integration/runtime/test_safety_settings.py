"""The person's own safety settings, through the wired hooks. A test that runs leaves a mark."""

import json

import pytest

from support.day import Day
from support.wired import call

ENV = "DATABASE_URL=postgres://app:hunter2@db.shop.invalid/shop\n"
FIX = {
    "shop.py": "X = 2\n",
    "test_x.py": "import shop\n\n\ndef test_x():\n    assert shop.X == 2\n",
}


@pytest.fixture
def mark(tmp_path):
    return tmp_path / "tests-ran"


@pytest.fixture
def shop(project, mark):
    test = f"def test_a():\n    open({str(mark)!r}, 'w').close()\n"
    project.write({"shop.py": "X = 1\n", "test_shop.py": test, ".gitignore": ".env\n"})
    project.policy(test_command="python3 -m pytest").commit()
    return Day(project.path, project.env).at_minute(0)


def set_for_user(shop, **settings):
    shop.write({"../home/.claude/settings.json": json.dumps(settings)})


def kit_py(shop, arguments):
    return f"python3 {shop}/.claude/hooks/kit.py {arguments}"


def test_a_denied_command_is_run_by_no_hook_and_no_command(shop, mark):
    set_for_user(shop, permissions={"deny": ["Bash(pytest:*)"]})
    shop.type("/fix X is 1")
    assert "Bash(pytest:*)" in shop.edit(FIX).told
    assert "Bash(pytest:*)" in shop.kit("test", status=1)
    assert "home/.claude/settings.json" in shop.fails()
    shop.stop()
    assert not mark.exists()


def test_with_an_ask_rule_the_tests_run_only_after_a_question(shop, mark):
    set_for_user(shop, permissions={"ask": ["Bash(pytest:*)"]})
    assert kit_py(shop, "test") in shop.edit(FIX).told
    assert shop.offer(kit_py(shop, "test")).verdict == "ask"
    assert not mark.exists()
    shop.kit("test")
    assert mark.exists()


def test_a_database_on_another_host_is_asked_about_once(shop, mark):
    told = shop.write({".env": ENV}).edit(FIX).told
    assert "db.shop.invalid" in told
    assert "hunter2" not in told
    assert not mark.exists()
    use = call("Bash", command=kit_py(shop, "test"))
    assert shop.fire("PreToolUse", **use).verdict == "ask"
    shop.fire("PostToolUse", **use)
    shop.edit({"shop.py": "X = 1 + 1\n"})
    assert mark.exists()


def test_with_the_sandbox_on_the_stop_holds_the_agent_to_its_own_run(shop, mark):
    set_for_user(shop, sandbox={"enabled": True})
    assert kit_py(shop, "test") in shop.edit(FIX).told
    assert kit_py(shop, "test") in shop.stop("Done.").reason
    assert not mark.exists()
    shop.bash(kit_py(shop, "test"))
    assert mark.exists()
    assert not shop.stop("Done.").verdict
