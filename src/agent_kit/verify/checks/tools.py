"""What is known of each linter and type checker."""

from __future__ import annotations

import re
from typing import NamedTuple


class Tool(NamedTuple):
    name: str
    command: str  # a pattern for the start of its command
    reads: str  # a pattern for the end of each path that can change what it finds
    dropped: str = ""  # a pattern for the options that write, watch or change the output's form
    added: str = ""  # {cache} is a path outside the working tree
    is_quick: bool = False  # worth trying after an edit; half-made changes upset a type checker
    is_per_file: bool = False  # what it finds in a file depends on no other source file
    gave_up: str = ""  # a pattern for output that shows that it did not look at everything
    litter: str = ""  # a file that it makes whatever it is told


_VALUE = r"[= ]\S+"
PYTHON_SOURCE = r"\.(?:pyi?|ipynb)"
WEB_SOURCE = r"\.(?:[cm]?[jt]sx?|vue|svelte|astro)"
_PYTHON = rf"{PYTHON_SOURCE}|\.(?:toml|cfg|ini)|\.flake8|pylintrc|pyrightconfig\.json|py\.typed"
_WEB = rf"{WEB_SOURCE}|\.jsonc?|\.(?:eslint|prettier)[\w.]*"
_STYLED = rf"{_WEB}|\.(?:s?css|less|html|graphql|gql|ya?ml|mdx?)|\.editorconfig"
_GO = r"\.go|go\.(?:mod|work)|\.golangci\.\w+"
_RUST = r"\.rs|\.toml|Cargo\.lock"
_CARGO = r"cargo(?: \+\S+)?"

TOOLS = (
    Tool(
        "ruff format",
        "ruff format",
        _PYTHON,
        dropped="--check|--diff",
        added="--check",
        is_quick=True,
        is_per_file=True,
    ),
    Tool(
        "ruff",
        "ruff(?: check)?",
        _PYTHON,
        dropped=r"--(?:no-)?(?:fix|fix-only|show-fixes)|--diff|--statistics|--watch|--add-noqa"
        rf"|--output-(?:format|file){_VALUE}",
        added="--no-fix --no-fix-only",
        is_quick=True,
        is_per_file=True,
    ),
    Tool("flake8", "flake8", _PYTHON, is_quick=True, is_per_file=True),
    Tool("black", "black", _PYTHON, dropped="--check|--diff|-q", added="--check", is_per_file=True),
    Tool("isort", "isort", _PYTHON, dropped=r"--check\S*|-c|--diff", added="--check-only"),
    Tool("pylint", "pylint", _PYTHON),
    Tool(
        "mypy",
        "mypy",
        _PYTHON,
        dropped="--install-types|--non-interactive|--pretty|--no-error-summary",
        added="--no-pretty --error-summary",
        gave_up="errors prevented further checking",
    ),
    Tool("pyright", "(?:based)?pyright", _PYTHON, dropped="--watch|-w|--outputjson"),
    Tool(
        "tsc",
        "(?:vue-)?tsc (?:-b|--build)",
        _WEB,
        dropped="--watch|-w|--noEmit",
        added="--noEmit --force",
        gave_up=r"error TS(?:5\d{3}|6310|1(?:00[2-5]|109|128|434))\b",
    ),
    Tool(
        "tsc",
        "(?:vue-)?tsc",
        _WEB,
        dropped=rf"--watch|-w|--(?:noEmit|pretty|incremental)(?: true| false)?"
        rf"|--tsBuildInfoFile{_VALUE}",
        added="--noEmit --pretty false --incremental --tsBuildInfoFile {cache}",
        # It looks at no types while the settings or the syntax are wrong.
        gave_up=r"error TS(?:5\d{3}|2688|6053|630[56]|18003|1(?:00[2-5]|109|128|434))\b",
    ),
    Tool(
        "ESLint",
        "eslint",
        _WEB,
        dropped=rf"--fix|--cache|(?:--fix-type|--format|-f|--output-file|-o){_VALUE}",
        # Without --cache it would delete the project's .eslintcache.
        added="--cache-location {cache}",
        is_quick=True,
    ),
    Tool(
        "Biome",
        "biome (?:check|lint|ci|format)",
        _STYLED,
        dropped=r"--write|--fix|--unsafe|--apply(?:-unsafe)?"
        rf"|--(?:reporter|max-diagnostics|colors){_VALUE}",
        added="--colors=off --max-diagnostics=65535",
        is_quick=True,
    ),
    Tool(
        "Prettier",
        "prettier",
        _STYLED,
        dropped="--write|-w|--check|-c|--list-different|-l|--cache",
        added="--check",
        is_per_file=True,
    ),
    Tool("go vet", "go vet", _GO, gave_up=r"(?m)^vet: |^go: |no required module|cannot find"),
    Tool("golangci-lint", "golangci-lint run", _GO, dropped="--fix", gave_up=r"\(typecheck\)"),
    Tool(
        "clippy",
        f"{_CARGO} clippy",
        _RUST,
        dropped=rf"--fix|--allow-(?:dirty|staged)|--message-format{_VALUE}",
        added="--message-format=short",
        gave_up="could not compile",
        litter="Cargo.lock",
    ),
    Tool("rustfmt", f"{_CARGO} fmt", _RUST, dropped="--check", added="--check"),
)

# What may stand before a tool's name: variables, then a launcher, then the program's folder.
_LAUNCHER = (
    r"(?:uv|poetry|pdm|pipenv|hatch) run(?: --\S+)*|(?:npx|bunx)(?: --\S+)*|(?:npm|pnpm|yarn) exec"
    r"|pnpm|yarn|cross-env(?: \w+=\S*)+"
)
_BEFORE = rf"(?:\w+=\S* )*(?:(?:{_LAUNCHER}) )?(?:\S*python[\d.]* -m )?(?:\S*/)?"


def recognise(command: str) -> tuple[Tool, int] | None:
    """Return the tool that a simple command runs, and where its arguments begin."""
    for tool in TOOLS:
        if start := re.match(rf"{_BEFORE}(?:{tool.command})(?= |$)", command):
            return tool, start.end()
    return None
