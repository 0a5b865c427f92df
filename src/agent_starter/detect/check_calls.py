"""Where a project calls its linters and type checkers: CI, scripts, make, tox and pre-commit."""

import re
from functools import cached_property
from typing import Any

from agent_starter.detect import ci, scripts, shell
from agent_starter.detect.ci import Hints, Run
from agent_starter.detect.shell import Command
from agent_starter.detect.tree import ROOT, Tree

_TASKS = "lint check typecheck type-check types typing mypy pyright clippy"
_TASK_RUNNERS = ("make", "just", "task", "tox", "nox", "pre-commit", "rustup")
_SCRIPT_FILES = [f"scripts/{name}{end}" for name in ("lint", "check") for end in ("", ".sh")]
_CHECKING_SCRIPT = re.compile(r"lint|check|type|tsc|biome|^(?:pre)?test|^build$")
_VARIABLE = re.compile(r"\$\{?(\w+)\}?")
_LITERAL_PATH = re.compile(r"\^?([\w/-]+(?:\\?\.pyi?)?)(?:\.[*+](?:\\?\.pyi?\??)?)?\$?")


class Calls:
    def __init__(self, tree: Tree, hints: Hints) -> None:
        self._tree = tree
        self._hints = hints
        self._by_folder: dict[str, list[Command]] = {}

    def of(self, folder: str, program: str) -> list[Run]:
        """Return the calls, in a folder, of the program that a pattern matches. CI's are first."""
        runs = []
        for command in [*self._commands(ROOT), *self._commands(folder)]:
            if command.folder != folder or command.words[0] in _TASK_RUNNERS:
                continue
            command = _with_variables(command)
            arguments = command.arguments_after(program)
            if arguments is not None and "--version" not in arguments:
                runs.append(Run(command, arguments))
        return runs

    def is_named_in_ci(self, word: str) -> bool:
        """Tell whether a workflow has a word anywhere, such as in the name of an action."""
        names = self._tree.names_by_folder.get(".github/workflows", [])
        return bool(re.search(rf"(?m)^[^#\n]*{word}", self._tree.read(".github/workflows", *names)))

    def hook(self, *ids: str) -> dict[str, Any] | None:
        """Return the first of pre-commit's hooks that has one of these ids."""
        return next((hook for hook in self._hooks if hook.get("id") in ids), None)

    def paths_of(self, hook: dict[str, Any], key: str, folder: str) -> list[str]:
        """Return the existing paths, from a folder, that a hook's `files` or `exclude` names."""
        pattern = re.sub(r"\(\?x\)|#.*|\s", "", str(hook.get(key, "")))
        alternatives = pattern.split("|")
        if group := re.fullmatch(r"([^()|]*)\((?:\?:)?([^()]*)\)([^()|]*)", pattern):
            alternatives = [group[1] + part + group[3] for part in group[2].split("|")]
        paths = []
        for match in filter(None, map(_LITERAL_PATH.fullmatch, alternatives)):
            path = match[1].replace("\\", "").strip("/")
            if self._tree.exists(ROOT, path) and (folder == ROOT or path.startswith(f"{folder}/")):
                paths.append(path.removeprefix(f"{folder}/"))
        return paths

    def _commands(self, folder: str) -> list[Command]:
        if folder not in self._by_folder:
            self._by_folder[folder] = self._find_commands(folder)
        return self._by_folder[folder]

    def _find_commands(self, folder: str) -> list[Command]:
        tree = self._tree
        starts = list(self._hints.commands) if folder == ROOT else []
        package_scripts = scripts.read_scripts(tree, folder)
        names = [name for name in package_scripts if _CHECKING_SCRIPT.search(name)]
        for name in sorted(names, key=lambda name: ("build" in name, "fix" in name, len(name))):
            starts += scripts.Script(tree, folder, package_scripts, name).commands
        starts += shell.split("\n".join([f"make {_TASKS}", *_SCRIPT_FILES]), folder)
        tox = tree.read(folder, "tox.ini")
        for script in re.findall(r"(?m)^commands[ \t]*=(.*(?:\n[ \t].*)*)", tox):
            starts += shell.split(re.sub(r"\{posargs:?([^{}]*)\}", r"\1", script), folder)
        for hook in self._hooks if folder == ROOT else ():
            starts += shell.split(str(hook.get("entry", "")), ROOT)
        return ci.follow(tree, starts)

    @cached_property
    def _hooks(self) -> list[dict[str, Any]]:
        config: Any = ci.parse_yaml(self._tree.read(ROOT, ".pre-commit-config.yaml"))
        try:
            return [
                {**hook, "exclude everywhere": config.get("exclude", "")}
                for repo in config["repos"]
                for hook in repo.get("hooks", [])
            ]
        except (KeyError, TypeError, AttributeError):
            return []  # pre-commit itself says what is wrong with the file


def _with_variables(command: Command) -> Command:
    """Replace each variable that its script sets, such as a list of folders."""
    words = []
    for word in command.words:
        expanded = _VARIABLE.sub(lambda use: command.variables.get(use[1], use[0]), word)
        words += [word] if expanded == word else expanded.split()
    return Command(command.folder, words, command.variables)
