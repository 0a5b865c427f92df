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
        as_written = command[word.start : word.end]
        found.append(Argument(word.value, as_written))
        option, equals, value = word.value.partition("=")
        if equals and as_written.startswith(option):
            found.append(Argument(value, as_written.partition("=")[2]))
    return found


def names_file(command: str, file: str) -> bool:
    """Tell whether a command names a file, even within a word, as inline code does."""
    for argument in arguments(command):
        inner = map(posixpath.normpath, re.findall(r"[\w./-]+", argument.path))
        if file == argument.path or file in inner:
            return True
    return False
