"""Spell a command for this system. guard.json is committed, and teammates have other systems."""

from __future__ import annotations

import os
import re
import sys

from agent_kit.shell.split import SimpleCommand, Word, split_commands
from agent_kit.testing import shells

_IN_VIRTUALENV = r"((?:[\w.-]+[/\\])*[\w.-]*env[\w.-]*)[/\\](bin|Scripts)[/\\]([\w.-]+)"
_ASSIGNMENT = r"[A-Za-z_]\w*="


def adapt(command: str, cwd: str, search_path: str) -> str:
    """Return the command with this system's names for Python, and for cmd.exe if that runs it."""
    for step in reversed(split_commands(command) or []):
        for word, text in reversed(_respellings(step, cwd, search_path)):
            command = command[: word.start] + text + command[word.end :]
    return command


def _respellings(step: SimpleCommand, cwd: str, search_path: str) -> list[tuple[Word, str]]:
    """Return words of a step with their new text, in order."""
    words = list(step.words)
    assignments = []
    while words and re.match(_ASSIGNMENT, words[0].raw):
        assignments.append(words.pop(0))
    if not words:
        return []
    program, *arguments = words
    name = _program(program.raw, cwd, search_path)
    respellings = [(program, name)]
    has_lost_launcher = program.raw == "py" and name != "py"  # only py knows the option -3
    if has_lost_launcher and arguments and arguments[0].raw == "-3":
        respellings.append((arguments.pop(0), ""))
    if shells.sh():
        return respellings
    return [
        *((word, f'set "{word.value}" &&') for word in assignments),
        *((word, text.replace("/", "\\")) for word, text in respellings),
        *((word, shells.quote(word.value)) for word in arguments if word.raw.startswith("'")),
    ]


def _program(name: str, cwd: str, search_path: str) -> str:
    if name in ("python3", "python", "py"):
        return _python(name, search_path)
    in_virtualenv = re.fullmatch(_IN_VIRTUALENV, name)
    if not in_virtualenv:
        return name
    virtualenv, folder, program = in_virtualenv.groups()
    virtualenv = virtualenv.replace("\\", "/")
    if sys.platform != "win32":
        return f"{virtualenv}/bin/{program.removesuffix('.exe')}"
    if not os.path.isdir(os.path.join(cwd, virtualenv, folder)):  # MSYS2's Python does make bin
        folder = "Scripts"
    return f"{virtualenv}/{folder}/{'python' if program == 'python3' else program}"


def _python(name: str, search_path: str) -> str:
    from shutil import which

    if sys.platform != "win32":
        return name if which(name, path=search_path) else "python3"
    # A virtualenv has no python3 there, and the Store's folder has stubs that open the Store.
    for other in ("py",) if name == "py" else ("python", "py"):
        found = which(other, path=search_path)
        if found and "WindowsApps" not in found:
            return other
    return shells.quote(sys.executable)
