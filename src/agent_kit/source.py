"""The project's own files, and which of them are code."""

from __future__ import annotations

import os

from agent_kit import git
from agent_kit.errors import KitError
from agent_kit.files import is_desktop_file

MAX_PROSE = 100  # files that the code is searched for at once
MAX_GENERATED = 200  # files
MAX_GENERATED_BYTES = 20_000_000  # each
_PROSE = (".md", ".markdown", ".rst", ".adoc", ".txt")
_PICTURES = (".png", ".jpg", ".jpeg", ".gif", ".svg", ".heic", ".mov", ".mp4")
_OFFICE_FILES = (".pdf", ".ppt", ".pptx", ".odp", ".doc", ".docx", ".odt", ".xls", ".xlsx", ".ods")
_FOR_PEOPLE = (*_PICTURES, *_OFFICE_FILES)
_EDITORS_ENDINGS = (".swp", "~")
_PROSE_NAMES = ("README", "LICENSE", "CHANGELOG", "AUTHORS", "CODEOWNERS", ".gitignore")
KITS_DOCUMENTS = ("CLAUDE.md", "PROMPT.md", "PLAN.md", "NOTES.md", "DECISIONS.md")
_DOCUMENT_FOLDERS = {"docs", "doc", ".github", "changelog.d", ".changeset", "news"}
_QUOTES = ('"', "'", "`")
_READER_ENDINGS = "py js mjs cjs jsx ts tsx go rs rb php java kt cs ex exs dart zig swift sh ini"
# Packaging scripts name the README, and no test reads it for that.
_READERS = (*(f"*.{ending}" for ending in _READER_ENDINGS.split()), ":!*setup.py", ":!.claude")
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


def code_among(root: str, names: list[str]) -> list[str]:
    """Return the files whose change could change what the tests do: code, and what code reads."""
    prose = [name for name in names if not is_code(name) and _may_be_read(name)]
    read = _read_by_code(root, prose)
    return [name for name in names if name in read or is_code(name)]


def _may_be_read(name: str) -> bool:
    is_prose = name.lower().endswith((*_PROSE, *_FOR_PEOPLE))
    is_own = _FOLDERS_WITHOUT_CODE.isdisjoint(name.split("/"))
    return is_prose and is_own and name not in KITS_DOCUMENTS and not is_clutter(name)


def _read_by_code(root: str, names: list[str]) -> set[str]:
    """Return the files whose name or folder some code has in quotes, as a prompt's would be."""
    clues = {name: _clues(name) for name in names[:MAX_PROSE]}
    patterns = [word for words in clues.values() for clue in words for word in ("-e", clue)]
    if not patterns:
        return set()
    options = ("-ohFI", "--untracked", "--no-color", "--no-line-number", "--no-column")
    try:
        search = ("grep", *options, *patterns, "--", *_READERS)
        found = set(git.run(root, *search, seconds=git.QUICK_SECONDS, ok=(0, 1)).split("\n"))
    except KitError:  # so go by where it is
        return {name for name in names if "/" in name and not is_documentation(name)}
    return {name for name, words in clues.items() if not found.isdisjoint(words)}


def _clues(name: str) -> list[str]:
    *folders, base_name = name.split("/")
    clues = [base_name + quote for quote in _QUOTES]
    if base_name.endswith((".md", ".rst", ".txt")):
        ending = base_name.rpartition(".")[2]
        clues += [f"doctest-glob={quote}*.{ending}" for quote in ("", "'", '"')]
    if folders and not is_documentation(name):  # the name may be put together as the code runs
        folder = folders[-1]
        clues += [f"{quote}{folder}{quote}" for quote in _QUOTES[:2]]
        clues += [f"{before}{folder}/" for before in (*_QUOTES, "/", "embed ")]
    return clues


def is_documentation(name: str) -> bool:
    *folders, base_name = name.split("/")
    return base_name.startswith(_PROSE_NAMES) or not _DOCUMENT_FOLDERS.isdisjoint(folders)


def is_clutter(relative: str) -> bool:
    """Tell whether a file is one that a desktop or an editor leaves about."""
    name = relative.rpartition("/")[2].lower()
    return is_desktop_file(name) or name.endswith(_EDITORS_ENDINGS)


def is_code(relative: str) -> bool:
    """Tell whether a file is code, settings or data, going by its name alone."""
    *folders, name = relative.split("/")
    if _FOLDERS_WITHOUT_CODE.intersection(folders) or is_clutter(name):
        return False
    if name in _PROSE_NAMES or name in _REPORTS or name.endswith(".log"):
        return False
    if name.lower().endswith((".txt", *_FOR_PEOPLE)) and _TEST_FOLDERS.intersection(folders):
        return True  # a test may compare with it
    if name.endswith(".txt") and name.startswith(_BUILD_TEXT):
        return True
    return not name.lower().endswith((*_PROSE, *_FOR_PEOPLE))
