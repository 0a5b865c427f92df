"""JUnit XML, which most runners can write."""

from __future__ import annotations

import os
import re

from agent_kit.files import read_bytes
from agent_kit.testing.results import Result
from agent_kit.testing.runners import failures

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from xml.etree.ElementTree import Element

MAX_FOLDERS = 5000
_SKIPPED_FOLDERS = ("node_modules", "venv", "classes", "__pycache__", ".git", ".venv", ".claude")
# XML has no control characters, but some runners write a message's colours all the same.
_CONTROL_CHARACTER = rb"(?i)[\x01-\x08\x0b\x0c\x0e-\x1f]|&#x0*(?:[0-8bcef]|1[0-9a-f]);"


def read_new_reports(root: str, command: str, since: float) -> dict[str, Result]:
    """Return the results in every report that the command names or the project holds, if new."""
    # A search of the text, not of its words: the name may be inside an option or `sh -c '...'`.
    paths = [os.path.join(root, name) for name in re.findall(r"[^\s='\"]+\.xml", command)]
    results = {}
    for path in paths + _xml_files(root):
        if os.path.isfile(path) and os.path.getmtime(path) >= since:
            results.update(read(path))
    return results


def read_cases(path: str) -> list[Element]:
    """Return the tests in one report. There are none if it is missing or is not XML."""
    from xml.etree import ElementTree

    data = re.sub(_CONTROL_CHARACTER, b"", read_bytes(path) or b"")
    try:
        document = ElementTree.fromstring(data)
    except (ElementTree.ParseError, ValueError):
        return []
    return list(document.iter("testcase"))


def read(path: str, refine: Callable[[Element, Result], None] | None = None) -> dict[str, Result]:
    """Return the results in one report, after `refine` has added what only its runner knows."""
    results: dict[str, Result] = {}
    for case in read_cases(path):
        result = _result(case)
        if refine:
            refine(case, result)
        test_id = _test_id(case, result.file)
        if test_id not in results or results[test_id].status != "failed":
            results[test_id] = result
    return results


def _xml_files(root: str) -> list[str]:
    paths = []
    for count, (folder, subfolders, names) in enumerate(os.walk(root)):
        subfolders[:] = [name for name in subfolders if name not in _SKIPPED_FOLDERS]
        if count >= MAX_FOLDERS:
            subfolders.clear()
        paths += [os.path.join(folder, name) for name in names if name.endswith(".xml")]
    return paths


def _test_id(case: Element, file: str) -> str:
    class_name = case.get("classname", "")
    name = case.get("name", "")
    module = file.removesuffix(".py").replace("/", ".")
    if file and not class_name and name == module:  # pytest could not load this file or folder
        return file
    if file.endswith(".py") and class_name.startswith(module):  # as pytest names it
        classes = class_name[len(module) + 1 :].split(".")
        parts = [file, *classes, name]
    else:
        parts = [class_name, name]
    return "::".join(part for part in parts if part)


def _result(case: Element) -> Result:
    file = case.get("file", "").replace("\\", "/")
    time = case.get("time", "")
    seconds = 0.0
    if re.fullmatch(r"\d+(\.\d+)?", time):
        seconds = float(time)
    for child in case:
        if child.tag in ("failure", "error"):
            return Result("failed", file, _summarize(child, case.get("classname", "")), seconds)
    if case.find("skipped") is not None:
        return Result("skipped", file, seconds=seconds)
    return Result("passed", file, seconds=seconds)


def _summarize(failure: Element, class_name: str) -> str:
    trace = failure.text or ""
    message = _marked_lines(trace) or failure.get("message") or trace
    return failures.summarize(message, _place(trace, class_name))


def _marked_lines(trace: str) -> str:
    """Return the part of pytest's trace that says what went wrong."""
    expected = trace.find("\nExpected:\n")
    if expected > 0:  # a doctest, which starts with its docstring
        return trace[expected:]
    return "\n".join(re.findall(r"(?m)^(?:>|E) +(.+)", trace)[-40:])


def _place(trace: str, class_name: str) -> str:
    """Return the `file:line` of a failure, or nothing if the trace has none."""
    python_frames: list[str] = re.findall(r"(?m)^(\S+\.py:\d+):", trace)
    if python_frames:
        return python_frames[-1]
    short_name = re.escape(class_name.rpartition(".")[2])
    if java_frame := re.search(rf"\(({short_name}\.\w+:\d+)\)", trace):
        return java_frame[1]
    if any_frame := re.search(r"[\w./-]{1,200}\.\w+:\d+", trace[:2000]):
        return any_frame[0]
    return ""
