"""Defaults that fit the project, and that leave an existing policy as it is."""

from support.day import Day
from support.released import run_released

LIBRARY = {"shop.py": "", "data/__init__.py": "", "test_shop.py": "def test_a():\n    pass\n"}


def test_a_library_gets_no_protected_path_and_no_advice_on_models(repo):
    assert "init --protect PATH" in repo.write(LIBRARY).cli("init", "--test-command", "old")
    assert repo.json(".claude/guard.json")["protected"] == []
    assert not repo.offer_write("data/__init__.py").verdict
    assert "a model" not in repo.read("CLAUDE.md") and "`old`" not in repo.read("CLAUDE.md")
    repo.cli("init", "--protect", "golden/")
    assert repo.offer_write("golden/a.txt").verdict == "deny"


def test_a_day_asks_for_its_inputs_and_the_answer_changes_only_that_list(repo):
    repo.write({**LIBRARY, "in put/a.csv": ""}).cli("init")
    day = Day(repo.path, repo.env).at_minute(0).commit()
    policy = day.read(".claude/guard.json")
    assert "/step protect PATH" in day.type("/step in 3h Count the orders please").shown
    day.type("/step protect the customers from double charges")
    assert day.read(".claude/guard.json") == policy
    assert "can read in put/" in day.type("/step protect in put").shown
    day.type("/step protect later/")
    assert day.read(".claude/guard.json") == policy.replace("[]", '["later/", "in put/"]', 1)
    assert day.offer_write("in put/a.csv").verdict == "deny"
    assert "not yet" not in day.kit("check")


def test_an_update_keeps_the_policy_and_the_facts_that_were_added(repo, released):
    run_released(released, repo.write(LIBRARY), "init")
    repo.append("CLAUDE.md", "- Run: `make run`\n").commit().cli("update")
    assert repo.json(".claude/guard.json")["protected"] == ["data/"]
    assert repo.read("CLAUDE.md").endswith("`.claude/guard.json`\n- Run: `make run`\n")
    assert "a model" not in repo.read("CLAUDE.md")
