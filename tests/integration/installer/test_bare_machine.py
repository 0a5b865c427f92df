"""On a machine that lacks something, the kit says so, and claims only what it has seen."""

import json
import shutil
import sys
import time

from support import ROOT
from support.day import Day

KIT = ".claude/hooks/kit.py"


def with_only(repo, scratch, *programs):
    tools = scratch("bin")
    for name in programs:
        (tools / name).symlink_to(shutil.which(name))
    repo.env["PATH"] = str(tools)
    return repo


def test_with_no_python_for_the_hooks_init_claims_no_protection(repo, scratch):
    report = with_only(repo, scratch, "git", "sh", "mkdir").cli("init", status=1)
    assert "Protected" not in report and "the hooks find no Python" in report
    assert json.loads(repo.cli("init", "--json", status=1))["guard"] == "off"


def test_the_proof_leaves_nothing_behind(repo):
    assert "Protected: data/" in repo.cli("init")
    assert not (repo / ".git/agent-starter").exists()
    assert not list(repo.path.rglob("__pycache__"))


def test_it_says_how_to_get_git_and_the_client(scratch):
    folder = with_only(scratch("shop"), scratch, "sh", "mkdir")
    scratch("bin").write({"dnf": ""})
    (folder / "../bin/dnf").chmod(0o755)
    (folder / "../bin/python3").symlink_to(sys.executable)
    report = folder.cli("init")
    assert "sudo dnf install git" in report and "Claude Code is not on your PATH" in report


def test_a_day_with_no_test_runner_hears_that_at_its_start(project, scratch):
    python = scratch("home/.local/share/agent-starter/venv/bin") / "python"
    python.symlink_to(sys.executable)
    with_only(project, scratch, "git", "sh", "mkdir")
    Day(project.path, project.env).at_minute(0).type("/step in 3h Count the orders please")
    assert "No test runner is installed" in project.run(python, KIT, "check").stdout


def test_update_names_a_newer_installer_in_the_source(forked, fork):
    shutil.copytree(ROOT / "src/agent_starter", fork / "src/agent_starter")
    fork.env["GIT_COMMITTER_DATE"] = f"{int(time.time()) + 60} +0000"
    fork.commit()
    assert "newer agent-starter" not in forked.cli("update")
    fork.append("src/agent_starter/cli.py", "# more\n").commit()
    assert "also has a newer agent-starter" in forked.cli("update")
