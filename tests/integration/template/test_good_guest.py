"""The kit costs the agent little context, and does not trip the project's own tools."""

import re
import sys

import jsonschema
import pytest
import yaml

from agent_kit import config
from support import TOOLS
from support.wired import BUNDLE


def test_standing_context_stays_within_3500_characters(repo):
    repo.write({"package.json": '{"name": "%s"}' % ("n" * 500)}).cli(
        "init", "--test-command", "t" * 200
    )
    total = len(repo.read("CLAUDE.md"))
    for path in [
        *repo.path.glob(".claude/skills/*/SKILL.md"),
        *repo.path.glob(".claude/agents/*.md"),
    ]:
        head = yaml.safe_load(path.read_text().split("---")[1])
        total += len(f"- {head['name']}: {head['description']} {head.get('tools', '')}\n") * (
            not head.get("disable-model-invocation")
        )
    assert total <= 3500


@pytest.mark.parametrize(
    "command",
    [
        "ruff check --no-cache .",
        "ruff check --no-cache .claude/hooks/kit.py",
        "ruff format --no-cache --check .",
        "black --check --line-length 60 .",
        "flake8 --max-line-length 60 .",
        "mypy --strict --cache-dir /dev/null .",
        "pytest --doctest-modules -p no:cacheprovider",
    ],
)
def test_python_tools_find_nothing(project, command):
    rules = 'line-length = 60\nlint.select = ["ALL"]\nlint.ignore = ["CPY"]\n'
    rules += 'format.quote-style = "single"\n'
    project.write({"ruff.toml": rules, "shop.py": '"""Shop.\n\n>>> 1\n1\n"""\n'})
    done = project.run(sys.executable, "-m", *command.split())
    assert done.returncode == 0, done.stdout + done.stderr


@pytest.mark.parametrize("protect", ["data/", "d" * 70])
def test_prettier_finds_nothing(repo, protect):
    repo.cli("init", "--protect", protect, "--protect", "golden/")
    done = repo.run(TOOLS / "bin/node", TOOLS / "js/node_modules/.bin/prettier", "--check", ".")
    assert done.returncode == 0, done.stderr


def test_a_session_leaves_git_status_clean(project):
    project.write({"test_a.py": "def test_a():\n    assert 1\n"}).commit()
    project.fire("SessionStart", source="startup")
    assert "1 pass" in project.bash("echo >> test_a.py").told
    project.fire("Stop")
    assert project.git("status", "--porcelain") == "M test_a.py"


def test_the_schema_agrees_with_the_runtime(project):
    schema = project.json(".claude/kit/guard.schema.json")
    jsonschema.validate(project.json(".claude/guard.json"), schema)
    assert {
        key: rule.get("default", "") for key, rule in schema["properties"].items()
    } == config.DEFAULTS


def test_a_reviewer_gets_at_most_60_files_and_3000_lines(repo):
    repo.cli("init")
    added = repo.commit().git("diff", "--name-only", "HEAD~").splitlines()
    attributes = repo.git("check-attr", "linguist-generated", "--", *added).splitlines()
    generated = [line.partition(":")[0] for line in attributes if line.endswith(": set")]
    assert generated == [".claude/agent-starter.lock", BUNDLE]
    assert repo.git("check-attr", "merge", "--", BUNDLE).endswith(": unset")
    assert len(added) <= 60
    assert sum(repo.read(name).count("\n") for name in added if name not in generated) <= 3000


def test_their_own_gitattributes_stays_and_they_are_told_what_to_add(repo):
    path = ".claude/.gitattributes"
    report = repo.write({path: "*.md eol=lf"}).cli("init")
    assert repo.read(path) == "*.md eol=lf"
    line = re.search(r'\.gitattributes: you have your own; .* add "(.*)"', report)[1]
    repo.append(path, f"\n{line}\n")
    assert repo.git("check-attr", "linguist-generated", "--", BUNDLE).endswith(": set")
    repo.cli("update")
    repo.cli("uninstall")
    assert repo.read(path) == f"*.md eol=lf\n{line}\n"
