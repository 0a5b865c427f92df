"""The shell as the reader imagines it, and the writes found so far."""

from __future__ import annotations

import os
import posixpath
import time

from agent_kit.files import read_text
from agent_kit.shell import UNKNOWN, Unreadable

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator
    from typing import Callable

    from agent_kit.shell.syntax import Node

    # What a command prints, worked out only if a later one needs it.
    Output = Callable[[], str]

MAX_STEPS = 200_000  # words, commands, files looked at and hundreds of characters made
MAX_SECONDS = 3
# Sweeps do not look inside these: they are large, and no one keeps inputs there.
UNSEARCHED = (".git", "node_modules", ".venv", "__pycache__")
_FILE_TESTS = {"-e": os.path.exists, "-f": os.path.isfile, "-d": os.path.isdir}
_STREAMS = ("/dev/null", "/dev/stdout", "/dev/stderr", "/dev/tty")


def unknown() -> str:
    return UNKNOWN


def known(text: str) -> Output:
    return lambda: text


class State:
    def __init__(self, cwd: str) -> None:
        self.writes: dict[str, bool] = {}  # absolute path: whether all below it goes too
        self._filled: set[str] = set()  # the writes that do more than remove
        self.commands: list[list[str]] = []
        self.folders_of: list[str] = []  # where each of them runs
        self.inputs: list[str] = []  # files read with <
        self.deleted: list[str] = []  # folders removed with all below them
        self.reads_only = True  # the watch is skipped on this, so any doubt must clear it
        self.background = False

        self.cwd = cwd
        self.pushed: list[str] = []
        self.variables: dict[str, list[str]] = {"@": []}
        self.shell_options: set[str] = set()
        self.stdin: Output = unknown
        self.depth = 0

        self.texts: dict[str, Output] = {}  # files that the command itself has written
        self.links: dict[str, str] = {}
        self.folders: set[str] = set()
        self.unmatched: set[str] = set()  # globs that name no file
        self.steps, self.deadline = 0, time.monotonic() + MAX_SECONDS

    def capture(self, node: Node) -> Output:
        """Read a command in a subshell."""
        raise NotImplementedError

    def call(self, argv: list[str], cwd: str = ".") -> Output:
        """Read one program's call, made by another program."""
        raise NotImplementedError

    def script(self, text: str, arguments: list[str]) -> Output:
        """Read shell text given to a new shell; `arguments` start at $0."""
        raise NotImplementedError

    def spend(self, steps: int = 1) -> None:
        self.steps += steps
        if self.steps > MAX_STEPS or time.monotonic() > self.deadline:
            raise Unreadable

    def counted(self, text: str) -> str:
        """Text is paid for by its length, which bounds memory."""
        self.spend(len(text) // 100)
        return text

    def replaced(self, text: str, old: str, new: str, count: int = -1) -> str:
        self.spend(text.count(old) * len(new) // 100)
        return text.replace(old, new, count)

    def matches(self, name: str, pattern: str) -> bool:
        import fnmatch
        import re

        self.spend(len(name) // 100)
        if len(pattern) > 1000:
            raise Unreadable
        try:
            return fnmatch.fnmatchcase(name, pattern.replace("[^", "[!"))
        except re.error:  # [z-a], on older Pythons
            return False

    def variable(self, name: str) -> list[str]:
        if name.isdecimal() and name != "0" and len(name) < 5:
            return self.variables["@"][int(name) - 1 :][:1]
        if name == "PWD":
            return [self.cwd]
        name = "@" if name == "*" else name
        return self.variables[name] if name in self.variables else [os.environ.get(name, UNKNOWN)]

    def path(self, name: str) -> str:
        """An absolute path, or one that starts with UNKNOWN."""
        name = name.replace("\0", "").encode(errors="replace").decode()
        path = name if name.startswith(UNKNOWN) else absolute(self.cwd, name)
        self.spend(len(self.links) // 100)
        if len(path) > 4096:
            return UNKNOWN
        for link, target in self.links.items():
            if (os.path.normpath(path) + os.sep).startswith(link + os.sep):
                return target + os.path.normpath(path)[len(link) :]
        return path

    def is_folder(self, name: str) -> bool:
        return os.path.isdir(self.path(name)) or os.path.normpath(self.path(name)) in self.folders

    def listing(self, name: str) -> list[str]:
        try:
            names = sorted(os.listdir(self.path(name)))
        except OSError:
            return []
        self.spend(1 + len(names))
        return names

    def walk(self, name: str) -> Iterator[str]:
        """The files at or below a path."""
        todo = [name]
        while todo:
            path = todo.pop()
            linked = path != name and os.path.islink(self.path(path))
            if os.path.isdir(self.path(path)) and not linked:
                names = [each for each in self.listing(path) if each not in UNSEARCHED]
                todo += [posixpath.join(path, each) for each in reversed(names)]
            else:
                yield path

    def text(self, name: str) -> str:
        """What a file will hold by the time the command reads it."""
        if name in ("-", "/dev/stdin"):
            return self.stdin()
        path = os.path.normpath(self.path(name))
        if path in self.texts:
            return self.texts[path]()
        text = read_text(path) or UNKNOWN
        self.spend(1 + len(text) // 1000)
        return text

    def pipe_file(self, output: Output) -> str:
        name = f"/dev/fd/{63 + len(self.texts)}"
        self.texts[name] = output
        return name

    def removes_only(self, path: str) -> bool:
        """Return whether every write to this key of `writes` is a plain removal."""
        return path in self.writes and path not in self._filled

    def write(
        self, name: str, *, follow: bool = True, tree: bool = False, removes: bool = False
    ) -> None:
        """Note a write. Without `follow`, a link is itself replaced or removed."""
        if name in _STREAMS or (name.startswith("/dev/fd/") and name in self.texts):
            return
        self.reads_only = False
        self.spend(5)
        place = os.path.normpath(absolute(self.cwd, name))
        if not follow:
            self.links.pop(place, None)
        path = self.path(name)
        if name in ("", "-") or path.startswith(UNKNOWN):
            return
        for each in spellings(path, follow):
            self.writes[each] = self.writes.get(each, False) or tree
            if not removes:
                self._filled.add(each)
        if not follow and os.path.islink(path):
            self.links[place] = place + UNKNOWN  # it no longer leads where the disk says

    def change(
        self, name: str, *, follow: bool = True, tree: bool = False, removes: bool = False
    ) -> None:
        """A write that does nothing unless the file is there, as with rm or chmod."""
        self.reads_only = False
        place = os.path.normpath(absolute(self.cwd, name))
        path = self.path(name)
        if UNKNOWN in path or place in self.links or os.path.lexists(path):
            self.write(name, follow=follow, tree=tree, removes=removes)

    def change_folder(self, name: str, operands: list[str]) -> bool | None:
        if name == "popd":
            operands = [self.pushed.pop() if self.pushed else "."]
        elif name == "pushd":
            self.pushed.append(self.cwd)
        folder = [*operands, *self.variable("HOME"), UNKNOWN][0]
        if folder == "-":
            folder = [*self.variables.get("OLDPWD", []), UNKNOWN][0]
        path = os.path.normpath(self.path(folder))
        exists = self.is_folder(path)
        if not exists and self.reads_only and UNKNOWN not in path:
            return False  # nothing so far can have made it
        self.variables["OLDPWD"], self.cwd = [self.cwd], path if os.path.isabs(path) else UNKNOWN
        return exists or None

    def test(self, terms: list[str], patterns: bool = False) -> bool | None:
        negated = terms[:1] == ["!"]
        terms = terms[1:] if negated else terms
        if any(UNKNOWN in term for term in [*terms, self.cwd]):
            return None
        if len(terms) == 2 and terms[0] in _FILE_TESTS:
            holds = _FILE_TESTS[terms[0]](self.path(terms[1]))
            if not holds and not self.reads_only:
                return None  # something earlier may have made it
        elif len(terms) == 2 and terms[0] in ("-z", "-n"):
            holds = bool(terms[1]) == (terms[0] == "-n")
        elif len(terms) == 3 and terms[1] in ("=", "==", "!="):
            same = self.matches(terms[0], terms[2]) if patterns else terms[0] == terms[2]
            holds = not same if terms[1] == "!=" else same
        else:
            return None
        return not holds if negated else holds


def absolute(cwd: str, name: str) -> str:
    """On Windows, Git Bash writes C:/repo as /c/repo."""
    if os.sep != "/" and name[:1] == "/" and name[1:2].isalpha() and name[2:3] in ("", "/", os.sep):
        name = f"{name[1].upper()}:/{name[3:]}"
    return os.path.join(cwd, name)


def spellings(path: str, follow: bool = True) -> list[str]:
    """Where a path really leads, and the path as written: either may be the guarded name."""
    folder, name = os.path.split(path)
    if follow or name in ("", ".", ".."):
        real = os.path.realpath(path)
    else:
        real = os.path.join(os.path.realpath(folder), name)
    return (
        [real] if ".." in path.replace(os.sep, "/").split("/") else [real, os.path.normpath(path)]
    )
