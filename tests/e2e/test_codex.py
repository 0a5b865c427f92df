"""The kit in the real Codex CLI, with a scripted model."""

import json

import pytest

from support.scripted_codex import function, patch, run, shell

TEST = "from shop import total\n\n\ndef test_total():\n    assert total([1, 2]) == 3\n"
KIT = "python3 .claude/hooks/kit.py"
DELETE = patch("*** Delete File: data/orders.csv")


@pytest.fixture
def shop(project):
    project.cli("init", "--agent", "codex")
    return project.write({"shop.py": "total = sum\n", "test_shop.py": TEST}).commit()


def test_guard_watch_feedback_and_memory(shop):
    shop.append("NOTES.md", "\n- Prices are in pence.\n")
    shop.write({"clean.py": "open('data/orders.csv', 'a').write('2')\n"})
    turns = [
        DELETE,
        shell("rm data/orders.csv"),
        patch("*** Update File: shop.py", "@@", "-total = sum", "+total = max"),
        shell("python3 clean.py"),
    ]
    log = run(shop, ["go"], turns)
    patched, removed = log.results()[:2]
    assert "protected" in patched and "protected" in removed
    assert log.saw("Working agreement") and log.saw("Prices are in pence")
    assert log.saw("test_shop.py::test_total") and log.saw("kit.py restore")
    assert shop.read("shop.py") == "total = max\n"


@pytest.mark.slow
def test_started_in_a_subfolder(shop):
    run(shop, ["go"], [patch("*** Delete File: orders.csv")], cwd="data")
    assert (shop / "data/orders.csv").exists()


@pytest.mark.slow
def test_hooks_that_are_not_trusted_do_not_run(shop):
    """Which is why init and doctor say so."""
    run(shop, ["go"], [DELETE], trust_hooks=False)
    assert not (shop / "data/orders.csv").exists()


def test_a_fix_is_walked_to_its_end(shop):
    shop.write({"shop.py": "def total(prices):\n    return sum(prices[:2])\n"}).commit()
    case = ["+def test_three():", "+    assert total([1, 1, 1]) == 3"]
    turns = [
        patch(
            "*** Update File: shop.py",
            "@@",
            "-    return sum(prices[:2])",
            "+    return sum(prices)",
        ),
        shell(f"{KIT} check"),
        patch("*** Update File: test_shop.py", "@@", "     assert total([1, 2]) == 3", *case),
        shell(f"{KIT} check"),
    ]
    log = run(shop, ["Please $fix big orders"], turns, args=["--add-dir", str(shop / ".git")])
    assert log.saw("The person typed /fix") and log.saw("No test fails on the old code")
    assert log.saw("test_shop.py::test_three fails on the old code")


def test_in_the_sandbox_check_says_what_it_needs(shop):
    log = run(shop, ["$fix big orders"], [shell(f"{KIT} check")])
    assert "ask to run this outside" in log.results()[0]


@pytest.mark.slow
def test_the_reviewer_gets_its_prompt_and_the_diff(shop):
    shop.write({"shop.py": "total = max\n"})
    spawn = function("spawn_agent", agent_type="reviewer", message="SIDE")
    turns = [
        {"type": "tool_search_call", "execution": "client", "arguments": {"query": "spawn agent"}},
        {**spawn, "namespace": "multi_agent_v1"},
        shell("sleep 3"),
    ]
    log = run(shop, ["go"], turns, side={"SIDE": ["VERDICT: pass"]})
    reviews = [json.dumps(r) for r in log if "a change that you did not write" in json.dumps(r)]
    assert reviews and ".diff" in reviews[0]


def test_exec_passes_on_bad_news_once_and_spends_nothing_on_good_news(shop):
    def edit(old, new):
        return patch("*** Update File: shop.py", "@@", f"-total = {old}", f"+total = {new}")

    log = run(shop, ["go"], [edit("sum", "sum  # of prices")])
    assert len(log) == 2
    log = run(shop, ["go"], [edit("sum  # of prices", "max")])
    request = json.dumps(log[-1]["input"][-1])
    assert len(log) == 4 and "word for word" in request and "unverified" in request


@pytest.mark.slow
def test_a_long_conversation_is_told_so_once(shop):
    log = run(shop, ["go"], [shell("ls"), shell("ls"), shell("ls")], tokens=210_000)
    assert json.dumps(log[-1]).count("This conversation is at 210k tokens") == 1
