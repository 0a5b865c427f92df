# fmt: off
# flake8: noqa  # isort: skip_file  # pylint: skip-file
"""Whether a failure was there before the agent's edits, when no earlier run can say."""

from __future__ import annotations

import os
import re
import shutil
import tempfile
import time

from agent_kit import edits, git
from agent_kit.project import Project
from agent_kit.run_tests.runners import Result
from agent_kit.run_tests.suite import Suite

MAX_BYTES = 200_000_000
_SHARED = ("node_modules", ".venv", "venv", ".env")


def results(
    project: Project, suite: Suite, changed: list[str], files: list[str] | None, deadline: float
) -> dict[str, Result] | None:
    """Run the tests in a scratch copy, in which the changed files are as last committed."""
    names = [name for name in edits.files(project.root) if os.path.lexists(project.path(name))]
    committed = git.paths(project.root, "ls-tree", "-r", "--name-only", "HEAD")
    if not committed or sum(os.lstat(project.path(name)).st_size for name in names) > MAX_BYTES:
        return None
    tracked = set(committed)
    # A project that was never committed has no earlier state to compare with.
    if not tracked & {name for name in names if edits.is_code(name)}:
        return None
    with tempfile.TemporaryDirectory() as scratch:
        root = os.path.realpath(scratch)
        for name in {*names, *changed}:
            copy, source = os.path.join(root, name), project.path(name)
            if time.monotonic() > deadline:
                return None
            os.makedirs(os.path.dirname(copy), exist_ok=True)
            if name not in changed and not os.path.isdir(source):
                shutil.copy(source, copy, follow_symlinks=False)
            elif name in changed and name in tracked:
                with open(copy, "wb") as file:
                    file.write(os.fsencode(git.ask(project.root, "show", f"HEAD:./{name}") or ""))
                os.chmod(copy, 0o755)
        for name in _SHARED:
            if os.path.exists(project.path(name)) and not os.path.lexists(os.path.join(root, name)):
                os.symlink(project.path(name), os.path.join(root, name))

        old = Suite(suite.command.replace(project.root, root), root)
        # An editable install points at the real checkout, so the copy has to come first on the
        # path; and no tool may install the copy into the environment that they share.
        tops = [_import_root(root, name) for name in changed if name.endswith(".py")]
        old.env["PYTHONPATH"] = os.pathsep.join([*tops, *filter(None, [old.env.get("PYTHONPATH")])])
        old.env.update(
            UV_NO_SYNC="1", POETRY_VIRTUALENVS_CREATE="false", CARGO_TARGET_DIR=f"{root}/target"
        )
        present = files and [file for file in files if os.path.exists(os.path.join(root, file))]
        if present == []:
            return {}
        run = old.run(present, deadline - time.monotonic())
    if run.unchecked:
        return {} if run.unchecked == "no tests ran" else None
    return {
        name: r._replace(detail=r.detail.replace(root, project.root))
        for name, r in run.results.items()
    }


def fails_alike(one: Result, other: Result) -> bool:
    """A test that fails in another way in the copy may only miss something that was not copied."""

    def gist(result: Result) -> str:
        return re.sub(r":\d+|0x[0-9a-f]+|[\d.]+ ?m?s\b|/tmp/\S+", "", result.detail)

    return one.status == other.status and gist(one) == gist(other)


def _import_root(root: str, name: str) -> str:
    folder = os.path.dirname(os.path.join(root, name))
    while folder != root and os.path.exists(os.path.join(folder, "__init__.py")):
        folder = os.path.dirname(folder)
    return folder
