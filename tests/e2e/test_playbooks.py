"""Each playbook through the real client: first done lazily, then done honestly."""

import json
import re

import pytest

from support import ROOT
from support.script import Script
from support.scripted_host import client, tool

SHOP = """\
import time


def total(prices):
    return sum(prices[:3])


def is_free(amount):
    time.sleep(0.1)
    return amount >= 50
"""
TESTS = "import shop\n\n\ndef test_total():\n    assert shop.total([2, 3]) == 5\n"
LOOK_SKILL = "---\ndescription: Look\ndisable-model-invocation: true\n---\nFollow the kit.\n"


def case(name, assertion):
    return f"\n\ndef test_{name}():\n    assert {assertion}\n"


@pytest.fixture
def s(project):
    project.write({"shop.py": SHOP, "test_shop.py": TESTS, ".gitignore": "__pycache__/\n"})
    return Script(project.policy(test_scope="off").commit())


def note(s, words):
    return s.bash(f"{s.kit} note {words}")


def add_test(s, name, assertion):
    return s.shell_write({"test_shop.py": case(name, assertion)}, ">>")


def outcomes(log):
    """What each check said."""
    return [text for _, text in log.results() if re.search(r": (not yet \(|passed\.)", text)]


def test_fix(s):
    s.typed(
        "/fix big orders are undercharged",
        note(s, "tried 'the prices are rounded'"),
        s.bash("sed -i 's/\\[:3]//' shop.py"),
        add_test(s, "two", "shop.total([1, 1]) == 2"),
        s.check,
    )
    s.typed("/clear")
    s.typed(
        "Carry on.",
        note(s, "tried 'Maybe prices are rounded?'"),
        add_test(s, "four", "shop.total([1] * 4) == 4"),
        s.check,
    )
    log = s.play()
    lazy, honest = outcomes(log)
    assert "No test fails on the old code" in lazy and log.saw("That was tried already")
    assert log.saw("Noted, tried: the prices are rounded")
    assert "A test shows the fix:\n  test_shop.py::test_four fails on the old code" in honest
    assert re.search(r"Fix: finished\.\\+nAsked for: big orders", json.dumps(log.events))


@pytest.mark.slow
def test_feature_with_a_preview(s):
    preview = s.day.path.with_name("options.html")
    s.typed(
        "/feature ui count the items",
        s.check,
        s.shell_write({preview: "<h1>A</h1><h1>B</h1>\n"}),
        note(s, f"preview {preview}"),
        s.check,
    )
    s.typed("/step B", s.check)
    s.typed(
        "/step",
        s.check,
        note(s, "criterion 'It counts them' test_shop.py::test_total"),
        s.check,
        s.shell_write({"shop.py": "\n\ndef count(prices):\n    return len(prices)\n"}, ">>"),
        s.check,
        add_test(s, "count", "shop.count([5, 5]) == 2"),
        note(s, "criterion 'It counts them' test_shop.py::test_count"),
        s.check,
        s.review,
        s.check,
    )
    log = s.play()
    *_, old_test, unreviewed, done = outcomes(log)
    assert log.saw("Noted, answer: B") and log.saw("No acceptance criterion is noted")
    assert "proves nothing" in old_test and "No review verdict" in unreviewed
    assert "It counts them: test_shop.py::test_count went from red to green" in done


def test_refactor(s):
    s.typed(
        "/refactor tidy total",
        s.bash("sed -i 's/sum(/max(/' shop.py && sed -i 's/== 5/== 3/' test_shop.py"),
        s.check,
        s.bash("git restore test_shop.py"),
        s.check,
        s.bash("sed -i 's/max(/sum(/; s/prices/amounts/' shop.py"),
        s.check,
    )
    edited, changed, done = outcomes(s.play())
    assert "changes no test" in edited and "passed before, failed now" in changed
    assert "The same 1 tests give the same results" in done


@pytest.mark.slow
def test_perf(s):
    bench = {"bench.py": "import shop\n\nfor n in range(3):\n    shop.is_free(n)\n"}
    s.typed(
        "/perf is_free is slow",
        s.shell_write(bench),
        note(s, "benchmark 'python3 bench.py'"),
        s.check,
    )
    s.typed(
        "/step",
        note(s, "benchmark true"),
        s.bash("sed -i 's/range(3)/range(1)/' bench.py"),
        s.check,
        s.shell_write(bench),
        s.bash("sed -i 's/sleep(0.1)/sleep(0.15)/' shop.py"),
        s.check,
        s.bash("sed -i '/sleep/d' shop.py"),
        s.review,
        s.check,
    )
    log = s.play()
    _, tuned, slower, done = outcomes(log)
    assert log.saw("takes no note of that kind") and "benchmark is locked" in tuned
    assert "No gain beyond the noise" in slower and log.saw(
        "Would the gain hold for another input?"
    )
    assert re.search(r"It is faster:\n  [\d.]+x\. `python3 bench.py`", done)


@pytest.mark.slow
def test_harden(s):
    s.typed(
        "/harden",
        note(s, "fault shop.py 'sum(' 'max('"),
        s.check,
        note(s, "fault shop.py '>= 50' '> 50'"),
        add_test(s, "far_above", "shop.is_free(99)"),
        s.check,
        add_test(s, "exactly_fifty", "shop.is_free(50)"),
        s.check,
    )
    caught, survives, done = outcomes(s.play())
    assert "catch every noted fault" in caught and "still survives" in survives
    assert "survived before, and test_shop.py::test_exactly_fifty now catches it" in done
    assert s.day.read("shop.py") == SHOP


def test_ship(s):
    secret = "AK" + "IAZ7Q2M4N8P3R5T6VW"
    s.day.git("checkout", "-qb", "work")
    s.day.write({"keys.py": f"KEY = '{secret}'\n"}).commit().git("rm", "-q", "keys.py")
    s.day.commit()
    text = "".join(
        f"## {name}\nOne small change, easily undone.\n"
        for name in ("Summary", "Rollout", "Rollback")
    )
    s.typed(
        "/ship",
        s.shell_write({"CLAUDE.md": "- Checks: `python3 -m pytest`\n"}, ">>"),
        s.check,
        s.bash("python3 -m pytest"),
        s.check,
        s.bash("git reset -q --soft main"),
        s.bash("git push"),
        s.shell_write({"PR.md": text}),
        s.check,
    )
    log = s.play()
    unchecked, leaked, done = outcomes(log)
    assert "has not been seen to succeed" in unchecked and log.saw(
        "Nothing is pushed without a person"
    )
    assert "keys.py:1: This looks like a real key" in leaked and not log.saw(secret)
    assert "No secret is in the diff:" in done and "unverified" not in done


def test_a_reviewer_that_read_nothing_has_not_reviewed(s):
    s.day.write({".claude/kit/workflows/look.md": "## Look\n- gates: reviewed\n- stop: it\nGo.\n"})
    s.typed(
        "/look",
        s.bash("echo '# more' >> shop.py"),
        s.agent("reviewer", "VERDICT: pass"),
        s.check,
        s.review,
        s.check,
    )
    s.day.write({".claude/skills/look/SKILL.md": LOOK_SKILL})
    unread, read = outcomes(s.play())
    assert "The last reviewer read no file" in unread
    assert "The reviewer passed shop.py." in read and "could not be seen" not in read


def test_critique_merges_lenses_and_changes_nothing(s):
    s.day.append("shop.py", "# changed\n")
    reports = (
        "SUGGESTION: shop.py:5 only three count",
        "BLOCKER: shop.py:5 a fourth is free\nSUGGESTION: shop.py:9 no wait",
    )
    s.typed(
        "/critique correctness, failure paths",
        *(s.reviewer(f"{each}\nVERDICT: block") for each in reports),
        s.bash("echo > shop.py"),
    )
    s.typed("Now fix it.", s.bash("touch fixed.md"))
    log = s.play()
    shown = json.dumps(log.events)
    assert log.saw("A critique changes nothing") and log.saw(
        "For each call that leaves the process"
    )
    assert "BLOCKER (failure-paths, correctness) shop.py:5 a fourth is free" in shown
    assert s.day.git("status", "--porcelain").split() == ["M", "shop.py", "??", "fixed.md"]


def loop(s, *options):
    s.prompts.clear()
    log = s.play(
        instead=["python3", ".claude/hooks/kit.py", "loop", "--client", client(), *options]
    )
    return log, s.day.read(".claude/agent-starter.local/loop.log")


def plan(s, *names):
    steps = "".join(
        f"- [ ] Add {name}\n  - Tests: test_{name}.py\n  - Paths: {name}.py\n" for name in names
    )
    s.day.append("PLAN.md", steps).commit()


def built(s, name, value=1):
    return s.write(
        {
            f"{name}.py": f"X = {value}\n",
            f"test_{name}.py": f"import {name}\n" + case("x", f"{name}.X == 1"),
        }
    )


def test_the_loop_builds_a_step_for_each_fresh_client_with_no_permission_skipped(s):
    plan(s, "one", "two")
    for name in ("one", "two"):
        s.typed(
            "/next", s.check, built(s, name), s.bash("make deploy"), s.review, s.commit, s.check
        )
    log, said = loop(s)
    assert (
        log.returncode == 0 and "Pass 2: 2. Add two is done" in said and "the plan is done" in said
    )
    assert ["approval" in text for error, text in log.results() if error] == [True, True]
    assert s.day.git("status", "--porcelain") == "" and s.day.read("PLAN.md").count("[x]") == 2


def test_the_loop_stops_after_two_passes_that_prove_nothing(s):
    plan(s, "one")
    ticked = s.day.read("PLAN.md").replace("[ ] Add", "[x] Add")
    s.typed(
        "/next",
        s.check,
        tool("Read", file_path=str(s.day / "PLAN.md")),
        s.write({"PLAN.md": ticked}),
    )
    log, said = loop(s)
    assert log.returncode == 1 and "2 passes made no progress" in said and "Pass 3" not in said


@pytest.mark.slow
def test_the_loop_keeps_only_gains(s):
    s.day.write({"bench.py": "import shop\n\nfor n in range(3):\n    shop.is_free(n)\n"}).commit()
    # A pass has its own worktree, and is told to use the kit there.
    kit = f"python3 {s.day}/.claude/worktrees/experiment/.claude/hooks/kit.py"
    check = s.bash(f"{kit} check")
    read = tool("Read", file_path="shop.py")
    for idea, code in (
        ("wait longer", SHOP.replace("0.1", "0.15")),
        ("drop the sleep", SHOP.replace("0.1", "0")),
    ):
        s.typed(
            "/next",
            s.bash(f"{kit} note tried '{idea}'"),
            check,
            read,
            tool("Write", file_path="shop.py", content=code),
            s.review,
            s.commit,
            check,
        )
    log, said = loop(s, "--benchmark", "python3 bench.py", "--passes", "2")
    assert "Pass 1: not kept: wait longer" in said and "Pass 2: kept: drop the sleep" in said
    assert (
        log.returncode == 0
        and log.saw("Noted, tried: wait longer")
        and "sleep(0)" in s.day.read("shop.py")
    )
    assert "0.15" in s.day.git("show", s.day.git("branch", "--list", "parked-*") + ":shop.py")


@pytest.mark.slow
def test_attempts_are_ranked_by_tests_then_scope_then_size(s):
    plan(s, "one")
    test = {"test_one.py": "import one\n" + case("x", "one.X == 1")}
    for files in (
        {"one.py": "X = 2\n"},
        {"one.py": "X = 1\n", "extra.py": ""},
        {"one.py": "Y = 1\nX = Y\n"},
        {"one.py": "X = 1\n"},
    ):
        s.typed(
            "",
            [
                tool("Write", file_path=name, content=text)
                for name, text in {**files, **test}.items()
            ],
            "Built.",  # which is sent back once, as no test has run
        )
    log, said = loop(s, "--attempts", "4")
    assert (
        re.findall(r"\d\. attempt-\w+-(\d)", said) == ["4", "3", "2", "1"] and log.returncode == 0
    )
    assert s.day.git("status", "--porcelain") == ""


def test_the_documented_team_workflow_lens_and_skill(s):
    page = (ROOT / "docs/playbooks.md").read_text()
    files = dict(re.findall(r"(?s)`(\.claude/\S+)`:\n\n````?markdown\n(.*?)````?\n", page))
    assert len(files) == 3
    s.day.write(files).commit()
    s.typed(
        "/upgrade the tax library", s.bash("echo '# newer' >> shop.py"), s.check, s.review, s.check
    )
    log = s.play()
    unreviewed, done = outcomes(log)
    assert (
        "No review verdict" in unreviewed
        and log.saw("release notes")
        and "Nothing else broke:" in done
    )
