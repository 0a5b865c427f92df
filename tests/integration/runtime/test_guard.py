"""The first layer, and locks."""

import json
import os

import pytest

from support.wired import SILENT, call

POLICY = ".claude/guard.json"
LOCKS = ".claude/test-locks.json"
TEST = "tests/test_total.py"


def test_a_refusal_names_the_path_the_reason_and_the_way_forward(project):
    reason = project.offer("sed -i s/1/2/ data/orders.csv").reason
    assert "data/orders.csv is protected" in reason
    assert "write results elsewhere" in reason


@pytest.mark.parametrize(
    ("tool", "key", "value"),
    [
        ("Edit", "file_path", "{}/data/orders.csv"),
        ("Write", "file_path", "{}/latest.csv"),
        ("Write", "file_path", "{}/src/../data/new/a.csv"),
        ("NotebookEdit", "notebook_path", "{}/data/a.ipynb"),
        ("Monitor", "command", "tail -f log > data/log"),
        ("Bash", "command", "cd / && rm {}/data/orders.csv"),
        ("Bash", "command", "rm -rf {}/.."),
        ("Bash", "command", "cd .. && mv repo elsewhere"),
        ("Bash", "command", "rm -rf .claude"),
        ("Bash", "command", "rm -rf .git/agent-starter"),
        ("Write", "file_path", "{}/.git/agent-starter/watch.json"),
        ("Write", "file_path", "{}/.claude/hooks/agent_kit/bundle.txt"),
        ("Write", "file_path", "{}/.claude/agent-starter.lock"),
        ("Bash", "command", f"echo > {LOCKS}"),
        ("Bash", "command", "echo '{{}}' | python3 .claude/hooks/kit.py hook"),
    ],
)
def test_refused(project, tool, key, value):
    (project / "latest.csv").symlink_to("data/orders.csv")
    assert (
        project.fire("PreToolUse", **call(tool, **{key: value.format(project)})).verdict == "deny"
    )


@pytest.mark.parametrize(
    "command",
    [
        f"echo > {POLICY}",
        "rm .claude/settings.local.json",
        "agent-starter uninstall",
        "python3 .claude/hooks/kit.py restore data",
        "agent-starter restore data",
        "agent-starter loop",
    ],
)
def test_the_person_is_asked_or_where_they_would_not_be_it_is_refused(project, command):
    assert project.offer(command).verdict == "ask"
    assert project.offer(command, permission_mode="bypassPermissions").verdict == "deny"


@pytest.mark.parametrize(
    ("path", "guarded"),
    [
        ("data/a.csv", True),
        ("data/tmp/a.csv", False),
        ("data/a.log", False),
        ("database/a.csv", False),
        ("src/data/a.csv", False),
        ("a/b/c.snap", True),
        ("c.snap", True),
        ("golden/x/expected.json", True),
        ("golden/x/y/expected.json", False),
        ("app/[id]/page.ts", True),
    ],
)
def test_protected_less_allowed(project, path, guarded):
    protected = ["/data", "**/*.snap", "golden/*/expected.json", "app/[id]/"]
    project.policy(protected=protected, allowed=["data/tmp/", "data/*.log"])
    assert bool(project.offer_write(path).verdict) == guarded
    project.write({path: "x", "bad.sh": f"echo y > '{path}'"}).policy(test_scope="off")
    assert (path in project.bash("sh bad.sh").told) == guarded


def test_a_protected_folder_that_is_a_link_is_guarded_where_it_leads(project, scratch):
    store = scratch("store").write({"a.csv": "1"})
    (project.policy(protected=["inputs/"]) / "inputs").symlink_to(store.path)
    assert all(
        project.offer(f"rm {folder}/a.csv").verdict == "deny" for folder in ("inputs", store)
    )


def test_letter_case_counts_only_where_the_disk_ignores_it(project):
    assert project.offer("rm DATA/Orders.csv") == SILENT
    (project / ".CLAUDE").symlink_to(".claude")  # how such a disk looks
    assert project.offer("rm DATA/Orders.csv").verdict == "deny"


def test_past_the_limits_a_command_is_refused_with_them(project):
    assert "40 levels" in project.offer("echo " + "$(" * 50 + ")" * 50).reason


@pytest.fixture
def locked(project):
    project.write({TEST: "def test_total():\n    assert 1\n"}).policy(test_scope="off")
    assert TEST in project.kit("lock", ".", cwd="tests")
    return project.commit()


def test_a_locked_test_changes_only_after_a_persons_unlock(locked):
    assert f"/unlock {TEST}" in locked.offer_write(TEST).reason
    assert locked.offer("rm -r tests").verdict == "deny"
    assert locked.offer_write("tests/test_new.py") == SILENT
    locked.fire("UserPromptSubmit", prompt=f"/unlock {TEST}")  # a scheduled prompt looks like this
    locked.unlock(TEST, agent_id="a1")
    assert "Nothing was unlocked" in locked.unlock().told
    assert locked.offer_write(TEST).verdict == "deny"
    assert f"Unlocked {TEST}" in locked.unlock(f"{TEST} it's the wrong total").told
    assert locked.offer_write(TEST) == SILENT


def test_verify_needs_no_client_and_locking_again_launders_nothing(locked):
    locked.write({TEST: locked.read(TEST).replace("\n", "\r\n")}).kit("verify")
    assert f"{TEST} is locked, but changed" in locked.append(TEST, "#").kit("verify", status=1)
    assert "changed while locked" in locked.kit("lock", TEST, status=1)
    os.remove(locked / TEST)
    assert "missing" in locked.kit("verify", status=1)
    assert "conflict markers" in locked.write({LOCKS: "<<<<<<< HEAD\n"}).kit("verify", status=1)
    assert locked.offer_write(TEST).verdict == "deny"


def test_the_agent_may_lock_without_alarming_the_watch(locked):
    assert (
        locked.write({"test_b.py": ""}).bash("python3 .claude/hooks/kit.py lock test_b.py")
        == SILENT
    )
    assert locked.offer_write("test_b.py").verdict == "deny"
    assert "no file at" in locked.kit("lock", "nope", status=1)
    assert "outside the project" in locked.kit("lock", "..", status=1)


def test_explain_shows_and_runs_nothing(project):
    shown = project.kit("explain", "touch a; for f in data/*; do rm $f; done")
    assert shown.startswith("writes   a\nwrites   data/orders.csv\ndeny")
    assert not (project / "a").exists()
    assert "only reads" in project.kit("explain", "grep -r 'rm data' .")


def test_the_refusal_log_is_bounded_and_holds_no_command(project):
    rows = [
        {"at": "", "call": str(n), "verdict": "deny", "path": "old", "entry": ""}
        for n in range(500)
    ]
    project.write({".git/agent-starter/refusals.json": json.dumps({"refusals": rows})})
    use = call("Bash", command="echo s3cret > data/x")
    assert project.fire("PreToolUse", **use) == project.fire("PreToolUse", **use)
    lines = project.kit("refusals").splitlines()
    assert len(lines) == 200
    assert [line.split()[-1] for line in lines[-2:]] == ["old", "data/x"]
    assert "s3cret" not in project.read(".git/agent-starter/refusals.json")


def test_settings_that_would_turn_the_guard_off_do_not_load(project):
    def change(name, text):
        return (
            project.write({name: text}).fire("ConfigChange", file_path=str(project / name)).verdict
        )

    local = ".claude/settings.local.json"
    assert change(local, '{"permissions": {}}') == ""
    assert change(local, '{"disableAllHooks": true}') == "block"
    without = project.read(".claude/settings.json").replace("PreToolUse", "Nothing")
    assert change(".claude/settings.json", without) == "block"


@pytest.mark.parametrize(
    ("typed", "left"),
    [
        (f"{TEST} because the tests are wrong .", ["tests/b c.py"]),
        ("all right, go on", ["tests/b c.py", TEST]),
        ("tests/b c.py", [TEST]),
        (f"'tests/b c.py' and {TEST}", []),
        ("tests they are wrong", []),
        ("all", []),
    ],
)
def test_the_words_of_a_reason_unlock_nothing(locked, typed, left):
    locked.write({"tests/b c.py": ""}).kit("lock", "tests")
    locked.unlock(typed)
    assert list(locked.json(LOCKS)["files"]) == left


def test_a_scripts_edit_to_the_locks_fails_verify_and_no_other_unlock_accepts_it(locked):
    edited = json.dumps({"format": 1, "files": {"README.md": "0"}})
    locked.write({"../bad.sh": f"echo '{edited}' > {LOCKS}"}).bash("sh ../bad.sh")
    assert "Nothing was unlocked" in locked.unlock("README.md").told
    assert locked.offer_write(TEST).verdict == "deny"
    locked.write({"../bad.sh": f"rm {LOCKS}"}).bash("sh ../bad.sh")
    assert f"A command changed {LOCKS}" in locked.kit("verify", status=1)
    locked.kit("restore")
    assert "Locked files: 1" in locked.kit("verify")
