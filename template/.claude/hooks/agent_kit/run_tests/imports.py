# fmt: off
# flake8: noqa  # isort: skip_file  # pylint: skip-file
"""Who imports whom, in Python and JavaScript. Read with patterns, and remembered between runs."""

from __future__ import annotations

import os
import posixpath
import re

from agent_kit import store
from agent_kit.project import Project

SOURCE = (".py", ".js", ".mjs", ".cjs", ".jsx", ".ts", ".mts", ".cts", ".tsx")
_FROM = r"(?m)^[ \t]*from[ \t]+(\.*)([\w.]*)[ \t]+import[ \t]*(\([^)]*\)|(?:.*\\\n)*.*)"
_IMPORT = r"""(?m)^[ \t]*import[ \t]+(.+)|["'](\w+(?:\.\w+)+)["':]"""
_REQUIRE = r"""(?:from|import|require)[ (]*["'](\.[^"'\n]*)["']"""


def importers(project: Project, files: list[str]) -> dict[str, list[str]]:
    """For each name that a module can be imported by, the files that import it."""
    cache, fresh = store.load(project, "imports"), {}
    found: dict[str, list[str]] = {}
    for file in files:
        if file.endswith(SOURCE):
            try:
                status = os.stat(f"{project.root}/{file}")
            except OSError:
                continue
            stamp = f"{status.st_mtime_ns} {status.st_size}\n"
            known = cache.get(file, "")
            if not known.startswith(stamp):
                known = stamp + "\n".join(_imports(file, store.read_text(project.path(file))))
            fresh[file] = known
            for name in known.split("\n")[1:]:
                found.setdefault(name, []).append(file)
    if fresh != cache:
        store.save(project, "imports", fresh)
    return found


def names(file: str) -> list[str]:
    """Every name that a file might be imported by: its source root is not known."""
    stem = posixpath.splitext(file)[0]
    if not file.endswith(".py"):
        return (
            [f"/{stem}", f"/{posixpath.dirname(stem)}"]
            if stem.rpartition("/")[2] == "index"
            else [f"/{stem}"]
        )
    parts = stem.removesuffix("/__init__").split("/")
    return [".".join(parts[start:]) for start in range(len(parts))]


def _imports(file: str, text: str) -> list[str]:
    if not file.endswith(".py"):
        paths = (
            posixpath.join("/", posixpath.dirname(file), path)
            for path in re.findall(_REQUIRE, text)
        )
        return sorted(
            {re.sub(r"\.(?:[mc]?[jt]sx?|json)$", "", posixpath.normpath(path)) for path in paths}
        )
    modules = []
    for plain, quoted in re.findall(_IMPORT, text):  # quoted: import_module("a.b"), patch("a.b.c")
        modules += re.findall(r"(?:^|,)\s*([\w.]+)", plain.partition("#")[0]) or [quoted]
    for dots, module, members in re.findall(_FROM, text):
        package = file.split("/")[: -len(dots)] if dots else []
        base = ".".join([*package, module] if module else package)
        modules += [
            f"{base}.{each}".lstrip(".")
            for each in re.findall(r"\w+|\*", re.sub("#.*", "", members))
        ]
    # Importing a.b.c runs a and a.b too.
    parts = [module.split(".") for module in modules if module]
    return sorted({".".join(each[: end + 1]) for each in parts for end in range(len(each))})
