"""The project's own files, and which of them are code."""

from __future__ import annotations

import os

from agent_kit import git

MAX_GENERATED = 200  # files
MAX_GENERATED_BYTES = 20_000_000  # each
_PROSE = (".md", ".markdown", ".rst", ".adoc", ".txt")
_PICTURES = (".png", ".jpg", ".jpeg", ".gif", ".svg", ".pdf")
_PROSE_NAMES = ("README", "LICENSE", "CHANGELOG", "AUTHORS", "CODEOWNERS", ".gitignore")
_BUILD_TEXT = ("requirements", "constraints", "CMakeLists")
_REPORTS = (".coverage", "coverage.xml", "coverage.out", "lcov.info", "junit.xml")
_GENERATED_SOURCE = (".py", ".so", ".pyd", ".js", ".mjs", ".cjs", ".ts", ".go", ".rs")
_TEST_FOLDERS = {"test", "tests", "testdata", "fixtures", "__tests__"}
_FOLDERS_WITHOUT_CODE = {
    "..",
    ".git",
    ".claude",
    "node_modules",
    "__pycache__",
    ".pytest_cache",
    "htmlcov",
    ".nyc_output",
    ".venv",
}
# With no git to say what is ignored, these are left out, and so are hidden folders.
_USUALLY_IGNORED = ("node_modules", "__pycache__", "venv", "target")


def files(root: str) -> list[str]:
    """List the project's files, less what git ignores."""
    listing = git.paths(root, "ls-files", "--cached", "--others", "--exclude-standard")
    if listing is not None:
        return list(dict.fromkeys(listing))
    paths = []
    for folder, subfolders, names in os.walk(root):
        subfolders[:] = [name for name in subfolders if not is_usually_ignored(name)]
        paths += [os.path.join(folder, name) for name in names]
    return [path[len(root) + 1 :].replace(os.sep, "/") for path in paths]


def is_usually_ignored(folder: str) -> bool:
    return folder.startswith(".") or folder in _USUALLY_IGNORED


def generated(root: str) -> list[str]:
    """List source that git ignores, such as a build's _version.py. A copy of the code needs it."""
    ignored = git.paths(root, "ls-files", "-oi", "--exclude-standard", "--directory") or []
    names = [name for name in ignored if may_be_generated(name)]
    return [name for name in names[:MAX_GENERATED] if _is_small_file(os.path.join(root, name))]


def may_be_generated(name: str) -> bool:
    """Tell whether a file, if git ignores it, is code that a build has made."""
    return name.endswith(_GENERATED_SOURCE) and is_code(name)


def _is_small_file(path: str) -> bool:
    return os.path.isfile(path) and os.path.getsize(path) < MAX_GENERATED_BYTES


def is_code(relative: str) -> bool:
    """Tell whether a change to this file could change what the tests do."""
    *folders, name = relative.split("/")
    if _FOLDERS_WITHOUT_CODE.intersection(folders):
        return False
    if name in _PROSE_NAMES or name in _REPORTS or name.endswith(".log"):
        return False
    if name.lower().endswith((".txt", *_PICTURES)) and _TEST_FOLDERS.intersection(folders):
        return True  # a test may compare with it
    if name.endswith(".txt") and name.startswith(_BUILD_TEXT):
        return True
    return not name.lower().endswith((*_PROSE, *_PICTURES))
