"""Inline Python: follow path values through its syntax tree to the calls that write."""

from __future__ import annotations

import ast
import os
import re
import warnings

from agent_kit.shell import UNKNOWN, sql

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Union

    from agent_kit.shell.state import State

    Value = Union[str, list[str]]

MAX_CODE = 50_000  # characters; far more, nested, can crash the parser of an older Python

# Each call as the shell command that does the same, and how many arguments are paths.
_FUNCTIONS = {
    "os.remove os.unlink os.rmdir os.removedirs": ("rm", 1),
    "shutil.rmtree": ("rm -r", 1),
    "os.rename os.renames os.replace shutil.move": ("mv", 2),
    "shutil.copy shutil.copy2 shutil.copyfile": ("cp", 2),
    "shutil.copytree": ("cp -T", 2),
    "os.symlink": ("ln -s", 2),
    "os.link": ("ln", 2),
    "os.mkdir os.makedirs": ("mkdir", 1),
    "os.chmod os.truncate numpy.save numpy.savetxt shutil.make_archive": ("truncate", 1),
}
_CALLS = {name: call for names, call in _FUNCTIONS.items() for name in names.split()}
_METHODS = {
    **dict.fromkeys(
        ("write_text", "write_bytes", "chmod", "symlink_to", "hardlink_to"), "truncate"
    ),
    **dict.fromkeys(("unlink", "rmdir"), "rm"),
    "touch": "touch",
    "mkdir": "mkdir",
}
_FORMATS = ("csv", "json", "parquet", "excel", "pickle", "feather")
_SAVES = {
    "save",
    "savefig",
    "dump",
    *(f"{verb}_{to}" for verb in ("to", "write") for to in _FORMATS),
}
_OPENS = (
    "open",
    "io.open",
    "codecs.open",
    "gzip.open",
    "bz2.open",
    "tarfile.open",
    "zipfile.ZipFile",
)
_JOINS = ("Path", "PurePath", "str", "fspath", "abspath", "realpath", "normpath", "expanduser")


def parse(code: str) -> ast.Module:
    try:
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")
            return ast.parse(code if len(code) <= MAX_CODE else "")
    except (SyntaxError, ValueError, RecursionError, MemoryError):
        return ast.parse("")


class Script:
    def __init__(self, state: State, arguments: list[str]) -> None:
        self.state = state
        self.values: dict[str, Value] = {"sys.argv": arguments}
        self.imports: dict[str, str] = {}
        self.functions: dict[str, ast.FunctionDef] = {}

    def read(self, code: str) -> None:
        cwd = self.state.cwd
        self.value(parse(code))
        self.state.cwd = cwd

    def text(self, node: ast.AST | None) -> str:
        value = self.value(node) if node else UNKNOWN
        return self.state.counted(value) if isinstance(value, str) else UNKNOWN

    def name(self, node: ast.AST) -> str:
        """A dotted name, with imports undone."""
        if isinstance(node, ast.Attribute):
            return f"{self.name(node.value)}.{node.attr}"
        if isinstance(node, ast.Call) and self.name(node.func) == "__import__" and node.args:
            return self.text(node.args[0])
        return self.imports.get(node.id, node.id) if isinstance(node, ast.Name) else "?"

    def bind(self, target: ast.AST | None, value: Value) -> None:
        if isinstance(target, ast.Name):
            self.values[target.id] = value
        elif isinstance(target, ast.Tuple):
            known = value if isinstance(value, list) else []
            for each, item in zip(target.elts, known + [UNKNOWN] * len(target.elts)):
                self.bind(each, item)

    def value(self, node: ast.AST) -> Value:
        """Read a node. An expression gives its text, or its items' if it is a list."""
        self.state.spend()
        if isinstance(node, ast.Constant):
            return node.value if isinstance(node.value, str) else UNKNOWN
        if isinstance(node, ast.Call):
            return self.call(node)
        if isinstance(node, ast.Name) and isinstance(node.ctx, ast.Store):
            self.bind(node, UNKNOWN)  # set in a way that is not followed, such as +=
        if isinstance(node, (ast.Name, ast.Attribute)) and self.name(node) in self.values:
            return self.values[self.name(node)]
        if isinstance(node, ast.Attribute):
            owner = self.text(node.value)
            parts = {"parent": os.path.dirname(owner), "name": os.path.basename(owner)}
            return parts.get(node.attr, UNKNOWN)
        if isinstance(node, (ast.List, ast.Tuple)):
            return [self.text(item) for item in node.elts]
        if isinstance(node, ast.JoinedStr):
            return "".join(
                self.text(part.value if isinstance(part, ast.FormattedValue) else part)
                for part in node.values
            )
        if isinstance(node, ast.BinOp):
            left, right = self.text(node.left), self.text(node.right)
            if isinstance(node.op, ast.Mod):
                return re.sub(r"%\d*\w", UNKNOWN, left)
            return os.path.join(left, right) if isinstance(node.op, ast.Div) else left + right
        if isinstance(node, ast.Subscript):
            items, index = self.value(node.value), getattr(node.slice, "value", None)
            known = isinstance(items, list) and isinstance(index, int) and index < len(items)
            return items[index] if known and isinstance(index, int) else UNKNOWN
        self.statement(node)
        return UNKNOWN

    def statement(self, node: ast.AST) -> None:
        if isinstance(node, (ast.Import, ast.ImportFrom)):
            module = f"{node.module}." if isinstance(node, ast.ImportFrom) else ""
            self.imports.update(
                {each.asname or each.name: module + each.name for each in node.names}
            )
        elif isinstance(node, ast.Assign):
            self.bind(node.targets[0], self.value(node.value))
        elif isinstance(node, ast.withitem):
            self.bind(node.optional_vars, self.value(node.context_expr))
        elif isinstance(node, ast.FunctionDef):
            self.functions[node.name] = node
        elif isinstance(node, ast.For):
            self.repeat(node.target, node.iter, list(node.body))
        elif isinstance(node, (ast.ListComp, ast.GeneratorExp)):
            self.repeat(node.generators[0].target, node.generators[0].iter, [node.elt])
        else:
            for child in ast.iter_child_nodes(node):
                self.value(child)

    def repeat(self, target: ast.AST, over: ast.AST, body: list[ast.AST]) -> None:
        items = self.value(over)
        for item in items if isinstance(items, list) else [UNKNOWN]:
            self.bind(target, item)
            for node in body:
                self.value(node)

    def call(self, node: ast.Call) -> Value:
        name, state = self.name(node.func), self.state
        method = name.rpartition(".")[2]
        owner = self.text(node.func.value) if isinstance(node.func, ast.Attribute) else UNKNOWN
        given = [self.value(each) for each in node.args]
        named = {each.arg: self.text(each.value) for each in node.keywords}
        texts = [state.counted(each) if isinstance(each, str) else UNKNOWN for each in given]
        first, second = [*texts, UNKNOWN, UNKNOWN][:2]

        if function := self.functions.pop(name, None):  # set aside, so that recursion ends
            outer = dict(self.values)
            for parameter, value in zip(
                function.args.args, given + [UNKNOWN] * len(function.args.args)
            ):
                self.values[parameter.arg] = named.get(parameter.arg, value)
            for statement in function.body:
                self.value(statement)
            self.values, self.functions[name] = outer, function
        elif name in _CALLS:
            command, count = _CALLS[name]
            state.call([*command.split(), "--", *[first, second][:count]])
        elif name in _OPENS or method == "open":
            path, mode = (named.get("file", first), second) if name in _OPENS else (owner, first)
            if _is_writing(named.get("mode", mode)):
                state.write(path)
        elif method in _METHODS:
            state.call([_METHODS[method], "--", owner])
        elif method in ("rename", "replace") and len(given) == 1 and owner != UNKNOWN:
            state.call(["mv", "--", owner, first])
        elif method in _SAVES:
            state.write(second if method == "dump" else first)
        elif method == "extractall":
            state.write(os.path.join(named.get("path", first), UNKNOWN))
        elif name.startswith("fileinput.") and "inplace" in named:
            for path in given[0] if given and isinstance(given[0], list) else [first]:
                state.write(path)
        elif name in ("os.system", "os.popen") or name.startswith("subprocess."):
            command_line = given[0] if given and isinstance(given[0], list) else ["sh", "-c", first]
            state.call(command_line, named.get("cwd", "."))
        elif name == "os.chdir":
            state.cwd = state.path(first)
        elif method.startswith("execute") and sql.changes(first):
            sql.opened(owner, state)
        elif method == "to_sql":
            sql.opened(named.get("con", second), state)
        else:
            return _derived(name, owner, given, texts, state)
        return UNKNOWN


def _is_writing(mode: str) -> bool:
    """For open's modes, and tarfile's, as in w:gz."""
    letters = set(mode.partition(":")[0])
    return letters <= set("rwaxbt+") and not letters.isdisjoint("wax+")


def _derived(name: str, owner: str, given: list[Value], texts: list[str], state: State) -> Value:
    """The path that a harmless call returns. A connection stands for its file."""
    method, first = name.rpartition(".")[2], [*texts, UNKNOWN][0]
    if name.endswith("path.join") or (method in _JOINS and texts) or name == "path.resolve":
        return os.path.join("", *texts)
    if name in ("sqlite3.connect", "duckdb.connect"):
        return first
    if method in ("getcwd", "cwd"):
        return state.cwd
    if method in ("resolve", "absolute", "cursor", "joinpath"):
        return os.path.join(owner, *texts)
    if method in ("with_suffix", "with_name", "with_stem"):
        return os.path.join(os.path.dirname(owner), first if method == "with_name" else UNKNOWN)
    if method == "format":
        return re.sub(r"\{[^{}]*\}", UNKNOWN, owner)
    if method == "replace" and len(texts) == 2:
        return state.replaced(owner, first, texts[1]) if first else UNKNOWN
    if name in ("sorted", "list") and given:
        return given[0]
    # A loop over files usually has a condition, so only the folder it searches is taken as known.
    if method in ("glob", "iglob", "rglob", "iterdir"):
        pattern = first if method in ("glob", "iglob") else "*"
        if not name.startswith("glob."):
            pattern = os.path.join(owner, pattern)
        return [re.sub(r"[*?\[].*", UNKNOWN, pattern)]
    return UNKNOWN
