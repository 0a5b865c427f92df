"""The suites that init finds reach the policy, and stay as they are from then on."""

import json

import jsonschema

from support import TOOLS

POLICY = ".claude/guard.json"
LOCK = ".claude/agent-starter.lock"
NODE = '{ "scripts": { "test": "jest" } }\n'
FILES = {"api/go.mod": "", "api/a_test.go": "", "web/package.json": NODE}
SUITES = [{"folder": "api", "command": "go test ./..."}, {"folder": "web", "command": "npm test"}]


def test_init_writes_and_reports_them(repo):
    report = repo.write({**FILES, "old/package.json": NODE, ".gitignore": "old/\n"}).cli("init")
    assert "Tests:     go test ./... (in api)\n           npm test (in web)\n" in report
    assert repo.json(POLICY)["suites"] == SUITES
    jsonschema.validate(repo.json(POLICY), repo.json(".claude/kit/guard.schema.json"))
    assert "- Stack: Go, Node\n- Tests: `python3 .claude/hooks/kit.py test`" in repo.read(
        "CLAUDE.md"
    )
    prettier = TOOLS / "js/node_modules/.bin/prettier"
    assert repo.run(TOOLS / "bin/node", prettier, "--check", POLICY).returncode == 0

    policy = repo.read(POLICY)
    (repo / LOCK).unlink()
    repo.write({"new/package.json": NODE}).cli("init")
    assert repo.read(POLICY) == policy
    assert repo.json(LOCK)["answers"]["suites"] == SUITES

    repo.cli("init", "--test-command", "make check")
    assert repo.json(POLICY)["test_command"] == "make check"
    assert "suites" not in repo.json(POLICY)


def test_update_adds_none_to_a_policy_that_had_none(repo, scratch):
    fork = scratch("fork").fill_with_template()
    repo.cli("init", "--template", fork)
    policy = repo.write(FILES).read(POLICY)
    fork.append("template/CLAUDE.md.jinja", "\nNew.\n")
    assert repo.actions("update")["CLAUDE.md"] == "updated"
    repo.cli("init")
    assert repo.read(POLICY) == policy


def test_many_are_reported_briefly(repo):
    repo.write({f"app{number}/package.json": NODE for number in range(9)})
    report = repo.cli("init", "--dry-run")
    assert f"npm test (in app4)\n           and 4 more, in {POLICY}\n" in report
    assert len(json.loads(repo.cli("init", "--dry-run", "--json"))["suites"]) == 9
