"""Work out a project's name, stack and test command from its files."""

import json
import re
from itertools import islice
from pathlib import Path
from typing import TypedDict

from agent_starter import clients, json_text, layout
from agent_starter.errors import Problem
from agent_starter.lock import Answers

_MAX_FILES_PER_GLOB = 20
_MAX_NAME_LENGTH = 60
_NAME_PATTERNS = {
    "pyproject.toml": r"""(?ms)^\[(?:project|tool\.poetry)\].*?^name\s*=\s*["'](.+?)["']""",
    "Cargo.toml": r"""(?ms)^\[package\].*?^name\s*=\s*["'](.+?)["']""",
    "go.mod": r"(?m)^module\s+(?:\S*?/)*?([^\s/]+)(?:/v\d+)?\s*$",
}
_PACK_FOR_STACK = {"Python": "python", "Node": "web", ".NET": "dotnet"}
_DOCKER_FILES = (
    "Dockerfile",
    "compose.yaml",
    "compose.yml",
    "docker-compose.yml",
    "docker-compose.yaml",
)
# A manifest that already says what is published, or that nothing is.
_CHOOSES_FILES = re.compile(r"(?m)^(?:only-)?include *=|^publish *= *false|\.claude|Private :: ")


class Stack(TypedDict, total=False):
    """A row of stacks.json. A condition maps globs to a pattern that some such file must hold."""

    stack: str
    test: str
    when: dict[str, str]
    unless: dict[str, str]


def answers(target: Path, stacks: bytes) -> Answers:
    """Return the answers that the project's files give.

    `stacks` is the template's table. As in the runtime, the project's own is used instead.
    """
    table = f"The template's {layout.STACKS}"
    if (target / layout.STACKS).is_file():
        table = layout.STACKS
        stacks = (target / layout.STACKS).read_bytes()
    try:
        row = _first_match(target, json.loads(stacks))
        return Answers(project_name=_name(target), stack=row["stack"], test_command=row["test"])
    except (ValueError, KeyError, TypeError, AttributeError, re.error) as error:
        raise Problem(f"{table} cannot be used ({error}). Fix it there.") from None


def packs(target: Path, stack: str) -> list[str]:
    """Return the optional packs of rules that suit this project."""
    names = [pack for prefix, pack in _PACK_FOR_STACK.items() if stack.startswith(prefix)]
    if any((target / name).exists() for name in _DOCKER_FILES):
        names.append("docker")
    return names


def packaging(target: Path) -> str:
    """Return how to keep the kit out of the project's package, if its tool packs all it finds."""
    names = [".claude"]
    for client in clients.CLIENTS:
        names += client.TOP_LEVEL
    names += [layout.AGREEMENT, *layout.DOCUMENTS]
    exclude = f"exclude = {json.dumps(['/' + name for name in dict.fromkeys(names)])}"

    pyproject = _read(target / "pyproject.toml")
    if "hatchling" in pyproject and not _CHOOSES_FILES.search(pyproject):
        return f"add {exclude} under [tool.hatch.build.targets.sdist] in pyproject.toml"
    cargo = _read(target / "Cargo.toml")
    if "[package]" in cargo and not _CHOOSES_FILES.search(cargo):
        return f"add {exclude} under [package] in Cargo.toml"
    package = _read_package_json(target)
    if "version" in package and "files" not in package and not package.get("private"):
        return 'list what you publish under "files" in package.json'
    return ""


def _first_match(target: Path, rows: list[Stack]) -> Stack:
    for row in rows:
        required = row["when"].items()
        ruled_out = row.get("unless", {}).items()
        if not all(_has_file(target, globs, pattern) for globs, pattern in required):
            continue
        if not any(_has_file(target, globs, pattern) for globs, pattern in ruled_out):
            return row
    return Stack(stack="", test="")


def _has_file(target: Path, globs: str, pattern: str) -> bool:
    for glob in globs.split():
        for path in islice(target.glob(glob), _MAX_FILES_PER_GLOB):
            if not pattern or re.search(pattern, _read(path)):
                return True
    return False


def _name(target: Path) -> str:
    """Return the project's name as one short line: it goes into the agent's standing context."""
    name = _declared_name(target) or target.name
    printable = name.encode(errors="replace").decode()
    return " ".join(printable.split())[:_MAX_NAME_LENGTH]


def _declared_name(target: Path) -> str:
    for file, pattern in _NAME_PATTERNS.items():
        if match := re.search(pattern, _read(target / file)):
            return match[1]
    return str(_read_package_json(target).get("name") or "")


def _read_package_json(target: Path) -> json_text.Object:
    try:
        return dict(json.loads(_read(target / "package.json")))
    except (ValueError, TypeError, RecursionError):
        return {}


def _read(path: Path) -> str:
    try:
        if path.is_file():
            return path.read_text("utf-8-sig", "replace")
    except OSError:
        pass
    return ""
