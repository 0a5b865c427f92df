"""Finding the runner in the project's test command, and test runs in the agent's commands."""

import json

import pytest

from agent_kit.clients import Call
from agent_kit.testing import agent_runs
from agent_kit.testing.invocation import find_invocation
from agent_kit.testing.suite import Suite


@pytest.mark.parametrize(
    ("program", "arguments", "runner"),
    [
        ("pytest", [], "Pytest"),
        ("uv run pytest", ["-k", "'a | b'", "tests/*.py", "$(cat more.txt)"], "Pytest"),
        (r".venv\Scripts\pytest.exe", [r"tests\unit"], "Pytest"),
        ("echo pytest && pytest", ["-q"], "Pytest"),
        ("if true; then ruff check; fi; pytest", [], "Pytest"),
        ("python3 -m unittest", ["discover", "-p", '"*_test.py"'], "Unittest"),
        ("cross-env A=1 jest", ["--bail"], "Jest"),
        ("tsc && vitest", ["run"], "Vitest"),
        ("nyc --all mocha", ["-R", "dot"], "Mocha"),
        ("node --import tsx --test", ["test/"], "Node"),
        ("npx playwright test", ["e2e"], "Playwright"),
        ("python3 web/manage.py test", ["shop"], "Django"),
        ("bundle exec rspec", [], "RSpec"),
        ("bin/rails test", [], "Minitest"),
        ("vendor/bin/phpunit", ["tests"], "PhpUnit"),
        ("go test", ["./..."], "Go"),
        ("cargo +nightly test", ["--", "--nocapture"], "Cargo"),
    ],
)
@pytest.mark.parametrize("ending", ["", " 2>&1", " # all of them", "\n"])
def test_a_runner_and_its_arguments_are_found(tmp_path, program, arguments, runner, ending):
    invocation = find_invocation(" ".join([program, *arguments]) + ending, str(tmp_path))
    assert invocation.runner_type.__name__ == runner
    assert (invocation.program, invocation.arguments) == (program, arguments)


@pytest.mark.parametrize(
    "command",
    [
        "pytest && ruff check",
        "pytest | tail",
        "pytest > out.txt",
        "pytest &",
        "pytest\necho done",
        "pytest 'open",
        "(pytest -q)",
        "sh -c 'pytest -q'",
        "cd api && pytest",
        "docker compose run web pytest",
        "pytest-watch",
        "eslint --env mocha .",
        "npm test",
    ],
)
def test_a_command_that_takes_no_options_is_left_as_it_is(tmp_path, command):
    invocation = find_invocation(command, str(tmp_path))
    assert invocation.runner_type.__name__ == "Fallback"
    assert (invocation.program, invocation.arguments) == (command, [])


@pytest.mark.parametrize(
    ("scripts", "runner", "script"),
    [
        (
            {"pretest": "tsc", "test": "jest -i", "posttest": "xo"},
            "Jest",
            "tsc && jest -i -u && xo",
        ),
        ({"test": "mocha"}, "Mocha", "mocha -u"),
        ({"test": "mocha", "posttest": "xo"}, "Mocha", "mocha -u && xo"),
        ({"test": "yarn unit && xo", "unit": "vitest"}, "Vitest", "vitest && xo -u"),
        ({"test": "react-scripts test"}, "Jest", "react-scripts test -u"),
        ({"test": "npm test"}, "Fallback", "npm test -u"),
        ({"build": "tsc"}, "Fallback", "npm test -- -u"),
        (["jest"], "Fallback", "npm test -- -u"),
    ],
)
def test_a_package_script_is_run_by_its_package_manager(tmp_path, scripts, runner, script):
    (tmp_path / "package.json").write_text(json.dumps({"scripts": scripts}))
    invocation = find_invocation("npm test -- -u", str(tmp_path))
    assert (invocation.runner_type.__name__, invocation.script) == (runner, script)
    assert invocation.command_with(invocation.arguments) == "npm test -- -u"


def test_a_runner_that_needs_options_gets_them_in_the_middle_of_a_chain(tmp_path):
    invocation = find_invocation("cd api && go test ./... && go vet", str(tmp_path))
    assert invocation.folder == "api"
    assert invocation.command_with(["-json"]) == "cd api && go test -json && go vet"


@pytest.mark.parametrize(
    ("command", "may_go_on"),
    [
        ("tsc && jest && npx mocha && eslint .", True),
        ("uv run pytest a && python3 -m pytest b && ruff check", True),
        ("jest", False),
        ("jest && npm publish", False),
        ("pytest && ./deploy.sh", False),
        ("make release && jest", False),
        ("jest || echo failed", False),
    ],
)
def test_only_tests_and_checks_run_after_a_red_test(tmp_path, command, may_go_on):
    assert find_invocation(command, str(tmp_path)).may_go_past_failures() == may_go_on


@pytest.mark.parametrize(
    ("command", "only_tests"),
    [
        ("CI=1 timeout 60 uv run pytest -k 'a|b' > out.txt", True),
        ("source .venv/bin/activate && pytest 2>&1 | grep -E 'FAIL|ERROR'; git status", True),
        ("cd $(git rev-parse --show-toplevel) && ./gradlew test; ls 2>/dev/null", True),
        ("python3 .claude/hooks/kit.py test", True),
        ("(cd web && sh check.sh) | tail", True),
        ("cd web && sh check.sh", False),
        ("npm run test:update", False),
        ("pytest; echo done > log", False),
        ("pytest; echo $(true; rm a.py)", False),
        ("pytest; echo $(rm a.py)", False),
        ("cat <<EOF\n$(sed -i s/1/2/ a.py)\nEOF", False),
        ("source /dev/stdin <<'EOF'\nsed -i s/1/2/ a.py\nEOF", False),
        ("cat < <(sed -i s/1/2/ a.py)", False),
        ("pytest 2> >(tee a.py)", False),
        ("sed -i s/a/b/ a.py; pytest", False),
        ("cat > a.py <<EOF\npytest\nEOF", False),
        ("for n in 1 2; do pytest; done", False),
    ],
)
def test_a_command_that_only_runs_tests(command, only_tests):
    calls = [Call("1", command), Call("2", paths=("a.py",))]
    assert agent_runs.only_run_tests(calls, "(cd web && sh check.sh)") == only_tests


@pytest.mark.parametrize(
    ("command", "only_tests"),
    [
        (r"& .\.venv\Scripts\python.exe -m pytest", True),
        (r"cd C:\shop\; pytest", True),
        (r"cd src\; Remove-Item a.py", False),
    ],
)
def test_the_same_in_powershell(command, only_tests):
    call = Call("1", command)
    call.powershell = True
    assert agent_runs.only_run_tests([call], "") == only_tests


def test_the_first_test_after_djangos_migrations_is_read(tmp_path):
    output = "  Applying a.0001_initial...test_a (a.T.test_a) ... ok\n\nRan 1 test in 0s\n\nOK\n"
    results = Suite("python3 manage.py test", str(tmp_path)).results_in_output(output)
    assert [result.status for result in results.values()] == ["passed"]
