"""Which files the agent changed in a batch of tool calls, through the shell too."""

from __future__ import annotations

import os

from agent_kit import conversation, source, store
from agent_kit.clients import Event
from agent_kit.project import Project


def _marker(event: Event) -> str:
    return conversation.file_name(f"{event.session}-{event.agent}") + ".started"


def mark_start(event: Event, project: Project) -> None:
    """Note when the batch's first command began, by the disk's own clock."""
    if project.may_run_code():
        os.close(
            os.open(store.state_path(project, _marker(event)), os.O_CREAT | os.O_WRONLY, 0o600)
        )


def possible(event: Event, project: Project) -> bool:
    if not project.may_run_code():
        return False
    return bool(named(event, project)) or os.path.exists(
        os.path.join(project.state, _marker(event))
    )


def named(event: Event, project: Project) -> list[str]:
    """The code that edit tools changed."""
    paths = [path for call in event.calls if not call.failed for path in call.paths]
    return list(filter(source.is_code, dict.fromkeys(map(project.relative, paths))))


def through_shell(event: Event, project: Project) -> list[str]:
    """The code that changed since the batch's first command began. Asked again, it finds none."""
    marker = os.path.join(project.state, _marker(event))
    try:
        since = os.stat(marker).st_mtime_ns
        os.remove(marker)
    except FileNotFoundError:
        return []

    def changed(path: str) -> bool:
        try:
            status = os.lstat(path)
        except (FileNotFoundError, NotADirectoryError):
            return changed(os.path.dirname(path))  # a deletion shows on the folder
        return (status.st_mtime_ns if os.name == "nt" else status.st_ctime_ns) >= since

    return [
        name
        for name in source.files(project.root)
        if changed(f"{project.root}/{name}") and source.is_code(name)
    ]
