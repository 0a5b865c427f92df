"""What a project's CI runs, followed into its Makefile, tox settings and shell scripts.

These are only hints. No command is copied from here, so none can deploy or need a secret: a
language's finder takes from them a runner, a script's name or an option that it knows.
"""

import re
from collections.abc import Iterator
from functools import cached_property
from typing import NamedTuple

from agent_starter.detect import shell
from agent_starter.detect.shell import Command
from agent_starter.detect.tree import ROOT, Tree, join

_CI_FILES = (".gitlab-ci.yml", ".circleci/config.yml", ".travis.yml")
_SCRIPT_KEYS = ("run", "script", "command")
_MAKEFILES = ("GNUmakefile", "makefile", "Makefile")
_MAX_DEPTH = 4


class Run(NamedTuple):
    """One call of a program."""

    command: Command
    arguments: list[str]


class Hints:
    def __init__(self, tree: Tree) -> None:
        self._tree = tree

    @cached_property
    def commands(self) -> list[Command]:
        """Return CI's commands, and then those of `make test` and tox at the root."""
        starts: list[Command] = []
        workflows = sorted((self._tree.root / ".github/workflows").glob("*.y*ml"))
        for name in [*(f".github/workflows/{path.name}" for path in workflows), *_CI_FILES]:
            starts += _commands_in(parse_yaml(self._tree.read(ROOT, name)), ROOT, {}, set())
        starts += shell.split("make test; tox", ROOT)
        return follow(self._tree, starts)

    def runs(self, folder: str, program: str) -> list[Run]:
        """Return the calls, in a folder, of the program that a pattern matches."""
        runs = []
        for command in self.commands:
            if command.folder != folder:
                continue
            arguments = command.arguments_after(program)
            if arguments is not None:
                runs.append(Run(command, arguments))
        return runs


def follow(tree: Tree, starts: list[Command]) -> list[Command]:
    """Return the commands, each followed by those that it runs through make, tox or a script."""
    reached = []
    seen = set()

    def visit(command: Command, depth: int) -> None:
        key = (command.folder, command.text)
        is_outside = command.folder.startswith(("..", "/"))
        if key in seen or is_outside:
            return
        seen.add(key)
        reached.append(command)
        if depth < _MAX_DEPTH:
            for inner in _inner_commands(tree, command):
                visit(inner, depth + 1)

    for start in starts:
        visit(start, 0)
    return reached


def parse_yaml(text: str) -> object:
    """Parse a CI file, whatever tags it uses. PyYAML is imported late, as it is slow to load."""
    if not re.search(
        r"test|spec|tox|make|phpunit|lint|check|ruff|mypy|pyright|flake8|tsc|clippy|vet", text
    ):
        return None
    import yaml  # type: ignore[import-untyped]

    try:
        return yaml.load(text, getattr(yaml, "CBaseLoader", yaml.BaseLoader))
    except (yaml.YAMLError, RecursionError):
        return None


def _commands_in(
    node: object, folder: str, variables: dict[str, str], seen: set[int]
) -> Iterator[Command]:
    """Yield the commands in a part of a CI file. `seen` stops aliases from being read again."""
    if id(node) in seen:
        return
    seen.add(id(node))
    if isinstance(node, list):
        for item in node:
            yield from _commands_in(item, folder, variables, seen)
    if not isinstance(node, dict):
        return
    defaults = _mapping(_mapping(node.get("defaults")).get("run"))
    for settings in (defaults, _mapping(node)):
        if isinstance(path := settings.get("working-directory"), str):
            folder = join(ROOT, path)
    variables = variables | _variables(node.get("env")) | _variables(node.get("variables"))
    for key, value in node.items():
        if key in _SCRIPT_KEYS and not isinstance(value, dict):
            script = f"{_script(node.get('before_script'))}\n{_script(value)}"
            yield from shell.split(script, folder, variables)
        else:
            yield from _commands_in(value, folder, variables, seen)


def _mapping(node: object) -> dict[str, object]:
    return node if isinstance(node, dict) else {}


def _variables(node: object) -> dict[str, str]:
    return {name: value for name, value in _mapping(node).items() if isinstance(value, str)}


def _script(node: object) -> str:
    lines = node if isinstance(node, list) else [node]
    return "\n".join(line for line in lines if isinstance(line, str))


def _inner_commands(tree: Tree, command: Command) -> list[Command]:
    if command.words[0] == "make":
        return _make_commands(tree, command)
    if command.arguments_after("tox") is not None:
        return _tox_commands(tree, command.folder)
    for word in command.words:
        if word.endswith(".sh") or re.fullmatch(r"(?:\./)?scripts?/[\w-]+", word):
            script = tree.read(command.folder, word) if shell.is_plain(word) else ""
            return shell.split(script, command.folder, command.variables)
    return []


def _make_commands(tree: Tree, command: Command) -> list[Command]:
    """Return the targets' recipes, and a `make` command for what each depends on."""
    folder = command.folder
    for name in shell.option_values(command.words, "-C"):
        folder = join(folder, name)
    makefile = tree.read(folder, *_MAKEFILES).replace("\\\n", " ")
    values = dict(re.findall(r"(?m)^(\w+)[ \t]*[:?]?=[ \t]*(.*)", makefile))
    values["MAKE"] = "make"

    def expand(text: str) -> str:
        return re.sub(r"\$[({](\w+)[)}]", lambda use: values.get(use[1], use[0]), text)

    inner = []
    for target in command.words[1:]:
        rule = rf"(?m)^{re.escape(target)}[ \t]*:(?!=)([^#\n]*).*((?:\n\t.*|\n(?=\n*\t))*)"
        for prerequisites, recipe in re.findall(rule, makefile):
            lines = [f"make {prerequisites}", *recipe.splitlines()]
            for line in lines:  # each has a shell of its own
                inner += shell.split(expand(line).lstrip("\t@-+ "), folder, command.variables)
    return inner


def _tox_commands(tree: Tree, folder: str) -> list[Command]:
    """Return the commands of tox's default environment."""
    section = re.search(r"(?ms)^\[testenv\]$(.*?)(?=^\[|\Z)", tree.read(folder, "tox.ini"))
    if not section:
        return []
    settings = dict(re.findall(r"(?m)^(\w+)[ \t]*=(.*(?:\n[ \t].*|\n(?=\n*[ \t]))*)", section[1]))
    assignments = settings.get("setenv", "") + settings.get("set_env", "")
    variables = dict(re.findall(r"(?m)^\s*(\w+)[ \t]*=[ \t]*(\S+)", assignments))
    script = re.sub(r"\{posargs:?([^{}]*)\}", r"\1", settings.get("commands", ""))
    script = re.sub(r"\{env_?python\}", "python", script)
    script = re.sub(r"\{(?:toxinidir|tox_root)\}", ".", script)
    for key in ("changedir", "change_dir"):
        folder = join(folder, settings.get(key, "").strip())
    return shell.split(script, folder, variables)
