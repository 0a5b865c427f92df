"""PowerShell's cmdlets, as calls to the programs that do the same."""

from __future__ import annotations

import os
import re

from agent_kit.shell import UNKNOWN, words
from agent_kit.shell.state import absolute

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Callable

    from agent_kit.shell.reader import Reader
    from agent_kit.shell.state import Output

    Items = Callable[[], list[str]]  # what goes down a pipeline, worked out only if it is needed
    Arguments = list[tuple[str, list[str]]]  # each word's unquoted start, and its values
    Given = dict[str, list[str]]  # by parameter

# Names: what it does, its positional parameters, and its others. A switch ends in "?".
_CMDLETS = {
    "set-content sc add-content ac": ("write", "path value", "asbytestream?"),
    "out-file tee-object tee": ("write", "path", "append? noclobber? width inputobject variable"),
    "export-csv epcsv": ("write", "path", "append? notypeinformation? delimiter usequotes"),
    "clear-content clc": ("clear", "path", ""),
    "remove-item ri rm del erase rd rmdir": ("rm", "path", "recurse?"),
    "copy-item cpi cp copy": ("cp", "path destination", "recurse? container?"),
    "move-item mi mv move": ("mv", "path destination", ""),
    "rename-item rni ren": ("rename", "path newname", ""),
    "new-item ni": ("new", "path", "name itemtype type value target"),
    "mkdir md": ("mkdir", "path", "name"),
    "get-content gc cat type": ("cat", "path", "raw? totalcount head first tail last wait?"),
    "import-csv": ("cat", "path", "delimiter header"),
    "select-string sls": ("grep", "pattern path", "simplematch? allmatches? list? quiet? context"),
    "get-childitem gci ls dir": ("list", "path filter", "recurse? file? directory? name? depth"),
    "get-item gi resolve-path": ("item", "path", ""),
    "test-path": ("test", "path", "pathtype"),
    "join-path": ("join", "path childpath additionalchildpath", ""),
    "get-location pwd": ("item", "", ""),
    "set-location sl cd chdir": ("cd", "path", ""),
    "push-location pushd": ("pushd", "path", ""),
    "pop-location popd": ("popd", "", ""),
}
_ROWS = {name: row for names, row in _CMDLETS.items() for name in names.split()}
_SHARED = (
    "literalpath filepath filter include exclude encoding force? passthru? nonewline? whatif? "
    "confirm? verbose? erroraction ea errorvariable warningaction"
)
_WRITES = ("write", "clear", "rm", "cp", "mv", "rename", "new", "mkdir")
_TAKES_PIPED_PATHS = ("clear", "rm", "cp", "mv", "rename", "cat")
_FILTERS = ("where-object", "where", "?", "select-object", "select", "sort-object")
_ONLY_PRINT = (
    "write-host out-null out-string format-table ft format-list fl measure-object measure "
    "group-object get-date get-filehash split-path convertto-json convertfrom-json"
)


class _Listing:
    """What Get-ChildItem finds in some folders."""

    def __init__(self, folders: list[str], outputs: list[Items]) -> None:
        self.folders, self.outputs = folders, outputs

    def __call__(self) -> list[str]:
        return [path for output in self.outputs for path in output()]

    def filtered(self) -> _Listing:
        """Which files a filter lets through is not known, only the folders that hold them."""
        some = [os.path.join(folder, UNKNOWN) for folder in self.folders]
        return _Listing(self.folders, [lambda: some])


def nothing() -> list[str]:
    return []


def unknown() -> list[str]:
    return [UNKNOWN]


def read(name: str, arguments: Arguments, piped: Items, state: Reader) -> Items | None:
    """None unless this is a cmdlet that takes these arguments: `rm -rf` is the program."""
    if name in _ONLY_PRINT.split():
        return unknown
    if name in ("write-output", "write", "echo"):
        return lambda: [value for _, values in arguments for value in values]
    if name in _FILTERS:
        picks_property = any(start.startswith("-exp") for start, _ in arguments)
        return piped.filtered() if isinstance(piped, _Listing) and not picks_property else unknown
    if name not in _ROWS:
        return None
    action, positional, others = _ROWS[name]
    given = _bind(arguments, positional.split(), others.split())
    if given is None:
        return None
    if action in _WRITES:
        state.reads_only = False
    if "whatif" in given:
        return nothing
    if action == "join":
        tail = given.get("childpath", [])[:1] + given.get("additionalchildpath", [])
        return lambda: [state.counted("/".join([head, *tail])) for head in given.get("path", [])]
    if action == "list":
        return unknown if "name" in given else _listed(given, state)
    is_piped = action in _TAKES_PIPED_PATHS and "path" not in given
    paths = [located(item, state.cwd) for item in piped()] if is_piped else _paths(given, state)
    if given.keys() & {"filter", "include", "exclude"}:
        depth = 99 if action == "rm" and "recurse" in given else 0
        paths = [found for path in paths for found in _find(path, 0, depth, given, state)()]
    if action in _WRITES:
        _change(action, paths, given, piped, state)
        return unknown
    return _look(action, paths, given, state)


def _bind(arguments: Arguments, positional: list[str], others: list[str]) -> Given | None:
    """Match arguments to parameters, whose names may be cut short."""
    given: Given = {}
    unnamed, rest = [], iter(arguments)
    for start, values in rest:
        if start.startswith("@"):  # its parameters come from a table
            return None
        if not re.match("-[a-z]", start) or not values:
            unnamed.append(values)
            continue
        typed, _, attached = values[0][1:].partition(":")
        fits = [each for each in positional + others if each.startswith(typed.lower())]
        fits = fits or [each for each in _SHARED.split() if each.startswith(typed.lower())]
        if len(fits) != 1:
            return None
        if not fits[0].endswith("?"):
            given[fits[0]] = [attached, *values[1:]] if attached else next(rest, ("", []))[1]
        elif attached != "False":
            given[fits[0][:-1]] = []
    for alias in given.keys() & {"literalpath", "filepath"}:
        given["path"] = given[alias]
    free = [each for each in positional if each not in given]
    return {**given, **dict(zip(free, unnamed))} if len(unnamed) <= len(free) else None


def _paths(given: Given, state: Reader) -> list[str]:
    """The paths that were named, with wildcards expanded."""
    names = given.get("path", ["."] if "name" in given else [])
    if "literalpath" not in given:
        options = state.shell_options
        state.shell_options = {"nocaseglob", "dotglob"} if "force" in given else {"nocaseglob"}
        names = [found for name in names for found in words.glob(slashed(name), state)]
        state.shell_options = options
    return [located(name, state.cwd) for name in names if "*" not in name]


def _change(action: str, paths: list[str], given: Given, piped: Items, state: Reader) -> None:
    if action == "rm":
        state.call(["rm", "-rf" if "recurse" in given else "-f", *paths])
    elif action in ("cp", "mv"):
        destination = given.get("destination") or ["."]
        state.call([action, *paths, located(destination[0], state.cwd)])
    elif action == "rename":
        name = os.path.basename(slashed("".join(given.get("newname", [UNKNOWN]))))
        for path in paths:
            state.call(["mv", "-T", path, os.path.join(os.path.dirname(path.rstrip("/")), name)])
    elif action in ("new", "mkdir"):
        if "name" in given:
            paths = [os.path.join(path, slashed("".join(given["name"]))) for path in paths]
        kind = "".join(given.get("itemtype", given.get("type", [])))
        if action == "mkdir" or kind.lower().startswith("d"):
            state.call(["mkdir", *paths])
        else:
            paths = [path for path in paths if "force" in given or not os.path.lexists(path)]
            fill(paths, lambda: given.get("value", []), state)
    else:
        value = given.get("value", given.get("inputobject"))
        fill(paths, (lambda: value) if value else piped, state)


def _look(action: str, paths: list[str], given: Given, state: Reader) -> Items:
    if action == "item":
        found = paths if given else [state.cwd]
        return lambda: found
    if action == "test":
        holds = None if "pathtype" in given else state.test(["-e", *paths])
        return unknown if holds is None else lambda: [str(holds)]
    if action == "cat":
        state.call(["cat", *paths])
    elif action == "grep":
        state.call(["grep", "-q" if "quiet" in given else "-n", "-e", "", *paths])
    else:
        state.change_folder(action, ["-"] if given.get("path") == ["-"] else paths[:1])
    return unknown


def _listed(given: Given, state: Reader) -> Items:
    depth = 99 if "recurse" in given and "depth" not in given else 0
    folders, outputs = [], []
    for name in given.get("path", ["."]):
        folder, last = os.path.split(slashed(name))
        narrowed = {**given, "path": [name]}
        if "*" in last:  # it filters what the folder holds, at every depth
            narrowed.update(path=[folder or "."], last=[last])
        for path in _paths(narrowed, state):
            folders.append(path)
            top = 1 if state.is_folder(path) else 0
            outputs.append(_find(path, top, top + depth, narrowed, state))
    return _Listing(folders, outputs)


def _find(path: str, least: int, most: int, given: Given, state: Reader) -> Items:
    """The paths between two depths that the filters let through."""
    argv = ["find", path, "-mindepth", str(least), "-maxdepth", str(most)]
    for pattern in given.get("exclude", []):
        argv += ["-iname", pattern, "-prune", "-o"]
    for parameter in given.keys() & {"filter", "include", "last"}:
        argv += ["(", "-false"]
        for pattern in given[parameter]:
            argv += ["-o", "-iname", pattern]
        argv += [")"]
    if "file" in given or "directory" in given:
        argv += ["-type", "f" if "file" in given else "d"]
    output = state.call([*argv, "-print"])
    return lambda: output().splitlines()


def fill(names: list[str], content: Items, state: Reader) -> None:
    state.reads_only = False
    feed(["tee", *(located(name, state.cwd) for name in names)], content, state)


def feed(argv: list[str], items: Items, state: Reader) -> Output:
    """Read a program's call, with the items as the lines of its input."""
    stdin, state.stdin = state.stdin, lambda: state.counted("\n".join([*items(), ""]))
    output = state.call(argv)
    state.stdin = stdin
    return output


def slashed(name: str) -> str:
    """Either slash separates, on any system. Where there are no drives, C:/ is the root."""
    name = name.replace("\\", "/")
    return name if os.name == "nt" else re.sub("^[A-Za-z]:/", "/", name)


def located(name: str, cwd: str) -> str:
    """An absolute path, or UNKNOWN. Env:, HKCU: and the like hold no files."""
    if not name or name.startswith(UNKNOWN) or re.match(r"\w\w+:", name):
        return UNKNOWN
    name = slashed(name)
    if name[:2] in ("~", "~/"):
        name = os.path.expanduser("~") + name[1:]
    return slashed(absolute(cwd, name))
