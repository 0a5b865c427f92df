"""The shell as the reader imagines it, and the writes found so far."""

from __future__ import annotations

import os
import posixpath
import time

from agent_kit.files import read_text
from agent_kit.project import absolute
from agent_kit.shell import UNKNOWN, Unreadable, first_or, parse_number
from agent_kit.shell.paths import spellings

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator
    from typing import Callable, Literal, Optional

    from agent_kit.shell.nodes import Node

    # What a command prints, worked out only if a later one needs it.
    Output = Callable[[], str]
    # Whether a command succeeds; None where only running it would tell.
    Status = Optional[bool]
    Jump = Literal["continue", "break", "return", "exit"]

MAX_STEPS = 200_000  # words, commands, files looked at and hundreds of characters made
MAX_SECONDS = 3
MAX_PATH = 4096
# Sweeps do not look inside these: they are large, and no one keeps inputs there.
UNSEARCHED = (".git", "node_modules", ".venv", "__pycache__")
# In place of a folder, for a command whose paths are not this machine's.
CONTAINER = f"{UNKNOWN}container"
OTHER_MACHINE = f"{UNKNOWN}machine"
REMOTE = (CONTAINER, OTHER_MACHINE)
_STREAMS = ("/dev/null", "/dev/stdout", "/dev/stderr", "/dev/tty")


def unknown_output() -> str:
    return UNKNOWN


def fixed_output(text: str) -> Output:
    return lambda: text


class Invocation:
    """One call of a program."""

    def __init__(
        self, argv: list[str], cwd: str, stdin: Output, variables: dict[str, list[str]]
    ) -> None:
        self.argv = argv
        self.cwd = cwd
        self.stdin = stdin
        self.variables = variables  # those that the command has set
        self.is_guess = False  # it is the end of another call, which may or may not run it

    def is_remote(self) -> bool:
        return self.cwd in REMOTE


class State:
    def __init__(self, cwd: str) -> None:
        # What was found
        self.writes: dict[str, bool] = {}  # absolute path: whether all below it goes too
        # The writes that lose what is there now, whole. A path known only in part may hold UNKNOWN.
        self.destroyed: dict[str, bool] = {}
        self.swept_folders: list[str] = []  # below these, files that cannot be listed are removed
        self.remote_mirrors: list[str] = []  # HOST:FOLDER that rsync deletes from
        self.invocations: list[Invocation] = []
        self.commands: list[list[str]] = []  # those that are seen to run on this machine
        self.command_folders: list[str] = []  # where each of them runs
        self.input_files: list[str] = []  # files read with <
        self.deleted_trees: list[str] = []  # folders removed with all below them
        self.reads_only = True  # the watch is skipped on this, so any doubt must clear it
        self.background = False
        self._filled: set[str] = set()  # the writes that do more than remove

        # The shell
        self.cwd = cwd
        self.folder_stack: list[str] = []  # of pushd and popd
        self.variables: dict[str, list[str]] = {"@": []}
        self.shell_options: set[str] = set()
        self.stdin: Output = unknown_output
        self.jump: Jump | None = None  # once set, commands are skipped until it lands
        self.has_failed_cd = False
        self.depth = 0

        # How the command has changed the disk by now
        self.written_texts: dict[str, Output] = {}  # files that the command itself has written
        self._moved_texts: dict[tuple[str, Output], str] = {}  # where each of those went
        self.links: dict[str, str] = {}
        self.new_folders: set[str] = set()
        self.unmatched_globs: set[str] = set()

        self.steps = 0
        self.deadline = time.monotonic() + MAX_SECONDS

    def removes_only(self, path: str) -> bool:
        """Return whether every write to this key of `writes` is a plain removal."""
        return path in self.writes and path not in self._filled

    def may_destroy_files(self) -> bool:
        """Return whether files may be lost, here or on another machine."""
        if self.destroyed or self.swept_folders or self.remote_mirrors:
            return True
        return any(invocation.cwd == OTHER_MACHINE for invocation in self.invocations)

    # Words and programs can hold further commands, so the reader supplies these.

    def read_node(self, node: Node) -> Status:
        """Read a command in the current shell."""
        raise NotImplementedError

    def read_eval(self, text: str) -> None:
        """Read shell text in the current shell."""
        raise NotImplementedError

    def read_subshell(self, node: Node) -> Output:
        """Read a command in a subshell."""
        raise NotImplementedError

    def read_call(self, argv: list[str], cwd: str = ".") -> Output:
        """Read one program's call, made by another program."""
        raise NotImplementedError

    def read_script(self, text: str, arguments: list[str]) -> Output:
        """Read shell text given to a new shell; `arguments` start at $0."""
        raise NotImplementedError

    def in_subshell(self, read: Callable[[], object]) -> Output:
        """Call `read` as a subshell would run it: its folder and variables end with it."""
        raise NotImplementedError

    def read_uncertain(self, read: Callable[[], object]) -> None:
        """Read what may or may not run: its writes count, and what it sets becomes unknown."""
        raise NotImplementedError

    # Limits on work

    def spend(self, steps: int = 1) -> None:
        """Count work, and raise Unreadable once there has been too much."""
        self.steps += steps
        if self.steps > MAX_STEPS or time.monotonic() > self.deadline:
            raise Unreadable

    def pay_for(self, text: str) -> str:
        """Spend steps by a text's length, which bounds memory, and return the text."""
        self.spend(len(text) // 100)
        return text

    def replace(self, text: str, old: str, new: str, count: int = -1) -> str:
        """Do str.replace, having first paid for the result."""
        self.spend(text.count(old) * len(new) // 100)
        return text.replace(old, new, count)

    def matches(self, name: str, pattern: str) -> bool:
        """Return whether a name fits a shell pattern."""
        import fnmatch
        import re

        self.pay_for(name)
        if len(pattern) > 1000:
            raise Unreadable
        try:
            return fnmatch.fnmatchcase(name, pattern.replace("[^", "[!"))
        except re.error:  # [z-a], on older Pythons
            return False

    # Looking things up

    def get_variable(self, name: str) -> list[str]:
        """Return a variable's values: one, unless it is an array or stands for arguments."""
        number = parse_number(name, max_digits=4)
        if number is not None and name != "0":
            from_there = self.variables["@"][number - 1 :]
            return from_there[:1]
        if name == "PWD":
            return [self.cwd]
        if name == "*":
            name = "@"
        if name in self.variables:
            return self.variables[name]
        return [os.environ.get(name, UNKNOWN)]

    def resolve(self, name: str) -> str:
        """Return an absolute path, or one that starts with UNKNOWN.

        Links that the command has made are followed; those on disk are not.
        """
        if self.cwd in REMOTE:
            return self.cwd
        path = name.replace("\0", "").encode(errors="replace").decode()
        if not path.startswith(UNKNOWN):
            path = absolute(self.cwd, path)
        self.spend(len(self.links) // 100)
        if len(path) > MAX_PATH:
            return UNKNOWN
        for link, target in self.links.items():
            normal_path = os.path.normpath(path)
            if (normal_path + os.sep).startswith(link + os.sep):
                return target + normal_path[len(link) :]
        return path

    def normalize(self, name: str) -> str:
        """Return the resolved path without `.` and `..`, as `texts` and `new_folders` hold it."""
        return os.path.normpath(self.resolve(name))

    def link_key(self, name: str) -> str:
        """Return the absolute path with no link followed, as `links` holds it."""
        return os.path.normpath(absolute(self.cwd, name))

    def is_on_disk(self, name: str) -> bool:
        return os.path.lexists(self.resolve(name))

    def is_folder(self, name: str) -> bool:
        """Return whether a folder is there, or will be by now."""
        return os.path.isdir(self.resolve(name)) or self.normalize(name) in self.new_folders

    def list_folder(self, name: str) -> list[str]:
        try:
            names = sorted(os.listdir(self.resolve(name)))
        except OSError:
            return []
        self.spend(1 + len(names))
        return names

    def walk_files(self, top: str) -> Iterator[str]:
        """Yield the files at or below a path."""
        pending = [top]
        while pending:
            path = pending.pop()
            is_inner_link = path != top and os.path.islink(self.resolve(path))
            if is_inner_link or not os.path.isdir(self.resolve(path)):
                yield path
                continue
            for name in reversed(self.list_folder(path)):
                if name not in UNSEARCHED:
                    pending.append(posixpath.join(path, name))

    def read_file(self, name: str) -> str:
        """Return what a file will hold by the time the command reads it."""
        if name in ("-", "/dev/stdin"):
            return self.stdin()
        path = self.normalize(name)
        if path in self.written_texts:
            return self.written_texts[path]()
        text = read_text(path) or UNKNOWN
        self.spend(1 + len(text) // 1000)
        return text

    def final_path(self, path: str) -> str:
        """Return where the text that the command wrote to a file ends up."""
        return self._moved_texts.get((path, self.written_texts[path]), path)

    # Recording what the command does

    def record_move(self, source: str, destination: str) -> None:
        path = self.normalize(source)
        if path in self.written_texts:
            self._moved_texts[path, self.written_texts[path]] = self.normalize(destination)

    def record_invocation(self, argv: list[str]) -> Invocation:
        self.spend(len(self.variables) // 20)
        invocation = Invocation(argv, self.cwd, self.stdin, dict(self.variables))
        self.invocations.append(invocation)
        return invocation

    def record_guess(self, argv: list[str]) -> None:
        """Record words that may be a command, as the operands of `php artisan migrate` are."""
        if argv:
            self.spend(len(argv) // 10)
            self.record_invocation(argv).is_guess = True

    def add_pipe_file(self, output: Output) -> str:
        """Return the name of a new file that holds the output, as <(command) does."""
        name = f"/dev/fd/{63 + len(self.written_texts)}"
        self.written_texts[self.normalize(name)] = output
        return name

    def record_write(
        self,
        name: str,
        *,
        follow: bool = True,
        tree: bool = False,
        removes: bool = False,
        destroys: bool = False,
    ) -> None:
        """Record a write.

        follow    it goes through a link; otherwise the link is itself replaced or removed
        tree      it reaches all below a folder
        removes   it leaves nothing in the file's place
        destroys  the present content is lost, which it is not in an append, an edit or a move
        """
        is_pipe = name.startswith("/dev/fd/") and self.normalize(name) in self.written_texts
        if name in _STREAMS or is_pipe:
            return
        self.reads_only = False
        self.spend(5)
        link = self.link_key(name)
        if not follow:
            self.links.pop(link, None)
        path = self.resolve(name)
        if name in ("", "-") or path.startswith(UNKNOWN):
            return
        is_lost = destroys and _holds_content(path, is_lost_whole=tree or removes)
        for spelling in spellings(path, follow):
            if is_lost:
                self.destroyed[spelling] = tree or self.destroyed.get(spelling, False)
            self.writes[spelling] = tree or self.writes.get(spelling, False)
            if not removes:
                self._filled.add(spelling)
        if not follow and os.path.islink(path):
            self.links[link] = link + UNKNOWN  # it no longer leads where the disk says

    def record_write_if_present(
        self,
        name: str,
        *,
        follow: bool = True,
        tree: bool = False,
        removes: bool = False,
        destroys: bool = False,
    ) -> None:
        """Record a write that does nothing unless the file is there, as with rm -f or chmod."""
        self.reads_only = False
        path = self.resolve(name)
        if UNKNOWN in path or self.link_key(name) in self.links or os.path.lexists(path):
            self.record_write(name, follow=follow, tree=tree, removes=removes, destroys=destroys)


def _holds_content(path: str, is_lost_whole: bool) -> bool:
    """Return whether there may be something to lose. Writing to a folder replaces none of it."""
    if UNKNOWN in path:
        return True
    if os.path.isdir(path):
        return is_lost_whole
    return os.path.lexists(path)


def expand_home(path: str, state: State) -> str:
    """Replace the ~ that a path starts with, where the shell's own expansion has not."""
    if path == "~" or path.startswith("~/"):
        return first_or(state.get_variable("HOME"), UNKNOWN) + path[1:]
    return path
