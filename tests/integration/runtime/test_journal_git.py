"""The journal as HEAD moves, and as git fails. In process, with real git."""

import os
import random
import time

import pytest

from agent_kit import git
from agent_kit.errors import KitError
from agent_kit.guard.finding import Finding
from agent_kit.journal import at_risk, checkpoint, committed, history, records, scan
from agent_kit.journal.state import WATCH
from agent_kit.journal.sweep import Sweep
from agent_kit.project import Project

SCOPE = {"protected": [], "allowed": [], "locked": []}
NAMES = ["a.py", "src/b.py", "src/deep/c d.py", "crlf.txt", "new/é.md"]
MOVES = [
    "git add -A && git commit -m work",
    "git commit -m part a.py",
    "git commit -a --amend -m again",
    "git reset --soft HEAD~",
    "git reset HEAD~",
    "git reset --hard HEAD~",
    "git checkout -f -B side HEAD~",
    "git checkout -f main",
    "git checkout --detach HEAD~",
    "git rm --cached a.py && git commit -m untrack",
    "ln -sfn $$ link && git add link && git commit -m link",
    "git restore . && git commit --allow-empty -m nothing",
    "git commit -a --amend -m lost && git reflog expire --expire=now --all && git gc --prune=now",
]


@pytest.fixture
def repo(scratch, monkeypatch):
    folder = scratch("repo")
    for name, value in folder.env.items():
        monkeypatch.setenv(name, value)
    folder.write({".gitattributes": "*.txt text eol=crlf\n", "pkg/kept.py": "kept\n"}).commit()
    return folder.write(dict.fromkeys(NAMES[:4], "first\r\n")).commit()


def project_of(folder):
    return Project(str(folder), str(folder))


def take(folder):
    project = project_of(folder)
    with WATCH.locked(project) as state:
        return Sweep(project, state, SCOPE).run()


def uncommitted(folder):
    """Return the files there whose content is not HEAD's, by git's own judgement."""
    env = {**folder.env, "GIT_INDEX_FILE": str(folder / ".git/fresh-index")}
    script = "git read-tree HEAD && git add -A && git diff --cached -z --name-only --no-renames"
    listing = type(folder)(folder.path, env).run("sh", "-c", script).stdout
    os.remove(env["GIT_INDEX_FILE"])
    return {name for name in listing.split("\0")[:-1] if os.path.lexists(folder / name)}


def assert_true_to_disk(folder, taken):
    in_head = folder.git("ls-tree", "-r", "HEAD")
    for name in NAMES:
        record = taken.get(name)
        if not (folder / name).exists():
            assert record is None
            continue
        assert records.read(taken.project, record) == (folder / name).read_bytes()
        assert records.blob_of(record) in in_head  # or else git may collect it
    assert all(records.blob_of(taken.committed.get(name)) in in_head for name in taken.committed)


def break_git(monkeypatch, command):
    real_run = git.run

    def run(folder, *arguments, **options):
        if command in arguments:
            raise KitError("git could not be run: timed out")
        return real_run(folder, *arguments, **options)

    monkeypatch.setattr(git, "run", run)


def judge(folder, path):
    finding = Finding()
    at_risk.judge(project_of(folder), {str(path): True}, finding)
    return finding


@pytest.mark.parametrize("seed", range(int(os.environ.get("SEEDS", 4))))
def test_the_checkpoint_stays_true_however_head_moves(repo, seed):
    chance = random.Random(seed)
    head = take(repo).git["head"]
    for _ in range(15):
        for name in chance.sample(NAMES, 2):
            repo.write({name: f"{chance.randrange(3)}\r\n"})
        if chance.random() < 0.5:
            take(repo)
        repo.run("sh", "-c", chance.choice(MOVES))
        taken = take(repo)
        assert_true_to_disk(repo, taken)
        if taken.git["head"] != head:
            assert set(taken.owners) == uncommitted(repo)
        head = taken.git["head"]


def test_git_goes_on_watching_a_large_repository_after_a_commit(repo, monkeypatch):
    monkeypatch.setattr(scan, "MAX_TOUCHED", 6)
    repo.write({f"docs/{number}.md": "text" for number in range(6)}).commit()
    time.sleep(2)  # git cannot vouch for a file in the second of its last change
    first = take(repo)
    (repo / "src/b.py").unlink()
    repo.write({"a.py": "second\n", "new/é.md": "new\n"}).commit()
    second = take(repo)
    assert second.committed.key == first.committed.key
    assert second.touched == {"a.py", "new/é.md"}
    assert_true_to_disk(repo, second)
    repo.write({"a.py": "thirds\n", "src/b.py": "back\n", "src/deep/c d.py": "other\r\n"})
    third = take(repo)
    assert_true_to_disk(repo, third)
    assert set(third.owners) == {"a.py", "src/b.py", "src/deep/c d.py"}


def test_a_project_in_a_subfolder_follows_a_commit(repo):
    repo.write({"pkg/still.py": "still\n"}).commit()
    package = repo.write({"pkg/mine.py": "mine\n", "pkg/kept.py": "changed\n"}) / "pkg"
    first = take(package)
    repo.write({"pkg/kept.py": "kept\n", "a.py": "beside\n"}).commit()
    second = take(package)
    assert second.committed.key == first.committed.key
    assert sorted(second.committed) == ["kept.py", "mine.py", "still.py"]
    assert not second.owners


def test_files_too_large_to_compare_are_surveyed(repo, monkeypatch):
    monkeypatch.setattr(committed, "MAX_COMPARED_BYTES", 3)
    first = take(repo)
    second = take(repo.write({"a.py": "second\n"}).commit())
    assert second.committed.key != first.committed.key
    assert not first.committed.is_stored()
    assert_true_to_disk(repo, second)


def test_a_file_whose_mode_is_not_heads_is_not_listed_as_committed(repo):
    take(repo)
    repo.write({"a.py": "second\n"}).commit()
    (repo / "a.py").chmod(0o755)
    taken = take(repo)
    assert not taken.committed.get("a.py")
    assert set(taken.owners) == {"a.py"}


def test_a_survey_that_failed_is_tried_again(repo, monkeypatch):
    monkeypatch.setattr(scan, "MAX_TOUCHED", 2)
    with monkeypatch.context() as broken:
        break_git(broken, "ls-files")
        assert_true_to_disk(repo, take(repo))
    assert not take(repo).committed.get("a.py")
    monkeypatch.setattr(scan, "RETRY_SECONDS", 0)
    taken = take(repo)
    assert taken.committed.get("a.py")
    assert not taken.owners


def test_a_checkpoint_is_decoded_again_only_when_it_has_changed(repo):
    project = take(repo).project
    loaded = checkpoint.load(project)
    assert checkpoint.load(project) is loaded
    take(repo.write({"later.md": "later"}))
    assert checkpoint.load(project).get("later.md")


def test_a_failed_status_beside_the_project_asks(repo, monkeypatch):
    assert not judge(repo / "pkg", repo / "a.py").verdict
    break_git(monkeypatch, "status")
    finding = judge(repo / "pkg", repo / "a.py")
    assert finding.verdict == "ask"
    assert "could not tell" in finding.reason and "timed out" in finding.reason


def test_another_worktree_is_asked_about_unless_git_finds_it_clean(repo):
    other = repo.path.parent / "other"
    repo.git("worktree", "add", "-q", str(other))
    repo.git("config", "status.showUntrackedFiles", "no")
    assert not judge(repo, other).verdict
    (other / "idea.md").write_text("idea")
    assert "in another worktree" in judge(repo, other).reason
    repo.write({".git/worktrees/other/index": "damaged"})
    assert "`git status` failed" in judge(repo, other).reason


def test_a_folder_that_cannot_be_listed_asks(repo, monkeypatch):
    real_listdir = os.listdir

    def listdir(path):
        if path.endswith("/deep"):
            raise PermissionError(13, "Permission denied")
        return real_listdir(path)

    monkeypatch.setattr(os, "listdir", listdir)
    assert "src/deep cannot be read (Permission denied)" in judge(repo, repo / "src").reason


def test_a_folder_is_no_cache_unless_git_says_that_it_is_ignored(repo, monkeypatch):
    repo.write({".git/info/exclude": ".cache/\n", ".cache/notes.md": "notes"})
    take(repo)
    assert judge(repo, repo / ".cache").at_risk == []
    break_git(monkeypatch, "check-ignore")
    assert judge(repo, repo / ".cache").at_risk == [".cache/notes.md"]


def test_no_file_is_overlooked_before_the_first_checkpoint(repo, monkeypatch):
    monkeypatch.setattr(at_risk, "MAX_FILES", 1)
    repo.write({f"many/{number}": "text" for number in range(5)})
    assert len(judge(repo, repo / "many").at_risk) == 5
    monkeypatch.setattr(at_risk, "MAX_FILES_AT_FIRST", 3)
    assert "more than 3" in judge(repo, repo / "many").reason


@pytest.mark.parametrize(("command", "field"), [("--cached", "staged"), ("log", "stashes")])
def test_what_git_fails_to_list_is_not_taken_to_be_gone(repo, monkeypatch, command, field):
    repo.write({"a.py": "stashed\n"}).git("stash")
    repo.write({"a.py": "staged\n"}).git("add", "a.py")
    before = take(repo).git[field]
    repo.git("branch", "other")
    repo.write({"more.md": "more"}).git("add", "more.md")
    break_git(monkeypatch, command)
    assert before and take(repo).git[field] == before


def test_a_lost_stash_that_cannot_be_packed_still_counts_as_lost(repo, monkeypatch):
    repo.write({"a.py": "stashed\n"}).git("stash")
    take(repo)
    repo.git("stash", "drop")
    break_git(monkeypatch, "pack-objects")
    entry = history.read(take(repo).project)[-1]
    assert entry["stashes"] and entry["pack"] == ""
