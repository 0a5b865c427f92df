"""Which suites `init` finds, in made-up layouts."""

import json

import pytest

from agent_starter import detect, lock
from support import ROOT

STACKS = (ROOT / "src/agent_kit/builtin/stacks.json").read_bytes()
TOX = "[testenv]\ncommands = pytest\n"
PYTEST = "def test_a(): pass\n"
DJANGO = {"manage.py": "import django", "shop/tests.py": "class A(TestCase): pass"}
CRATE = "[package]\n"
RUST_TEST = "#[test]\nfn a() {}\n"
CI = ".github/workflows/ci.yml"


def package(scripts=None, **fields):
    return json.dumps({"scripts": scripts or {}, **fields})


def workflow(*steps, folder="."):
    job = {"defaults": {"run": {"working-directory": folder}}, "steps": [{"run": s} for s in steps]}
    return json.dumps({"jobs": {"test": job}})


def members(count):
    return {f"packages/p{n:02}/package.json": package({"test": "jest"}) for n in range(count)}


@pytest.fixture
def find(scratch):
    def find(files):
        answers = detect.answers(scratch("shop").write(files).path, STACKS)
        if answers["test_command"]:
            assert "suites" not in answers
            return [f".: {answers['test_command']}"]
        return [f"{suite['folder']}: {suite['command']}" for suite in answers.get("suites", [])]

    return find


LAYOUTS = {
    "backend and frontend": (
        {
            "backend/uv.lock": "",
            "backend/pyproject.toml": "",
            "backend/tests/test_a.py": PYTEST,
            "frontend/package.json": package({"test": "vitest"}),
            "Makefile": "test:\n\tmake -C backend test\n",
        },
        ["backend: uv run pytest", "frontend: npm test"],
    ),
    "a backend that has chosen pytest and has no test yet": (
        {"api/requirements.txt": "pytest", "web/package.json": package({"test": "jest"})},
        ["api: python3 -m pytest", "web: npm test"],
    ),
    "Python beside a package.json": (
        {"package.json": package({"test": "jest"}), "tests/test_a.py": PYTEST},
        [".: python3 -m pytest", ".: npm test"],
    ),
    "a package.json that only lints": (
        {"package.json": package({"test": "eslint ."}), "tests/test_a.py": PYTEST},
        [".: python3 -m pytest"],
    ),
    "a pyproject.toml that only holds tools": (
        {"pyproject.toml": "", "uv.lock": "", "go.mod": "", "a_test.go": ""},
        [".: go test ./..."],
    ),
    "the environment of the folder above": (
        {".venv/bin/python": "", "api/setup.py": "", "api/test_a.py": PYTEST},
        ["api: ../.venv/bin/python -m pytest"],
    ),
    "pytest settings that reach inner projects": (
        {
            "pytest.ini": "[pytest]\ntestpaths = libs/*/tests\n",
            "libs/a/setup.py": "",
            "libs/a/tests/test_a.py": PYTEST,
            "tool/setup.py": "",
            "tool/test_b.py": PYTEST,
        },
        [".: python3 -m pytest", "tool: python3 -m pytest"],
    ),
    "examples that pytest would collect": (
        {"tests/test_a.py": PYTEST, "examples/a/setup.py": "", "examples/a/test_a.py": PYTEST},
        [".: python3 -m pytest tests"],
    ),
    "pytest in an extra": (
        {
            "uv.lock": "",
            "pyproject.toml": '[project.optional-dependencies]\ntest = ["a[b]", "pytest"]\n',
            "test_a.py": PYTEST,
        },
        [".: uv run --extra test pytest"],
    ),
    "pytest in a group that dev includes": (
        {
            "uv.lock": "",
            "pyproject.toml": '[dependency-groups]\ndev = [{include-group = "t"}]\nt = ["pytest"]',
            "test_a.py": PYTEST,
        },
        [".: uv run pytest"],
    ),
    "pytest in an extra of a workspace's member": (
        {
            "pyproject.toml": '[tool.uv.workspace]\nmembers = ["a"]\n[tool.pytest.ini_options]',
            "a/pyproject.toml": '[project.optional-dependencies]\ntest = ["pytest"]\n',
            "a/test_a.py": PYTEST,
        },
        [".: uv run --all-packages --extra test pytest"],
    ),
    "Django with settings for tests": (
        {**DJANGO, "shop/settings/test.py": "from .base import *", "shop/test_settings.py": ""},
        [".: python3 manage.py test --settings=shop.settings.test"],
    ),
    "Django": (DJANGO, [".: python3 manage.py test"]),
    "Django with pytest": (
        {**DJANGO, "requirements.txt": "pytest-django"},
        [".: python3 -m pytest"],
    ),
    "Django below its lock file": (
        {"poetry.lock": "", **{f"src/{name}": text for name, text in DJANGO.items()}},
        ["src: poetry run python manage.py test"],
    ),
    "a Cargo workspace": (
        {
            "Cargo.toml": CRATE + '[workspace]\nmembers = ["core"]\nexclude = ["apart"]\n',
            "core/Cargo.toml": CRATE,
            "core/src/lib.rs": RUST_TEST,
            "apart/Cargo.toml": CRATE,
            "apart/tests/a.rs": "",
        },
        [".: cargo test --workspace", "apart: cargo test"],
    ),
    "a crate with no test beside Python": (
        {"Cargo.toml": CRATE, "src/lib.rs": "", "tests/test_a.py": PYTEST},
        [".: python3 -m pytest"],
    ),
    "nested Go modules": (
        {"go.mod": "", "a_test.go": "", "x/go.mod": "", "x/a_test.go": "", "tools/go.mod": ""},
        [".: go test ./...", "x: go test ./..."],
    ),
    "a Go module for tests": (
        dict.fromkeys(["go.mod", "test/go.mod", "test/a_test.go", "test/a/go.mod"], ""),
        ["test: go test ./..."],
    ),
    "go.work": (
        {
            "go.work": "use (\n\t./a\n\t// ./b\n)\n",
            **dict.fromkeys(["a/go.mod", "a/a_test.go", "b/go.mod", "b/b_test.go"], ""),
        },
        ["a: go test ./...", "b: GOWORK=off go test ./..."],
    ),
    "Maven's modules": (
        dict.fromkeys(["api/pom.xml", "api/a/pom.xml", "api/a/src/test/java/ATest.java"], ""),
        ["api: mvn test"],
    ),
    "a solution apart from its tests": (
        {"src/Shop.sln": "Shop.Tests.csproj", "tests/Shop.Tests/Shop.Tests.csproj": "xunit"},
        [".: dotnet test src/Shop.sln"],
    ),
    "a test project with no solution": (
        {"Shop/Shop.csproj": "", "Shop.Tests/Shop.Tests.csproj": "xunit"},
        [".: dotnet test Shop.Tests/Shop.Tests.csproj"],
    ),
    "an Elixir umbrella with assets": (
        {
            "mix.exs": 'apps_path: "apps"',
            "apps/a/mix.exs": "",
            "apps/a/test/a_test.exs": "",
            "assets/package.json": package({"test": "jest"}),
        },
        [".: mix test", "assets: npm test"],
    ),
    "a gem with a dummy application": (
        {"Gemfile": "rspec", "spec/a_spec.rb": "", "spec/dummy/Gemfile": ""},
        [".: bundle exec rspec"],
    ),
    "a root script that runs every package": (
        {"package.json": package({"test": "turbo run test"}, workspaces=["packages/*"])}
        | members(2),
        [".: npm test"],
    ),
    "a root runner that finds every package's tests": (
        {"package.json": package({"test": "vitest"}, workspaces=["packages/*"])} | members(2),
        [".: npm test"],
    ),
    "settings at the root that the packages only share": (
        {"package.json": package({}, workspaces=["packages/*"]), "vitest.config.ts": ""}
        | members(2),
        ["packages/p00: npm test", "packages/p01: npm test"],
    ),
    "a root runner with tests of its own": (
        {"package.json": package({"test": "mocha"}, workspaces=["packages/*"]), "test/a.js": ""}
        | members(1),
        [".: npm test", "packages/p00: npm test"],
    ),
    "a root script that runs one package": (
        {
            "package.json": package({"test": "pnpm --filter p00 test"}),
            "pnpm-workspace.yaml": "packages:\n  - 'packages/*'\n",
        }
        | members(2),
        ["packages/p00: pnpm test", "packages/p01: pnpm test"],
    ),
    "a root script that would run a member's deploy": (
        {
            "package.json": package({"test": "npm test --workspaces"}, workspaces=["packages/*"]),
            "packages/site/package.json": package({"test": "./deploy.sh"}),
        }
        | members(1),
        ["packages/p00: npm test"],
    ),
    "many packages": (
        {"package.json": package(workspaces=["packages/*"])} | members(13),
        [".: npm test --workspaces --if-present"],
    ),
    "many packages under Yarn": (
        {"package.json": package(workspaces=["packages/*"]), "yarn.lock": "", ".yarnrc.yml": ""}
        | members(13),
        [".: yarn workspaces foreach --all run test"],
    ),
}


@pytest.mark.parametrize(("files", "expected"), LAYOUTS.values(), ids=LAYOUTS)
def test_layouts(find, files, expected):
    assert find(files) == expected


@pytest.mark.parametrize(
    "folder",
    [
        "examples/a",
        "docs",
        "tests/fixtures/a",
        "test/app",
        "vendor/a",
        "third_party/a",
        "node_modules/a",
        "{{cookiecutter.name}}",
        "libs/submodule",
        "libs/clone",
    ],
)
def test_code_that_is_not_the_projects_has_no_suite(find, folder):
    files = {"go.mod": "", "a_test.go": "", "libs/clone/.git": ""}
    files[".gitmodules"] = '[submodule "a"]\n\tpath = libs/submodule\n'
    inner = {"package.json": package({"test": "jest"}), "Cargo.toml": CRATE, "a.rs": RUST_TEST}
    files |= {f"{folder}/{name}": text for name, text in inner.items()}
    assert find(files) == [".: go test ./..."]


@pytest.mark.parametrize(
    ("scripts", "expected"),
    [
        ({"test": "jest", "test:unit": "jest unit"}, "npm test"),
        ({"test": "eslint . && npm run test:unit", "test:unit": "jest"}, "npm run test:unit"),
        ({"pretest": "eslint .", "test": "mocha", "test-only": "mocha"}, "npm run test-only"),
        ({"test": "run-s test:*", "test:lint": "xo", "test:js": "ava"}, "npm run test:js"),
        ({"test": "xo && jest a && jest b", "test:unit": "jest a"}, "npm test"),
        ({"test": "xo && tsc && ava", "unit": "ava"}, "npm test"),
        ({"test": "tsc && ava && karma start", "unit": "ava"}, "npm test"),
        ({"test": "npm run types && ava && tsup", "types": "tsc", "unit": "ava"}, "npm run unit"),
        ({"test": "jest --watch", "test:ci": "jest --ci"}, "npm run test:ci"),
        ({"test": "TZ=UTC jest --watchAll"}, "TZ=UTC npx --no-install jest"),
        ({"test": "vitest && playwright test", "test:unit": "vitest"}, "npm run test:unit"),
        ({"test:e2e": "playwright test", "test:unit": "vitest"}, "npm run test:unit"),
        ({"test:e2e": "playwright test"}, "npm run test:e2e"),
        ({"test": "ng test"}, "npm test -- --watch=false"),
        ({"test": "jest", "posttest": "codecov"}, "npx --no-install jest"),
        ({"test": "jest && npm run deploy", "deploy": "node up.js"}, "npx --no-install jest"),
        ({"test": "jest tests/deploy.test.js"}, "npm test"),
        ({"test": "sudo apt-get install x && node check.js"}, None),
        ({"test": "API=$API_TOKEN node check.js"}, None),
        ({"test": "npm test"}, "npm test"),
    ],
)
def test_the_script(find, scripts, expected):
    found = find({"package.json": package(scripts), "test/a.js": ""})
    assert found == ([f".: {expected}"] if expected else [])


HINTS = {
    "Django's runner though pytest is installed": (
        {
            **DJANGO,
            "requirements.txt": "pytest",
            CI: workflow("pip install pytest", "coverage run manage.py test --settings shop.ci"),
        },
        [".: python3 manage.py test --settings=shop.ci"],
    ),
    "pytest though there is a manage.py": (
        {**DJANGO, ".gitlab-ci.yml": "t:\n  script:\n    - !reference [a, b]\n    - pytest\n"},
        [".: python3 -m pytest"],
    ),
    "tox": (
        {
            "tests/test_a.py": PYTEST,
            "tox.ini": "[testenv]\nsetenv =\n  DJANGO_SETTINGS_MODULE = tests.settings\n"
            "commands = python -m django test -v2 {posargs:tests}\n",
        },
        [".: DJANGO_SETTINGS_MODULE=tests.settings python3 -m django test tests"],
    ),
    "tox, which has the only environment": (
        {"tests/test_a.py": PYTEST, "tox.ini": TOX, ".tox/py312/pyvenv.cfg": ""},
        [".: tox -e py"],
    ),
    "tox, which has not been run": (
        {"tests/test_a.py": PYTEST, "tox.ini": TOX},
        [".: python3 -m pytest"],
    ),
    "tox beside the project's own environment": (
        {
            "tests/test_a.py": PYTEST,
            "tox.ini": TOX,
            ".tox/py/pyvenv.cfg": "",
            ".venv/pyvenv.cfg": "",
            ".venv/bin/python": "",
        },
        [".: .venv/bin/python -m pytest"],
    ),
    "a Makefile, in a working directory": (
        {
            "api/setup.py": "",
            "api/tests/unit/test_a.py": PYTEST,
            "api/tests/e2e/test_a.py": PYTEST,
            "api/Makefile": "PY = pytest\nci: unit\n\t$(PY) tests/e2e\n"
            "unit:\n\t@$(PY) --cov tests -m 'not slow' tests/unit/\n",
            CI: workflow("make ci", folder="api"),
        },
        ['api: python3 -m pytest -m "not slow" tests/unit'],
    ),
    "nothing of CI's own": (
        {
            "test_a.py": PYTEST,
            CI: workflow("sudo apt-get install x && pytest --ds=${{ secrets.A }} && twine upload"),
        },
        [".: python3 -m pytest"],
    ),
    "the script that CI runs": (
        {
            "package.json": package({"test:a": "jest a", "test:b": "jest b"}),
            CI: workflow("npm run test:b"),
        },
        [".: npm run test:b"],
    ),
    "options that every run has": (
        {"go.mod": "", "a_test.go": "", CI: workflow("go test -race -tags sqlite ./...")},
        [".: go test -tags sqlite ./..."],
    ),
    "options that only some runs have": (
        {
            "Cargo.toml": CRATE,
            "a.rs": RUST_TEST,
            CI: workflow("cargo test --features nightly", "cargo test"),
        },
        [".: cargo test"],
    ),
    "a Makefile that deploys": ({"Makefile": "test: up\n\ttrue\nup:\n\t./deploy.sh\n"}, []),
}


@pytest.mark.parametrize(("files", "expected"), HINTS.values(), ids=HINTS)
def test_hints_from_ci(find, files, expected):
    assert find(files) == expected


@pytest.mark.parametrize(
    "text",
    ["test: [", "test: &a [*a]", "- test", "test:\n  run: echo 'a\n  env: 1", '{"scripts": 1}'],
)
def test_broken_files_are_passed_over(find, text):
    files = dict.fromkeys([CI, "package.json", "tox.ini", "Makefile", "pyproject.toml"], text)
    assert find({**files, "test_a.py": PYTEST}) == [".: python3 -m pytest"]


def test_every_stack_is_named_and_gets_its_pack(scratch):
    folder = scratch("shop").write(LAYOUTS["backend and frontend"][0]).path
    stack = detect.answers(folder, STACKS)["stack"]
    assert stack == "Python with uv, Node"
    assert detect.packs(folder, stack) == ["python", "web"]


def test_a_table_with_no_languages_gives_one_command(scratch):
    folder = scratch("shop").write(LAYOUTS["backend and frontend"][0]).path
    table = json.dumps([{"stack": "Ours", "test": "just test", "when": {"Makefile": ""}}])
    answers = detect.answers(folder, table.encode())
    assert (answers["stack"], answers["test_command"]) == ("Ours", "just test")
    assert "suites" not in answers


def test_a_test_command_replaces_the_suites():
    detected = {"test_command": "", "suites": [{"folder": "web", "command": "npm test"}]}
    assert lock.override(detected, {"test_command": "make"}) == {"test_command": "make"}
    assert lock.override(detected, {"protected": []}) == {**detected, "protected": []}
