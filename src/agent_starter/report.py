"""Tell a person, or a program, what a plan does."""

import json
import os
import sys
from collections import defaultdict
from collections.abc import Callable
from typing import Any

from agent_starter import layout
from agent_starter.errors import Problem
from agent_starter.plan.changes import Change, Plan

Line = tuple[str, str, str]  # a label, its style, and the rest of the line
BLANK: Line = ("", "", "")
MAX_NAMES = 8

_STYLES = {
    "created": "green",
    "extended": "green",
    "updated": "green",
    "merged": "cyan",
    "removed": "magenta",
    "kept": "yellow",
    "skipped": "yellow",
    "conflict": "bold red",
}


def as_json(plan: Plan, dry_run: bool) -> dict[str, Any]:
    files = [change for change in plan.changes if change.listed]
    return {
        "target": str(plan.target),
        "dry_run": dry_run,
        **plan.facts,
        "files": [{"path": f.path, "action": f.action, "reason": f.reason} for f in files],
        "notes": plan.notes,
        "problems": plan.problems,
    }


def tell(
    plan: Plan, dry_run: bool, in_json: bool, lines: Callable[[Plan, bool], list[Line]]
) -> int:
    """Report a plan in the form asked for, and return the exit status."""
    if in_json:
        print_json(as_json(plan, dry_run))
    else:
        show(lines(plan, dry_run))
    return int(bool(plan.problems))


def print_json(value: Any) -> None:
    print(json.dumps(value, indent=2))


def row(label: str, style: str, rest: str) -> Line:
    return f"  {label:<10}", style, rest


def heading(plan: Plan, dry_run: bool, did: str, rest: str = "") -> Line:
    """`did` is such as "Installed the kit in"."""
    if dry_run:
        did = "Dry run, nothing written:"
    elif not plan.writes:
        did = "Nothing changed in"
    elif plan.problems:
        did = f"Partly {did.lower()}"
    return did, "bold", f" {plan.target}{rest}"


def file_lines(plan: Plan, omit: tuple[str, ...] = ()) -> list[Line]:
    lines = []
    for action, style in _STYLES.items():
        if action in omit:
            continue
        changes = [change for change in plan.changes if change.listed and change.action == action]
        lines += [
            row(action, style, names) for names in _summed([c for c in changes if not c.reason])
        ]
        lines += [row(action, style, f"{c.path}: {c.reason}") for c in changes if c.reason]
    return lines


def _summed(changes: list[Change]) -> list[str]:
    """A few files by name; many as a line for the top level and a line for each folder."""
    if len(changes) <= MAX_NAMES and not any(layout.is_runtime(change.path) for change in changes):
        return [change.path for change in changes]
    folders: dict[str, list[str]] = defaultdict(list)
    for change in changes:
        *folder, name = change.path.split("/", 2 if change.path.startswith(".") else 1)
        folders["".join(part + "/" for part in folder)].append(name)
    lines = []
    for folder_name, names in sorted(folders.items()):
        tops = sorted({name.partition("/")[0] for name in names})
        if len(tops) > MAX_NAMES or (folder_name == ".claude/hooks/" and len(names) > 1):
            lines.append(f"{folder_name} ({len(names)} files)")
        elif len(names) == 1:
            lines.append(folder_name + names[0])
        else:
            lines.append(f"{folder_name} {', '.join(tops)}".lstrip())
    return lines


def closing_lines(plan: Plan) -> list[Line]:
    lines = [("Note: ", "yellow", note) for note in plan.notes]
    lines += [("Needs you: ", "bold red", problem) for problem in plan.problems]
    return [BLANK, *lines] if lines else []


def show(lines: list[Line]) -> None:
    """Print in colour on a terminal, and plain anywhere else."""
    if not sys.stdout.isatty() or os.environ.get("NO_COLOR"):
        print("\n".join(label + rest for label, _, rest in lines))
        return
    from rich.console import Console
    from rich.text import Text

    console = Console(soft_wrap=True)
    for label, style, rest in lines:
        console.print(Text.assemble((label, style), rest))


def as_problem(error: Problem | OSError) -> Problem:
    if isinstance(error, Problem):
        return error
    place = f"{error.filename}: " if error.filename else ""
    cause = error.strerror or error
    return Problem(f"{place}{cause}. Nothing of yours is lost. Fix that and run this again.")
