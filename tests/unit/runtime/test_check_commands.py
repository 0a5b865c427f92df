"""The commands that checks run, what they print, and pre-commit's settings."""

import json

import pytest

from agent_kit.project import Project
from agent_kit.testing import format_scope
from agent_kit.verify.checks import check, output


def make(tmp_path, files):
    for name, text in files.items():
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_bytes(text.encode())
    return Project(str(tmp_path), home=str(tmp_path))


def find(project, command, folder="."):
    return check.find(project, [{"folder": folder, "command": command}])


@pytest.mark.parametrize(
    ("written", "run"),
    [
        ("ruff check --fix --output-format=github src", "ruff check --no-fix --no-fix-only src"),
        ("uv run --locked ruff format", "uv run --locked ruff format --check"),
        ("python3 -m mypy --install-types a", "python3 -m mypy --no-pretty --error-summary a"),
        ("npx eslint --fix 'a/**' -f json", "npx eslint --cache-location C 'a/**'"),
        ("biome check --write --unsafe", "biome check --colors=off --max-diagnostics=65535"),
        ("tsc", "tsc --noEmit --pretty false --incremental --tsBuildInfoFile C"),
        ("cargo clippy --fix -- -D warnings", "cargo clippy --message-format=short --"),
        ("./lint.sh  -x", "./lint.sh  -x"),
    ],
)
def test_a_known_tool_is_told_to_write_nothing(tmp_path, written, run):
    assert [each.read_only_command("C") for each in find(make(tmp_path, {}), written)] == [run]


def test_a_chain_of_known_tools_is_split_so_that_one_cannot_hide_the_next(tmp_path):
    scripts = {"lint": "npm run types && cd web && eslint .", "types": "tsc", "all": "gen && tsc"}
    project = make(tmp_path, {"package.json": json.dumps({"scripts": scripts})})
    assert list(map(str, find(project, "npm run lint"))) == ["`tsc`", "`eslint .` in web"]
    [whole] = find(project, "npm run all")
    assert not whole.tool and whole.stops_at_first_failure()


@pytest.mark.parametrize("command", ["pre-commit run -a", "uvx ruff check", "xo --fix", "tox -e a"])
def test_what_installs_or_rewrites_is_not_run(tmp_path, command):
    assert find(make(tmp_path, {}), command)[0].why_not_allowed()


def test_a_check_is_concerned_by_its_folder_its_settings_and_the_packages_that_it_uses(tmp_path):
    files = {"web/package.json": '{"dependencies": {"@a/ui": "*"}}'}
    project = make(tmp_path, {**files, "libs/kit/package.json": '{"name": "@a/ui"}'})
    [tsc] = find(project, "tsc", "web")
    names = ["web/a.ts", "tsconfig.json", "libs/kit/src/a.ts", "web/a.py", "admin/src/a.ts"]
    assert [name for name in names if tsc.concerns(project, name)] == names[:3]


@pytest.mark.parametrize(
    ("printed", "line", "message"),
    [
        ("a b.x:3:1: F401 [*] `os` unused", 3, "F401 `os` unused"),
        ("a b.x:3: error: Bad  [misc]\na b.x:3: note: See", 3, "Bad [misc]"),
        ("ROOT/web/a b.x\n  ROOT/web/a b.x:3:1 - error: Bad (reportX)", 3, "Bad (reportX)"),
        ("a b.x(3,1): error TS2322: Bad.\n  More.", 3, "TS2322: Bad."),
        ("ROOT/web/a b.x\n  3:1  warning  Bad var  no-var\n", 3, "Bad var [no-var]"),
        ("a b.x:3:1 lint/a/b  FIXABLE  ━━━━\n\n  ! Bad.\n", 3, "lint/a/b Bad."),
        ("# shop\nvet: ./a b.x:3:1: undefined: y", 3, "undefined: y"),
        ("warning: Bad\n --> web/a b.x:3:1\n  |", 3, "Bad"),
        ("Would reformat: a b.x\nelse.x:1: Bad\n12:30:01 done", 0, "is not formatted"),
    ],
    ids=["ruff", "mypy", "pyright", "tsc", "eslint", "biome", "vet", "clippy", "format"],
)
def test_each_form_of_output_is_read(tmp_path, printed, line, message):
    root = make(tmp_path, {"web/a b.x": ""}).root
    problems = output.problems_in(printed.replace("ROOT", root), root, "web")
    assert problems == [("web/a b.x", line, message)]


PRE_COMMIT = """\ufeffexclude: &old '^old/'  # for all
repos:
-   repo: https://example.invalid/black
    hooks:
    -   id: blacken-docs
        args: [-l, "50"]
    -   args:
        - --line-length=120  # wide
        - '-S'
        - --check
        - .
        id: black
        exclude: |
            (?x)^(
                gen/.*|  # made
                one\\.py
            )$
-   repo: local
    hooks:
      - id: style
        entry: ruff format --preview
        files: "^src/.*\\\\.py$"
        args: [
          "--config", 'cfg/ruff.toml',
        ]
""".replace("\n", "\r\n")


@pytest.mark.parametrize(
    ("program", "file", "options"),
    [
        ("black", "a.py", ["--line-length=120", "-S"]),
        ("black", "old/a.py", None),
        ("black", "gen/a.py", None),
        ("black", "one.py", None),
        ("black", "app/migrations/a.py", None),
        ("black", "build/a.py", None),
        ("ruff", "src/a.py", ["--preview", "--config", "cfg/ruff.toml"]),
        ("ruff", "a.py", None),
        ("prettier", "old/a.js", []),
    ],
)
def test_a_formatter_gets_its_hooks_options_and_excludes(tmp_path, program, file, options):
    black = "[tool.black]\nextend-exclude = '''\n/(\n  migrations  # made\n)/\n'''\n"
    files = {".pre-commit-config.yaml": PRE_COMMIT, "pyproject.toml": black, "cfg/ruff.toml": ""}
    assert format_scope.options_for(make(tmp_path, files), program, program, file) == options
