"""Run the project's own formatter on the files that the agent edited. None is ever installed."""

from __future__ import annotations

import glob
import os
import re
import shutil
import subprocess
import time

from agent_kit import git
from agent_kit.files import read_bytes, read_text, write_project_file
from agent_kit.project import Project
from agent_kit.testing import process

SECONDS = 10
_PYTHON, _WEB = ".py .pyi", ".js .jsx .mjs .cjs .ts .tsx .css .scss .vue .json"
_RUFF = "ruff format --no-cache --force-exclude --stdin-filename={}"

# Endings, the files and text that show it is in use, and the command. Each reads standard input,
# so that it can touch no other file. The first row that applies is used.
FORMATTERS = (
    (
        _PYTHON,
        "pyproject.toml .pre-commit-config.yaml",
        r"\[tool\.black\]|id: black",
        "black -q --stdin-filename={} -",
    ),
    (
        _PYTHON,
        "pyproject.toml ruff.toml .ruff.toml .pre-commit-config.yaml",
        r"\[(tool\.ruff\.)?format\]|id: ruff-format",
        _RUFF,
    ),
    (_WEB, "biome.json biome.jsonc", "", "biome format --stdin-file-path={}"),
    (_WEB, ".prettierrc* prettier.config.*", "", "prettier --stdin-filepath={}"),
    (_WEB, "package.json", r'"prettier"\s*:', "prettier --stdin-filepath={}"),
    (".go", "go.mod", "", "gofmt"),
    (".rs", "rustfmt.toml .rustfmt.toml", "", "rustfmt --edition={edition}"),
    (".c .h .cc .cpp .hpp", ".clang-format", "", "clang-format --assume-filename={}"),
)
# These may be set up only to lint, so they leave alone a file that was not in their format before.
PERHAPS = (
    (_PYTHON, "pyproject.toml", r"\[tool\.ruff", _RUFF),
    (_PYTHON, "ruff.toml .ruff.toml", "", _RUFF),
)


def apply(project: Project, files: list[str]) -> list[str]:
    """Returns the files that changed."""
    env, deadline = process.environment(project.root), time.monotonic() + SECONDS
    return [file for file in files if _format(project, file, env, deadline)]


def _format(project: Project, file: str, env: dict[str, str], deadline: float) -> bool:
    path = project.path(file)
    row = next((row for row in FORMATTERS + PERHAPS if _applies(project, file, *row[:3])), None)
    if not row or os.path.islink(path):
        return False
    name, *options = row[3].split()
    program, before = shutil.which(name, path=env["PATH"]), read_bytes(path)
    if not program or not before:
        return False
    command = [program, *(word.format(file, edition=_rust_edition(project)) for word in options)]
    if row in PERHAPS:
        committed = os.fsencode(git.ask(project.root, "show", f"HEAD:./{file}") or "")
        if committed and _formatted(command, committed, project, env, deadline) != committed:
            return False
    after = _formatted(command, before, project, env, deadline)
    if not after or after == before or read_bytes(path) != before:
        return False
    write_project_file(path, after, os.stat(path).st_mode & 0o777)
    return True


def _rust_edition(project: Project) -> str:
    found = re.search(r'edition\s*=\s*"(\d+)"', read_text(project.path("Cargo.toml")))
    return found[1] if found else "2021"


def _applies(project: Project, file: str, endings: str, places: str, text: str) -> bool:
    paths = (
        path
        for place in places.split()
        for path in glob.glob(f"{glob.escape(project.root)}/{place}")
    )
    return file.endswith(tuple(endings.split())) and any(
        re.search(text, read_text(path)) for path in paths
    )


def _formatted(
    command: list[str], data: bytes, project: Project, env: dict[str, str], deadline: float
) -> bytes:
    """Empty if the formatter fails: a syntax error is for the tests to report."""
    try:
        seconds = deadline - time.monotonic()
        done = subprocess.run(
            command, input=data, capture_output=True, cwd=project.root, env=env, timeout=seconds
        )
    except (OSError, subprocess.TimeoutExpired):
        return b""
    return b"" if done.returncode else done.stdout
