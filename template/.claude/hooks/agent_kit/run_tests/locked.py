# fmt: off
# flake8: noqa  # isort: skip_file  # pylint: skip-file
"""A locked test has to run: one that was skipped, deselected or left out is a failure."""

from __future__ import annotations

import ast
import os
import re

from agent_kit import store
from agent_kit.run_tests import related
from agent_kit.run_tests.history import Record
from agent_kit.run_tests.runners import NOT_RUN, Result, contains


def enforce(
    root: str, results: dict[str, Result], files: list[str], known: dict[str, Record]
) -> dict[str, Result]:
    """The results, with a failure for each test of the locked `files` that did not run."""
    results = {name: _placed(root, name, result, files) for name, result in results.items()}
    unloaded = [name for name, result in results.items() if result.status == "failed"]
    no_build = any("::" not in name and not results[name].file for name in unloaded)
    names_files = not results or any(result.file for result in results.values())
    for file in files:
        text = store.read_text(os.path.join(root, file))
        ran = [name for name, result in results.items() if result.file == file]
        results.update(
            {
                name: Result("failed", file, NOT_RUN)
                for name in ran
                if results[name].status == "skipped"
            }
        )
        if no_build:
            continue  # that failure is the one to report
        # Earlier runs know each parameter's id. The text knows tests that have never run.
        expected = [name for name in known if known[name].file == file and _is_in(name, text)]
        if expected or names_files:
            expected += _written(file, text)
        for name in expected:
            found = any(contains(_within_file(name), _within_file(each)) for each in ran)
            if not found and not any(contains(each, name) for each in unloaded):
                results[name] = Result("failed", file, NOT_RUN)
                ran.append(name)
    return results


def _placed(root: str, name: str, result: Result, files: list[str]) -> Result:
    """Some runners give a file from another folder than the root, and some only a class."""
    owner = name.partition("::")[0].rpartition(".")[2]
    for file in files:
        if result.file:
            same = file.endswith(f"/{result.file}") and not os.path.exists(f"{root}/{result.file}")
        else:
            same = os.path.splitext(os.path.basename(file))[0] == owner
        if same:
            return result._replace(file=file)
    return result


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
