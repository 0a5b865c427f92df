"""agent-starter diff"""

import difflib
from collections.abc import Iterator

from agent_starter import layout, lock, report, text
from agent_starter.commands import carry_out, resolve_target, update
from agent_starter.plan import private_files
from agent_starter.plan.changes import Plan
from agent_starter.plan.files import runtime_edits
from agent_starter.source import Sources

_STYLES = {"+": "green", "-": "red", "@": "cyan"}


def run(folder: str, options: update.Options, *, mine: bool) -> int:
    target = resolve_target(folder)
    if mine:
        lines = list(_edits(Plan(target))) or [("", "", "You have not changed the kit's files.")]
    else:
        with Sources() as sources:
            plan = carry_out(target, lambda plan: update.fill(plan, sources, options), dry_run=True)
        lines = list(_pending(plan)) or [("", "", "update would change nothing.")]
        lines += report.closing_lines(plan)
    report.show(lines)
    return 0


def _pending(plan: Plan) -> Iterator[report.Line]:
    files = lock.require(plan.target).files
    for change in plan.changes:
        if change.action == "conflict":
            yield f"Conflict in {change.path}: ", "bold red", change.reason.partition(";")[0]
            if (new := plan.result(private_files.waiting(change.path))) is not None:
                yield "", "", "Yours would stay. The template's own change is:"
                yield from _diff(change.path, text.encode(files[change.path].base), new)
        elif change.writes and change.path == layout.LOCAL_SETTINGS:
            # People keep keys in this file, and the lines around ours would show them.
            yield f"{change.path}: ", "bold", "our entries would be brought up to date"
        elif change.writes and change.listed and change.path != layout.LOCK:
            yield from _diff(change.path, change.before, change.after)


def _edits(plan: Plan) -> Iterator[report.Line]:
    installed = lock.require(plan.target)
    runtime = installed.runtime
    for path, entry in installed.files.items():
        if path not in runtime and entry.state != "theirs" and not plan.obstacle(path):
            yield from _diff(path, text.encode(entry.base), plan.read(path))
    for path in runtime_edits(plan, runtime, runtime):
        yield f"{path} is edited", "bold", " (the lock has only its hash; git diff shows the lines)"


def _diff(path: str, before: bytes | None, after: bytes | None) -> Iterator[report.Line]:
    old, new = (text.decode(text.plain(data or b"")).splitlines() for data in (before, after))
    old_name = "/dev/null" if before is None else f"a/{path}"
    new_name = "/dev/null" if after is None else f"b/{path}"
    for index, line in enumerate(difflib.unified_diff(old, new, old_name, new_name, lineterm="")):
        yield line, "bold" if index < 2 else _STYLES.get(line[0], ""), ""
