"""PowerShell's cmdlets, as calls to the programs that do the same."""

from __future__ import annotations

import os

from agent_kit.shell import UNKNOWN, first_or, words
from agent_kit.shell.builtin_commands import change_folder, evaluate_test
from agent_kit.shell.cmdlet_parameters import CMDLET_BY_NAME, bind
from agent_kit.shell.powershell_paths import absolute_path, with_forward_slashes

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Callable

    from agent_kit.shell.cmdlet_parameters import Action, Argument, Parameters
    from agent_kit.shell.state import Output, State

    Items = Callable[[], list[str]]  # what goes down a pipeline, worked out only if it is needed

_WRITING_ACTIONS = ("write", "clear", "rm", "cp", "mv", "rename", "new", "mkdir")
_TAKES_PIPED_PATHS = ("clear", "rm", "cp", "mv", "rename", "cat")
_FILTERS = ("where-object", "where", "?", "select-object", "select", "sort-object")
_ONLY_PRINT = (
    "write-host out-null out-string format-table ft format-list fl measure-object measure "
    "group-object get-date get-filehash split-path convertto-json convertfrom-json"
)
_ANY_DEPTH = 99


class _Listing:
    """What Get-ChildItem finds in some folders."""

    def __init__(self, folders: list[str], results: list[Items]) -> None:
        self.folders = folders
        self.results = results

    def __call__(self) -> list[str]:
        return [path for result in self.results for path in result()]

    def filtered(self) -> _Listing:
        """Return what is left after a filter: the files are not known, only their folders."""
        some_files = [os.path.join(folder, UNKNOWN) for folder in self.folders]
        return _Listing(self.folders, [fixed_items(some_files)])


def no_items() -> list[str]:
    return []


def unknown_items() -> list[str]:
    return [UNKNOWN]


def fixed_items(values: list[str]) -> Items:
    return lambda: values


def read(name: str, arguments: list[Argument], piped: Items, state: State) -> Items | None:
    """Record what a cmdlet does, and return its output.

    Return None unless this is a cmdlet that takes these arguments: `rm -rf` is the program.
    """
    if name in _ONLY_PRINT.split():
        return unknown_items
    if name in ("write-output", "write", "echo"):
        return lambda: [value for argument in arguments for value in argument.values]
    if name in _FILTERS:
        picks_property = any(argument.bare_start.startswith("-exp") for argument in arguments)
        if isinstance(piped, _Listing) and not picks_property:
            return piped.filtered()
        return unknown_items
    if name not in CMDLET_BY_NAME:
        return None
    cmdlet = CMDLET_BY_NAME[name]
    parameters = bind(cmdlet, arguments)
    if parameters is None:
        return None
    if name in ("add-content", "ac"):
        parameters["append"] = []
    return _read_action(cmdlet.action, parameters, piped, state)


def _read_action(action: Action, parameters: Parameters, piped: Items, state: State) -> Items:
    if action in _WRITING_ACTIONS:
        state.reads_only = False
    if "whatif" in parameters:
        return no_items
    if action == "join":
        return _join_path(parameters, state)
    if action == "list":
        return _list_children(parameters, state)
    paths = _target_paths(action, parameters, piped, state)
    if action in _WRITING_ACTIONS:
        _record_change(action, paths, parameters, piped, state)
        return unknown_items
    return _read_without_change(action, paths, parameters, state)


def _target_paths(action: Action, parameters: Parameters, piped: Items, state: State) -> list[str]:
    """Return the paths that were named or piped in, and that pass the cmdlet's own filters."""
    if action in _TAKES_PIPED_PATHS and "path" not in parameters:
        paths = [absolute_path(item, state.cwd) for item in piped()]
    else:
        paths = _named_paths(parameters, state)
    if parameters.keys().isdisjoint(("filter", "include", "exclude")):
        return paths
    max_depth = 0
    if action == "rm" and "recurse" in parameters:
        max_depth = _ANY_DEPTH
    filtered = []
    for path in paths:
        filtered += _find(path, 0, max_depth, parameters, state)()
    return filtered


def _named_paths(parameters: Parameters, state: State) -> list[str]:
    """Return the paths that were named, with wildcards expanded."""
    names = parameters.get("path", [])
    if "path" not in parameters and "name" in parameters:
        names = ["."]
    if "literalpath" not in parameters:
        names = _expand_wildcards(names, state, includes_hidden="force" in parameters)
    return [absolute_path(name, state.cwd) for name in names if "*" not in name]


def _expand_wildcards(names: list[str], state: State, includes_hidden: bool) -> list[str]:
    outer_options = state.shell_options
    state.shell_options = {"nocaseglob"}
    if includes_hidden:
        state.shell_options.add("dotglob")
    expanded = []
    for name in names:
        expanded += words.expand_glob(with_forward_slashes(name), state)
    state.shell_options = outer_options
    return expanded


def _record_change(
    action: Action, paths: list[str], parameters: Parameters, piped: Items, state: State
) -> None:
    if action == "rm":
        options = "-rf" if "recurse" in parameters else "-f"
        state.read_call(["rm", options, *paths])
    elif action in ("cp", "mv"):
        destination = first_or(parameters.get("destination", []), ".")
        state.read_call([action, *paths, absolute_path(destination, state.cwd)])
    elif action == "rename":
        new_name = with_forward_slashes("".join(parameters.get("newname", [UNKNOWN])))
        for path in paths:
            folder = os.path.dirname(path.rstrip("/"))
            state.read_call(["mv", "-T", path, os.path.join(folder, os.path.basename(new_name))])
    elif action in ("new", "mkdir"):
        _record_new_items(action, paths, parameters, state)
    elif values := parameters.get("value", parameters.get("inputobject")):
        write_items(paths, fixed_items(values), state, appends="append" in parameters)
    else:
        write_items(paths, piped, state, appends="append" in parameters)


def _record_new_items(
    action: Action, paths: list[str], parameters: Parameters, state: State
) -> None:
    if "name" in parameters:
        name = with_forward_slashes("".join(parameters["name"]))
        paths = [os.path.join(path, name) for path in paths]
    item_type = "".join(parameters.get("itemtype", parameters.get("type", [])))
    if action == "mkdir" or item_type.lower().startswith("d"):
        state.read_call(["mkdir", *paths])
        return
    if "force" not in parameters:
        paths = [path for path in paths if not os.path.lexists(path)]
    write_items(paths, fixed_items(parameters.get("value", [])), state)


def _read_without_change(
    action: Action, paths: list[str], parameters: Parameters, state: State
) -> Items:
    if action == "item":
        return fixed_items(paths if parameters else [state.cwd])
    if action == "test":
        if "pathtype" in parameters:
            return unknown_items
        exists = evaluate_test(["-e", *paths], state)
        if exists is not None:
            return fixed_items([str(exists)])
    elif action == "cat":
        state.read_call(["cat", *paths])
    elif action == "grep":
        option = "-q" if "quiet" in parameters else "-n"
        state.read_call(["grep", option, "-e", "", *paths])
    elif parameters.get("path") == ["-"]:
        change_folder(action, ["-"], state)
    else:
        change_folder(action, paths, state)
    return unknown_items


def _join_path(parameters: Parameters, state: State) -> Items:
    parents = parameters.get("path", [])
    children = parameters.get("childpath", [])[:1] + parameters.get("additionalchildpath", [])
    return lambda: [state.pay_for("/".join([parent, *children])) for parent in parents]


def _list_children(parameters: Parameters, state: State) -> Items:
    if "name" in parameters:
        return unknown_items
    extra_depth = 0
    if "recurse" in parameters and "depth" not in parameters:
        extra_depth = _ANY_DEPTH
    listing = _Listing([], [])
    for name in parameters.get("path", ["."]):
        folder, last_segment = os.path.split(with_forward_slashes(name))
        narrowed = {**parameters, "path": [name]}
        if "*" in last_segment:  # it filters what the folder holds, at every depth
            narrowed["path"] = [folder or "."]
            narrowed["last"] = [last_segment]
        for path in _named_paths(narrowed, state):
            min_depth = 1 if state.is_folder(path) else 0
            listing.folders.append(path)
            listing.results.append(_find(path, min_depth, min_depth + extra_depth, narrowed, state))
    return listing


def _find(path: str, min_depth: int, max_depth: int, parameters: Parameters, state: State) -> Items:
    """Return the paths between two depths that the filters let through."""
    argv = ["find", path, "-mindepth", str(min_depth), "-maxdepth", str(max_depth)]
    for pattern in parameters.get("exclude", []):
        argv += ["-iname", pattern, "-prune", "-o"]
    for name in ("filter", "include", "last"):
        if name in parameters:
            argv += ["(", "-false"]
            for pattern in parameters[name]:
                argv += ["-o", "-iname", pattern]
            argv.append(")")
    if "file" in parameters:
        argv += ["-type", "f"]
    elif "directory" in parameters:
        argv += ["-type", "d"]
    output = state.read_call([*argv, "-print"])
    return lambda: output().splitlines()


def write_items(names: list[str], items: Items, state: State, appends: bool = False) -> None:
    """Record that each of the files is given the items as its lines."""
    state.reads_only = False
    paths = [absolute_path(name, state.cwd) for name in names]
    tee = ["tee", "-a"] if appends else ["tee"]
    pipe_to_program([*tee, *paths], items, state)


def pipe_to_program(argv: list[str], items: Items, state: State) -> Output:
    """Read a program's call, with the items as the lines of its input."""
    outer_stdin = state.stdin
    state.stdin = lambda: state.pay_for("".join(item + "\n" for item in items()))
    output = state.read_call(argv)
    state.stdin = outer_stdin
    return output
