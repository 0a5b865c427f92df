"""Two builds with one version number are ordered by their stamps."""

import json
import os
import shutil

import pytest

from agent_starter import build_stamp
from agent_starter.build_stamp import Stamp

pytestmark = pytest.mark.slow

LOCK = ".claude/agent-starter.lock"
PAGE = "template/.claude/kit/CARD.md"
NOON = 1_700_000_000


def commit_at(fork, seconds, text):
    fork.env["GIT_COMMITTER_DATE"] = f"{seconds} +0000"
    return fork.append(PAGE, text).commit()


def rebuild(fork, seconds, text):
    """Make it a build whose history shares nothing with the last one's."""
    shutil.rmtree(fork / ".git")
    return commit_at(fork, seconds, text)


@pytest.fixture
def built(repo, fork):
    repo.cli("init", "--template", f"file://{rebuild(fork, NOON, '')}")
    assert repo.json(LOCK)["build"] == {"time": NOON, "commit": fork.git("rev-parse", "HEAD")}
    return repo


def test_an_older_build_is_refused_with_a_way_on(built, fork):
    rebuild(fork, NOON - 1, "Old.\n")
    before = built.tree()
    refusal = built.cli("update", status=1)
    assert "downgrade" in refusal and "2023-11-14 22:13:19 UTC" in refusal
    assert f'delete "build" from {LOCK}' in refusal and built.tree() == before
    lock = built.json(LOCK)
    del lock["build"]
    assert built.write({LOCK: json.dumps(lock)}).cli("update").startswith("Updated")
    assert built.json(LOCK)["build"]["time"] == NOON - 1


def test_a_plugin_is_held_to_the_same(scratch, fork):
    plugin = scratch("plugin")
    plugin.cli("plugin", ".", "--template", rebuild(fork, NOON, ""))
    rebuild(fork, NOON - 1, "Old.\n")
    assert "downgrade" in plugin.cli("plugin", ".", status=1)


@pytest.mark.parametrize("seconds", [NOON - 1, NOON + 1])
def test_a_build_with_the_same_template_is_no_update(built, fork, seconds):
    rebuild(fork, seconds, "")
    before = built.tree()
    assert built.cli("update").startswith("Up to date") and built.tree() == before


@pytest.mark.parametrize("case", ["newer", "history", "version", "source", "no stamp"])
def test_what_is_not_a_downgrade(built, fork, case):
    arguments = []
    if case == "newer":
        rebuild(fork, NOON + 1, "New.\n")
    elif case == "history":
        commit_at(fork, NOON - 1, "On a slow clock.\n")
    elif case == "version":
        rebuild(fork.replace("copier.yml", '_kit_version: "', '_kit_version: "9.'), NOON - 1, "")
    elif case == "source":
        arguments = ["--template", rebuild(fork, NOON - 1, "Old.\n")]
    else:
        built.cli("update", "--template", fork)
        shutil.rmtree(fork.append(PAGE, "Old.\n") / ".git")
    assert built.cli("update", *arguments).startswith("Updated")


def test_a_stamp_is_the_commits_until_the_template_is_edited(fork):
    commit = rebuild(fork, NOON, "").git("rev-parse", "HEAD")
    for path in fork.write({"README.md": "Not the template.\n"}).path.rglob("*"):
        os.utime(path, (NOON + 5, NOON + 5))
    assert build_stamp.for_build(fork.path) == Stamp(NOON, commit)
    os.utime(fork.append(PAGE, "Edit.\n") / PAGE, (NOON + 9, NOON + 9))
    fork.write({"template/__pycache__/a.pyc": ""})
    assert build_stamp.for_build(fork.path) == Stamp(NOON + 9, commit)
    shutil.rmtree(fork / ".git")
    assert build_stamp.for_build(fork.path) == Stamp(NOON + 9)
    assert build_stamp.read(fork.path) is None
