"""A locked test has to run: one that was skipped, deselected or left out is a failure."""

from __future__ import annotations

import ast
import os
import re
from collections import defaultdict

from agent_kit.files import read_text
from agent_kit.testing import related
from agent_kit.testing.history import Record
from agent_kit.testing.runners import NOT_RUN, Result, holders


def enforce(
    root: str, results: dict[str, Result], files: list[str], known: dict[str, Record]
) -> dict[str, Result]:
    """The results, with a failure for each test of the locked `files` that did not run."""
    if not files:
        return results
    placed = {hint: _placed(root, *hint, files) for hint in {_hint(*t) for t in results.items()}}
    results = {name: r._replace(file=placed[_hint(name, r)]) for name, r in results.items()}
    unloaded = {name for name, result in results.items() if result.status == "failed"}
    no_build = any("::" not in name and not results[name].file for name in unloaded)
    names_files = not results or any(result.file for result in results.values())
    ran, seen = _by_file(results), _by_file(known)
    for file in files:
        for name in ran[file]:
            if results[name].status == "skipped":
                results[name] = Result("failed", file, NOT_RUN)
        if no_build:
            continue  # that failure is the one to report
        # Earlier runs know each parameter's id. The text knows tests that have never run.
        text = read_text(os.path.join(root, file))
        expected = [name for name in seen[file] if _is_in(name, text)]
        if expected or names_files:
            expected += _written(file, text)
        found = holders(map(_within_file, ran[file]))
        for name in expected:
            if _within_file(name) not in found and not unloaded & holders([name]):
                results[name] = Result("failed", file, NOT_RUN)
                found |= holders([_within_file(name)])
    return results


def _by_file(tests: dict[str, Result] | dict[str, Record]) -> dict[str, list[str]]:
    names = defaultdict(list)
    for name, test in tests.items():
        names[test.file].append(name)
    return names


def _hint(name: str, result: Result) -> tuple[str, str]:
    """Some runners give a file from another folder than the root, and some only a class."""
    return result.file, "" if result.file else name.partition("::")[0].rpartition(".")[2]


def _placed(root: str, given: str, owner: str, files: list[str]) -> str:
    if not given:
        return next((f for f in files if os.path.splitext(os.path.basename(f))[0] == owner), "")
    if os.path.exists(f"{root}/{given}"):
        return given
    return next((file for file in files if file.endswith(f"/{given}")), given)


def _within_file(name: str) -> str:
    """The id without its file, which runners spell in different ways."""
    return "::".join(["file", *name.split("::")[1:]])


def _is_in(name: str, text: str) -> bool:
    """False for a test that was renamed while its file was unlocked."""
    words = re.findall(r"\w+", re.split(r"[\[/]", name.partition("::")[2])[0])
    return bool(words) and words[-1] in text


def _written(file: str, text: str) -> list[str]:
    """The tests that can be seen in a file. Where their names cannot, the file stands for them."""
    if not related.is_test(file):
        return []
    if file.endswith(".py"):
        return [f"{file}::{name}" for name in _python_tests(text)]
    if file.endswith(".go"):
        return [f"{file}::{name}" for name in re.findall(r"(?m)^func (Test(?!Main\b)\w*)\(", text)]
    return [file] if re.search(r"(?m)^\s*(?:it|test)[.(]", text) else []


def _python_tests(text: str) -> list[str]:
    def tests(body: list[ast.stmt]) -> list[str]:
        return [
            node.name
            for node in body
            if isinstance(node, (ast.FunctionDef, ast.AsyncFunctionDef))
            and node.name.startswith("test")
            and not any("fixture" in ast.unparse(each) for each in node.decorator_list)
        ]

    try:
        module = ast.parse(text)
    except (SyntaxError, ValueError):  # the project's Python may be newer than the kit's
        return re.findall(r"(?m)^(?:async )?def (test_\w+)", text)
    names = tests(module.body)
    for owner in (node for node in module.body if isinstance(node, ast.ClassDef)):
        bases = " ".join(map(ast.unparse, owner.bases))
        if owner.name.startswith("Test") or "TestCase" in bases:
            names += [f"{owner.name}::{name}" for name in tests(owner.body)]
    return names
