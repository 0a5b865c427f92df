"""Which paths a command of the project's names, such as a demo's input or a benchmark's."""

from __future__ import annotations

import os
import posixpath
import re

from agent_kit.shell.split import all_words


class Argument:
    def __init__(self, value: str, as_written: str) -> None:
        self.path = posixpath.normpath(value)
        self.as_written = as_written  # the text to replace, to give the command another path


def arguments(command: str) -> list[Argument]:
    """Return each word of a command, and each value after an `=`."""
    found = []
    for word in all_words(command.replace(os.sep, "/")):
        value = word.value
        as_written = command[word.start : word.end]
        found.append(Argument(value, as_written))
        while "=" in value and as_written.startswith(value.partition("=")[0]):
            value = value.partition("=")[2]
            as_written = as_written.partition("=")[2]
            found.append(Argument(value, as_written))
    return found


def names_file(command: str, file: str) -> bool:
    """Tell whether a command names a file: as an argument, or within inline code or a heredoc."""
    if any(argument.path == file for argument in arguments(command)):
        return True
    path_like = re.findall(r"[\w./-]+", command.replace(os.sep, "/"))
    return file in map(posixpath.normpath, path_like)
