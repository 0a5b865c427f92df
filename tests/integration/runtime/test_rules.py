import json
import shutil

import pytest

from support import ROOT
from support.wired import SILENT, call

PACKS = {
    path.stem: json.loads(path.read_text())["rules"]
    for path in (ROOT / "src/agent_kit/builtin/packs").iterdir()
}
RULES = [(pack, rule) for pack in sorted(PACKS) for rule in PACKS[pack]]
SECRET = "AK" + "IAZ7Q2M4N8P3R5T6VW"
TEST = "def test_a(): ...\n"
SKIP = "@pytest.mark.skip\n" + TEST


def write(project, name, content):
    return project.fire(
        "PreToolUse", **call("Write", file_path=str(project / name), content=content)
    )


def try_example(project, example):
    """Return all that the hooks say to one of a rule's examples."""
    if isinstance(example, str):
        return project.offer(example)
    if "reply" in example:
        return project.fire("Stop", last_assistant_message=example["reply"])
    if "change" in example:
        project.git("clean", "-fdq")
        project.edit(example["change"])
        return project.fire("Stop")
    project.write({example["file"]: example.get("before", "")})
    return write(project, example["file"], "".join(example["text"]))


@pytest.mark.parametrize(("pack", "rule"), RULES, ids=[rule["id"] for _, rule in RULES])
def test_each_rules_own_examples(project, pack, rule):
    switched_on = [{"id": rule["id"], "action": "deny"}] if rule.get("action") == "off" else []
    project.policy(packs=[pack], protected=[], test_scope="off", rules=switched_on).commit()
    key = "-----BEGIN PRIV" + "ATE KEY-----\n" + "Qm7x" * 16
    if rule["on"] == "read":
        project.write(
            {
                ".env": "API_KEY=made-up-9",
                "server.key": key,
                "certificate.pem": "-----BEGIN CERTIFICATE-----",
            }
        )
        project.write({"../home/.config/gh/hosts.yml": "oauth_token: made-up-9"})
    project.write({"build/a": "", "../scratch/a": ""})
    assert rule["reason"]
    assert rule["instead"]
    assert all(rule["examples"].values())
    for wanted, examples in rule["examples"].items():
        for example in examples:
            reply = try_example(project, example)
            assert (f"(rule {rule['id']})" in "".join(reply)) == (wanted == "match"), (
                example,
                reply,
            )
            assert "failed" not in reply.shown
            assert "cannot be used" not in reply.shown


@pytest.mark.parametrize(
    "command",
    [
        "git add -A && git commit -m 'Do not git reset --hard'",
        "rm -rf build node_modules",
        "git tag",
        "git stash push",
        "cat README.md",
        "grep -rn TODO .",
    ],
)
def test_ordinary_work_meets_no_default_rule(project, command):
    assert project.write({"build/a": "", "a.py": "x = 1\n"}).offer(command) == SILENT


def test_approved_operations_are_not_asked_about_but_stay_safe(project):
    assert project.offer("git push").verdict == "ask"
    project.policy(approved=["push"])
    assert [project.offer(c).verdict for c in ("git push", "git push -f", "git tag v1")] == [
        "",
        "deny",
        "ask",
    ]


def test_emptying_the_home_folder_is_deleting_it(project):
    project.write({f"../home/{name}/a": "" for name in "abc"})
    assert "delete-everything" in project.offer("rm -rf ~/*").reason


def test_secret_files_are_not_read_by_any_name_or_staged_in_bulk(project):
    (project.write({".env": "API_KEY=made-up-9"}) / "settings").symlink_to(".env")
    for use in (
        call("Read", file_path=str(project / "settings")),
        call("Grep", pattern="KEY", path=".env", output_mode="content"),
        call("Bash", command="git add ."),
        call("Bash", command="python3 -c \"print(open('.env').read())\""),
    ):
        assert "rule env-file" in project.fire("PreToolUse", **use).reason
    assert project.write({".gitignore": ".env\n"}).offer("git add .") == SILENT
    assert (
        project.fire("PreToolUse", **call("Read", file_path=str(project / "README.md"))) == SILENT
    )


def test_a_secret_is_caught_however_it_is_written_and_never_repeated(project):
    replies = [
        write(project, "a.py", f"K = '{SECRET}'  # kit-allow: token - it is only for staging\n"),
        project.offer(f"echo K={SECRET} > a.ini"),
    ]
    project.write({"b.py": f"\nK = '{SECRET}'\n"})
    replies.append(project.offer("git add -A && git commit -m work"))
    project.git("add", "b.py")
    replies.append(project.offer("git commit -m work"))
    assert [reply.reason.split(": ")[0] for reply in replies] == [
        "a.py:1",
        "a.ini:1",
        "b.py:2",
        "b.py:2",
    ]
    assert SECRET not in str(replies) + project.read("NOTES.md") + project.read(
        ".git/agent-starter/refusals.json"
    )


def test_only_new_text_is_judged(project):
    project.write({"test_a.py": SKIP.replace("\n", "\r\n")})
    assert write(project, "test_a.py", "import pytest\n" + SKIP) == SILENT
    project.append("test_a.py", "def test_c(): ...\n")
    assert "test_a.py:3" in write(project, "test_a.py", SKIP + SKIP.replace("_a", "_c")).reason
    assert (
        "test_a.py:4" in project.offer("echo 'pytestmark = pytest.mark.skip' >> test_a.py").reason
    )
    assert not project.offer(f"echo '{SKIP.replace('_a', '_d')}' >> test_a.py").verdict
    edit = call(
        "Edit",
        file_path=str(project / "test_a.py"),
        old_string="def test_a",
        new_string="def test_b",
    )
    assert project.fire("PreToolUse", **edit) == SILENT


@pytest.mark.parametrize(
    ("text", "verdict"),
    [
        ("# kit-allow: skip - needs a printer\n" + SKIP, ""),
        (SKIP.replace("\n", "  # kit-allow: skip - needs a printer\n", 1), ""),
        ("# kit-allow: skip - later\n" + SKIP, "deny"),
        ("# kit-allow: any - needs a printer\n" + SKIP, "deny"),
        ("# kit-allow: skip - needs a printer\n\n" + SKIP, "deny"),
    ],
)
def test_a_waiver_needs_the_id_a_reason_and_to_be_beside_the_line(project, text, verdict):
    project.write({"test_a.py": TEST})
    assert write(project, "test_a.py", text).verdict == verdict


def test_a_team_overrides_a_rule_and_adds_its_own(project):
    own = {
        "id": "generated",
        "on": "write",
        "files": "*_pb2.py",
        "action": "ask",
        "reason": "It is generated.",
    }
    project.policy(rules=[{"id": "skip", "action": "warn"}, {"id": "tag", "action": "off"}, own])
    reply = write(project.write({"test_a.py": TEST}), "test_a.py", SKIP)
    assert not reply.verdict
    assert "rule skip" in reply.told
    assert project.offer("git tag v1") == SILENT
    assert project.offer("echo > api/a_pb2.py").verdict == "ask"


@pytest.mark.parametrize(
    ("policy", "named"),
    [
        ({"packs": ["pyton"]}, "pyton.json does not exist; the packs are commands"),
        ({"approved": ["deploy"]}, "drop-commits, merge, pr, push, release, tag, wipe-cloud"),
        ({"rules": [{"id": "skp", "action": "off"}]}, 'rule "skp": "on" is missing'),
        ({"rules": [{"id": "skip", "action": "block"}]}, '"action" must be one of'),
        ({"rules": [{"id": "skip", "pattern": "("}]}, 'rule "skip": "pattern" is not a regular'),
        ({"rules": [{"id": "skip", "pattern": "(a+)+$"}]}, "repeats a repeat"),
    ],
)
def test_a_faulty_rule_is_named_and_the_others_hold(project, policy, named):
    reply = project.policy(**policy).offer("git push -f")
    assert named in reply.shown
    assert reply.verdict == "deny"
    assert named in project.kit("verify", status=1)


def test_a_pattern_that_would_run_for_ever_is_stopped_and_named(project):
    project.policy(rules=[{"id": "slow", "on": "text", "pattern": "(a|aa)+$", "reason": "No."}])
    reply = write(project, "a.txt", "a" * 200 + "!")
    assert reply.verdict == "ask"
    assert 'rule "slow"' in reply.shown


def test_one_question_covers_the_question_tool_too(project):
    ask = call("AskUserQuestion", questions=[{"question": "A?"}, {"question": "B?"}])
    assert project.fire("PreToolUse", **ask) == SILENT
    assert project.policy(packs=["one-question"]).fire("PreToolUse", **ask).verdict == "deny"


def test_verify_applies_the_rules_to_a_diff_and_lists_new_waivers(project):
    project.write({"test_old.py": SKIP, "test_b.py": TEST, "test_c.py": TEST})
    project.commit().git("checkout", "-qb", "work")
    project.git("mv", "test_old.py", "test_moved.py")
    project.write({"test_b.py": "# kit-allow: skip - needs a printer\n" + SKIP}).commit()
    assert "New waiver: test_b.py:1: kit-allow: skip - needs" in project.kit(
        "verify", "--base", "main"
    )
    project.write({"test_c.py": SKIP, "a.py": f"K = '{SECRET}'"}).kit("verify", "--staged")
    output = project.kit("verify", "--base", "main", status=1)
    assert "test_c.py:1" in output
    assert "a.py:1" in output
    assert SECRET not in output
    project.git("add", "a.py")
    assert "test_c.py" not in project.kit("verify", "--staged", status=1)
    assert "git says" in project.kit("verify", "--base", "nope", status=1)


def test_the_kit_can_be_committed_under_its_own_rules(repo):
    assert '"python", "docker"' in repo.write({"setup.py": "", "Dockerfile": ""}).cli("init")
    assert (
        repo.policy(packs=["secrets", "tests", "python"]).offer("git add -A && git commit -m kit")
        == SILENT
    )


def test_a_waivers_reason_cannot_repeat_a_secret(project):
    project.write({"test_a.py": f"# kit-allow: skip - fails with {SECRET}\n{SKIP}"})
    output = project.kit("verify", "--base", "main", status=1)
    assert "New waiver: test_a.py:1" in output
    assert SECRET not in output


def test_what_a_merge_brings_in_is_not_new(project):
    project.write({"test_a.py": TEST, "test_b.py": TEST}).commit().git("checkout", "-qb", "theirs")
    project.write({"test_a.py": SKIP}).commit().git("checkout", "-q", "main")
    project.git("merge", "--no-ff", "--no-commit", "theirs")
    assert project.offer("git commit -m merge") == SILENT
    project.write({"test_b.py": SKIP}).git("add", "test_b.py")
    assert project.offer("git commit -m merge").reason.startswith("test_b.py:1")


@pytest.mark.parametrize(
    "command", ['git add "$(pick)"', "git add ../elsewhere", "git add ''", "git", "grep -r a .env"]
)
def test_odd_commands_are_not_a_question(project, command):
    assert project.write({".env/pyvenv.cfg": ""}).offer(command) == SILENT


def test_globs_start_at_the_project_in_a_larger_repository(scratch):
    scratch("mono").commit()
    app = scratch("mono/app")
    app.cli("init")
    own = {"id": "todo", "on": "text", "files": "src/*.py", "pattern": "TODO", "reason": "No."}
    app.policy(rules=[own]).write({"src/a.py": "# TODO\n", "../src/b.py": "# TODO\n"})
    reason = app.offer("git add -A && git commit -m work").reason
    assert reason.startswith("src/a.py:1")
    assert "b.py" not in reason


def test_rules_hold_without_git_and_before_the_first_commit(scratch):
    bare = scratch("bare")
    bare.git("init", "-q")
    bare.cli("init")
    bare.write({"a.test.js": "it.only('adds', () => {})", "test_b.py": TEST})
    assert "rule skip" in bare.offer("git add . && git commit -m first").reason
    shutil.rmtree(bare / ".git")
    assert bare.offer("git add . && git commit -m first") == SILENT
    assert write(bare, "test_b.py", SKIP).verdict == "deny"
