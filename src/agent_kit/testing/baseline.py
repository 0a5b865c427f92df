"""Find out whether a failure was there before the agent's edits, when no earlier run can say."""

from __future__ import annotations

import os
import shutil
import tempfile
import time

from agent_kit import git, source
from agent_kit.errors import KitError
from agent_kit.project import Project
from agent_kit.testing import scratch
from agent_kit.testing.containment import Filling
from agent_kit.testing.suite import NO_TESTS, SuiteRun

MAX_BYTES = 200_000_000


def run(
    project: Project, command: str, edited: list[str], files: list[str] | None, deadline: float
) -> SuiteRun | None:
    """Run the tests in a copy in which the edited files are as last committed, if it can."""
    with tempfile.TemporaryDirectory() as folder:
        root = os.path.realpath(folder)
        if not _copy_without_edits(project, root, set(edited), deadline):
            return None
        if files is not None:
            files = [file for file in files if os.path.exists(os.path.join(root, file))]
            if not files:
                return SuiteRun({}, unchecked=NO_TESTS)
        old_run = scratch.suite_in(root, project, command).run(files, deadline - time.monotonic())
    if not old_run.has_finished():
        return None
    return old_run


def _copy_without_edits(project: Project, root: str, edited: set[str], deadline: float) -> bool:
    """Copy the project to `root`. Return False if it has no commit, or is too big or slow."""
    committed = set(git.paths(project.root, "ls-tree", "-r", "--name-only", "HEAD") or ())
    if not committed:
        return False
    unedited = _unedited_files(project, edited)
    if sum(os.lstat(project.path(file)).st_size for file in unedited) > MAX_BYTES:
        return False
    # Links come last, so that no file is written through one.
    links = {file for file in unedited if os.path.islink(project.path(file))}
    for file in (unedited - links) | (edited & committed):
        if time.monotonic() > deadline:
            return False
        destination = os.path.join(root, file)
        os.makedirs(os.path.dirname(destination), exist_ok=True)
        if file in unedited:
            shutil.copy(project.path(file), destination)
        else:
            with open(destination, "wb") as copy:
                copy.write(os.fsencode(git.ask(project.root, "show", f"HEAD:./{file}") or ""))
            os.chmod(destination, 0o755)  # it may be a script
    return _copy_links(project, root, links)


def _copy_links(project: Project, root: str, links: set[str]) -> bool:
    """Copy links so that none leads out of the copy. Return False if that cannot be done."""
    filling = Filling(project, root, MAX_BYTES)
    try:
        for file in links:
            destination = os.path.join(root, file)
            os.makedirs(os.path.dirname(destination), exist_ok=True)
            os.symlink(os.readlink(project.path(file)), destination)
        filling.turn_links_inward()
        filling.finish()
    except (KitError, OSError):
        return False
    return True


def _unedited_files(project: Project, edited: set[str]) -> set[str]:
    files = set()
    for file in source.files(project.root) + _generated_before_edits(project, edited):
        # Python would take a cache of the edited code for the old, if their size and second agree.
        if file in edited or "__pycache__/" in file:
            continue
        path = project.path(file)
        is_submodule = os.path.isdir(path) and not os.path.islink(path)
        if os.path.lexists(path) and not is_submodule:
            files.add(file)
    return files


def _generated_before_edits(project: Project, edited: set[str]) -> list[str]:
    """Return the generated files that are older than every edit. A newer one may hold an edit."""
    paths = [project.path(file) for file in edited]
    edit_times = [os.path.getmtime(path) for path in paths if os.path.exists(path)]
    first_edit = min(edit_times, default=0)
    generated = source.generated(project.root)
    return [file for file in generated if os.path.getmtime(project.path(file)) < first_edit]
