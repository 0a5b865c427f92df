"""JUnit XML, which most runners can write."""

from __future__ import annotations

import os
import re
from xml.etree import ElementTree

from agent_kit.files import read_bytes
from agent_kit.testing.runners import Result, brief

MAX_FOLDERS = 5000
# XML has no control characters, but some runners write a message's colours all the same.
_FORBIDDEN = rb"(?i)[\x01-\x08\x0b\x0c\x0e-\x1f]|&#x0*(?:[0-8bcef]|1[0-9a-f]);"


def find(root: str, command: str, since: float) -> dict[str, Result]:
    """Results from any report that the run just wrote."""
    paths = [os.path.join(root, name) for name in re.findall(r"[^\s='\"]+\.xml", command)]
    for count, (folder, folders, names) in enumerate(os.walk(root)):
        skipped = ("node_modules", "venv", "classes", "__pycache__", ".git", ".venv", ".claude")
        folders[:] = [name for name in folders if name not in skipped and count < MAX_FOLDERS]
        paths += [os.path.join(folder, name) for name in names if name.endswith(".xml")]
    fresh = [path for path in paths if os.path.isfile(path) and os.path.getmtime(path) >= since]
    return {name: result for path in fresh for name, result in read(path).items()}


def read(path: str) -> dict[str, Result]:
    data = re.sub(_FORBIDDEN, b"", read_bytes(path) or b"")
    try:
        cases = list(ElementTree.fromstring(data).iter("testcase"))
    except (ElementTree.ParseError, ValueError):
        return {}
    found: dict[str, Result] = {}
    for case in cases:
        file, owner = case.get("file", "").replace("\\", "/"), case.get("classname", "")
        module = file.removesuffix(".py").replace("/", ".")
        name = case.get("name", "")
        if file and not owner and name == module:  # pytest could not load this file or folder
            parts = [file]
        elif file.endswith(".py") and owner.startswith(module):  # as pytest names it
            parts = [file, *owner[len(module) + 1 :].split("."), name]
        else:
            parts = [owner, name]
        name = "::".join(filter(None, parts))
        fault = next((child for child in case if child.tag in ("failure", "error")), None)
        status, detail = "passed" if case.find("skipped") is None else "skipped", ""
        if fault is not None:
            status, detail = "failed", _detail(fault.get("message", ""), fault.text or "", owner)
        time = case.get("time", "")
        if name not in found or found[name].status != "failed":
            found[name] = Result(
                status, file, detail, float(time) if re.fullmatch(r"\d+(\.\d+)?", time) else 0
            )
    return found


def _detail(message: str, trace: str, owner: str) -> str:
    places = re.findall(r"(?m)^(\S+\.py:\d+):", trace)[-1:]
    places += re.findall(rf"\(({re.escape(owner.rpartition('.')[2])}\.\w+:\d+)\)", trace)
    places += re.findall(r"[\w./-]{1,200}\.\w+:\d+", trace[:2000])
    marked = "\n".join(re.findall(r"(?m)^(?:>|E) +(.+)", trace)[-40:])
    if (at := trace.find("\nExpected:\n")) > 0:  # a doctest, which starts with its docstring
        marked = trace[at:]
    return brief("".join(places[:1]), marked or message or trace)
