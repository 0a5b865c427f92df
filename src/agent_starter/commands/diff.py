"""agent-starter diff"""

import difflib
from collections.abc import Iterator
from functools import partial

from agent_starter import layout, lock, report, text
from agent_starter.commands import carry_out, resolve_target, update
from agent_starter.lock import Lock
from agent_starter.plan import private_files
from agent_starter.plan.builtin_copies import find_copies
from agent_starter.plan.changes import Plan
from agent_starter.plan.runtime import find_differences
from agent_starter.report import Line
from agent_starter.source import Sources

_STYLES = {"+": "green", "-": "red", "@": "cyan"}
_HEADER_LINES = 2


def run(folder: str, options: update.Options, *, mine: bool) -> int:
    target = resolve_target(folder)
    installed = lock.require(target)
    if mine:
        lines = list(_edits(Plan(target), installed))
        report.show(lines or [Line("You have not changed the kit's files.")])
        return 0
    with Sources() as sources:
        fill = partial(update.plan_update, sources=sources, options=options)
        plan = carry_out(target, fill, dry_run=True)
    lines = list(_pending_changes(plan, installed)) or [Line("update would change nothing.")]
    report.show(lines + report.closing_lines(plan))
    return 0


def _pending_changes(plan: Plan, installed: Lock) -> Iterator[Line]:
    for change in plan.changes:
        if change.action == "conflict":
            yield Line(f"Conflict in {change.path}: ", "bold red", change.reason.partition(";")[0])
            new = plan.result(private_files.waiting_path(change.path))
            if new is not None:
                yield Line("Yours would stay. The template's own change is:")
                yield from _diff(change.path, text.encode(installed.files[change.path].base), new)
        elif change.writes and change.path == layout.LOCAL_SETTINGS:
            # People keep keys in this file, and the lines around ours would show them.
            yield Line(f"{change.path}: ", "bold", "our entries would be brought up to date")
        elif change.writes and change.listed and change.path != layout.LOCK:
            yield from _diff(change.path, change.before, change.after)


def _edits(plan: Plan, installed: Lock) -> Iterator[Line]:
    for path, entry in installed.files.items():
        if not layout.is_runtime(path) and not entry.is_users and not plan.obstacle(path):
            yield from _diff(path, text.encode(entry.base), plan.read(path))
    for copy in find_copies(plan, installed):
        yield from _diff(copy.path, copy.builtin, copy.data)
    for path, difference in find_differences(plan, installed.runtime).items():
        hint = " (the lock has only its hash; git diff shows the lines)"
        yield Line(f"{path} {difference}", "bold", hint)


def _diff(path: str, before: bytes | None, after: bytes | None) -> Iterator[Line]:
    old_name = _file_name(f"a/{path}", before)
    new_name = _file_name(f"b/{path}", after)
    lines = difflib.unified_diff(_lines(before), _lines(after), old_name, new_name, lineterm="")
    for index, line in enumerate(lines):
        if index < _HEADER_LINES:
            yield Line(line, "bold")
        else:
            yield Line(line, _STYLES.get(line[0], ""))


def _file_name(name: str, data: bytes | None) -> str:
    if data is None:
        return "/dev/null"
    return name


def _lines(data: bytes | None) -> list[str]:
    return text.decode(text.plain(data or b"")).splitlines()
