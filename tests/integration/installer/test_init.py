import json
import os
import pty
import subprocess

import pytest

from support import CLI

SETTINGS, LOCAL, RULE = (
    ".claude/settings.json",
    ".claude/settings.local.json",
    ".claude/rules/agent-starter.md",
)
THEIR_SETTINGS = (
    '\ufeff{\r\n\t"permissions": {"allow": [ "Bash(ls)" ]} ,\r\n\t"hooks": {\r\n\t\t"Stop": [],\r\n'
    '\t\t"PreToolUse": [{"matcher": "Read", '
    '"hooks": [{"type": "command", "command": "echo \\u00e9"}]}]\r\n\t}\r\n}'
)


def guarded(project):
    return project.offer_write("data/new.csv").verdict == "deny"


def is_subsequence(short, long):
    rest = iter(long)
    return all(char in rest for char in short)


def test_the_report_is_short_and_says_what_to_do(repo):
    report = repo.cli("init")
    assert len(report.splitlines()) < 16 and "\x1b" not in report
    assert "copies of uncommitted files" in report
    assert "Protected: data/" in report and "Next: claude" in report
    assert guarded(repo)


def test_a_second_run_changes_nothing(repo):
    repo.cli("init")
    before = repo.write({"PLAN.md": "- [ ] mine\n"}).append("CLAUDE.md", "Mine.\n").tree()
    assert set(repo.actions("init").values()) == {"unchanged"}
    assert repo.tree() == before


def test_a_dry_run_reports_the_same_plan_and_writes_nothing(repo):
    before = repo.write({"PLAN.md": "mine", SETTINGS: "{}"}).tree()
    planned = repo.actions("init", "--dry-run")
    assert repo.tree() == before
    assert planned == repo.actions("init")


def test_a_fresh_clone_gets_only_the_local_settings(project, scratch):
    project.git("clone", "-q", ".", "../clone")
    clone = scratch("clone")
    assert guarded(clone)
    assert {path for path, action in clone.actions("init").items() if action != "unchanged"} == {
        LOCAL
    }
    assert clone.git("status", "--porcelain") == ""


def test_their_settings_keep_every_byte(repo):
    assert repo.write({SETTINGS: THEIR_SETTINGS}).actions("init")[SETTINGS] == "extended"
    text = repo.read(SETTINGS)
    assert is_subsequence(THEIR_SETTINGS, text) and "\n" not in text.replace("\r\n", "")
    assert repo.json(SETTINGS)["hooks"]["PreToolUse"][0]["matcher"] == "Read"
    assert guarded(repo)


@pytest.mark.parametrize(
    "text",
    [
        '{"a": 1,}',
        "// note\n{}",
        "[]",
        '{"hooks": []}',
        '{"a": NaN}',
        "[" * 100_000,
        "{}".encode("utf-16"),
    ],
    ids=["comma", "comment", "list", "shape", "nan", "deep", "utf-16"],
)
def test_unusable_settings_are_left_and_the_guard_is_said_to_be_off(repo, text):
    before = repo.write({SETTINGS: text}).tree()[SETTINGS]
    assert "The guard is off: .claude/settings.json" in repo.cli("init", status=1)
    assert repo.tree()[SETTINGS] == before
    repo.write({SETTINGS: '{"a": 1}'}).cli("init")
    assert guarded(repo)


@pytest.mark.parametrize("place", [SETTINGS, LOCAL, "../home/.claude/settings.json"])
def test_disabled_hooks_are_named(repo, place):
    assert "disableAllHooks" in repo.write({place: '{"disableAllHooks": true}'}).cli(
        "init", status=1
    )


@pytest.mark.parametrize("own", ["CLAUDE.md", "AGENTS.md", "claude.md", ".claude/CLAUDE.md"])
def test_beside_their_instructions_the_agreement_is_a_rules_file(repo, own):
    report = repo.write({own: "Ours.\n"}).cli("init")
    assert f"you have {own}; the working agreement is in {RULE}" in report
    assert repo.read(own) == "Ours.\n" and "Working agreement" in repo.read(RULE)
    assert (repo / "CLAUDE.md").exists() == (own == "CLAUDE.md")


@pytest.mark.parametrize(
    ("own", "ours"),
    [
        ("PLAN.md", "PLAN.md"),
        ("Plan.md", "PLAN.md"),
        (".claude/skills/next/SKILL.md", ".claude/skills/next/SKILL.md"),
        (".claude/commands/next.md", ".claude/skills/next/SKILL.md"),
        (".claude/agents/reviewer.md", ".claude/agents/reviewer.md"),
        (".claude/agents/team/code-review.md", ".claude/agents/reviewer.md"),
    ],
)
def test_their_file_wins_over_one_of_our_names(repo, own, ours):
    text = "---\nname: reviewer\n---\nmine\n"
    assert repo.write({own: text}).actions("init")[ours] == "skipped"
    assert repo.read(own) == text and (repo / ours).exists() == (own == ours)
    assert f"skipped   {ours}: you have" in repo.cli("init")


def test_their_own_kit_py_is_never_wired_up(repo):
    repo.write({".claude/hooks/kit.py": "print('mine')\n"})
    assert "runtime is not installed" in repo.cli("init", status=1)
    assert not (repo / SETTINGS).exists() and not (repo / ".claude/hooks/agent_kit").exists()


def test_a_new_folder_with_spaces_and_accents(scratch):
    assert "a new repository" in scratch(".").cli("init", "l'été 2027/$shop")
    assert guarded(scratch("l'été 2027/$shop"))


def test_a_folder_with_spaces_and_accents_and_no_git(scratch):
    scratch("l'été 2027/$shop").write({"app.py": "", "data/orders.csv": ""})
    assert "not a git repository" in scratch(".").cli("init", "l'été 2027/$shop")
    assert guarded(scratch("l'été 2027/$shop"))


@pytest.mark.parametrize("git", ["missing", "broken"])
def test_a_machine_without_a_working_git(scratch, git):
    tools, project = scratch("bin"), scratch("shop")
    if git == "broken":
        tools.write({"git": "#!/bin/sh\necho 'no developer tools' >&2\nexit 1\n"})
        (tools / "git").chmod(0o755)
    project.env["PATH"] = f"{tools}:{os.path.dirname(CLI)}"
    project.cli("init")
    assert guarded(project)


def test_a_monorepo_subfolder_touches_nothing_outside(repo, scratch):
    before, exclude = (
        repo.write({"AGENTS.md": "Ours.\n", "apps/shop/a": ""}).tree(),
        repo.read(".git/info/exclude"),
    )
    assert "start claude here" in repo.cli("init", "apps/shop")
    assert {
        path: state
        for path, state in repo.tree().items()
        if path in before or not path.startswith("apps/shop/")
    } == before
    assert repo.read(".git/info/exclude") == exclude and scratch("home").tree() == {}
    assert (repo / "apps/shop" / RULE).exists()


def test_an_ignored_kit_folder_is_pointed_out(repo):
    assert "teammates will not get the guard" in repo.write({".gitignore": ".claude/\n"}).cli(
        "init"
    )
    assert guarded(repo) and repo.read(".gitignore") == ".claude/\n"


@pytest.mark.parametrize("name", ["CLAUDE.md", "PLAN.md", ".claude/skills", SETTINGS, LOCAL])
@pytest.mark.parametrize("dead", [True, False])
def test_links_are_never_written_through(repo, scratch, name, dead):
    outside = scratch("outside").write({"file": "{}", "folder/a": ""})
    (repo / ".claude").mkdir()
    (repo / name).symlink_to(
        outside / ("gone" if dead else "file" if "." in name[1:] else "folder")
    )
    before = outside.tree()
    assert "skipped" in repo.cli("init")
    assert outside.tree() == before and (repo / name).is_symlink()


@pytest.mark.parametrize(
    ("name", "status"), [(".claude/skills", 0), (".claude/hooks", 1), (".claude", 1)]
)
def test_a_file_where_a_folder_is_needed(repo, name, status):
    assert f"{name} is a file" in repo.write({name: "mine"}).cli("init", status=status)
    assert repo.read(name) == "mine"


def test_a_read_only_target_is_left_whole(repo):
    before = repo.tree()
    repo.path.chmod(0o555)
    assert "read-only" in repo.cli("init", status=1)
    repo.path.chmod(0o755)
    assert repo.tree() == before


def test_another_templates_answers_are_left_alone(repo):
    answers = "_src_path: gh:other/template\nproject_name: other\n"
    repo.write({".copier-answers.yml": answers}).cli("init")
    assert repo.read(".copier-answers.yml") == answers and "Name: repo" in repo.read("CLAUDE.md")


@pytest.mark.parametrize("encoding", ["ascii", "cp1252"])
def test_output_that_is_not_utf8(scratch, encoding):
    project = scratch("店 é")
    project.env.update(PYTHONIOENCODING=encoding, LANG="C")
    done = project.run(CLI, "init")  # in a new interpreter, which reads those variables
    assert done.returncode == 0 and "Next: claude" in done.stdout
    assert "Name: 店 é" in project.read("CLAUDE.md")


@pytest.mark.parametrize("target", ["/", "~", "../home", "README.md"])
def test_unsafe_targets_are_refused(repo, scratch, target):
    assert "Error:" in repo.cli("init", target, "--dry-run", status=2)


def test_answers_stay_text(repo):
    command = "pytest -k \"a or b\" \\ {{ 7*7 }} <é> 'x'"
    repo.cli("init", "--test-command", command, "--protect", "./data", "--protect", "a b/*.json")
    policy = repo.json(".claude/guard.json")
    assert (policy["test_command"], policy["protected"]) == (command, ["data/", "a b/*.json"])
    assert "inside" in repo.cli("init", "--protect", "../elsewhere", status=2)


def test_a_later_flag_changes_only_its_own_key(project):
    project.policy(allowed=["data/tmp/"]).cli("init", "--protect", "golden/")
    policy = project.json(".claude/guard.json")
    assert (policy["protected"], policy["allowed"]) == (["golden/"], ["data/tmp/"])


@pytest.mark.parametrize("folder", [".", "apps/[shop]"])
def test_a_guest_leaves_git_status_clean(repo, folder):
    repo.write({f"{folder}/{SETTINGS}": "{}\n", f"{folder}/CLAUDE.md": "Ours.\n"}).commit()
    repo.cli("init", folder, "--local")
    assert repo.git("status", "--porcelain") == ""
    assert "kit.py" in repo.read(f"{folder}/{LOCAL}")


def test_the_lock_holds_no_path_of_this_machine(repo, fork):
    repo.cli("init", "--template", fork)
    assert str(repo.path.parent) not in repo.read(".claude/agent-starter.lock")
    assert json.loads(repo.cli("update", "--json"))["pending"] is False


@pytest.mark.parametrize(("extra", "coloured"), [({}, True), ({"NO_COLOR": "1"}, False)])
def test_colour_only_on_a_terminal_that_wants_it(repo, extra, coloured):
    ours, theirs = pty.openpty()
    env = {**repo.env, "TERM": "xterm", **extra}
    subprocess.run([CLI, "init"], cwd=repo.path, env=env, stdout=theirs, check=True)
    assert (b"\x1b[" in os.read(ours, 4096)) == coloured


def test_a_forks_broken_table_of_stacks_is_named(repo, fork):
    fork.write({"template/.claude/kit/stacks.json": "[{}]"})
    assert "stacks.json cannot be used" in repo.cli("init", "--template", fork, status=1)


def test_a_folder_that_cannot_be_resolved_is_no_crash(repo):
    (repo / "loop").symlink_to("loop")
    for folder in ("loop", "~no-such-user"):
        assert "No kit is installed" in repo.cli("doctor", folder, status=1)


def pre_commit_config(*hook_lines, top=""):
    hook = "".join(f"        {line}\n" for line in hook_lines)
    repos = "repos:\n  - repo: x\n    hooks:\n      - id: check-added-large-files\n"
    return {".pre-commit-config.yaml": top + repos + hook}


@pytest.mark.parametrize(
    ("config", "arguments", "advice"),
    [
        (pre_commit_config(), [], "SKIP=check-added-large-files git commit"),
        (pre_commit_config("exclude: ^\\.claude/"), ["apps/shop"], "SKIP="),
        (pre_commit_config("args: [--maxkb, 100]"), [], "SKIP="),
        (pre_commit_config("args: [--enforce-all]"), [], "that hook's exclude"),
        (pre_commit_config("args: ['--maxkb=5000']"), [], None),
        (pre_commit_config("exclude: ^\\.claude/"), [], None),
        (pre_commit_config("stages: [manual]"), [], None),
        (pre_commit_config(top="files: ^src/\n"), [], None),
        (pre_commit_config(), ["--local"], None),
        ({**pre_commit_config(), ".gitignore": ".claude/\n"}, [], None),
        (pre_commit_config("{"), [], None),
    ],
)
def test_a_large_file_hook_that_would_refuse_the_bundle_is_named(repo, config, arguments, advice):
    report = repo.write(config).cli("init", *arguments)
    assert advice in report if advice else "large-files" not in report


def test_the_large_file_advice_comes_with_the_first_bundle_only(on_released):
    assert "SKIP=" in on_released.write(pre_commit_config()).cli("update")
    assert "SKIP=" not in on_released.commit().cli("update") + on_released.cli("init")
