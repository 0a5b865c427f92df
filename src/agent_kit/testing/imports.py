"""Who imports whom, in Python and JavaScript. Read with patterns, and remembered between runs."""

from __future__ import annotations

import os
import posixpath
import re

from agent_kit.files import read_text
from agent_kit.project import Project
from agent_kit.store import StateFile

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import NewType

    # A line with a file's time and size, and then a line for each name that it imports. One
    # string loads much faster than a list would, for thousands of files.
    CacheEntry = NewType("CacheEntry", str)
    ImportsState = dict[str, CacheEntry]  # by file
else:
    CacheEntry = str

IMPORTS: StateFile[ImportsState] = StateFile("imports")
SOURCE_ENDINGS = (".py", ".js", ".mjs", ".cjs", ".jsx", ".ts", ".mts", ".cts", ".tsx")
_FROM = r"from[ \t]+(\.*)([\w.]*)[ \t]+import[ \t]*(\([^)]*\)|(?:.*\\\n)*.*)"
_IMPORT = r"(?m)(?:^|[;:])[ \t]*import[ \t]+([^;\n]+)"
_REQUIRE = r"""(?:from|import|require)[\s(]*["'](\.[^"'\n]*)["']"""
_QUOTED_MODULE = r"""["'](\w+(?:\.\w+)+)["':]"""  # import_module("a.b"), patch("a.b.c")
_QUOTED_FILE = r"""["'/]([\w.-]+\.\w+)["']"""  # open("data/rates.csv")


def importers(project: Project, files: list[str]) -> dict[str, list[str]]:
    """Return, for each name that a module can be imported by, the files that import it."""
    old_cache = IMPORTS.load(project)
    new_cache: ImportsState = {}
    files_by_name: dict[str, list[str]] = {}
    for file in files:
        if not file.endswith(SOURCE_ENDINGS):
            continue
        try:
            status = os.stat(f"{project.root}/{file}")
        except OSError:
            continue
        stamp = f"{status.st_mtime_ns} {status.st_size}\n"
        entry = old_cache.get(file)
        if not isinstance(entry, str) or not entry.startswith(stamp):
            names = _imported_names(file, read_text(project.path(file)))
            entry = CacheEntry(stamp + "\n".join(names))
        new_cache[file] = entry
        for name in entry.removeprefix(stamp).split("\n"):
            files_by_name.setdefault(name, []).append(file)
    if new_cache != old_cache:
        IMPORTS.save(project, new_cache)
    return files_by_name


def import_names(file: str) -> list[str]:
    """Return every name that a file might be imported by: its source root is not known."""
    stem = posixpath.splitext(file)[0]
    if not file.endswith(SOURCE_ENDINGS):  # data, which code names in full or requires
        return [posixpath.basename(file), f"/{stem}"]
    if file.endswith(".py"):
        parts = stem.removesuffix("/__init__").split("/")
        return [".".join(parts[start:]) for start in range(len(parts))]
    if posixpath.basename(stem) == "index":
        return [f"/{stem}", f"/{posixpath.dirname(stem)}"]
    return [f"/{stem}"]


def _imported_names(file: str, text: str) -> list[str]:
    names = set(re.findall(_QUOTED_FILE, text))
    if file.endswith(".py"):
        names.update(_python_imports(file, text))
    else:
        names.update(_javascript_imports(file, text))
    return sorted(names)


def _javascript_imports(file: str, text: str) -> list[str]:
    """Return the relative imports, as paths from the root without their endings."""
    names = []
    for relative_path in re.findall(_REQUIRE, text):
        path = posixpath.normpath(posixpath.join("/", posixpath.dirname(file), relative_path))
        names.append(re.sub(r"\.(?:[mc]?[jt]sx?|json)$", "", path))
    return names


def _python_imports(file: str, text: str) -> list[str]:
    modules = re.findall(_QUOTED_MODULE, text)
    code = re.sub("#.*", "", text)
    for module_list in re.findall(_IMPORT, code):
        modules += re.findall(r"(?:^|,)\s*([\w.]+)", module_list)
    for dots, module, members in re.findall(_FROM, code):
        package = _absolute_module(file, len(dots), module)
        modules += [f"{package}.{member}".lstrip(".") for member in re.findall(r"\w+|\*", members)]

    # Importing a.b.c runs a and a.b too.
    names = []
    for module in modules:
        while module:
            names.append(module)
            module = module.rpartition(".")[0]
    return names


def _absolute_module(file: str, level: int, module: str) -> str:
    """Return the name of what `from <level dots><module> import` means in a file."""
    parts = []
    if level:
        parts = file.split("/")[:-level]
    if module:
        parts.append(module)
    return ".".join(parts)
