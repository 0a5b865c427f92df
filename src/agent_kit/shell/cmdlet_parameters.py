"""The cmdlets that touch files, and how their arguments bind to their parameters."""

from __future__ import annotations

import re

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Literal

    Action = Literal[
        "write",
        "clear",
        "rm",
        "cp",
        "mv",
        "rename",
        "new",
        "mkdir",
        "cat",
        "grep",
        "list",
        "item",
        "test",
        "join",
        "cd",
        "pushd",
        "popd",
    ]
    Parameters = dict[str, list[str]]  # the values by full name; a switch that is on has none


class Argument:
    def __init__(self, bare_start: str, values: list[str]) -> None:
        self.bare_start = bare_start  # in lower case; "" if it starts quoted or worked out
        self.values = values


class Cmdlet:
    """What a cmdlet does, its positional parameters, and its others. A switch ends in "?"."""

    def __init__(self, action: Action, positional: str = "", named: str = "") -> None:
        self.action = action
        self.positional = positional.split()
        self.named = named.split()


_CMDLETS = {
    "set-content sc add-content ac": Cmdlet("write", "path value", "asbytestream?"),
    "out-file tee-object tee": Cmdlet(
        "write", "path", "append? noclobber? width inputobject variable"
    ),
    "export-csv epcsv": Cmdlet("write", "path", "append? notypeinformation? delimiter usequotes"),
    "clear-content clc": Cmdlet("clear", "path"),
    "remove-item ri rm del erase rd rmdir": Cmdlet("rm", "path", "recurse?"),
    "copy-item cpi cp copy": Cmdlet("cp", "path destination", "recurse? container?"),
    "move-item mi mv move": Cmdlet("mv", "path destination"),
    "rename-item rni ren": Cmdlet("rename", "path newname"),
    "new-item ni": Cmdlet("new", "path", "name itemtype type value target"),
    "mkdir md": Cmdlet("mkdir", "path", "name"),
    "get-content gc cat type": Cmdlet("cat", "path", "raw? totalcount head first tail last wait?"),
    "import-csv": Cmdlet("cat", "path", "delimiter header"),
    "select-string sls": Cmdlet(
        "grep", "pattern path", "simplematch? allmatches? list? quiet? context"
    ),
    "get-childitem gci ls dir": Cmdlet(
        "list", "path filter", "recurse? file? directory? name? depth"
    ),
    "get-item gi resolve-path": Cmdlet("item", "path"),
    "test-path": Cmdlet("test", "path", "pathtype"),
    "join-path": Cmdlet("join", "path childpath additionalchildpath"),
    "get-location pwd": Cmdlet("item"),
    "set-location sl cd chdir": Cmdlet("cd", "path"),
    "push-location pushd": Cmdlet("pushd", "path"),
    "pop-location popd": Cmdlet("popd"),
}
CMDLET_BY_NAME = {name: cmdlet for names, cmdlet in _CMDLETS.items() for name in names.split()}
_COMMON_PARAMETERS = (
    "literalpath filepath filter include exclude encoding force? passthru? nonewline? whatif? "
    "confirm? verbose? erroraction ea errorvariable warningaction"
)


def bind(cmdlet: Cmdlet, arguments: list[Argument]) -> Parameters | None:
    """Match arguments to parameters. Return None if the cmdlet does not take these arguments."""
    parameters: Parameters = {}
    unnamed = []
    remaining = iter(arguments)
    for argument in remaining:
        if argument.bare_start.startswith("@"):  # its parameters come from a table
            return None
        if not re.match("-[a-z]", argument.bare_start) or not argument.values:
            unnamed.append(argument.values)
            continue
        typed_name, _, attached = argument.values[0][1:].partition(":")
        name = _full_name(typed_name, cmdlet)
        if name is None:
            return None
        if name.endswith("?"):
            if attached != "False":
                parameters[name.removesuffix("?")] = []
        elif attached:
            parameters[name] = [attached, *argument.values[1:]]
        else:
            parameters[name] = next(remaining, Argument("", [])).values

    for alias in ("literalpath", "filepath"):
        if alias in parameters:
            parameters["path"] = parameters[alias]
    unbound = [name for name in cmdlet.positional if name not in parameters]
    if len(unnamed) > len(unbound):
        return None
    parameters.update(zip(unbound, unnamed))
    return parameters


def _full_name(typed_name: str, cmdlet: Cmdlet) -> str | None:
    """Return the one parameter that a name means. It may have been cut short."""
    prefix = typed_name.lower()
    names = [name for name in cmdlet.positional + cmdlet.named if name.startswith(prefix)]
    if not names:
        names = [name for name in _COMMON_PARAMETERS.split() if name.startswith(prefix)]
    if len(names) != 1:
        return None
    return names[0]
