"""When the kit itself sets work aside, merges or commits, the person's own work stays."""

import pytest

from support.day import Day

SLOW = "import time\ntime.sleep(0.3)\n"
KIT = "python3 .claude/hooks/kit.py"


@pytest.fixture
def shop(project):
    project.write({"shop.py": SLOW, "test_shop.py": "def test_a():\n    assert 1\n"}).commit()
    return Day(project.path, project.env).at_minute(0)


def run_loop(shop, scratch, script, *options, status=1):
    tools = scratch("client").write({"client": f"#!/bin/sh\n{script}\n"})
    (tools / "client").chmod(0o755)
    return shop.kit("loop", "--client", tools / "client", *options, status=status)


def experiment(shop, scratch, script, status):
    """One pass whose gates ask only for a commit."""
    workflow = "# Experiment\n\n## Build\n\n- gates: committed\n\nBuild it.\n"
    shop.write({".claude/kit/workflows/experiment.md": workflow})
    return run_loop(shop, scratch, script, "--benchmark", "true", "--passes", "1", status=status)


def test_a_failed_experiment_leaves_the_persons_commits_edits_and_secrets(shop, scratch):
    shop.write({".env": "KEY=mine\n", "data/in.csv": "1\n"})
    script = (
        "echo 'X = 2' > shop.py; git commit -qm try shop.py; : > data/in.csv; "
        f"cd '{shop}'; echo 'Y = 1' > mine.py; git add mine.py; git commit -qm mine; "
        "echo '# mine' >> shop.py"
    )
    assert "on the branch parked-" in experiment(shop, scratch, script, status=1)
    assert shop.git("log", "-1", "--format=%s") == "mine" and shop.read("mine.py") == "Y = 1\n"
    assert shop.read("shop.py") == f"{SLOW}# mine\n" and shop.read("data/in.csv") == "1\n"
    branch = shop.git("branch", "--list", "parked-*")
    assert shop.git("show", "--name-only", "--format=", branch) == "shop.py"
    assert len(shop.git("worktree", "list").splitlines()) == 1


def test_a_gain_lands_on_the_persons_commit_with_none_of_their_files(shop, scratch):
    shop.write({".env": "KEY=mine\n", "draft.md": "Mine.\n", ".venv/pyvenv.cfg": ""})
    script = (
        f"echo 'X = 2' > shop.py; git add -A; git commit -qm quicker; {KIT} check; "
        f"cd '{shop}'; touch mine.py; git add mine.py; git commit -qm mine; git add draft.md"
    )
    assert "Pass 1: kept" in experiment(shop, scratch, script, status=0)
    history = shop.git("log", "-2", "--name-only", "--format=%s").split()
    assert (
        history == ["quicker", "shop.py", "mine", "mine.py"] and shop.read("shop.py") == "X = 2\n"
    )
    assert (
        "A  draft.md" in shop.git("status", "--porcelain") and (shop / ".venv/pyvenv.cfg").exists()
    )


def test_a_gain_does_not_overwrite_the_persons_edit(shop, scratch):
    shop.git("config", "merge.autoStash", "true")
    script = (
        f"echo 'X = 2' > shop.py; git commit -qm a shop.py; {KIT} check; echo 1 > '{shop}/shop.py'"
    )
    said = experiment(shop, scratch, script, status=1)
    assert "It is faster" in said and "parked-" in said and shop.read("shop.py") == "1\n"


def test_an_attempts_branch_holds_no_secret_file(shop, scratch):
    shop.append("PLAN.md", "- [ ] More\n  - Tests: test_more.py\n  - Paths: shop.py\n").commit()
    said = run_loop(shop, scratch, "echo 'X = 2' > shop.py; echo KEY=1 > .env", "--attempts", "2")
    branch = shop.git("branch", "--list", "attempt-*-1", "--format=%(refname)")
    assert shop.git("show", "--name-only", "--format=", branch) == "shop.py" and ".env" in said
