import json
import re

import pytest

from agent_starter import cli
from support import ROOT

SETTINGS = ".claude/settings.json"


def failures(project, status):
    checks = json.loads(project.cli("doctor", "--json", status=status))["checks"]
    assert all(check["remedy"] for check in checks if check["status"] != "ok")
    return {check["name"]: check["detail"] for check in checks if check["status"] == "failed"}


def test_a_working_kit_passes_and_nothing_is_written(project):
    project.write({"test_a.py": "def test_a():\n    assert 1\n"}).commit()
    report = project.cli("doctor")
    assert "a sample write to data/sample was refused" in report and "tests: 1 pass" in report
    assert project.git("status", "--porcelain") == ""


def test_red_tests_are_not_the_kits_fault(project):
    assert "not all pass" in project.write({"test_a.py": "def test_a():\n    assert 0\n"}).cli(
        "doctor"
    )


def test_where_no_test_loads_the_remedy_is_to_install_the_project(project):
    report = project.write({"test_a.py": "import not_installed\n"}).commit().cli("doctor")
    assert "No test is seen to pass" in report and "install the project" in report
    assert "find their files" not in report


def test_a_deny_rule_is_not_taken_for_a_missing_program(project):
    name = ".claude/settings.local.json"
    settings = {**project.json(name), "permissions": {"deny": ["Bash(pytest:*)"]}}
    project.write({name: json.dumps(settings), "test_a.py": "def test_a():\n    assert 1\n"})
    report = project.cli("doctor")
    assert "The deny rule Bash(pytest:*)" in report and "While that rule stands" in report
    assert "Install what it needs" not in report


@pytest.mark.parametrize(
    ("damage", "name", "cause"),
    [
        (lambda p: p.append(SETTINGS, ","), "settings.json", "does not parse"),
        (lambda p: p.write({SETTINGS: "{}"}), "settings.json", "no hook for"),
        (lambda p: p.replace(SETTINGS, "Write|", ""), "guard", "was not refused"),
        (
            lambda p: p.replace(SETTINGS, "{", '{"disableAllHooks": true,'),
            "hooks",
            "disableAllHooks",
        ),
        (lambda p: p.policy(protect=[]), "policy", 'did you mean "protected"'),
        (lambda p: p.policy(test_command="no-such-runner"), "tests", "could not start"),
        (
            lambda p: p.append(".claude/hooks/agent_kit/bundle.txt", "#"),
            "runtime",
            "bundle.txt is edited",
        ),
        (lambda p: (p / ".claude/hooks/agent_kit/bundle.txt").unlink(), "guard", "was not refused"),
        (lambda p: p.env.update(PATH="/nowhere"), "python", "no Python"),
        (lambda p: p.env.update(PATH="/nowhere"), "git", "does not run"),
    ],
)
def test_each_fault_is_named_with_a_remedy(project, damage, name, cause):
    damage(project)
    assert cause in failures(project, 1)[name]


def test_help_version_and_completion(repo):
    assert repo.cli("--version").startswith("agent-starter, version ")
    assert all(
        "Examples:" in repo.cli(name, "--help")
        for name in ("init", "update", "diff", "doctor", "uninstall")
    )
    script = repo.cli("completion", "bash")
    ask = "COMP_WORDS=(agent-starter upd); COMP_CWORD=1; _agent_starter_completion agent-starter"
    assert repo.run("bash", "-c", f'{script}\n{ask}; echo "${{COMPREPLY[@]}}"').stdout == "update\n"


def test_every_command_of_the_runtime_is_one_of_the_installers(project):
    in_runtime = set(re.findall(r"(?m)^    (\w[\w-]*)", project.kit("--help")))
    assert in_runtime == set(cli.cli.commands) - set(cli.INSTALLER_COMMANDS)
    assert set(re.findall(r"(?m)^  ([a-z]+)  ", project.cli("--help"))) == set(cli.cli.commands)
    assert project.cli("builtin", "stacks.json") == project.kit("builtin", "stacks.json")


def rows(project, status=0):
    checks = json.loads(project.cli("doctor", "--json", status=status))["checks"]
    return {check["name"]: check for check in checks}


@pytest.mark.parametrize(
    ("reply", "name", "status", "detail"),
    [
        (
            {"outcome": "passed", "by_id": True, "summary": "no test fails"},
            "tests",
            "ok",
            "no test",
        ),
        ({"outcome": "passed", "by_id": False, "summary": "x"}, "tests", "warning", "no single"),
        ({"outcome": "failing", "by_id": False, "summary": "x"}, "tests", "warning", "not all"),
        ({"outcome": "no-tests", "by_id": False, "summary": "x"}, "tests", "warning", "none yet"),
        ({"outcome": "not-run", "by_id": True, "summary": "Tests: 1"}, "tests", "failed", "1"),
        ({"error": {"kind": "disk-full", "message": "x"}}, "disk", "failed", "it is full"),
        ({"error": {"kind": "unexpected", "message": "no test"}}, "tests", "failed", "no test"),
        ("Tests: 3 pass", "tests", "failed", "3 pass"),
    ],
)
def test_the_runtimes_json_decides_and_not_its_words(project, reply, name, status, detail):
    answer = f"print('noise', file=sys.stderr); print({json.dumps(reply)!r}); sys.exit()"
    prelude = f"import sys\nif sys.argv[1] == 'test':\n    {answer}"
    row = rows(project.prepend_to_module("__init__.py", prelude), status=1)[name]
    assert row["status"] == status and detail in row["detail"]


def test_a_reply_that_only_mentions_deny_is_no_refusal(project):
    project.prepend_to_module("__init__.py", """print('{"systemMessage": "deny"}'); 1 / 0""")
    assert "was not refused" in failures(project, 1)["guard"]


def test_a_released_kit_is_judged_by_exit_status_alone(on_released):
    checks = rows(on_released.write({"test_a.py": "def test_a():\n    assert 0\n"}))
    assert (checks["guard"]["status"], checks["policy"]["status"]) == ("ok", "ok")
    assert checks["tests"]["detail"].startswith("kit.py test exits 1, and")
    assert checks["tests"]["status"] == "warning"
    assert "agent-starter update" in checks["tests"]["remedy"]
    assert failures(on_released.policy(protect=[]), 1) == {"policy": "kit.py verify does not pass"}


def test_init_finds_the_checks_and_doctor_says_whether_they_run_or_suggests_them(repo):
    repo.write({"pyrightconfig.json": "{}", "ruff.toml": "[lint]\n", "a.py": "x\n"}).commit()
    repo.env["PATH"] += f":{ROOT / '.venv/bin'}"
    assert "Checks:    ruff check\n           pyright\n" in repo.cli("init")

    def lint_rows():
        rows = json.loads(repo.cli("doctor", "--json"))["checks"]
        return [row for row in rows if row["name"] == "lint"]

    ruff, pyright = lint_rows()
    assert ruff["status"] == "ok" and "Only new ones will count" in ruff["detail"]
    assert pyright["status"] == "warning" and "`pyright` is not installed" in pyright["detail"]
    policy = repo.json(".claude/guard.json")
    assert policy.pop("checks") == ["ruff check", "pyright"]
    repo.write({".claude/guard.json": json.dumps(policy)})
    assert lint_rows()[0]["remedy"].endswith('"checks": ["ruff check", "pyright"]')


def test_a_repository_of_another_users_is_named_as_that(project):
    project.env["GIT_TEST_ASSUME_DIFFERENT_OWNER"] = "1"
    assert "belongs to another user" in failures(project, 1)["git"]
    assert "safe.directory" in project.cli("init") and "git init" not in project.cli("init")


def test_from_a_worktree_it_checks_the_kit_that_serves_it(repo, scratch):
    repo.cli("init", "--local")
    repo.git("worktree", "add", "-q", "../side")
    assert f"Checked the kit in {repo}" in scratch("side/data").cli("doctor")
