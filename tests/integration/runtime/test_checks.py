"""The project's lint and type checks, after an edit, on the command line and before shipping."""

import json
import os

import pytest

from agent_kit.clients import Event
from agent_kit.config import Config
from agent_kit.project import Project
from agent_kit.testing.project_tests import ProjectTests
from agent_kit.verify import checks
from agent_kit.verify.change import Change
from support import ROOT
from support.day import Day

OLD = "import os\n\n\ndef total(a):\n    return a + missing\n"
NEW = "def tax():\n    return rate\n"
RUFF = {"ruff.toml": "fix = true\n[lint]\nselect = ['F']\n[format]\nexclude = ['*']\n"}


@pytest.fixture
def shop(project):
    project.env["PATH"] += os.pathsep + str(ROOT / ".venv/bin")
    project.write({**RUFF, "shop.py": OLD})
    return project.policy(checks=["ruff check"], test_scope="off").commit()


def new_findings(project, status=1):
    return json.loads(project.kit("lint", "--json", status=status))["new"]


def test_the_agent_hears_a_new_finding_once_and_no_old_one(shop):
    told = shop.edit({"shop.py": NEW + OLD}).told
    assert told == "New lint findings:\n- shop.py:2: F821 Undefined name `rate` (ruff)"
    assert not shop.edit({"shop.py": "\n" + NEW + OLD}).told
    assert shop.read("shop.py") == "\n" + NEW + OLD
    assert shop.git("status", "--short") == "M shop.py"


def test_a_finding_that_moved_is_old_and_a_second_like_it_is_new(shop):
    shop.git("mv", "shop.py", "cart.py")
    shop.replace("cart.py", "a + missing", "missing + a")
    assert new_findings(shop, status=0) == []
    shop.git("reset", "-q", "--hard")
    shop.write({"shop.py": "import os\n", "sums.py": OLD.removeprefix("import os\n")})
    assert new_findings(shop, status=0) == []
    shop.write({"sums.py": "", "shop.py": "def first(a):\n    return a + missing\n\n\n" + OLD})
    assert new_findings(shop) == ["shop.py:2: F821 Undefined name `missing` (ruff)"]


def test_a_new_error_in_an_unchanged_caller_counts(shop):
    files = {"a.py": "def f(x: int) -> None: ...\n", "b.py": "from a import f\n\nf(1)\n"}
    shop.write(files).policy(checks=["mypy a.py b.py"]).commit()
    assert not shop.edit({"a.py": files["a.py"].replace("int", "str")}).told
    [finding] = new_findings(shop)
    assert finding.startswith('b.py:3: Argument 1 to "f"') and finding.endswith("(mypy)")


@pytest.mark.parametrize(
    ("command", "said"),
    [
        ("! grep -Hn rate *.py", "shop.py:2: return rate (! grep -Hn rate *.py)"),
        ("! grep -q rate shop.py", "passed before, and fails now"),
        ("exit 3", "failed before too, so it could hide something new"),
        ("pyright", "was not run: `pyright` is not installed"),
        ("no-such-linter", "was not run: it is not installed"),
        ("date > stamp.py", "stamp.py changed while it ran"),
        ("test ! -e ../home", "it finds other things in a scratch copy than here"),
    ],
)
def test_any_other_command_counts_by_its_lines_or_its_status_or_is_not_told(shop, command, said):
    shop.policy(checks=[command]).commit().write({"shop.py": NEW + OLD})
    assert said in shop.kit("lint", status=1)


def test_under_the_sandbox_a_hook_reads_what_a_command_left(shop):
    shop.write({"../home/.claude/settings.json": '{"sandbox": {"enabled": true}}'})
    shop.offer_write("shop.py")
    assert "F821" not in shop.edit({"shop.py": NEW + OLD}).told
    shop.kit("lint", status=1)
    assert "F821" not in shop.edit({"shop.py": NEW}).told
    assert "F821 Undefined name `rate`" in shop.edit({"shop.py": NEW + OLD}).told


def test_after_one_time_out_no_hook_waits_again(shop, monkeypatch):
    monkeypatch.setenv("HOME", shop.env["HOME"])
    shop.policy(checks=["sleep 60"]).commit().write({"shop.py": NEW})
    project = Project(str(shop), home=str(shop))

    def said_at_a_stop():
        tests = ProjectTests(project, Config(project), Event("stop", str(shop), "s1"))
        tests.run_seconds = 0.1
        change = Change(tests, tests.bench(tests.snapshot()), shop.git("rev-parse", "HEAD"))
        report = checks.new_findings(change)
        [finding] = report.findings
        assert (finding.kind, report.clean) == ("unknown", [])
        return finding.text

    assert "did not end within" in said_at_a_stop()
    assert "takes too long to wait for" in said_at_a_stop()


def test_ship_runs_the_checks_itself_and_says_what_failed_before(shop):
    day = Day(shop.path, shop.env).at_minute(0)
    day.append("CLAUDE.md", "- Checks: `ruff check`\n").commit().git("checkout", "-qb", "work")
    day.write({"shop.py": NEW + OLD}).commit().type("/ship")
    assert "New on this branch: shop.py:2: F821 Undefined name `rate`" in day.fails()
    parts = (f"## {name}\nOne small change here.\n" for name in ("Summary", "Rollout", "Rollback"))
    report = day.write({"shop.py": "rate = 1\n" + NEW + OLD, "PR.md": "".join(parts)}).kit("check")
    assert "The team's checks pass" not in report
    assert "and still: `ruff check` has 2 findings. This branch adds none." in report


def test_a_wrong_setting_is_named(shop):
    shop.policy(checks=[{"folder": "..", "command": "ruff"}])
    assert '"checks" must be a list such as' in shop.kit("verify", status=1)
