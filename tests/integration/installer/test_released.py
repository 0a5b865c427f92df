"""From the released layout, with its loose modules and packs, to the bundle."""

import os
import shutil

import pytest

from support.plugged import Plugged
from support.released import run_released
from support.wired import BUNDLE

RUNTIME = ".claude/hooks/agent_kit"
LOCK = ".claude/agent-starter.lock"
ENTRY = ".claude/hooks/kit.py"
MODULE = f"{RUNTIME}/guard/paths.py"
PACK = ".claude/kit/packs/commands.json"


def is_guarded(project):
    """Tell whether a protected path and a pack's rule both hold, with no fault reported."""
    replies = [project.offer_write("data/x"), project.offer("git push --force origin main")]
    is_refused = replies[0].verdict == "deny" and replies[1].verdict in ("deny", "ask")
    return is_refused and not any("agent-starter doctor" in str(reply) for reply in replies)


def kit_files(project):
    """Return the tree without what the bundle's loader and python.sh keep."""
    cache = f"{RUNTIME}/__pycache__"
    tree = project.tree()
    return {path: tree[path] for path in tree if not path.startswith(cache) or ".pyc" in path}


@pytest.fixture(params=["shared", "local", "plugin"])
def installs(request, repo, scratch, released):
    """The folder that holds a released kit, and a project that it has guarded."""
    if request.param == "plugin":
        folder = scratch("plugin")
        run_released(released, folder, "plugin", ".")
        project = Plugged(repo, folder)
    else:
        run_released(released, repo, "init", *["--local"] * (request.param == "local"))
        folder = project = repo.commit()
    assert is_guarded(project) and list(folder.path.glob(f"{RUNTIME}/guard/__pycache__/*.pyc"))
    return folder, project


def test_update_leaves_nothing_of_the_old_layout(installs, scratch):
    folder, project = installs
    is_local = folder.json(LOCK)["local"]
    report = folder.cli("update")
    assert len(report.splitlines()) < 20
    assert ".claude/kit/ board.css, lenses, packs, stacks.json: now built into" in report
    fresh = scratch("fresh")
    fresh.cli("init" if folder is project else "plugin", ".")
    for top in (".claude/hooks", ".claude/kit"):
        left, expected = ({p for p in kit_files(f) if p.startswith(top)} for f in (folder, fresh))
        assert left == expected
    assert is_guarded(project)
    assert not is_local or folder.git("status", "--porcelain") == ""
    assert folder.cli("update", "--check").startswith("Up to date")


def test_a_kill_never_opens_the_guard_and_a_rerun_finishes(installs):
    folder, project = installs
    folder.append(".claude/kit/lenses/plan.md", "Mine.\n")
    start = shutil.copytree(folder.path, folder.path.with_name("start"))
    folder.cli("update")
    expected = kit_files(folder)
    # The first writes make the switch. Most of the rest remove one module or cache like the next,
    # so a sample stands for them. Set EVERY_KILL=1 to try each one.
    numbers = [2, 3, 70, 150, 165]
    if os.environ.get("EVERY_KILL"):
        numbers = range(1, 400)
    for number in numbers:
        shutil.rmtree(folder.path)
        shutil.copytree(start, folder.path)
        if not folder.is_killed_before_write(number, "update"):
            assert number > 160
            break
        assert is_guarded(project), f"killed before write {number}"
        folder.cli("update")
        assert kit_files(folder) == expected, f"killed before write {number}"


def test_an_edited_module_is_a_conflict_that_leaves_a_working_kit(installs):
    folder, project = installs
    pristine = folder.read(MODULE)
    assert folder.append(MODULE, "# mine\n").actions("update", status=1)[MODULE] == "conflict"
    assert is_guarded(project) and not (folder / BUNDLE).exists()
    folder.cli("update", "--keep", MODULE)
    assert folder.cli("update", "--check").startswith("Up to date")
    assert is_guarded(project) and (folder / PACK).exists()

    actions = folder.write({MODULE: pristine}).actions("update")
    assert (actions[MODULE], actions[PACK], actions[BUNDLE]) == ("removed", "removed", "created")
    assert is_guarded(project)


def test_take_saves_an_edited_module(on_released):
    report = on_released.append(MODULE, "# mine\n").cli("update", "--take", MODULE)
    backup = report.partition("saved as ")[2].split()[0]
    assert on_released.read(backup).endswith("# mine\n") and not (on_released / MODULE).exists()


@pytest.mark.parametrize("command", ["update", "uninstall"])
def test_the_caches_that_a_pull_leaves_go_too(project, command):
    stale = [f"{RUNTIME}/{name}.cpython-39.pyc" for name in ("__pycache__/a", "b/__pycache__/c")]
    project.write(dict.fromkeys(stale, "")).cli(command)
    assert not (project / stale[0]).exists() and not (project / RUNTIME / "b").exists()
    assert (project / ".claude").exists() == (command == "update")


def test_a_fork_of_the_released_layout_still_works(repo, scratch, released):
    fork = scratch("fork")
    shutil.copytree(released, fork.path, dirs_exist_ok=True)
    repo.write({"go.mod": ""}).cli("init", "--template", fork.commit(), "--agent", "codex")
    assert repo.json(".claude/guard.json")["test_command"] == "go test ./..."
    assert is_guarded(repo) and "guard in Codex: a sample write" in repo.cli("doctor")
    plugin = scratch("plugin")
    plugin.cli("plugin", ".", "--template", fork)

    fork.append(f"template/{MODULE}", "# new\n").append(f"template/{PACK}", "\n").commit()
    for folder in (repo, plugin):
        actions = folder.actions("update")
        assert (actions[MODULE], actions[PACK]) == ("updated", "updated")
    assert is_guarded(repo) and is_guarded(Plugged(scratch("shop"), plugin))


def test_the_released_installer_can_bring_the_new_template(on_released, released, fork):
    run_released(released, on_released, "update", "--template", f"file://{fork}")
    assert (on_released / BUNDLE).exists() and not (on_released / MODULE).exists()
    assert is_guarded(on_released)
    on_released.cli("doctor")
    on_released.cli("update", "--check")


def test_the_released_installer_reads_a_new_lock(forked, released):
    assert {"build", "builtins"} <= forked.json(LOCK).keys()
    assert run_released(released, forked, "update").startswith("Up to date")


def test_a_held_back_runtime_that_lost_its_packs_is_named(on_released, released, fork):
    shop = on_released.append(MODULE, "# mine\n")
    run_released(released, shop, "update", "--template", fork, status=1)
    for command in (["update", "--keep", MODULE], ["update"], ["init"], ["doctor"]):
        report = shop.cli(*command, status=1)
        assert "an update has removed them" in report and f"--take {ENTRY}" in report
        assert "Up to date" not in report and "verify passes" not in report
    shop.git("checkout", "HEAD", "--", ".claude/kit")
    assert shop.cli("update").startswith("Up to date")
    shop.cli("update", "--take", ENTRY)
    assert shop.offer("git push --force").verdict == "deny"


def test_with_no_lock_it_stays_until_take_backs_it_up(on_released):
    shop = on_released.append(MODULE, "# mine\n").append(PACK, "\n")
    (shop / LOCK).unlink()
    for command in ("init", "update", "doctor"):
        report = shop.cli(command, status=1)
        assert "no lock records it" in report and f"--take {ENTRY}" in report
        assert "guard is off" not in report and "unedited" not in report
    assert is_guarded(shop) and shop.actions("uninstall", "--dry-run")[ENTRY] == "kept"

    report = shop.cli("update", "--take", ENTRY).splitlines()
    # python.ps1 has changed since the release, which earns it one line for its backup.
    assert sum("python.ps1" in line for line in report) == 1
    assert len([line for line in report if "python.ps1" not in line]) < 20
    assert is_guarded(shop) and not list(shop.path.glob(f"{RUNTIME}/**/*.py"))
    # With no lock, a pack that differs from today's built-in may be the user's.
    packs = [file.name for file in shop.path.glob(".claude/kit/packs/*")]
    assert (shop / PACK).exists() and "docker.json" not in packs
    (backup,) = shop.path.glob(".claude/agent-starter.local/backups/*guard--paths.py*")
    assert backup.read_text().endswith("# mine\n")
    shop.cli("doctor")
