"""Tell a person, or a program, what a plan does."""

import json
import os
import sys
from collections import defaultdict
from collections.abc import Callable
from typing import NamedTuple

from agent_starter import json_text, layout
from agent_starter.errors import Problem
from agent_starter.plan.changes import Action, Change, Plan


class Line(NamedTuple):
    label: str = ""
    style: str = ""  # of the label, as rich names it
    rest: str = ""


COPIES_ARE_KEPT = (
    "private copies of uncommitted files, .env too, are kept; agent-starter undo --purge drops them"
)
BLANK = Line()
AFTER_DRY_RUN = (BLANK, Line("Next: ", "bold", "run this again without --dry-run."))
MAX_NAMES = 8

_STYLES: dict[Action, str] = {
    "created": "green",
    "extended": "green",
    "updated": "green",
    "merged": "cyan",
    "removed": "magenta",
    "kept": "yellow",
    "skipped": "yellow",
    "conflict": "bold red",
}
_REPOSITORY_ROWS: dict[Action, str] = {
    "created": ".git: a new repository (git init), since this folder has none and no code",
    "removed": ".git: the repository that init made, which holds nothing of yours",
}


def as_json(plan: Plan, dry_run: bool) -> json_text.Object:
    files = [
        {"path": change.path, "action": change.action, "reason": change.reason}
        for change in plan.changes
        if change.listed
    ]
    return {
        "target": str(plan.target),
        "dry_run": dry_run,
        **plan.facts,
        "files": files,
        "notes": plan.notes,
        "problems": plan.problems,
    }


def show_plan(
    plan: Plan, dry_run: bool, in_json: bool, make_lines: Callable[[Plan, bool], list[Line]]
) -> int:
    """Report a plan in the form asked for, and return the exit status."""
    if in_json:
        print_json(as_json(plan, dry_run))
    else:
        show(make_lines(plan, dry_run))
    return int(bool(plan.problems))


def print_json(value: object) -> None:
    print(json.dumps(value, indent=2))


def row(label: str, style: str, rest: str) -> Line:
    return Line(f"  {label:<10}", style, rest)


def heading(plan: Plan, dry_run: bool, title: str, rest: str = "") -> Line:
    """Return a report's first line. `title` is such as "Installed the kit in"."""
    if dry_run:
        title = "Dry run, nothing written:"
    elif not plan.writes:
        title = "Nothing changed in"
    elif plan.problems:
        title = f"Partly {title.lower()}"
    return Line(title, "bold", f" {plan.target}{rest}")


def file_lines(plan: Plan, *, show_skipped: bool = True) -> list[Line]:
    lines = []
    for action, style in _STYLES.items():
        if action == plan.facts.get("repository") and action in _REPOSITORY_ROWS:
            lines.append(row(action, style, _REPOSITORY_ROWS[action]))
        if action == "skipped" and not show_skipped:
            continue
        changes = [change for change in plan.changes if change.listed and change.action == action]
        lines += [row(action, style, description) for description in _describe(changes)]
    return lines


def _describe(changes: list[Change]) -> list[str]:
    """Describe the changes of one action: first those that need no reason."""
    descriptions = _summarise([change.path for change in changes if not change.reason])
    removed: dict[str, list[str]] = defaultdict(list)
    for change in changes:
        if change.reason and change.action == "removed":
            removed[change.reason].append(change.path)
        elif change.reason:
            descriptions.append(f"{change.path}: {change.reason}")
    for reason, paths in removed.items():
        descriptions += [f"{names}: {reason}" for names in _summarise(paths)]
    return descriptions


def _summarise(paths: list[str]) -> list[str]:
    """Name a few files one by one, and many in a line for the top level and for each folder."""
    if len(paths) <= MAX_NAMES and not any(layout.is_runtime(path) for path in paths):
        return paths
    folders: dict[str, list[str]] = defaultdict(list)
    for path in paths:
        depth = 2 if path.startswith(".") else 1
        name = path.split("/", depth)[-1]
        folders[path.removesuffix(name)].append(name)
    return [_summarise_folder(folder, names) for folder, names in sorted(folders.items())]


def _summarise_folder(folder: str, names: list[str]) -> str:
    if len(names) == 1:
        return folder + names[0]
    entries = sorted({name.partition("/")[0] for name in names})
    if len(entries) > MAX_NAMES or folder == ".claude/hooks/":
        return f"{folder} ({len(names)} files)"
    return f"{folder} {', '.join(entries)}".lstrip()


def closing_lines(plan: Plan) -> list[Line]:
    lines = [Line("Note: ", "yellow", note) for note in plan.notes]
    lines += [Line("Needs you: ", "bold red", problem) for problem in plan.problems]
    if not lines:
        return []
    return [BLANK, *lines]


def show(lines: list[Line]) -> None:
    """Print in colour on a terminal, and plain anywhere else."""
    if not sys.stdout.isatty() or os.environ.get("NO_COLOR"):
        print("\n".join(line.label + line.rest for line in lines))
        return
    from rich.console import Console
    from rich.text import Text

    console = Console(soft_wrap=True)
    for line in lines:
        console.print(Text.assemble((line.label, line.style), line.rest))


def as_problem(error: Problem | OSError) -> Problem:
    if isinstance(error, Problem):
        return error
    cause = error.strerror or str(error)
    if error.filename:
        cause = f"{error.filename}: {cause}"
    return Problem(f"{cause}. Nothing of yours is lost. Fix that and run this again.")
