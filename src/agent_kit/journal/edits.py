"""Which files the agent changed in a batch of tool calls, through the shell too."""

from __future__ import annotations

import os

from agent_kit import conversation, store
from agent_kit.clients import Event
from agent_kit.project import Project


def mark_start(event: Event, project: Project) -> None:
    """Note when the batch's first command began, by the disk's own clock."""
    if project.may_run_code():
        marker = store.state_path(project, _marker_name(event))
        os.close(os.open(marker, os.O_CREAT | os.O_WRONLY, 0o600))


def may_have_changed_code(event: Event, project: Project) -> bool:
    """Tell cheaply whether the batch edited code, or ran a command that could have."""
    if not project.may_run_code():
        return False
    if named(event, project):
        return True
    return os.path.exists(os.path.join(project.state, _marker_name(event)))


def named(event: Event, project: Project) -> list[str]:
    """List the code that edit tools changed."""
    from agent_kit import source  # late, because mark_start runs before every command

    return [name for name in written_by_tools(event, project) if source.is_code(name)]


def written_by_tools(event: Event, project: Project) -> list[str]:
    """List every file that edit tools changed, each once."""
    names = []
    for call in event.calls:
        if not call.failed:
            names += [project.relative(path) for path in call.paths]
    return list(dict.fromkeys(names))


def through_shell(event: Event, project: Project) -> list[str]:
    """List the code that changed since the batch's first command began. It answers only once."""
    from agent_kit import source

    marker = os.path.join(project.state, _marker_name(event))
    try:
        started = os.stat(marker).st_mtime_ns
        os.remove(marker)
    except FileNotFoundError:
        return []
    return [
        name
        for name in source.files(project.root)
        if _last_changed(f"{project.root}/{name}") >= started and source.is_code(name)
    ]


def _marker_name(event: Event) -> str:
    return conversation.file_name(f"{event.session}-{event.agent}") + ".started"


def _last_changed(path: str) -> int:
    """Return when a file last changed, in nanoseconds."""
    try:
        status = os.lstat(path)
    except (FileNotFoundError, NotADirectoryError):
        return _last_changed(os.path.dirname(path))  # a deletion shows on the folder
    if os.name == "nt":
        return status.st_mtime_ns
    return status.st_ctime_ns
