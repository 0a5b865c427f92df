import json

import pytest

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
