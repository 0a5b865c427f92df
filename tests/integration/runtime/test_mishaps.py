"""Files as people save them, kills, crowds, a full disk and damaged state."""

import json
import marshal
import shutil
from concurrent.futures import ThreadPoolExecutor
from itertools import count

import pytest

from support import refunds
from support.wired import call

STATE = ".git/agent-starter"
POLICY, LOCKS, INPUT = ".claude/guard.json", ".claude/test-locks.json", "data/orders.csv"
KIT = ".claude/hooks/kit.py"
SPOIL = {"spoil.sh": f"echo bad > {INPUT}"}
# Runs the kit, and dies outright just before the Nth rename onto a path that ends as given.
DYING = """
import os, runpy, sys
left, ending, sys.argv = int(sys.argv[1]), sys.argv[2], sys.argv[3:]
def audit(event, args):
    global left
    if event == "os.rename" and args[1].endswith(ending) and not (left := left - 1):
        os.kill(os.getpid(), 9)
sys.addaudithook(audit)
runpy.run_path(sys.argv[0], run_name="__main__")
"""


def killed(project, number, *args, at=""):
    return project.run("python3", "-c", DYING, number, at, KIT, *args).returncode == -9


def drafts(project):
    return [name for name in project.tree() if "tmp" in name]


def retyped(value, depth):
    """The same keys, with everything at `depth` of another type."""
    if not depth:
        return 7 if isinstance(value, (str, list, dict)) else "x"
    if isinstance(value, dict):
        return {key: v if key == "format" else retyped(v, depth - 1) for key, v in value.items()}
    return [retyped(item, depth - 1) for item in value] if isinstance(value, list) else value


def damage(project, name, depth):
    name = f"{STATE}/{name}.json"
    project.write({name: json.dumps(retyped(project.json(name), depth) if depth else {"a": 1})})


@pytest.fixture
def spoilt(project):
    """A command has changed an input."""
    project.policy(test_scope="off").write(SPOIL).bash("sh spoil.sh")
    return project


@pytest.mark.parametrize(
    ("name", "data", "cause"),
    [
        (POLICY, b'{"protected": ["data/"], "protected": ["raw/"]}', '"protected" is given twice'),
        (POLICY, b'{"protected": ["donn\xe9es/"]}', "not saved as UTF-8"),
        (POLICY, b'{"protected": ["data\\raw\\"]}', "single backslash"),
        (LOCKS, b'{"format": 1, "Files": {"README.md": "0"}}', '"files" must map'),
    ],
)
def test_a_file_that_would_be_misread_is_named(project, name, data, cause):
    project.write({f"{STATE}/good-guard.json": '{"protected": 7}'})
    reply = project.write({name: data}).offer_write("data/x")
    assert reply.verdict == "deny" and cause in reply.shown


def test_a_plan_that_cannot_be_read_says_how_to_save_it(walked):
    day = walked("plan")
    for data in (refunds.PLAN.encode("utf-16"), refunds.PLAN.replace("\n", "\r")):
        assert "save the file as UTF-8" in day.write({"PLAN.md": data}).fails()


def test_a_restore_that_is_killed_anywhere_can_be_run_again(spoilt):
    for number in count(1):
        was_killed = killed(spoilt, number, "restore")
        spoilt.kit("restore")
        assert spoilt.read(INPUT) == "id\n1\n" and not drafts(spoilt)
        if not was_killed:
            break
        spoilt.bash("sh spoil.sh")
    assert number > 3


@pytest.mark.parametrize("at", ["test-locks.json", "watch.json", "checkpoint"])
def test_a_killed_lock_costs_no_test(project, at):
    project.write({"tests/a.txt": "a"}).fire("PreToolUse", **call("Bash", command="./lock"))
    assert killed(project, 1, "lock", "tests", at=at)
    project.kit("restore")
    project.kit("lock", "tests")
    assert "Locked files: 1" in project.kit("verify") and not drafts(project)


def test_a_check_that_is_killed_as_it_ticks_the_plan_can_be_run_again(walked):
    day = walked("build").at_minute(65)
    day.review()
    assert killed(day.commit(), 1, "check", at="PLAN.md")
    day.kit("check")
    assert "[x] 1." in day.read("PLAN.md") and not drafts(day)


def test_a_session_that_starts_during_a_command_keeps_the_first_copy(project):
    use = call("Bash", command="./rewrite")
    project.fire("PreToolUse", **use)
    for text in ("", "half"):
        project.write({INPUT: text}).fire("SessionStart", source="startup", session_id="s2")
    assert INPUT in project.write({INPUT: "whole"}).fire("PostToolUse", **use).told
    project.kit("restore")
    assert project.read(INPUT) == "id\n1\n"


def test_twenty_at_once_lose_nothing(project):
    project.write({f"tests/{number}.txt": "x" for number in range(20)})
    jobs = (
        lambda n: project.fire("SessionStart", source="startup", session_id=f"s{n}").shown,
        lambda n: project.fire("UserPromptSubmit", session_id=f"s{n}").shown,
        lambda n: project.offer_write(f"data/{n}").shown,
        lambda n: project.kit("lock", f"tests/{n}.txt"),
    )
    with ThreadPoolExecutor(20) as pool:
        assert "failed" not in "".join(pool.map(lambda n: jobs[n % 4](n), range(20)))
    assert project.kit("refusals").count("data/") == len(project.json(LOCKS)["files"]) == 5


def test_a_full_disk_is_named_and_the_guard_still_refuses(spoilt):
    def full(*args, feed=""):
        limited = ("sh", "-c", 'ulimit -f 0; exec python3 -B "$@"', "sh", KIT)
        done = spoilt.run(*limited, *args, feed=feed)
        return done.stdout + done.stderr

    said = full("hook", feed=spoilt.payload("PreToolUse", **call("Bash", command=f"rm {INPUT}")))
    assert '"deny"' in said and "disk is full" in said and "doctor" not in said
    assert "disk is full" in full("lock", "README.md")
    assert "restored" not in full("restore") and spoilt.read(INPUT) == "bad\n"
    spoilt.kit("restore")
    assert spoilt.read(INPUT) == "id\n1\n" and not drafts(spoilt)


def test_a_folder_in_a_state_files_place_is_named(project):
    reply = project.write({f"{STATE}/refusals.json/x": ""}).offer_write("data/x")
    assert reply.verdict == "deny" and "refusals.json. Move it away" in reply.shown


@pytest.mark.parametrize("depth", [0, 1, 2])
def test_a_day_outlives_state_of_the_wrong_shape(walked, depth):
    day = walked("build")
    day.edit({"money.py": refunds.STUBS["money.py"] + "\n"})
    day.type("/critique")
    for name in ("flow", "flow-asked", "tests", "edits", "critique"):
        damage(day, name, depth)
    day.write({next((day / STATE).glob("log-*")): '3\n["a", 1]'})
    assert day.status()["phase"] == "build"
    said = day.fire("SubagentStart", agent_type="reviewer", agent_id="a") + day.stop()
    said += day.edit(refunds.MONEY) + day.type("/step abandon")
    assert "failed (" not in said.shown and "abandoned" in said.shown
    damage(day, "flow-last-day", depth)
    assert "The clock is running" in day.type("/step demo 15:00 more").shown


def test_a_day_whose_backup_is_damaged_too_is_said_to_have_ended(walked):
    day = walked("plan").write({f"{STATE}/flow.json": "", f"{STATE}/flow-backup.json": ""})
    assert "both damaged" in day.stop().shown and not day.stop().shown


def test_earlier_copies_outlive_the_watchs_record(spoilt):
    spoilt.write({f"{STATE}/watch.json": "{"})
    assert "undo --list" in spoilt.fire("SessionStart", source="startup").shown
    spoilt.kit("undo")
    assert spoilt.read(INPUT) == "id\n1\n"


def test_earlier_copies_outlive_every_record(spoilt):
    for name in ("watch.json", "journal/checkpoint", "journal/history"):
        spoilt.write({f"{STATE}/{name}": "{"})
    assert "displaced" in spoilt.fire("SessionStart", source="startup").shown
    assert "id\n1\n" in [file.read_text() for file in (spoilt / STATE / "displaced").iterdir()]


@pytest.mark.parametrize("name", ["journal/checkpoint", "watched"])
def test_a_waiting_change_outlives_the_checkpoint(spoilt, name):
    spoilt.write({f"{STATE}/{name}": marshal.dumps({INPUT: 3})}).kit("restore")
    assert spoilt.read(INPUT) == "id\n1\n"


def test_a_damaged_copy_is_not_restored(spoilt):
    digest = spoilt.json(f"{STATE}/watch.json")["changes"][INPUT]["was"][4]
    shutil.copy(spoilt / "README.md", spoilt / STATE / "journal/copies" / digest)
    assert "its copy is damaged" in spoilt.kit("restore", status=1)
    assert spoilt.read(INPUT) == "bad\n"


def test_uninstall_keeps_copies_that_it_cannot_account_for(spoilt):
    assert "Earlier copies" in spoilt.write({f"{STATE}/watch.json": "{"}).cli("uninstall")
    assert b"id\n1\n" in [
        file.read_bytes() for file in (spoilt / STATE / "journal/copies").iterdir()
    ]


def test_an_input_that_changes_as_it_is_first_copied_is_still_reported(project):
    racing = f"""
import os, runpy, sys
def audit(event, args):
    if event == "open" and str(args[0]).endswith("/{INPUT}"):
        os.system("sh spoil.sh")
sys.addaudithook(audit)
sys.argv = ["{KIT}", "hook"]
runpy.run_path(sys.argv[0], run_name="__main__")
"""
    use = call("Bash", command="./a")
    project.write(SPOIL).run("python3", "-c", racing, feed=project.payload("PreToolUse", **use))
    assert INPUT in project.fire("PostToolUse", **use).told
