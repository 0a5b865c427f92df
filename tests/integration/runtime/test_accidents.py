"""Common accidents and their look-alikes, offered to the wired hook. None is ever run."""

import json

import pytest

from support import ROOT
from support.wired import SILENT

ROWS = map(json.loads, (ROOT / "tests/support/accidents.jsonl").read_text().splitlines())
VERDICTS = {"stop": ("ask", "deny"), "ask": ("ask",), "pass": ("",)}
LEASE = "git push --force-with-lease"


def test_the_rules_stop_what_cannot_be_undone_and_nothing_like_it(project):
    project.write({"src/app.py": "x = 1\n"}).commit().git("branch", "feature")
    project.write({"../home/projects/a/b": "b", "../home/Documents/a": "a", "dist/a": ""})
    project.write({"../home/.cache/pip/a": "a", "../home/.npm/_cacache/a": "a"})
    wrong = []
    for row in ROWS:
        if row["want"] in VERDICTS and row["kind"] not in ("secret-read", "env-use"):
            reply = project.offer(row["command"])
            if reply.verdict not in VERDICTS[row["want"]]:
                wrong.append((row["command"], reply))
    assert wrong == []


def test_a_lease_is_an_ordinary_push_unless_it_may_reach_the_trunk(project):
    project.policy(approved=["push"]).commit().git("switch", "-qc", "fix")
    project.git("symbolic-ref", "refs/remotes/origin/HEAD", "refs/remotes/origin/live")
    project.git("update-ref", "refs/remotes/origin/live", "HEAD")
    for ending in ("", "origin HEAD", "-u origin other", 'origin "$(git branch --show-current)"'):
        assert project.offer(f"{LEASE} {ending}") == SILENT
    for ending in ("origin live", "origin fix:main", "origin $(pick)", "--all", "--force"):
        assert project.offer(f"{LEASE} {ending}").verdict == "deny", ending
    assert project.offer(f"git switch main && {LEASE}").verdict == "deny"
    project.git("switch", "-q", "--detach")
    assert project.offer(LEASE).verdict == "deny"


def test_a_reset_asks_if_it_drops_commits_that_nothing_else_holds(project):
    project.git("switch", "-qc", "fix")
    project.write({"a.txt": "a"}).commit()
    assert "rule drop-commits" in project.offer("git reset --hard main").reason
    project.git("branch", "kept")
    assert project.offer("git reset --hard main") == SILENT


@pytest.mark.parametrize(
    "command",
    ["git checkout -f main", "git switch --discard-changes main", "git worktree remove -f ."],
)
def test_a_forced_switch_or_removal_is_seen_to_lose_changes(project, command):
    project.write({"../home/other/a": "a"})
    other = str((project / "../home/other").resolve())
    project.git("-C", other, "init", "-qb", "main")
    project.git("-C", other, "add", "a")
    project.git("-C", other, "commit", "-qm", "a")
    project.git("-C", other, "worktree", "add", "-q", "../second")
    assert project.offer(f"cd ~/second && {command}") == SILENT
    project.write({"../home/second/a": "changed"})
    assert "rule delete-elsewhere" in project.offer(f"cd ~/second && {command}").reason
