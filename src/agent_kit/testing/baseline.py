"""Whether a failure was there before the agent's edits, when no earlier run can say."""

from __future__ import annotations

import os
import shutil
import tempfile
import time

from agent_kit import git, source
from agent_kit.project import Project
from agent_kit.testing import scratch
from agent_kit.testing.runners import Result
from agent_kit.testing.suite import NO_TESTS

MAX_BYTES = 200_000_000


def results(
    project: Project, command: str, edited: list[str], files: list[str] | None, deadline: float
) -> dict[str, Result] | None:
    """Run the tests in a copy in which the edited files are as last committed. None: it cannot."""
    with tempfile.TemporaryDirectory() as folder:
        root = os.path.realpath(folder)
        if not _copy(project, root, set(edited), deadline):
            return None
        if files is not None:
            files = [file for file in files if os.path.exists(os.path.join(root, file))]
            if not files:
                return {}
        run = scratch.suite_in(root, project, command).run(files, deadline - time.monotonic())
    if run.unchecked not in ("", NO_TESTS):
        return None
    return run.results


def _is_submodule(path: str) -> bool:
    return os.path.isdir(path) and not os.path.islink(path)


def _generated_before(project: Project, edited: set[str]) -> list[str]:
    """A file that was built after an edit may hold that edit."""
    paths = filter(os.path.exists, map(project.path, edited))
    first = min(map(os.path.getmtime, paths), default=0)
    names = source.generated(project.root)
    return [name for name in names if os.path.getmtime(project.path(name)) < first]


def _copy(project: Project, root: str, edited: set[str], deadline: float) -> bool:
    committed = set(git.paths(project.root, "ls-tree", "-r", "--name-only", "HEAD") or ())
    names = source.files(project.root) + _generated_before(project, edited)
    present = {name for name in names if os.path.lexists(project.path(name))}
    kept = {name for name in present - edited if not _is_submodule(project.path(name))}
    # Python would take a cache of the edited code for the old, if their size and second agree.
    kept = {name for name in kept if "__pycache__/" not in name}
    if not committed or sum(os.lstat(project.path(name)).st_size for name in kept) > MAX_BYTES:
        return False
    for name in kept | (edited & committed):
        if time.monotonic() > deadline:
            return False
        copy = os.path.join(root, name)
        os.makedirs(os.path.dirname(copy), exist_ok=True)
        if name in kept:
            shutil.copy(project.path(name), copy, follow_symlinks=False)
        else:
            with open(copy, "wb") as file:
                file.write(os.fsencode(git.ask(project.root, "show", f"HEAD:./{name}") or ""))
            os.chmod(copy, 0o755)  # it may be a script
    return True
