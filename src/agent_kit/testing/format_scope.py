"""Which files a project has its formatter leave alone, and with which options it runs it."""

from __future__ import annotations

import os
import re

from agent_kit.files import read_text
from agent_kit.project import Project
from agent_kit.testing import pre_commit

_NOT_FOR_ONE_FILE = (
    r"--(?:check|diff|write|list-different|cache|no-cache|force-exclude|quiet)"
    r"|--exit-non-zero\S*|-[wqi]"
)
# The others' hooks may run another command, such as `cargo fmt` or `biome check`.
_TAKE_HOOK_OPTIONS = ("black", "ruff", "prettier", "clang-format")
_TAKES_A_PATH = r"--(?:config\S*|ignore-path|plugin|.*exclude)"
_BLACKS_OWN_EXCLUDE = r"/(?:\.\w+|_build|buck-out|build|dist|venv|__pypackages__)/"
_TOML_STRING = r"'''([\s\S]*?)'''|'(.*?)'|\"\"\"([\s\S]*?)\"\"\"|\"((?:[^\"\\]|\\.)*)\""


def options_for(project: Project, program: str, hook_pattern: str, file: str) -> list[str] | None:
    """Return the options that pre-commit gives the formatter. None if the file is excluded."""
    hooks = [
        hook
        for hook in pre_commit.hooks(project)
        if hook_pattern and re.search(rf"\b(?:{hook_pattern})(?![\w-])", f"{hook.id} {hook.entry}")
    ]
    covering = [hook for hook in hooks if hook.covers(file)]
    if hooks and not covering:
        return None
    options = []
    if covering and program in _TAKE_HOOK_OPTIONS:
        options = _formatting_options(project, covering[0])
    if program == "black" and _black_excludes(project, options, file):
        return None
    return options


def _formatting_options(project: Project, hook: pre_commit.Hook) -> list[str]:
    """Leave out what would check instead of format, and any path that it would rewrite."""
    entry = hook.entry.split()
    first_option = next((at for at, word in enumerate(entry) if word.startswith("-")), len(entry))
    words = hook.arguments
    if entry[first_option : first_option + 1] != ["-m"] and "run" not in entry[first_option:]:
        words = entry[first_option:] + words
    options = []
    for before, word in zip(["", *words], words):
        is_target = os.path.exists(project.path(word)) and not re.fullmatch(_TAKES_A_PATH, before)
        if not is_target and not re.fullmatch(_NOT_FOR_ONE_FILE, word):
            options.append(word)
    return options


def _black_excludes(project: Project, options: list[str], file: str) -> bool:
    """Black applies these only to the files that it finds for itself."""
    settings = read_text(project.path("pyproject.toml")).partition("[tool.black]")[2]
    settings = re.split(r"(?m)^\[+[\w.-]+\]+ *$", settings)[0]
    patterns = [
        _setting(settings, options, "exclude") or _BLACKS_OWN_EXCLUDE,
        _setting(settings, options, "extend[-_]exclude"),
    ]
    parts = file.split("/")
    paths = [f"/{file}", *(f"/{'/'.join(parts[:end])}/" for end in range(1, len(parts)))]
    try:
        return any(
            re.search(pattern, path, re.VERBOSE if "\n" in pattern else 0)
            for pattern in filter(None, patterns)
            for path in paths
        )
    except re.error:
        return True


def _setting(settings: str, options: list[str], name: str) -> str:
    if given := re.search(rf"(?:^|\0)--{name}[=\0]([^\0]*)", "\0".join(options)):
        return given[1]
    found = re.search(rf"(?m)^\s*{name}\s*=\s*(?:{_TOML_STRING})", settings)
    if not found:
        return ""
    literal = found[1] or found[2]
    return literal or re.sub(r'\\([\\"])', r"\1", found[3] or found[4] or "")
