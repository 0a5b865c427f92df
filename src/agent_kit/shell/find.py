"""find: apply its tests to the real tree, to see which files its actions would reach."""

from __future__ import annotations

import os
import posixpath
import stat
import time

from agent_kit.shell import UNKNOWN
from agent_kit.shell.state import UNSEARCHED, known, unknown
from agent_kit.shell.wrappers import only_reads

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Callable

    from agent_kit.shell.options import Arguments
    from agent_kit.shell.state import Output, State

    Test = Callable[[str, os.stat_result], bool]

_EXECS = ("-exec", "-execdir", "-ok", "-okdir")
_ALWAYS = ("-ls", "-depth", "-xdev", "-mount", "-true", "-readable", "-writable")
_BARE = (*_ALWAYS, "-print", "-print0", "-delete", "-prune", "-empty", "-false")
_NAMED = ("-name", "-path", "-wholename", "-iname", "-ipath", "-iwholename")
_VALUED = (*_NAMED, "-type", "-size", "-mtime", "-mmin", "-newer", "-mindepth", "-maxdepth")
_TYPES = {"f": stat.S_ISREG, "d": stat.S_ISDIR, "l": stat.S_ISLNK}
_UNITS = {"c": 1, "k": 2**10, "M": 2**20, "G": 2**30}


def read(argv: list[str], given: Arguments, state: State) -> Output:
    find = _Find([word for word in argv[1:] if word not in ("-L", "-H", "-P")], state)
    if find.writes:
        state.reads_only = False
    if find.unsure:
        return unknown
    # With no action that writes, the tree is walked only if the list is passed on.
    return known(find.walk()) if find.writes else find.walk


class _Find:
    def __init__(self, words: list[str], state: State) -> None:
        self.state, self.words, self.starts = state, words, []
        while words and words[0][:1] != "-" and words[0] not in ("(", "!"):
            self.starts.append(words.pop(0))
        self.depths = {"-mindepth": 0, "-maxdepth": 10**6}
        self.writes = self.acts = self.pruned = False
        self.unsure = False  # it has a test that cannot be applied here
        self.printed: list[str] = []
        self.test = self.either()

    def walk(self) -> str:
        todo = [(start, 0) for start in reversed(self.starts or ["."])]
        while todo:
            path, depth = todo.pop()
            try:
                status = os.lstat(self.state.path(path))
            except OSError:
                continue
            self.pruned = False
            if depth >= self.depths["-mindepth"] and self.test(path, status) and not self.acts:
                self.printed.append(path)
            deeper = stat.S_ISDIR(status.st_mode) and depth < self.depths["-maxdepth"]
            if deeper and not self.pruned and not (depth and os.path.basename(path) in UNSEARCHED):
                names = reversed(self.state.listing(path))
                todo += [(posixpath.join(path, name), depth + 1) for name in names]
        return "".join(path + "\n" for path in self.printed)

    def next(self) -> str:
        return self.words.pop(0) if self.words else ""

    def either(self) -> Test:
        options: list[list[Test]] = [[]]
        while self.words and (word := self.next()) != ")":
            if word in ("-o", "-or"):
                options.append([])
            elif word not in ("-a", "-and"):
                options[-1].append(self.single(word))
        return lambda *file: any(all(test(*file) for test in tests) for tests in options)

    def single(self, word: str) -> Test:
        if word == "(":
            return self.either()
        if word in ("!", "-not"):
            negated = self.single(self.next())
            return lambda *file: not negated(*file)
        if word in _EXECS:
            return self.execute(word.endswith("dir"))
        self.acts |= word in ("-print", "-print0", "-delete")
        self.writes |= word == "-delete"
        value = self.next() if word in _VALUED or word.startswith(("-fprint", "-fls")) else ""
        self.unsure |= word not in (*_BARE, *_VALUED) or UNKNOWN in value
        if word in self.depths and value.isdecimal() and len(value) < 9:
            self.depths[word] = int(value)
        elif word.startswith(("-fprint", "-fls")):
            self.state.write(value)
        return lambda path, status: self.holds(word, value, path, status)

    def holds(self, word: str, value: str, path: str, status: os.stat_result) -> bool:
        self.state.spend(0)
        if word in ("-iname", "-ipath", "-iwholename"):
            word, value, path = "-" + word[2:], value.lower(), path.lower()
        if word in ("-name", "-path", "-wholename"):
            name = os.path.basename(path.rstrip("/")) if word == "-name" else path
            return self.state.matches(name, value)
        if word == "-type":
            return any(_TYPES[kind](status.st_mode) for kind in value if kind in _TYPES)
        if word == "-empty" and stat.S_ISDIR(status.st_mode):
            return not self.state.listing(path)
        if word == "-empty":
            return status.st_size == 0
        if word == "-size":
            unit = _UNITS.get(value[-1:], 512)
            return _compare((status.st_size + unit - 1) // unit, value.rstrip("bckMG"))
        if word in ("-mtime", "-mmin"):
            unit = 60 if word == "-mmin" else 86400
            return _compare(int(time.time() - status.st_mtime) // unit, value)
        if word == "-newer":
            other = self.state.path(value)
            return os.path.exists(other) and status.st_mtime > os.path.getmtime(other)
        if word == "-delete":
            self.state.write(path, follow=False, removes=True)
        elif word in ("-print", "-print0"):
            self.printed.append(path)
        elif word == "-prune":
            self.pruned = True
        return word != "-false"

    def execute(self, beside: bool) -> Test:
        command: list[str] = []
        while self.words and (word := self.next()) != ";" and (word, command[-1:]) != ("+", ["{}"]):
            command.append(word)
        harmless = only_reads([word.replace("{}", UNKNOWN) for word in command], self.state)
        self.acts, self.writes = True, self.writes or not harmless
        self.unsure |= bool(self.words) and command[:1] in (["grep"], ["test"], ["["])

        def run(path: str, status: os.stat_result) -> bool:
            folder, name = os.path.split(path) if beside else (".", path)
            call = [self.state.replaced(word, "{}", name) for word in command]
            output = self.state.call(call, folder or ".")
            if harmless:
                self.printed += output().splitlines()
            return True

        return run


def _compare(amount: int, limit: str) -> bool:
    digits = limit.lstrip("+-")
    if not digits.isdecimal() or len(digits) > 18:
        return False
    if limit[0] == "+":
        return amount > int(digits)
    return amount < int(digits) if limit[0] == "-" else amount == int(digits)
