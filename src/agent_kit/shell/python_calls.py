"""What well-known Python functions write, and which paths they return."""

from __future__ import annotations

import os
import re

from agent_kit.shell import UNKNOWN, first_or, sql
from agent_kit.shell.state import expand_home

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Union

    from agent_kit.shell.state import State

    Value = Union[str, list[str]]


class ShellCommand:
    """The command that does the same as a function, whose first arguments are its operands."""

    def __init__(self, command: str, operand_count: int = 1) -> None:
        self.argv = command.split()
        self.operand_count = operand_count


class Call:
    """A call, with its arguments worked out."""

    def __init__(
        self,
        name: str,
        receiver: str,
        values: list[Value],
        texts: list[str],
        keywords: dict[str | None, str],
    ) -> None:
        self.name = name  # dotted, as in os.path.join
        self.method = name.rpartition(".")[2]
        self.receiver = receiver  # the text of what is before the last dot
        self.values = values  # the positional arguments
        self.texts = texts  # the same, with UNKNOWN for each list
        self.keywords = keywords
        self.first = first_or(texts, UNKNOWN)
        self.second = first_or(texts[1:], UNKNOWN)

    def first_as_list(self, default: list[str]) -> list[str]:
        """Return the first argument if it is a list, and otherwise the default."""
        if self.values and isinstance(self.values[0], list):
            return self.values[0]
        return default


_FUNCTIONS = {
    "os.remove os.unlink os.rmdir os.removedirs": ShellCommand("rm"),
    "shutil.rmtree": ShellCommand("rm -r"),
    "os.rename os.renames os.replace shutil.move": ShellCommand("mv", operand_count=2),
    "shutil.copy shutil.copy2 shutil.copyfile": ShellCommand("cp", operand_count=2),
    "shutil.copytree": ShellCommand("cp -T", operand_count=2),
    "os.symlink": ShellCommand("ln -s", operand_count=2),
    "os.link": ShellCommand("ln", operand_count=2),
    "os.mkdir os.makedirs": ShellCommand("mkdir"),
    "os.truncate numpy.save numpy.savetxt shutil.make_archive": ShellCommand("truncate"),
}
_COMMAND_BY_FUNCTION = {
    name: command for names, command in _FUNCTIONS.items() for name in names.split()
}
_PROGRAM_BY_PATH_METHOD = {
    **dict.fromkeys(("write_text", "write_bytes"), "truncate"),
    **dict.fromkeys(("unlink", "rmdir"), "rm"),
    "touch": "touch",
    "mkdir": "mkdir",
}
_TABLE_FORMATS = ("csv", "json", "parquet", "excel", "pickle", "feather")
_SAVE_METHODS = {
    "save",
    "savefig",
    *(f"to_{table_format}" for table_format in _TABLE_FORMATS),
    *(f"write_{table_format}" for table_format in _TABLE_FORMATS),
}
_OPEN_FUNCTIONS = (
    "open",
    "io.open",
    "codecs.open",
    "gzip.open",
    "bz2.open",
    "tarfile.open",
    "zipfile.ZipFile",
)
# Each returns the path that its arguments make, or one as good.
_PATH_MAKERS = (
    "Path",
    "PurePath",
    "str",
    "fspath",
    "abspath",
    "realpath",
    "normpath",
)


def record_effect(call: Call, state: State) -> bool:
    """Record what a call writes or runs. Return whether it is a kind of call that can."""
    name = call.name
    method = call.method
    if name in _COMMAND_BY_FUNCTION:
        command = _COMMAND_BY_FUNCTION[name]
        operands = [call.first, call.second][: command.operand_count]
        state.read_call([*command.argv, "--", *operands])
    elif name in _OPEN_FUNCTIONS:
        path = call.keywords.get("file", call.first)
        _record_open(path, call.keywords.get("mode", call.second), state)
    elif method == "open":
        _record_open(call.receiver, call.keywords.get("mode", call.first), state)
    elif name == "os.chmod":
        state.record_write(call.first)
    elif method in ("chmod", "symlink_to", "hardlink_to"):
        state.record_write(call.receiver)
    elif method in _PROGRAM_BY_PATH_METHOD:
        state.read_call([_PROGRAM_BY_PATH_METHOD[method], "--", call.receiver])
    elif method in ("rename", "replace") and len(call.values) == 1 and call.receiver != UNKNOWN:
        state.read_call(["mv", "--", call.receiver, call.first])
    elif method in _SAVE_METHODS:
        state.record_write(call.first, destroys=call.keywords.get("mode") != "a")
    elif method == "dump":
        state.record_write(call.second)
    elif method == "extractall":
        state.record_write(os.path.join(call.keywords.get("path", call.first), UNKNOWN))
    elif name.startswith("fileinput.") and "inplace" in call.keywords:
        for path in call.first_as_list(default=[call.first]):
            state.record_write(path)
    elif name in ("os.system", "os.popen") or name.startswith("subprocess."):
        argv = call.first_as_list(default=["sh", "-c", call.first])
        state.read_call(argv, call.keywords.get("cwd", "."))
    elif name == "os.chdir":
        state.cwd = state.resolve(call.first)
    elif method.startswith("execute") and sql.changes_database(call.first):
        sql.record_database_write(call.receiver, state)
    elif method == "to_sql":
        sql.record_database_write(call.keywords.get("con", call.second), state)
    else:
        return False
    return True


def _record_open(path: str, mode: str, state: State) -> None:
    """Record a write if the mode, of open or of tarfile as in w:gz, is one that writes."""
    letters = set(mode.partition(":")[0])
    if letters <= set("rwaxbt+") and not letters.isdisjoint("wax+"):
        state.record_write(path, destroys="w" in letters)


def return_value(call: Call, state: State) -> Value:
    """Return the path that a harmless call gives. A connection stands for its file."""
    name = call.name
    method = call.method
    if method == "expanduser":
        return expand_home(first_or(call.texts, call.receiver), state)
    if name.endswith(("Path.home", "os.homedir")):
        return expand_home("~", state)
    is_join = name.endswith("path.join") or name == "path.resolve"
    if is_join or (method in _PATH_MAKERS and call.texts):
        return os.path.join("", *call.texts)
    if name in ("sqlite3.connect", "duckdb.connect"):
        return call.first
    if method in ("getcwd", "cwd"):
        return state.cwd
    if method in ("resolve", "absolute", "cursor", "joinpath"):
        return os.path.join(call.receiver, *call.texts)
    if method == "with_name":
        return os.path.join(os.path.dirname(call.receiver), call.first)
    if method in ("with_suffix", "with_stem"):
        return os.path.join(os.path.dirname(call.receiver), UNKNOWN)
    if method == "format":
        return re.sub(r"\{[^{}]*\}", UNKNOWN, call.receiver)
    if method == "replace" and len(call.texts) == 2 and call.first:
        return state.replace(call.receiver, call.first, call.second)
    if name in ("sorted", "list") and call.values:
        return call.values[0]
    if method in ("glob", "iglob", "rglob", "iterdir"):
        return [_some_file_found_by(call)]
    return UNKNOWN


def _some_file_found_by(call: Call) -> str:
    """Return a path of which only the start is known: a loop over files usually has a condition."""
    pattern = "*"
    if call.method in ("glob", "iglob"):
        pattern = call.first
    if not call.name.startswith("glob."):
        pattern = os.path.join(call.receiver, pattern)
    return re.sub(r"[*?\[].*", UNKNOWN, pattern)
