"""The command that prints a built-in file."""

from __future__ import annotations

import argparse
import os
import sys

from agent_kit import builtin
from agent_kit.errors import KitError
from agent_kit.project import Project


def show(project: Project, arguments: argparse.Namespace) -> bool:
    """print a built-in pack, lens or table to start your own from; with no name, list them"""
    if arguments.name:
        text = builtin.original(_find(arguments.name))
        sys.stdout.buffer.write(text.encode())  # so that a redirect saves it exactly, on any system
        return True
    for name in builtin.NAMES:
        if os.path.isfile(project.kit_file(f"{builtin.FOLDER}/{name}")):
            print(f"{name}  (yours is used instead)")
        else:
            print(name)
    print(f"\nTo change one, save it under that name in {builtin.FOLDER}/ and edit it there.")
    return True


def _find(typed: str) -> str:
    """Return the built-in that a name means. Its folder or its suffix may be left out."""
    wanted = typed.replace("\\", "/").rpartition(f"{builtin.FOLDER}/")[2].lower()
    matches = [name for name in builtin.NAMES if wanted in _spellings(name)]
    if len(matches) == 1:
        return matches[0]
    if matches:
        raise KitError(f'"{typed}" could be {" or ".join(matches)}. Name one.')
    raise KitError(f'There is no built-in "{typed}". They are: {", ".join(builtin.NAMES)}.')


def _spellings(name: str) -> set[str]:
    stem = os.path.splitext(name)[0]
    return {name, stem, os.path.basename(name), os.path.basename(stem)}
