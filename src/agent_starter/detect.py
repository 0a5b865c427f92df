"""Work out a project's name, stack and test command from its files."""

import json
import re
from itertools import islice
from pathlib import Path
from typing import Any

from agent_starter import layout
from agent_starter.errors import Problem

_NAMES = {
    "pyproject.toml": r"""(?ms)^\[(?:project|tool\.poetry)\].*?^name\s*=\s*["'](.+?)["']""",
    "Cargo.toml": r"""(?ms)^\[package\].*?^name\s*=\s*["'](.+?)["']""",
    "go.mod": r"(?m)^module\s+(?:\S*?/)*?([^\s/]+)(?:/v\d+)?\s*$",
}


def answers(target: Path, stacks: bytes) -> dict[str, Any]:
    """`stacks` is the template's table, which the runtime reads too. The first match wins."""

    def holds(pattern: str, wanted: str) -> bool:
        paths = (path for part in pattern.split() for path in islice(target.glob(part), 20))
        return any(not wanted or re.search(wanted, _read(path)) for path in paths)

    def fits(row: dict[str, Any]) -> bool:
        needs, bars = row["when"].items(), row.get("unless", {}).items()
        return all(holds(*need) for need in needs) and not any(holds(*bar) for bar in bars)

    try:
        row = next(filter(fits, json.loads(stacks)), {"stack": "", "test": ""})
        return {"project_name": _name(target), "stack": row["stack"], "test_command": row["test"]}
    except (ValueError, KeyError, TypeError, AttributeError, re.error) as error:
        raise Problem(
            f"The template's {layout.STACKS} cannot be used ({error}). Fix it there."
        ) from None


def packs(target: Path, stack: str) -> list[str]:
    """The optional packs of rules that suit this project."""
    by_stack = {"Python": "python", "Node": "web", ".NET": "dotnet"}
    found = [pack for name, pack in by_stack.items() if stack.startswith(name)]
    docker = (
        "Dockerfile",
        "compose.yaml",
        "compose.yml",
        "docker-compose.yml",
        "docker-compose.yaml",
    )
    return [*found, "docker"] if any((target / name).exists() for name in docker) else found


def packaging(target: Path) -> str:
    """How to keep the kit out of the project's package, for tools that pack all they find."""
    names = [".claude", ".codex", ".agents", layout.AGENTS, layout.AGREEMENT, *layout.DOCUMENTS]
    exclude = f"exclude = {json.dumps(['/' + name for name in names])}"
    python, rust = _read(target / "pyproject.toml"), _read(target / "Cargo.toml")
    node = _package_json(target)
    sdist = "[tool.hatch.build.targets.sdist]"
    chosen = r"(?m)^(?:only-)?include *=|^publish *= *false|\.claude|Private :: "
    if "hatchling" in python and not re.search(chosen, python):
        return f"add {exclude} under {sdist} in pyproject.toml"
    if "[package]" in rust and not re.search(chosen, rust):
        return f"add {exclude} under [package] in Cargo.toml"
    if "version" in node and "files" not in node and not node.get("private"):
        return 'list what you publish under "files" in package.json'
    return ""


def _name(target: Path) -> str:
    found = [re.search(pattern, _read(target / file)) for file, pattern in _NAMES.items()]
    name = next((match[1] for match in found if match), None)
    name = name or _package_json(target).get("name")
    # One short line: it goes into the agent's standing context.
    printable = str(name or target.name).encode(errors="replace").decode()
    return " ".join(printable.split())[:60]


def _package_json(target: Path) -> dict[str, Any]:
    try:
        return dict(json.loads(_read(target / "package.json")))
    except (ValueError, TypeError, RecursionError):
        return {}


def _read(path: Path) -> str:
    try:
        return path.read_text("utf-8-sig", "replace") if path.is_file() else ""
    except OSError:
        return ""
