import json

import pytest

from agent_starter import detect


def package(scripts=None, needs=(), **fields):
    needed = dict.fromkeys(needs, "*")
    return json.dumps({"scripts": scripts or {}, "devDependencies": needed, **fields})


def workflow(command):
    return {".github/workflows/ci.yml": f"jobs:\n a:\n  steps:\n  - run: {command}\n"}


def hooks(*entries):
    return {".pre-commit-config.yaml": json.dumps({"repos": [{"hooks": entries}]})}


PYTHON = {"shop/__init__.py": "", "tests/test_a.py": ""}
CASES = {
    "nothing": ({**PYTHON, "package.json": package(), "Makefile": "mypy:\n\ttrue\n"}, []),
    "settings": (
        {**PYTHON, "pyproject.toml": "[tool.ruff]\n[tool.mypy]\n[tool.pyright]\n"},
        ["ruff check", "mypy shop"],
    ),
    "only a formatter": ({"ruff.toml": "line-length = 99", **hooks({"id": "ruff-format"})}, []),
    "ci": (
        {**PYTHON, **workflow("uvx ruff check --fix shop && mypy --strict --junit-xml x shop")},
        ["ruff check shop", "mypy --strict shop"],
    ),
    "script": (
        {**PYTHON, "scripts/check": 'FILES="shop tests"\n${PREFIX}true\nmypy $FILES\n'},
        ["mypy shop tests"],
    ),
    "pre-commit": (
        {**PYTHON, **hooks({"id": "ruff", "exclude": "^tests/"}, {"id": "mypy", "files": "^shop"})},
        ["ruff check --extend-exclude=tests", "mypy --ignore-missing-imports shop"],
    ),
    "folder": (
        {
            "web/package.json": package({"lint": "eslint src --fix", "build": "tsc -b && vite"}),
            "web/tsconfig.json": '{"files": [], "references": [{"path": "./app.json"}]}',
            "web/src/a.ts": "",
        },
        [
            {"folder": "web", "command": "eslint src"},
            {"folder": "web", "command": "tsc --noEmit -p app.json"},
        ],
    ),
    "biome": ({"package.json": package(), "biome.json": "{}"}, ["biome lint"]),
    "go": ({"go.mod": "", "a.go": "", "examples/go.mod": ""}, ["go vet ./..."]),
    "no clippy": ({"Cargo.toml": "[package]"}, []),
    "clippy": (
        {"Cargo.toml": "[package]", **workflow("cargo +beta clippy --fix --tests -- -D warnings")},
        ["cargo clippy --tests -- -D warnings"],
    ),
    "bad files": ({".pre-commit-config.yaml": "repos: [ruff", "package.json": "{"}, []),
}


@pytest.mark.parametrize(("files", "checks"), CASES.values(), ids=CASES)
def test_checks_are_found(tmp_path, files, checks):
    for name, text in files.items():
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_text(text)
    assert detect.checks_for(tmp_path, {}) == checks
