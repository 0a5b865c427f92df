"""Undo of commits, branches, merges and stashes, and the cases in which they have to stay."""

import shutil

import pytest

from support.uncommitted import (
    APP,
    UNCOMMITTED,
    everything,
    turn,
    with_commit,
    with_uncommitted_work,
)
from support.wired import Project


@pytest.fixture
def clean(project):
    return with_commit(project)


@pytest.fixture
def dirty(clean):
    return with_uncommitted_work(clean)


@pytest.mark.parametrize(
    "commands",
    [
        ["git commit -qam mine"],
        ["git add -A && git commit -q --amend -m mine"],
        ["echo 1 > a.py; git add a.py", "git commit -qm one", "git commit -qa --amend -m two"],
        ["git switch -c retry", "git add -A && git commit -qm mine", "git switch feature"],
        ["git stash -u && git merge feature"],
        ["git stash", "git switch --detach feature", "git stash drop 'stash@{1}'"],
        ["git branch -M main trunk"],
        ["git checkout --orphan pages"],
        ["sh release.sh"],
        ["git stash pop", "git stash"],
        ["git stash pop && git stash"],
    ],
)
def test_commits_branches_and_stashes_go_back_and_that_can_be_undone(dirty, commands):
    dirty.write({"release.sh": "git commit -qam release && git tag -am release v1"})
    before = everything(dirty)
    for command in commands:
        assert not dirty.bash(command).verdict
    after = everything(dirty)
    dirty.kit("undo")
    assert everything(dirty) == before != after
    dirty.git("reflog", "expire", "--expire-unreachable=now", "--all")
    dirty.git("gc", "-q", "--prune=now")
    dirty.kit("undo")
    assert everything(dirty) == after


@pytest.mark.parametrize(
    "commands",
    [
        ["git commit -qam mine; git merge feature"],
        ["git commit -qam mine; git rebase feature"],
        ["git commit -qam mine; git rebase feature", "git add src && git rebase --continue"],
        ["git stash && git switch feature && git stash pop"],
    ],
)
def test_a_conflict_that_the_agent_began_is_taken_back(dirty, commands):
    before = everything(dirty)
    for command in commands:
        dirty.bash(f"export GIT_EDITOR=true; {command}")
    dirty.kit("undo")
    assert everything(dirty) == before


@pytest.mark.parametrize("command", ["git commit -qam mine", "git add -A", "git reset -q"])
def test_a_file_that_was_only_intended_for_the_index_is_so_again(dirty, command):
    dirty.write({"empty.py": ""}).git("add", "empty.py")
    dirty.git("add", "--intent-to-add", "src/new")
    before = everything(dirty)
    dirty.bash(command)
    dirty.kit("undo")
    assert everything(dirty) == before


@pytest.fixture
def published(dirty, scratch):
    remote = scratch("remote")
    remote.git("init", "-q", "--bare")
    dirty.git("remote", "add", "origin", remote.path)
    dirty.git("push", "-q", "origin", "main", "feature")
    return dirty


def test_a_pushed_commit_stays_and_a_later_one_goes(published):
    published.bash("git commit -qam pushed")
    published.git("push", "-q", "origin", "main")
    published.bash("git add -A && git commit -qm local")
    assert "it was pushed" in published.kit("undo")
    assert published.git("log", "-1", "--format=%s") == "pushed"
    assert "?? src/new/" in published.git("status", "--porcelain")


def test_a_merge_of_what_was_pushed_before_goes_back(published):
    published.git("stash")
    before = everything(published)
    published.bash("git merge feature")
    published.kit("undo")
    assert everything(published) == before


@pytest.mark.parametrize(
    ("later", "reason"),
    [
        ("git commit -q --allow-empty -m mine", "has moved again"),
        ("git switch -q feature", "has moved again"),
        ("git switch -q main", "HEAD has left it"),
    ],
)
def test_a_commit_stays_once_the_person_has_moved_on(dirty, later, reason):
    dirty.bash("git switch -qc retry && git commit -qam work")
    dirty.run("sh", "-c", later)
    before = everything(dirty)
    assert reason in dirty.kit("undo") and everything(dirty) == before


def test_the_commit_that_ends_the_persons_merge_stays(dirty):
    dirty.commit().run("git", "merge", "feature")
    dirty.bash("git commit -qam merged")
    before = everything(dirty)
    assert "was under way" in dirty.kit("undo") and everything(dirty) == before


def test_a_commit_that_a_workflow_builds_on_stays(clean):
    turn(clean).bash("touch a.py; git add -A; git commit -qm work")
    clean.fire("UserPromptExpansion", command_name="fix", command_args="the total is wrong")
    assert "the open workflow" in clean.kit("undo")
    assert clean.git("log", "-1", "--format=%s") == "work"


def test_work_in_another_worktree_during_a_command_stays(dirty, scratch):
    other = scratch("other")
    dirty.git("worktree", "add", "-q", other.path, "feature")

    def work():
        other.write({"b.py": "1"}).commit().write({"b.py": "2"}).git("stash")

    dirty.bash("touch a.py", during=work)
    before = dirty.git("for-each-ref")
    assert "left      the stash" in dirty.kit("undo")
    assert dirty.git("for-each-ref") == before and not (dirty / "a.py").exists()


def test_a_stash_stays_if_it_holds_what_the_journal_has_no_copy_of(dirty):
    dirty.write({"node_modules/a/index.js": "dependency"})
    dirty.bash("git stash push -a -m all -- src node_modules")
    assert "left      the stash On main: all" in dirty.kit("undo")
    assert dirty.read(APP) == UNCOMMITTED[APP] and "all" in dirty.git("stash", "list")


def test_staging_and_the_first_commit_go_back(scratch, installed_once):
    shop = scratch("shop")
    shop.git("init", "-qb", "main")
    shutil.copytree(installed_once, shop.path, dirs_exist_ok=True)
    shop.write({"a.txt": "1", "b.txt": "2"}).git("add", "a.txt")
    before = everything(shop)
    for command in ("git rm -q --cached a.txt; git add b.txt", "git add -A; git commit -qm first"):
        turn(shop).bash(command)
        assert everything(shop) != before
        shop.kit("undo")
        assert everything(shop) == before


def test_a_commit_that_reaches_the_rest_of_a_monorepo_stays(repo, installed_once):
    shutil.copytree(installed_once, repo / "app")
    repo.write({"lib/a.txt": "1", "app/a.txt": "1"}).commit()
    app = Project(repo / "app", repo.env)
    before = everything(repo.write({"lib/a.txt": "2", "app/a.txt": "2"}))[1]
    turn(app).bash("git commit -qm inside a.txt")
    app.kit("undo")
    assert everything(repo)[1] == before
    turn(app).bash("git commit -qam both")
    assert "outside this project" in app.kit("undo")
    assert repo.git("log", "-1", "--format=%s") == "both"
