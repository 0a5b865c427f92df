"""A user's copy of a built-in file wins, and a later change to the built-in is pointed out."""

import json

import pytest

from agent_starter import bundle
from support.released import run_released
from support.wired import BUNDLE

pytestmark = pytest.mark.slow

NAME = "lenses/plan.md"
COPY = f".claude/kit/{NAME}"
LOCK = ".claude/agent-starter.lock"


def change_builtin(fork, name=NAME):
    files = bundle.unpack((fork / "template" / BUNDLE).read_bytes())
    path = f"agent_kit/builtin/{name}"
    files[path] = files.get(path, b"") + b"New.\n"
    fork.write({f"template/{BUNDLE}": bundle.pack(files)}).commit()


def is_named(project, *arguments):
    """Tell whether update names the copy, once doctor is seen to agree."""
    notes = json.loads(project.cli("update", "--json", *arguments))["notes"]
    named = [note for note in notes if note.startswith(COPY)]
    checks = json.loads(project.cli("doctor", "--json"))["checks"]
    rows = [check for check in checks if check["name"] == "built-in"]
    assert [f"{row['detail']}. {row['remedy']}" for row in rows] == named
    for way_on in (f"agent-starter builtin {NAME}", f"--keep {COPY}", f"--take {COPY}"):
        assert all(way_on in note for note in named)
    return bool(named)


def test_it_is_named_from_a_change_until_keep(forked, fork):
    assert not is_named(forked.write({COPY: "Mine.\n"}))
    change_builtin(fork)
    assert is_named(forked) and is_named(forked)
    assert "+Mine." in forked.cli("diff", "--mine")
    assert not is_named(forked, "--keep", COPY) and not is_named(forked)
    change_builtin(fork)
    assert is_named(forked) and forked.read(COPY) == "Mine.\n"
    assert forked.actions("uninstall")[COPY] == "kept" and forked.read(COPY) == "Mine.\n"


def test_take_backs_it_up_and_removes_it(forked, fork):
    change_builtin(fork)
    report = forked.write({COPY: "Mine.\n"}).cli("update", "--take", COPY)
    assert forked.read(report.partition("saved as ")[2].split()[0]) == "Mine.\n"
    assert not (forked / ".claude/kit/lenses").exists() and not is_named(forked, "--take", COPY)


def test_a_copy_equal_to_the_builtin_is_not_named(forked, fork):
    forked.write({COPY: forked.cli("builtin", NAME) + "New.\r\n"})
    change_builtin(fork)
    assert not is_named(forked) and (forked / COPY).exists()


@pytest.mark.parametrize("has_changed", [False, True])
def test_an_edited_copy_from_the_released_kit_stays(on_released, fork, has_changed):
    if has_changed:
        change_builtin(fork)
    report = on_released.append(COPY, "Mine.\n").cli("update", "--template", fork)
    assert f"kept      {COPY}: you edited it, so it is used instead of the built-in" in report
    assert "no longer has it" not in report and on_released.read(COPY).endswith("Mine.\n")
    assert (COPY + " is used" in report) == is_named(on_released) == has_changed


def test_a_guests_copy_stays_out_of_git(repo, released):
    run_released(released, repo, "init", "--local")
    repo.append(COPY, "Mine.\n").cli("update")
    assert repo.git("status", "--porcelain") == ""


def test_with_no_base_in_the_lock_the_bundle_on_disk_is_the_base(forked, fork):
    lock = forked.json(LOCK)
    del lock["builtins"]  # as the released installer writes it
    forked.write({LOCK: json.dumps(lock), COPY: "Mine.\n", ".claude/kit/board.css": "mine"})
    change_builtin(fork)
    assert "board.css" not in forked.cli("update") and is_named(forked)


def test_a_kill_after_the_bundle_does_not_lose_the_notice(forked, fork):
    change_builtin(fork)
    assert forked.write({COPY: "Mine.\n"}).is_killed_before_write(2, "update")
    assert forked.cli("builtin", NAME).endswith("New.\n") and is_named(forked)


def test_a_file_that_hides_a_new_builtin_is_named(forked, fork):
    forked.write({".claude/kit/lenses/speed.md": "Mine.\n"})
    change_builtin(fork, "lenses/speed.md")
    assert "agent-starter builtin lenses/speed.md" in forked.cli("update")


def test_a_file_that_a_fork_ships_is_the_forks_to_keep_current(forked, fork):
    change_builtin(fork.write({f"template/{COPY}": "The team's.\n"}))
    assert not is_named(forked) and not is_named(forked) and forked.read(COPY) == "The team's.\n"


def test_a_copy_in_a_plugin_renews_its_version(scratch):
    plugin = scratch("plugin")
    plugin.cli("plugin", ".")
    actions = plugin.write({COPY: "Mine.\n"}).actions("update")
    assert actions[".claude-plugin/plugin.json"] == "updated"


def test_init_detects_with_the_projects_own_table(repo):
    row = {"stack": "Ours", "test": "just test", "when": {"README.md": ""}}
    repo.write({".claude/kit/stacks.json": json.dumps([row])})
    assert "stacks.json" not in repo.cli("init")
    assert repo.json(".claude/guard.json")["test_command"] == "just test"
