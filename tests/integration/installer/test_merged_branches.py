"""Two branches each updated the kit, and git has merged them."""

import json
import re
import shutil

import pytest

from agent_starter import bundle
from support.released import run_released
from support.wired import BUNDLE

pytestmark = pytest.mark.slow

LOCK = ".claude/agent-starter.lock"
ENTRY = ".claude/hooks/kit.py"
POLICY = ".claude/guard.json"
SETTINGS = ".claude/settings.json"
PAGE = ".claude/kit/CARD.md"
RUNBOOK = ".claude/kit/RUNBOOK.md"
MARKERS = "<<<<<<< a\n=======\n>>>>>>> b\n"


def release(fork, tag):
    """Change the same lines of the runtime, a page and both JSON files in every version."""
    files = bundle.unpack((fork / "template" / BUNDLE).read_bytes())
    fork.write({f"template/{BUNDLE}": bundle.pack({**files, "agent_kit/v.py": tag.encode()})})
    fork.append(f"template/{ENTRY}", f"# {tag}\n").append(f"template/{PAGE}", f"\n{tag}\n")
    for name, key in ((f"{POLICY}.jinja", "context_wrap_tokens"), (SETTINGS, "timeout")):
        text = fork.read(f"template/{name}")
        changed = re.sub(rf'"{key}": \d+', f'"{key}": 40000{tag[1]}', text, count=1)
        fork.write({f"template/{name}": changed})
    fork.commit(tag)


def on_branch(project, name, *commands, edit=None):
    project.git("checkout", "-qb", name, "main")
    for command in commands:
        project.cli(*command)
    if edit:
        edit()
    project.commit()


def join(project, how="merge", style="merge"):
    """Join branch a to the current one, which must conflict in the lock."""
    done = project.run("git", "-c", f"merge.conflictStyle={style}", how, "a")
    assert done.returncode == 1 and "<<<<<<< " in project.read(LOCK), done.stdout + done.stderr
    return project


def marked_files(project):
    found = project.run("git", "grep", "-l", "--untracked", "-E", "^(<<<<<<<|>>>>>>>) ").stdout
    return sorted(set(found.splitlines()))


def heal(project):
    """Update, stage as the report says, and see a kit with nothing left to do."""
    project.cli("update", "--check", status=1)
    report = project.cli("update")
    assert report.startswith("Updated") and marked_files(project) == []
    command = re.search(r"still need git add\. Run: (.*)", report)[1]
    assert project.run("sh", "-c", command).returncode == 0
    assert project.git("ls-files", "--unmerged") == "" and project.git("diff", "--stat") == ""
    assert project.offer_write("data/x").verdict == "deny"
    assert project.cli("update", "--check").startswith("Up to date")
    return report


@pytest.fixture
def versions(forked, fork):
    release(fork, "v2")
    release(fork, "v3")
    return forked.commit()


@pytest.fixture
def merged(versions):
    on_branch(versions, "a", ["update", "--ref", "v2"])
    on_branch(versions, "b", ["update", "--ref", "v3"])
    return join(versions)


@pytest.mark.parametrize(
    ("how", "style", "is_crlf", "is_committed", "first", "second"),
    [
        ("merge", "merge", False, False, "v2", "v3"),
        ("merge", "diff3", True, False, "v3", "v2"),
        ("merge", "zdiff3", False, True, "v3", "v2"),
        ("rebase", "merge", True, True, "v2", "v3"),
        ("rebase", "diff3", False, True, "v3", "v2"),
        ("rebase", "zdiff3", True, False, "v2", "v3"),
    ],
)
def test_update_heals_it(versions, fork, how, style, is_crlf, is_committed, first, second):
    shop = versions
    if is_crlf:
        shop.git("config", "core.autocrlf", "true")
        shop.git("rm", "-rq", ".")
        shop.git("reset", "-q", "--hard")
    on_branch(shop, "a", ["update", "--ref", first], edit=lambda: shop.replace(PAGE, "#", "Mine #"))
    on_branch(shop, "b", ["update", "--ref", second])
    shop.write({".git/info/attributes": "kit.py merge\n"})  # as on a branch without ours
    assert marked_files(join(shop, how, style)) == [LOCK, POLICY, ENTRY, PAGE, SETTINGS]
    if is_committed:
        shop.commit()

    heal(shop)
    for name in (ENTRY, BUNDLE, SETTINGS, PAGE):
        expected = fork.read(f"template/{name}")
        if name == PAGE:
            expected = expected.replace("#", "Mine #", 1)
        assert shop.read(name) == expected.replace("\n", "\r\n" if is_crlf else "\n")
    assert shop.json(POLICY)["context_wrap_tokens"] == 400003
    assert shop.json(LOCK)["source"]["tag"] == "v3" and ("\r\n" in shop.read(LOCK)) == is_crlf
    (backup,) = shop.path.glob(".claude/agent-starter.local/backups/*kit.py*")
    assert "<<<<<<< " in backup.read_text()


def test_a_template_that_has_moved_on_again(versions, fork):
    for tag in ("v4", "v5"):
        release(fork.replace(f"template/{RUNBOOK}", "#", f"{tag} #"), tag)
        if tag == "v4":
            on_branch(versions, "a", ["update", "--ref", "v2"])
            on_branch(versions, "b", ["update"])
    heal(join(versions))
    for name in (PAGE, RUNBOOK, BUNDLE):
        assert versions.read(name) == fork.read(f"template/{name}")


@pytest.mark.parametrize("style", ["merge", "zdiff3"])
@pytest.mark.parametrize("how", ["merge", "rebase"])
def test_one_side_on_the_released_kit(on_released, released, scratch, how, style):
    shop = on_released
    older = scratch("older")
    shutil.copytree(released, older.path, dirs_exist_ok=True)
    changed = [f".claude/hooks/agent_kit/{name}.py" for name in ("__init__", "flow/board", "store")]
    changed += [".claude/kit/packs/web.json", ".claude/kit/board.css"]
    for name in changed:
        older.append(f"template/{name}", "\n")
    older.replace(f"template/{ENTRY}", "Starts the kit", "Runs the kit")
    on_branch(shop, "b", ["update"])
    shop.git("checkout", "-qb", "a", "main")
    run_released(released, shop, "update", "--template", older)
    run_released(released, shop, "init", "--protect", "data/", "--protect", "golden/")
    shop.commit().git("checkout", "-q", "b")
    join(shop, how, style)
    if how == "rebase":
        shop.commit()

    heal(shop)
    assert [name for name in changed if (shop / name).exists()] == []
    assert shop.offer_write("golden/x").verdict == "deny"
    assert shop.json(LOCK)["answers"]["protected"] == ["data/", "golden/"]


def test_a_downgrade_from_either_side_is_refused(merged):
    before = merged.tree()
    assert "the kit here is v3" in merged.cli("update", "--ref", "v2", status=1)
    assert merged.tree() == before


def test_every_other_command_names_update(merged):
    before = merged.tree()
    for command in (["doctor"], ["init"], ["diff"], ["uninstall"], ["plugin", "."]):
        assert "conflict markers. Run agent-starter update" in merged.cli(*command, status=1)
    assert merged.tree() == before


def test_doctor_names_markers_beside_a_clean_lock(merged):
    merged.git("checkout", "--ours", LOCK)
    merged.append(ENTRY, MARKERS)
    checks = json.loads(merged.cli("doctor", "--json", status=1))["checks"]
    marked = [check for check in checks if check["detail"].endswith("has conflict markers")]
    assert {check["remedy"] for check in marked} == {"Run: agent-starter update"}
    assert {ENTRY, PAGE, POLICY} <= {check["detail"].split()[0] for check in marked}
    assert f"{ENTRY} has conflict markers" in merged.cli("init", status=1)


def test_a_kill_while_healing_is_finished_by_a_rerun(merged):
    start = shutil.copytree(merged.path, merged.path.with_name("start"))
    merged.cli("update")
    expected = merged.tree()
    for number in range(1, 100):
        shutil.rmtree(merged.path)
        shutil.copytree(start, merged.path)
        if not merged.is_killed_before_write(number, "update"):
            break
        merged.cli("update")
        assert merged.tree() == expected, f"killed before write {number}"
    assert number > 6


def test_both_sides_answers_and_states_are_kept(forked, fork):
    own = ".claude/kit/NEW.md"
    release(fork.write({f"template/{own}": "The kit's.\n"}), "v2")
    release(fork, "v3")
    forked.commit().write({own: "Mine.\n"})
    first = ["init", "--ref", "v2", "--test-command", "make check", "--agent", "other"]
    on_branch(forked, "a", ["update", "--ref", "v2"], first)
    forked.git("checkout", "-q", "main")
    forked.write({own: "Mine.\n"})
    second = ["init", "--protect", "data/", "--protect", "golden/", "--agent", "codex"]
    on_branch(forked, "b", ["update"], second)

    heal(join(forked))
    lock, policy = forked.json(LOCK), forked.json(POLICY)
    for values in (lock["answers"], policy):
        assert (values["test_command"], values["protected"]) == ("make check", ["data/", "golden/"])
    assert sorted(lock["answers"]["agents"]) == ["codex", "other"]
    assert lock["files"][own]["state"] == "theirs" and forked.read(own) == "Mine.\n"


@pytest.mark.parametrize("way_on", ["by hand", "take"])
def test_markers_between_two_peoples_edits_stay_and_are_named(versions, way_on):
    shop = versions
    for name, ref in (("a", "v2"), ("b", "v3")):
        shop.git("checkout", "-qb", name, "main")
        shop.cli("update", "--ref", ref)
        shop.replace(PAGE, "#", f"By {name} #").commit()
    before = join(shop).read(PAGE)
    for arguments in ([], ["--check"], ["--keep", PAGE]):
        report = shop.cli("update", *arguments, status=1)
        assert f"{PAGE} still has conflict markers" in report and "Up to date" not in report
    assert shop.read(PAGE) == before and marked_files(shop) == [PAGE]
    if way_on == "take":
        report = shop.cli("update", "--take", PAGE)
        assert shop.read(report.partition("saved as ")[2].split()[0]) == before
    else:
        shop.git("checkout", "--ours", PAGE)
    assert shop.cli("update").startswith("Up to date")


def test_a_bundle_that_git_merged_by_line_is_replaced(versions):
    versions.write({".git/info/attributes": "bundle.txt merge\n"})
    on_branch(versions, "a", ["update", "--ref", "v2"])
    on_branch(versions, "b", ["update"])
    assert BUNDLE in marked_files(join(versions))
    heal(versions)


def test_a_bundle_of_another_build_is_replaced_with_a_backup(project):
    pristine = project.read(BUNDLE)
    other = bundle.pack({**bundle.unpack(pristine.encode()), "agent_kit/v.py": b""})
    assert "is from another build" in project.write({BUNDLE: other}).cli("doctor", status=1)
    project.cli("update", "--check", status=1)
    backup = project.cli("update").partition("saved as ")[2].split()[0]
    assert (project.read(BUNDLE), project.read(backup)) == (pristine, other.decode())


@pytest.mark.parametrize("is_edited", [False, True])
def test_a_missing_runtime_file_is_never_up_to_date(project, is_edited):
    (project / BUNDLE).unlink()
    if is_edited:
        project.append(ENTRY, "# mine\n")
    assert project.cli("update", "--check", status=1).startswith("An update is waiting")
    report = project.cli("update", status=int(is_edited))
    assert "Up to date" not in report and (f"{BUNDLE} is missing" in report) == is_edited


def test_a_template_whose_runtime_has_markers_is_refused(forked, fork):
    fork.append(f"template/{ENTRY}", "<<<<<<< a\n=======\n>>>>>>> b\n").commit()
    assert "has conflict markers" in forked.cli("update", status=1)


def test_markers_that_a_template_shows_on_purpose_are_no_conflict(forked, fork):
    fork.append(f"template/{PAGE}", "<<<<<<< a\n1\n=======\n2\n>>>>>>> b\n").commit()
    forked.cli("update")
    assert forked.replace(PAGE, "#", "Mine #").cli("update").startswith("Up to date")
    forked.cli("doctor")


def test_a_merge_leaves_the_runtime_whole_and_guarding(forked, fork):
    scripts = [ENTRY, *(f".claude/hooks/agent_kit/python.{suffix}" for suffix in ("sh", "ps1"))]
    forked.commit()
    for name, tag in (("a", "v2"), ("b", "v3")):
        for script in scripts:
            fork.append(f"template/{script}", f"# {tag}\n")
        fork.commit(tag)
        on_branch(forked, name, ["update"])
    assert marked_files(join(forked)) == [LOCK]
    assert forked.offer_write("data/x").verdict == "deny"
    heal(forked)
    assert all(forked.read(script) == fork.read(f"template/{script}") for script in scripts)


def test_the_git_add_leaves_the_users_conflicts_unresolved(versions):
    conflicts = [".claude/commands/mine.md", ".claude/hooks/agent_kit/mine.txt", RUNBOOK]
    for name, ref in (("a", "v2"), ("b", "v3")):
        on_branch(versions, name, ["update", "--ref", ref])
        versions.write(dict.fromkeys(conflicts, name)).commit()
    report = join(versions).cli("update", status=1)
    command = re.search(r"still need git add\. Run: (.*)", report)[1]
    assert versions.run("sh", "-c", command).returncode == 0
    assert versions.git("diff", "--name-only", "--diff-filter=U").splitlines() == conflicts


@pytest.mark.parametrize("is_local", [True, False], ids=["local", "no git"])
def test_git_add_is_not_advised_for_a_kit_outside_git(repo, is_local):
    if is_local:
        repo.cli("init", "--local")
    else:
        shutil.rmtree(repo / ".git")
        repo.write({"app.py": "print(1)\n"})  # a folder with no code would be given a repository
        repo.cli("init")
    report = repo.append(ENTRY, MARKERS).cli("update")
    assert "it had conflict markers" in report and "need git add" not in report


@pytest.mark.parametrize("flags", [[], ["--local"]])
def test_markers_in_the_local_settings_are_left_to_a_person(repo, flags):
    repo.cli("init", *flags)
    repo.append(".claude/settings.local.json", MARKERS)
    for command in ("doctor", "update", "init"):
        report = repo.cli(command, status=1)
        assert "Resolve them by hand" in report and "agent-starter update" not in report
