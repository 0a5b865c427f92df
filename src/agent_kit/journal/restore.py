"""Undo the changes to guarded files that the watch has on record."""

from __future__ import annotations

from agent_kit.errors import KitError
from agent_kit.guard.paths import Guarded
from agent_kit.journal import sweep, watch
from agent_kit.journal.put_back import Restorer
from agent_kit.journal.state import WATCH
from agent_kit.project import Project

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable

    from agent_kit.journal.state import WatchState


class Report:
    """What became of each path."""

    def __init__(self) -> None:
        self.lines: list[str] = []
        self.succeeded = True


def restore_guarded(project: Project, paths: list[str]) -> Report:
    """Undo any change at the paths. With none, undo only what changed during commands."""
    with WATCH.locked(project) as state:
        sweep.catch_up(project, state)
        names = _names_to_restore(project, state, paths)
        if not names:
            return Report()
        changes = state["changes"]
        restorer = Restorer(project, Guarded(project.root, state["scope"]))
        restorer.put_back({name: changes[name]["was"] for name in names})
        settled = [name for name in names if name not in restorer.failures]
        sweep.catch_up(project, state, expected=settled)
        for name in settled:
            changes.pop(name, None)
    return _describe(restorer)


def names_under(names: Iterable[str], paths: list[str]) -> list[str]:
    """Return, sorted, the names that are at or below any of the paths."""
    if "." in paths:
        return sorted(names)
    prefixes = tuple(f"{path}/" for path in paths)
    return sorted(name for name in names if f"{name}/".startswith(prefixes))


def _names_to_restore(project: Project, state: WatchState, paths: list[str]) -> list[str]:
    if not paths:
        return watch.unresolved(state)
    changes = state.get("changes", {})
    for path in paths:
        if not names_under(changes, [path]):
            raise KitError(
                f"The watch has seen no change to {path} as a guarded file. "
                f"`{project.command('undo --list PATH')}` shows any file's changes."
            )
    return names_under(changes, paths)


def _describe(restorer: Restorer) -> Report:
    report = Report()
    for verb, names in (("removed", restorer.removed), ("restored", restorer.restored)):
        for name in names:
            line = f"{verb} {name}"
            if name in restorer.displaced:
                line += f"; what was there is now {restorer.displaced[name]}"
            report.lines.append(line)
    for name in restorer.kept_folders:
        report.lines.append(f"kept {name}: it holds files that were not the command's")
    for name, cause in restorer.failures.items():
        report.lines.append(f"could not restore {name}: {cause}, then type /unlock")
        report.succeeded = False
    return report
