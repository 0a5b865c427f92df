"""JUnit XML, which most runners can write."""

from __future__ import annotations

import os
import re

from agent_kit.files import read_bytes
from agent_kit.testing.results import Result, add_test
from agent_kit.testing.runners import failures

TYPE_CHECKING = False
if TYPE_CHECKING:
    from xml.etree.ElementTree import Element

    from agent_kit.testing.results import Failure
    from agent_kit.testing.runners.protocol import Runner

MAX_FOLDERS = 5000
_SKIPPED_FOLDERS = ("node_modules", "venv", "classes", "__pycache__", ".git", ".venv", ".claude")
_CLASS_FILE_ENDINGS = (".java", ".kt", ".scala", ".groovy", ".cs", ".fs", ".vb", ".swift")
_CLASS_DID_NOT_LOAD = r"NoClassDefFoundError|ClassNotFoundException|NoSuch(?:Method|Field)Error"
# XML has no control characters, but some runners write a message's colours all the same.
_CONTROL_CHARACTER = rb"(?i)[\x01-\x08\x0b\x0c\x0e-\x1f]|&#x0*(?:[0-8bcef]|1[0-9a-f]);"


def read_new_reports(runner: Runner, command: str, since: float) -> dict[str, Result]:
    """Return the results in every report that the command names or the project holds, if new."""
    # A search of the text, not of its words: the name may be inside an option or `sh -c '...'`.
    names = re.findall(r"[^\s='\"]+\.xml", command)
    paths = {os.path.normpath(os.path.join(runner.root, name)) for name in names}
    sources: dict[str, list[str]] = {}  # by the file's name, less its ending
    for path in _project_files(runner.root):
        stem, ending = os.path.splitext(os.path.basename(path))
        if ending == ".xml":
            paths.add(os.path.normpath(path))
        elif ending in _CLASS_FILE_ENDINGS:
            sources.setdefault(stem, []).append(runner.relative(path))

    results: dict[str, Result] = {}
    for path in sorted(paths):
        if not os.path.isfile(path) or os.path.getmtime(path) < since:
            continue
        for case in read_cases(path):
            result = to_result(case)
            test_id = id_of(case, result.file)
            if result.file:
                result.file = runner.relative(result.file)
            else:
                result.file = _file_of_class(case, sources, runner.relative(path))
            if result.failure:
                result.failure = _classify(runner, case, result.file)
            add_test(results, test_id, result)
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


def fault_of(case: Element) -> Element | None:
    """Return the element that says why a test failed, if it did."""
    for child in case:
        if child.tag in ("failure", "error"):
            return child
    return None


def _project_files(root: str) -> list[str]:
    paths = []
    for count, (folder, subfolders, names) in enumerate(os.walk(root)):
        subfolders[:] = [name for name in subfolders if name not in _SKIPPED_FOLDERS]
        if count >= MAX_FOLDERS:
            subfolders.clear()
        paths += [os.path.join(folder, name) for name in names]
    return paths


def _file_of_class(case: Element, sources: dict[str, list[str]], report: str) -> str:
    """Return the source file of a test's class, or nothing if several could be."""
    class_path = re.split(r"[$+]", case.get("classname", ""))[0].replace(".", "/")
    files = sources.get(class_path.rpartition("/")[2], [])
    files = [file for file in files if f"/{class_path}." in f"/{file}"] or files
    if len(files) > 1:  # modules may share a class name, and each has its own reports
        files = [file for file in files if report.startswith(f"/{file}".partition("/src/")[0][1:])]
    if len(files) == 1:
        return files[0]
    return ""


def _classify(runner: Runner, case: Element, file: str) -> Failure:
    from agent_kit.testing.runners.traces import Frame, is_placeholder

    fault = fault_of(case)
    if fault is None:
        return ""
    if re.search(_CLASS_DID_NOT_LOAD, fault.get("type", "")):
        return "load"
    lines = re.findall(rf"\({re.escape(os.path.basename(file))}:(\d+)\)", fault.text or "")
    if file and len(lines) == 1 and is_placeholder(runner.root, Frame(file, int(lines[0]))):
        return "placeholder"
    return "behaviour"


def id_of(case: Element, file: str) -> str:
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


def to_result(case: Element) -> Result:
    file = case.get("file", "").replace("\\", "/")
    time = case.get("time", "")
    seconds = 0.0
    if re.fullmatch(r"\d+(\.\d+)?", time):
        seconds = float(time)
    fault = fault_of(case)
    if fault is not None:
        detail = summarize(fault.text or "", fault.get("message", ""), case.get("classname", ""))
        return Result("failed", file, detail, seconds, failure="behaviour")
    if case.find("skipped") is not None:
        return Result("skipped", file, seconds=seconds)
    return Result("passed", file, seconds=seconds)


def summarize(trace: str, message: str, class_name: str) -> str:
    """Return a failure's place and what went wrong."""
    return failures.summarize(_marked_lines(trace) or message or trace, _place(trace, class_name))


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
