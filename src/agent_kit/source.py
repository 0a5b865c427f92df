"""The project's own files, and which of them are code."""

from __future__ import annotations

import os

_PROSE = (".md", ".markdown", ".rst", ".adoc", ".txt")
_PICTURES = (".png", ".jpg", ".jpeg", ".gif", ".svg", ".pdf")
_PROSE_NAMES = ("README", "LICENSE", "CHANGELOG", "AUTHORS", "CODEOWNERS", ".gitignore")
_BUILD_TEXT = ("requirements", "constraints", "CMakeLists")
_TEST_FOLDERS = ("test", "tests", "testdata", "fixtures", "__tests__")
_NOT_CODE = (
    "..",
    ".git",
    ".claude",
    "node_modules",
    "__pycache__",
    ".pytest_cache",
    "htmlcov",
    ".nyc_output",
    ".venv",
)
_BUILT = (".py", ".so", ".pyd", ".js", ".ts", ".go", ".rs")
MAX_GENERATED = 200
_REPORTS = (".coverage", "coverage.xml", "coverage.out", "lcov.info", "junit.xml")
_NOT_SOURCE = (".git", ".claude", "node_modules", "__pycache__", ".venv", "venv", "target", ".tox")


def files(root: str) -> list[str]:
    """The project's files, less what git ignores."""
    from agent_kit import git

    listed = git.paths(root, "ls-files", "--cached", "--others", "--exclude-standard")
    if listed is not None:
        return list(dict.fromkeys(listed))
    found = []
    for folder, folders, names in os.walk(root):
        folders[:] = [name for name in folders if name not in _NOT_SOURCE and name[0] != "."]
        found += [
            os.path.join(folder, name)[len(root) + 1 :].replace(os.sep, "/") for name in names
        ]
    return found


def generated(root: str) -> list[str]:
    """Source that git ignores, such as a build's _version.py. A copy of the code needs it too."""
    from agent_kit import git

    ignored = git.paths(root, "ls-files", "-oi", "--exclude-standard", "--directory") or ()
    names = [name for name in ignored if name.endswith(_BUILT) and is_code(name)]
    paths = {name: os.path.join(root, name) for name in names[:MAX_GENERATED]}
    return [n for n, p in paths.items() if os.path.isfile(p) and os.path.getsize(p) < 20_000_000]


def is_code(relative: str) -> bool:
    *folders, name = relative.split("/")
    if set(folders) & set(_NOT_CODE) or name in (*_PROSE_NAMES, *_REPORTS) or name.endswith(".log"):
        return False
    if name.lower().endswith((".txt", *_PICTURES)) and set(folders) & set(_TEST_FOLDERS):
        return True  # a test may compare with it
    if name.endswith(".txt") and name.startswith(_BUILD_TEXT):
        return True
    return not name.lower().endswith((*_PROSE, *_PICTURES))
