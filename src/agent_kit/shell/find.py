"""find: apply its tests to the real tree, to see which files its actions would reach."""

from __future__ import annotations

import os
import posixpath
import stat
import time

from agent_kit.shell import UNKNOWN, first_or, parse_number
from agent_kit.shell.state import UNSEARCHED, fixed_output, unknown_output
from agent_kit.shell.wrappers import is_read_only

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Callable

    from agent_kit.shell.options import Arguments
    from agent_kit.shell.state import Output, State

    # A test or an action: it takes a file and returns whether the expression goes on.
    Predicate = Callable[[str, os.stat_result], bool]

_EXECS = ("-exec", "-execdir", "-ok", "-okdir")
_WRITES_LIST = ("-fprint", "-fls")  # and -fprint0 and -fprintf
_ALWAYS_TRUE = ("-ls", "-depth", "-xdev", "-mount", "-true", "-readable", "-writable")
_WITHOUT_VALUE = (*_ALWAYS_TRUE, "-print", "-print0", "-delete", "-prune", "-empty", "-false")
_NAME_TESTS = ("-name", "-path", "-wholename", "-iname", "-ipath", "-iwholename")
_WITH_VALUE = (
    *_NAME_TESTS,
    *("-type", "-size", "-mtime", "-mmin", "-newer", "-mindepth", "-maxdepth"),
)
_FILE_TYPES = {"f": stat.S_ISREG, "d": stat.S_ISDIR, "l": stat.S_ISLNK}
_SIZE_UNITS = {"c": 1, "k": 2**10, "M": 2**20, "G": 2**30}
_BLOCK_SIZE = 512
_AGE_UNITS = {"-mmin": 60, "-mtime": 86400}


def read(arguments: Arguments, state: State) -> Output:
    search = _Search(arguments.argv[1:], state)
    if search.writes:
        state.reads_only = False
    if search.has_unknown_test:
        if "-delete" in arguments.argv or "rm" in arguments.argv:
            state.swept_folders += [state.normalize(start) for start in search.starts]
        return unknown_output
    if search.writes:
        return fixed_output(search.walk())
    # With no action that writes, the tree is walked only if the list is passed on.
    return search.walk


class _Search:
    """One call of find. Making it parses the expression, and `walk` applies that."""

    def __init__(self, words: list[str], state: State) -> None:
        self.writes = False
        self.has_unknown_test = False  # one that cannot be applied here
        self._state = state
        self._words = words  # those not parsed yet
        self._depth_limits = {"-mindepth": 0, "-maxdepth": 10**6}
        self._has_action = False  # without one, find prints what passes
        self._is_pruned = False
        self._printed: list[str] = []
        self._has_extended_regex = False
        self.starts = self._parse_starts()
        self._expression = self._parse_alternatives()

    def walk(self) -> str:
        """Apply the expression to each file, and return what find prints."""
        pending = [(start, 0) for start in reversed(self.starts)]
        while pending:
            path, depth = pending.pop()
            try:
                status = os.lstat(self._state.resolve(path))
            except OSError:
                continue
            self._is_pruned = False
            if depth >= self._depth_limits["-mindepth"]:
                passes = self._expression(path, status)
                if passes and not self._has_action:
                    self._printed.append(path)
            if stat.S_ISDIR(status.st_mode) and self._should_enter(path, depth):
                for name in reversed(self._state.list_folder(path)):
                    pending.append((posixpath.join(path, name), depth + 1))
        return "".join(path + "\n" for path in self._printed)

    def _should_enter(self, folder: str, depth: int) -> bool:
        if self._is_pruned or depth >= self._depth_limits["-maxdepth"]:
            return False
        return depth == 0 or os.path.basename(folder) not in UNSEARCHED

    def _take_word(self) -> str:
        if self._words:
            return self._words.pop(0)
        return ""

    def _parse_starts(self) -> list[str]:
        starts = []
        while self._words and _is_leading_option(self._words[0]):
            letters = self._take_word()
            self._has_extended_regex = self._has_extended_regex or "E" in letters
        while self._words and not _starts_expression(self._words[0]):
            starts.append(self._take_word())
        return starts or ["."]

    def _parse_alternatives(self) -> Predicate:
        """Parse terms joined by -a and -o, up to a closing bracket or the end."""
        alternatives: list[list[Predicate]] = [[]]
        while self._words and (word := self._take_word()) != ")":
            if word in ("-o", "-or"):
                alternatives.append([])
            elif word not in ("-a", "-and"):
                alternatives[-1].append(self._parse_term(word))

        def any_passes(path: str, status: os.stat_result) -> bool:
            return any(all(term(path, status) for term in terms) for terms in alternatives)

        return any_passes

    def _parse_term(self, word: str) -> Predicate:
        if word == "(":
            return self._parse_alternatives()
        if word in ("!", "-not"):
            negated = self._parse_term(self._take_word())
            return lambda path, status: not negated(path, status)
        if word in _EXECS:
            return self._parse_exec(runs_beside_file=word.endswith("dir"))
        if word == "-regextype":
            self._has_extended_regex = self._take_word().endswith(("extended", "egrep", "awk"))
            return lambda path, status: True
        if word in ("-regex", "-iregex"):
            return self._parse_regex(ignores_case=word == "-iregex")

        value = ""
        if word in _WITH_VALUE or word.startswith(_WRITES_LIST):
            value = self._take_word()
        if word not in (*_WITHOUT_VALUE, *_WITH_VALUE) or UNKNOWN in value:
            self.has_unknown_test = True
        if word in ("-print", "-print0", "-delete"):
            self._has_action = True
        if word == "-delete":
            self.writes = True
        if word.startswith(_WRITES_LIST):
            self._state.record_write(value)
        if word in self._depth_limits and (depth := parse_number(value, max_digits=8)) is not None:
            self._depth_limits[word] = depth
        return lambda path, status: self._apply(word, value, path, status)

    def _parse_regex(self, ignores_case: bool) -> Predicate:
        from agent_kit.shell import find_regex

        text = self._take_word()
        pattern = find_regex.compiled(text, self._has_extended_regex, ignores_case)
        if not pattern or UNKNOWN in text:
            self.has_unknown_test = True

        def matches(path: str, status: os.stat_result) -> bool:
            self._state.spend(0)  # only the deadline
            return bool(pattern and pattern.fullmatch(path))

        return matches

    def _parse_exec(self, runs_beside_file: bool) -> Predicate:
        command: list[str] = []
        while self._words:
            word = self._take_word()
            if word == ";" or (word == "+" and command and command[-1] == "{}"):
                break
            command.append(word)
        only_reads = is_read_only([word.replace("{}", UNKNOWN) for word in command], self._state)
        self._has_action = True
        if not only_reads:
            self.writes = True
        if self._words and first_or(command, "") in ("grep", "test", "["):
            self.has_unknown_test = True  # its result decides what the rest applies to

        def run_on_file(path: str, status: os.stat_result) -> bool:
            folder = ""
            if runs_beside_file:
                folder, path = os.path.split(path)
            argv = [self._state.replace(word, "{}", path) for word in command]
            output = self._state.read_call(argv, folder or ".")
            if only_reads:
                self._printed += output().splitlines()
            return True

        return run_on_file

    def _apply(self, term: str, value: str, path: str, status: os.stat_result) -> bool:
        self._state.spend(0)  # only the deadline
        if term == "-delete":
            self._state.record_write(path, follow=False, removes=True, destroys=True)
        elif term in ("-print", "-print0"):
            self._printed.append(path)
        elif term == "-prune":
            self._is_pruned = True
        else:
            return _passes_test(term, value, path, status, self._state)
        return True


def _is_leading_option(word: str) -> bool:
    """Tell whether it is one of those that come before the folders, in GNU's find or BSD's."""
    return len(word) > 1 and word[0] == "-" and not word[1:].strip("EHLPXdfsx")


def _starts_expression(word: str) -> bool:
    return word.startswith("-") or word in ("(", "!")


def _passes_test(test: str, value: str, path: str, status: os.stat_result, state: State) -> bool:
    if test in _NAME_TESTS:
        if test.startswith("-i"):
            value = value.lower()
            path = path.lower()
        if test in ("-name", "-iname"):
            path = os.path.basename(path.rstrip("/"))
        return state.matches(path, value)
    if test == "-type":
        return any(_FILE_TYPES[letter](status.st_mode) for letter in value if letter in _FILE_TYPES)
    if test == "-empty":
        if stat.S_ISDIR(status.st_mode):
            return not state.list_folder(path)
        return status.st_size == 0
    if test == "-size":
        unit = _SIZE_UNITS.get(value[-1:], _BLOCK_SIZE)
        units_rounded_up = (status.st_size + unit - 1) // unit
        return _fits_limit(units_rounded_up, value.rstrip("bckMG"))
    if test in _AGE_UNITS:
        age = int(time.time() - status.st_mtime)
        return _fits_limit(age // _AGE_UNITS[test], value)
    if test == "-newer":
        other = state.resolve(value)
        return os.path.exists(other) and status.st_mtime > os.path.getmtime(other)
    return test != "-false"


def _fits_limit(amount: int, limit: str) -> bool:
    """Return whether an amount is more than +N, less than -N or exactly N."""
    number = parse_number(limit.lstrip("+-"), max_digits=18)
    if number is None:
        return False
    if limit.startswith("+"):
        return amount > number
    if limit.startswith("-"):
        return amount < number
    return amount == number
