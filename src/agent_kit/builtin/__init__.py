"""The rule packs, review lenses, stacks table and board assets that come with the kit.

A file of the same name in a project's .claude/kit/ is used instead of the built-in one.
"""

from __future__ import annotations

import os

from agent_kit.files import read_text

TYPE_CHECKING = False
if TYPE_CHECKING:
    from importlib.abc import ResourceLoader

    from agent_kit.project import Project

    __loader__: ResourceLoader

FOLDER = ".claude/kit"
MAX_LENS = 4000  # characters
# Listed by hand because the bundle is not a folder. A test compares this with the files.
NAMES = (
    "board.css",
    "board.js",
    "lenses/benchmark.md",
    "lenses/correctness.md",
    "lenses/document.md",
    "lenses/failure-paths.md",
    "lenses/plan.md",
    "lenses/security.md",
    "lenses/simplicity.md",
    "lenses/tests.md",
    "packs/commands.json",
    "packs/docker.json",
    "packs/dotnet.json",
    "packs/one-question.json",
    "packs/python.json",
    "packs/secrets.json",
    "packs/strict-git.json",
    "packs/tests.json",
    "packs/web.json",
    "stacks.json",
)


def original(name: str) -> str:
    """Return the text of a built-in file, whatever the project has."""
    # What pkgutil.get_data does, without the time that importing pkgutil takes.
    return __loader__.get_data(f"{os.path.dirname(__file__)}/{name}").decode()


def read(project: Project, name: str) -> str:
    """Return the project's own file of that name, or else the built-in. Empty if neither exists."""
    own = project.kit_file(f"{FOLDER}/{name}")
    if os.path.isfile(own):
        return read_text(own)
    if name in NAMES:
        return original(name)
    return ""


def lens(project: Project, name: str) -> str:
    """Return what a reviewer is told to look for through that lens."""
    return read(project, f"lenses/{name}.md")[:MAX_LENS].strip()


def names_in(project: Project, folder: str, suffix: str) -> list[str]:
    """List the built-in files of a folder and the project's own, without their suffix."""
    files = {os.path.basename(name) for name in NAMES if name.startswith(f"{folder}/")}
    own = project.kit_file(f"{FOLDER}/{folder}")
    if os.path.isdir(own):
        files.update(os.listdir(own))
    return sorted(file.removesuffix(suffix) for file in files if file.endswith(suffix))
