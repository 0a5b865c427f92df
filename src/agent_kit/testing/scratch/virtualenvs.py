"""Give a copy an empty Python environment that reads the packages of the person's.

Whatever a run installs then lands in the copy, and the real environment stays as it is.
"""

from __future__ import annotations

import glob
import os
import shutil

from agent_kit.files import write_bytes
from agent_kit.testing import process
from agent_kit.testing.scratch import kinds, transfer
from agent_kit.testing.scratch.places import Places
from agent_kit.testing.scratch.startup import Startup

PROGRAM_FOLDERS = ("bin", "Scripts")
_SITE_PACKAGES = ("lib/*/site-packages", "lib64/*/site-packages", "Lib/site-packages")
_DATA_FOLDERS = ("share", "include", "etc", "src", "Library")
_MAX_SCRIPT = 100_000
_SECONDS_TO_ANSWER = 20
# These tools keep an environment outside the project, under a name made from the project's path.
_QUESTIONS = {"poetry.lock": ["poetry", "env", "info", "--path"], "Pipfile": ["pipenv", "--venv"]}


def stand_in(original: str, copy: str, places: Places, startup: Startup) -> None:
    """Make an environment at `copy` that stands for the real one, which `places` knows of."""
    os.makedirs(copy, exist_ok=True)
    for entry in list(os.scandir(original)):
        path = os.path.join(copy, entry.name)
        if entry.name == "pyvenv.cfg":  # it names the real Python, which may be in the project
            transfer.copy_file(entry.path, path)
        elif entry.is_file():
            transfer.copy_file(entry.path, path, places)
        elif entry.name in PROGRAM_FOLDERS:
            _copy_programs(entry.path, path, places)
        elif entry.name in _DATA_FOLDERS:
            transfer.link_entries(entry.path, path)
        elif entry.name == "lib64" and entry.is_symlink():
            transfer.link("lib", path)
    for pattern in _SITE_PACKAGES:
        for packages in glob.glob(f"{glob.escape(original)}/{pattern}"):
            if os.path.realpath(packages) == os.path.normpath(packages):
                _share_packages(packages, copy + packages[len(original) :], startup)


def _copy_programs(original: str, copy: str, places: Places) -> None:
    os.mkdir(copy)
    for entry in list(os.scandir(original)):
        path = os.path.join(copy, entry.name)
        if entry.is_symlink():
            transfer.link(os.path.realpath(entry.path), path)
        elif entry.is_file() and (entry.stat().st_size < _MAX_SCRIPT or os.name == "nt"):
            transfer.copy_file(entry.path, path, places)  # its first line names its Python
        elif entry.is_file():
            transfer.link(entry.path, path)


def _share_packages(original: str, copy: str, startup: Startup) -> None:
    os.makedirs(copy, exist_ok=True)
    startup.write_python_module(copy)
    line = f"import {startup.module}; {startup.module}.share_packages({original!a})\n"
    write_bytes(os.path.join(copy, "shared-packages.pth"), line.encode())


def kept_elsewhere(folders: list[str]) -> str:
    """Return the environment that Poetry or pipenv has for the first folder that has one."""
    for folder in folders:
        if kinds.is_virtual_environment(os.path.join(folder, ".venv")):
            return ""
        for marker, question in _QUESTIONS.items():
            if os.path.exists(os.path.join(folder, marker)):
                answer = ask_for_path(question, folder, process.environment(folder))
                if answer and kinds.is_virtual_environment(answer):
                    return answer
    return ""


def ask_for_path(question: list[str], folder: str, env: dict[str, str]) -> str:
    """Return the path that a tool prints. Empty if it is not installed or prints none."""
    program = shutil.which(question[0], path=env["PATH"])
    if not program or not os.path.isdir(folder):
        return ""
    status, output = process.run([program, *question[1:]], folder, env, _SECONDS_TO_ANSWER)
    paths = [line for line in output.splitlines() if os.path.isabs(line)]
    if status != 0 or not paths:
        return ""
    return os.path.realpath(paths[-1])
