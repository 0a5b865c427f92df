"""The repository that init gives a fresh folder, and what uninstall does with it."""

import json
import os
import shutil

import pytest

from agent_starter.plan import repository

DATA = {"data/orders.csv": "id\n1\n", "brief.md": "Totals\n"}


def git_files(folder):
    files = [path for path in (folder / ".git").rglob("*") if path.is_file()]
    return {path: path.read_bytes() for path in files if path != folder / repository.RECORD}


@pytest.mark.parametrize("options", [(), ("--local",)])
def test_a_fresh_folder_gets_a_repository_and_gives_it_back(scratch, options):
    shop = scratch("shop").write(DATA)
    before = shop.tree()
    planned = json.loads(shop.cli("init", *options, "--dry-run", "--json"))
    assert not (shop / ".git").exists() and shop.tree() == before
    report = json.loads(shop.cli("init", *options, "--json"))
    assert report["repository"] == "created" and report == {**planned, "dry_run": False}
    assert shop.git("symbolic-ref", "--short", "HEAD") == "main"
    untracked = shop.git("status", "--porcelain", "-uall")
    assert "settings.local.json" not in untracked and (".claude" in untracked) == (not options)
    assert "Nothing changed" in shop.cli("init", *options)

    shop.git("read-tree", "--empty")
    assert "removed   .git" in shop.cli("uninstall", "--dry-run") and (shop / ".git").exists()
    assert json.loads(shop.cli("uninstall", "--json"))["repository"] == "removed"
    assert not (shop / ".git").exists() and shop.tree() == before


def test_the_branch_is_the_users_default(scratch):
    shop = scratch("shop")
    shop.env["GIT_CONFIG_GLOBAL"] = str(scratch("home") / "config")
    shop.git("config", "--global", "init.defaultBranch", "trunk")
    assert "a new repository (git init)" in shop.cli("init")
    assert shop.git("symbolic-ref", "--short", "HEAD") == "trunk"


def test_no_repository_is_made_in_another_or_in_a_damaged_one(scratch):
    scratch("outer").commit()
    assert "subfolder of its repository" in scratch("outer/shop").cli("init")
    scratch("damaged").write({".git/HEAD": "?"})
    assert "not a git repository" in scratch("damaged/shop").cli("init")
    assert not (scratch("outer/shop") / ".git").exists()
    assert not (scratch("damaged/shop") / ".git").exists()


def test_an_install_that_is_refused_or_fails_leaves_no_repository(scratch):
    shop = scratch("shop")
    shop.cli("init", "--protect", "../x", status=2)
    shop.write({".claude/settings.json": "{"}).cli("init", status=1)
    assert not (shop / ".git").exists()


def test_a_git_init_that_fails_halfway_leaves_nothing(scratch):
    tools = scratch("bin").write(
        {"git": '#!/bin/sh\n[ "$1" = init ] && : > .git/HEAD\n[ "$1" = --version ]\n'}
    )
    (tools / "git").chmod(0o755)
    shop = scratch("shop")
    shop.env["PATH"] = f"{tools}{os.pathsep}{shop.env['PATH']}"
    assert "not a git repository" in shop.cli("init")
    assert not (shop / ".git").exists()


def test_uninstall_keeps_every_byte_of_a_repository_in_use(scratch):
    installed = scratch("installed").write(DATA)
    installed.cli("init")
    uses = {
        "git commit -q --allow-empty -m first": "commits",
        "git add brief.md": "staged files",
        "git hash-object -w brief.md": "stored versions",
        "git remote add origin ../elsewhere": "a remote",
        "git config user.name Ada": "a changed setting",
        "mkdir -p .git/hooks; echo true > .git/hooks/pre-commit": "a hook",
        "mkdir -p .git/info; echo x >> .git/info/exclude": ".git/info/exclude is new or changed",
        f"echo x > {repository.RECORD}": "could not be compared",
    }
    for number, (command, cause) in enumerate(uses.items()):
        shop = scratch(f"shop{number}")
        shutil.copytree(installed.path, shop.path, dirs_exist_ok=True)
        assert shop.run("sh", "-c", command).returncode == 0
        before = git_files(shop)
        report = json.loads(shop.cli("uninstall", "--json"))
        assert report["repository"] == "kept" and cause in report["notes"][-1]
        assert git_files(shop) == before


def test_an_empty_repository_of_the_users_stays(scratch):
    shop = scratch("shop")
    shop.git("init")
    before = git_files(shop)
    assert "repository" not in json.loads(shop.cli("init", "--json"))
    assert "repository" not in json.loads(shop.cli("uninstall", "--json"))
    assert git_files(shop) == before


def test_the_kits_own_state_does_not_keep_the_repository(scratch):
    shop = scratch("shop").write(DATA)
    before = shop.tree()
    shop.cli("init")
    shop.bash("python3 -c pass")
    assert (shop / ".git/agent-starter").is_dir()
    shop.cli("uninstall")
    assert not (shop / ".git").exists() and shop.tree() == before
