"""A snapshot is made from the journal's checkpoint, and has to agree with git's own view."""

import os
import random

import pytest

from agent_kit.guard.paths import Guarded
from agent_kit.journal import scan, snapshots, trees
from agent_kit.project import Project

NAMES = ["a.py", "src/b.py", "src/deep/c.py", "é d.txt", "local/e.db", ".env"]
GIT_STEPS = ["add -A", "commit -qam work", "restore .", "reset -q", "stash -qu", "rm -qf a.py"]
GIT_STEPS += ["add -f .env", "rm -q --cached src/b.py", "reset -q --hard HEAD^"]


@pytest.fixture
def shop(repo, monkeypatch):
    for name, value in repo.env.items():
        monkeypatch.setenv(name, value)
    return repo.write({".gitignore": ".env\nlocal/\ngen/\n", "a.py": "", "src/b.py": ""}).commit()


def take(shop):
    guarded = Guarded(str(shop), {"protected": ["data/"], "allowed": [], "locked": []})
    return snapshots.take(Project(str(shop), str(shop)), guarded)


def changed(shop, old, new):
    return trees.changed(Project(str(shop), str(shop)), old.tree, new.tree)


def tree_by_git(shop):
    script = "cp -p .git/index .git/x; export GIT_INDEX_FILE=.git/x; git add -A; git write-tree"
    return shop.run("sh", "-c", script).stdout.strip()


@pytest.mark.parametrize("seed", range(int(os.environ.get("SEEDS", 4))))
def test_the_tree_is_what_git_would_commit(shop, seed, monkeypatch):
    if seed % 2:  # as in a large repository, where git watches the committed files
        monkeypatch.setattr(scan, "MAX_TOUCHED", 2)
    chance = random.Random(seed)
    for step in range(25):
        path = shop / chance.choice(NAMES)
        action = chance.choice(["write", "write", "remove", "chmod", "git", "git"])
        if action == "git":
            shop.run("git", *chance.choice(GIT_STEPS).split())
        elif action == "write":
            shop.write({path: f"{step:03}"})
        elif path.exists() and action == "remove":
            path.unlink()
        elif path.exists():
            path.chmod(path.stat().st_mode ^ 0o111)
        if chance.random() < 0.6:
            project = Project(str(shop), str(shop))
            assert trees.changed(project, tree_by_git(shop), take(shop).tree) == [], step


def test_inputs_and_ignored_settings_change_the_surroundings_and_not_the_tree(shop):
    seen = [take(shop)]
    for name in ("data/orders.csv", ".env"):
        seen.append(take(shop.write({name: "new"})))
    assert len({snapshot.tree for snapshot in seen}) == 1
    assert len({(snapshot.inputs, *snapshot.others.values()) for snapshot in seen}) == 3


def test_a_change_in_a_submodule_is_seen_and_generated_code_is_no_ones_work(shop, scratch):
    library = scratch("library").write({"tax.py": "RATE = 1\n"}).commit()
    shop.git("-c", "protocol.file.allow=always", "submodule", "add", "-q", library, "lib")
    before = take(shop.commit().write({"gen/version.py": "1"}))
    after = take(shop.write({"lib/tax.py": "RATE = 2\n", "gen/version.py": "2"}))
    assert changed(shop, before, after) == ["lib/tax.py"]
    project = Project(str(shop), str(shop))
    assert trees.changed(project, "HEAD", after.tree) == []
    assert len(trees.differences(project, before.tree, after.tree)) == 2
    os.remove(shop / "lib/tax.py")
    assert changed(shop, after, take(shop)) == ["lib/tax.py"]
