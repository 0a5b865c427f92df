"""Which test runners a project that has no tests yet could use, with nothing more installed."""

from __future__ import annotations

import os
import shutil
import subprocess

from agent_kit.project import Project
from agent_kit.testing import process

_BY_PROGRAM = {
    "node": "node --test",
    "go": "go test",
    "cargo": "cargo test",
    "dotnet": "dotnet test",
    "mvn": "mvn test",
    "ruby": "minitest",
    "phpunit": "phpunit",
}
_PROBE = "import importlib.util as u; print('pytest' if u.find_spec('pytest') else 'unittest')"


def find(project: Project) -> list[str]:
    others = [runner for program, runner in _BY_PROGRAM.items() if shutil.which(program)]
    return [*_in_python(project), *others]


def _in_python(project: Project) -> list[str]:
    own_programs = os.pathsep.join(process.program_folders(project.root))
    if shutil.which("uv") or shutil.which("pytest", path=own_programs):
        return ["pytest"]
    python = project.command_words()[0]
    if os.path.isabs(python):
        return []  # the kit's own, which is not on PATH for a test command to find
    # Away from the project, so that none of its code is imported.
    folder = os.path.abspath(os.sep)
    try:
        done = subprocess.run([python, "-c", _PROBE], cwd=folder, capture_output=True, timeout=20)
    except (OSError, subprocess.TimeoutExpired):
        return []
    return done.stdout.decode(errors="replace").split()[:1] if not done.returncode else []
