"""Run the project's own formatter on the files that the agent edited. None is ever installed."""

from __future__ import annotations

import os
import re
import shlex
import shutil
import subprocess
import time

from agent_kit import git
from agent_kit.files import read_bytes, read_text, write_project_file
from agent_kit.journal import history, records
from agent_kit.project import Project
from agent_kit.testing import format_scope, process
from agent_kit.testing.command import has_file
from agent_kit.testing.door import Closed, Door

MAX_SECONDS = 10  # for all the files together


class Formatter:
    """A formatter, and how to tell that a project uses it."""

    def __init__(
        self,
        command: str,
        *,
        endings: tuple[str, ...],
        config_files: str,
        config_pattern: str = "",
        hook: str = "",
    ) -> None:
        self.command = command  # it reads standard input, so that it can touch no other file
        self.endings = endings
        self.config_files = config_files  # globs, between spaces
        self.config_pattern = config_pattern  # what one of those files has to hold
        self.hook = hook  # a pattern for the id or the entry of its hook in pre-commit


_PYTHON = (".py", ".pyi")
_WEB = (".js", ".jsx", ".mjs", ".cjs", ".ts", ".tsx", ".css", ".scss", ".vue", ".json")
# With a relative path, ruff passes over the `exclude` of its [format] table.
_RUFF = "ruff format --no-cache --force-exclude --stdin-filename={path}"
_RUFF_HOOK = "ruff[- ]format"
_PRETTIER = "prettier --stdin-filepath={file}"

# The first that applies is used.
FORMATTERS = (
    Formatter(
        "black -q --stdin-filename={file} -",
        endings=_PYTHON,
        config_files="pyproject.toml .pre-commit-config.yaml",
        config_pattern=r"\[tool\.black\]|id: black(?!en)",
        hook="black|black-jupyter",
    ),
    Formatter(
        _RUFF,
        endings=_PYTHON,
        config_files="pyproject.toml .pre-commit-config.yaml",
        config_pattern=r"\[tool\.ruff|id: ruff-format",
        hook=_RUFF_HOOK,
    ),
    Formatter(_RUFF, endings=_PYTHON, config_files="ruff.toml .ruff.toml", hook=_RUFF_HOOK),
    Formatter(
        "biome format --stdin-file-path={file}",
        endings=_WEB,
        config_files="biome.json biome.jsonc",
        hook="biome(?:-format|-check|-ci)?",
    ),
    Formatter(
        _PRETTIER, endings=_WEB, config_files=".prettierrc* prettier.config.*", hook="prettier"
    ),
    Formatter(
        _PRETTIER,
        endings=_WEB,
        config_files="package.json",
        config_pattern=r'"prettier"\s*:',
        hook="prettier",
    ),
    Formatter("gofmt", endings=(".go",), config_files="go.mod", hook="go-?fmt"),
    Formatter(
        "rustfmt --edition={edition}",
        endings=(".rs",),
        config_files="rustfmt.toml .rustfmt.toml",
        hook="rustfmt|fmt",
    ),
    Formatter(
        "clang-format --assume-filename={file}",
        endings=(".c", ".h", ".cc", ".cpp", ".hpp"),
        config_files=".clang-format",
        hook="clang-format",
    ),
)


class Outcome:
    def __init__(self) -> None:
        self.changed: list[str] = []
        self.refusal = ""  # why a formatter was not run, if the door was closed to one


def apply(door: Door, files: list[str]) -> Outcome:
    """Format those of the files whose formatter may run."""
    env = process.environment(door.project.root)
    deadline = time.monotonic() + MAX_SECONDS
    outcome = Outcome()
    for file in files:
        try:
            if _format_file(door, file, env, deadline):
                outcome.changed.append(file)
        except Closed as closed:
            outcome.refusal = str(closed)
    return outcome


def _format_file(door: Door, file: str, env: dict[str, str], deadline: float) -> bool:
    project = door.project
    path = project.path(file)
    formatter = _formatter_for(project, file)
    if not formatter or os.path.islink(path):
        return False
    name, *options = formatter.command.split()
    program = shutil.which(name, path=env["PATH"])
    original = read_bytes(path)
    if not program or not original:
        return False
    edition = _rust_edition(project)
    arguments = [option.format(file=file, path=path, edition=edition) for option in options]
    hook_options = format_scope.options_for(project, name, formatter.hook, file)
    if hook_options is None:
        return False
    arguments += hook_options
    door.admit_tool(shlex.join([name, *arguments]))
    command = [program, *arguments]

    formatted = _run_formatter(command, original, project, env, deadline)
    if not formatted or formatted == original:
        return False
    # Else one changed character would come with a whole file's worth of changed lines.
    earlier = _content_before_the_agent(project, file)
    if earlier and _run_formatter(command, earlier, project, env, deadline) != earlier:
        return False
    if read_bytes(path) != original:  # someone saved it meanwhile
        return False
    write_project_file(path, formatted, os.stat(path).st_mode & 0o777)
    return True


def _content_before_the_agent(project: Project, file: str) -> bytes | None:
    """Return a file as git has it, or else as the journal first saw it. None if it is new."""
    for name in (f"HEAD:./{file}", f":./{file}"):  # the index has a file that git has moved
        if (text := git.ask(project.root, "show", name)) is not None:
            return os.fsencode(text)
    for entry in history.read(project):
        if file in entry["files"] and entry["by"] != "other":
            record = entry["files"][file][0]
            return records.read(project, record) if record and records.is_file(record) else None
    return None


def _formatter_for(project: Project, file: str) -> Formatter | None:
    for formatter in FORMATTERS:
        if not file.endswith(formatter.endings):
            continue
        if has_file(project, formatter.config_files, formatter.config_pattern):
            return formatter
    return None


def _rust_edition(project: Project) -> str:
    if edition := re.search(r'edition\s*=\s*"(\d+)"', read_text(project.path("Cargo.toml"))):
        return edition[1]
    return "2021"


def _run_formatter(
    command: list[str], data: bytes, project: Project, env: dict[str, str], deadline: float
) -> bytes:
    """Return the data formatted, or nothing on failure: the tests will report a syntax error."""
    seconds = deadline - time.monotonic()
    try:
        completed = subprocess.run(
            command, input=data, capture_output=True, cwd=project.root, env=env, timeout=seconds
        )
    except (OSError, subprocess.TimeoutExpired):
        return b""
    if completed.returncode:
        return b""
    return completed.stdout
