"""The journal's limits, on a folder that git does not watch."""

import time

import pytest

from agent_kit.journal import copies, copying, history, pruning, records
from agent_kit.journal.state import WATCH
from agent_kit.journal.sweep import Sweep
from agent_kit.project import Project
from support.folder import Folder

SCOPE = {"protected": ["data/"], "allowed": [], "locked": []}
SETTINGS = ".claude/settings.json"
MEGABYTE = copies.MEGABYTE


@pytest.fixture
def folder(tmp_path):
    return Folder(tmp_path, {})


def take(folder, at_risk=()):
    project = Project(str(folder), str(folder))
    with WATCH.locked(project) as state:
        sweep = Sweep(project, state, SCOPE)
        sweep.at_risk = list(at_risk)
        return sweep.run()


def kept(checkpoint):
    return {copies.read(checkpoint.project, key) for key in copies.all_digests(checkpoint.project)}


def test_the_budget_goes_to_the_kit_and_then_to_small_files(folder, monkeypatch):
    folder.write(
        {SETTINGS: "{}", "data/small": "x" * 2 * MEGABYTE, "data/large": "y" * 3 * MEGABYTE}
    )
    monkeypatch.setattr(copying, "COPY_SECONDS", 0)
    first = take(folder)
    assert not first.lacks_copy(SETTINGS) and first.lacks_copy("data/small")

    monkeypatch.setattr(copying, "COPY_SECONDS", 60)
    monkeypatch.setattr(copies, "MAX_CURRENT", 4 * MEGABYTE)
    later = take(folder)
    assert not later.lacks_copy("data/small") and later.lacks_copy("data/large")
    assert history.read(later.project) == []


def test_caches_and_dependencies_are_not_covered(folder):
    names = ["node_modules/a/index.js", "env/pyvenv.cfg", "env/lib/a.py", "__pycache__/a.pyc"]
    checkpoint = take(folder.write({**dict.fromkeys(names, "x"), "build/make.py": "x"}))
    assert [name for name in [*names, "build/make.py"] if checkpoint.get(name)] == ["build/make.py"]


def test_a_file_that_comes_to_be_covered_has_not_changed(folder):
    take(folder.write({"node_modules/a.js": "patched"}))
    checkpoint = take(folder, at_risk=["node_modules/a.js"])
    assert kept(checkpoint) == {b"patched"} and history.read(checkpoint.project) == []


def test_versions_of_a_large_file_do_not_push_out_a_small_one(folder, monkeypatch):
    monkeypatch.setattr(copies, "MAX_EARLIER", 2500)
    take(folder.write({"notes.md": "mine"}))
    take(folder.write({"notes.md": "gone"}))
    for number in range(9):
        checkpoint = take(folder.write({"dev.db": str(number) * 1000}))
    assert {b"mine", b"gone", b"8" * 1000} <= kept(checkpoint)
    assert sum(map(len, kept(checkpoint))) <= 2500 + 1004


def test_old_changes_and_their_copies_are_pruned(folder, monkeypatch):
    take(folder.write({"notes.md": "old"}))
    take(folder.write({"notes.md": "new"}))
    later = time.time() + (pruning.KEEP_DAYS + 1) * 86400
    monkeypatch.setattr(time, "time", lambda: later)
    checkpoint = take(folder)
    assert kept(checkpoint) == {b"new"} and history.read(checkpoint.project) == []


def test_a_record_equals_its_form_in_json():
    assert records.is_same(None, (0o100644, 5, 1, 2, ""), [0o100644, 5, 1, 3, ""])
    assert not records.is_same(None, (0o100644, 5, 1, 2, "a"), [0o100644, 5, 1, 2, "b"])
