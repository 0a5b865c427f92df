"""Who imports whom, in Python and JavaScript. Read with patterns, and remembered between runs."""

from __future__ import annotations

import os
import posixpath
import re

from agent_kit import store
from agent_kit.files import read_text
from agent_kit.project import Project

IMPORTS: store.StateFile[dict[str, str]] = store.StateFile("imports")
SOURCE = (".py", ".js", ".mjs", ".cjs", ".jsx", ".ts", ".mts", ".cts", ".tsx")
_FROM = r"from[ \t]+(\.*)([\w.]*)[ \t]+import[ \t]*(\([^)]*\)|(?:.*\\\n)*.*)"
_IMPORT = r"(?m)(?:^|[;:])[ \t]*import[ \t]+([^;\n]+)"
_REQUIRE = r"""(?:from|import|require)[\s(]*["'](\.[^"'\n]*)["']"""
_DOTTED = r"""["'](\w+(?:\.\w+)+)["':]"""  # import_module("a.b"), patch("a.b.c")
_FILE = r"""["'/]([\w.-]+\.\w+)["']"""  # open("data/rates.csv")


def importers(project: Project, files: list[str]) -> dict[str, list[str]]:
    """For each name that a module can be imported by, the files that import it."""
    cache, fresh = IMPORTS.load(project), {}
    found: dict[str, list[str]] = {}
    for file in files:
        if file.endswith(SOURCE):
            try:
                status = os.stat(f"{project.root}/{file}")
            except OSError:
                continue
            stamp = f"{status.st_mtime_ns} {status.st_size}\n"
            known = str(cache.get(file))
            if not known.startswith(stamp):
                known = stamp + "\n".join(_imports(file, read_text(project.path(file))))
            fresh[file] = known
            for name in known.split("\n")[1:]:
                found.setdefault(name, []).append(file)
    if fresh != cache:
        IMPORTS.save(project, fresh)
    return found


def names(file: str) -> list[str]:
    """Every name that a file might be imported by: its source root is not known."""
    stem = posixpath.splitext(file)[0]
    if not file.endswith(SOURCE):  # data, which code names in full or requires
        return [posixpath.basename(file), f"/{stem}"]
    if not file.endswith(".py"):
        return (
            [f"/{stem}", f"/{posixpath.dirname(stem)}"]
            if stem.rpartition("/")[2] == "index"
            else [f"/{stem}"]
        )
    parts = stem.removesuffix("/__init__").split("/")
    return [".".join(parts[start:]) for start in range(len(parts))]


def _imports(file: str, text: str) -> list[str]:
    found = set(re.findall(_FILE, text))
    if not file.endswith(".py"):
        for path in re.findall(_REQUIRE, text):
            whole = posixpath.normpath(posixpath.join("/", posixpath.dirname(file), path))
            found.add(re.sub(r"\.(?:[mc]?[jt]sx?|json)$", "", whole))
        return sorted(found)
    modules = re.findall(_DOTTED, text)
    text = re.sub("#.*", "", text)
    for listed in re.findall(_IMPORT, text):
        modules += re.findall(r"(?:^|,)\s*([\w.]+)", listed)
    for dots, module, members in re.findall(_FROM, text):
        package = file.split("/")[: -len(dots)] if dots else []
        base = ".".join([*package, module] if module else package)
        modules += [f"{base}.{each}".lstrip(".") for each in re.findall(r"\w+|\*", members)]
    # Importing a.b.c runs a and a.b too.
    parts = [module.split(".") for module in modules if module]
    found.update(".".join(each[: end + 1]) for each in parts for end in range(len(each)))
    return sorted(found)
