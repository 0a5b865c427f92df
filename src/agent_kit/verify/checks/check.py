"""An entry of `checks`, as commands that only read."""

from __future__ import annotations

import os
import posixpath
import re
from functools import cache

from agent_kit.files import read_text
from agent_kit.project import POLICY, Project
from agent_kit.shell.split import SimpleCommand, split_commands
from agent_kit.testing import package_scripts, shells
from agent_kit.verify.checks import tools

TYPE_CHECKING = False
if TYPE_CHECKING:
    from agent_kit.config import SuiteSetting

_WRITES = r"(?<!\S)(?:--(?:fix|write|apply|in-place|autocorrect)(?:-\w+)?|fmt -w)(?!\S)"
_INSTALLS = (
    r"(?<![\w.-])(?:(?:pre-commit|prek|pipx) run|uvx|uv tool run|(?:pnpm|yarn) dlx|tox|nox"
    r"|(?:pip3?|npm|pnpm|yarn|poetry|cargo|go) install|npm ci|uv sync)(?!\S)"
)
_MANIFESTS = ("package.json", "tsconfig.json", "pyproject.toml", "Cargo.toml", "go.mod")
_PACKAGE_NAME = r'''(?m)^\s*\{?\s*"?name"? *[:=] *"([^"]+)"'''
_USUAL_FOLDERS = ("src", "lib", "packages", "apps", "crates", "test", "tests")
_DENY_WARNINGS = r" (?:-D ?|--deny[= ])warnings(?!\S)"


class Check:
    """One command in one folder. `written` is the entry of `checks` that it is, or is part of."""

    def __init__(self, folder: str, command: str, written: SuiteSetting, script: str = "") -> None:
        self.folder = folder
        self.command = command
        self.written = written
        self.script = script or command  # with package scripts replaced by what they run
        self.tool: tools.Tool | None = None
        if recognised := not script and tools.recognise(command):
            self.tool, self._arguments_start = recognised
        self.name = self.tool.name if self.tool else command
        # Told to fail on a warning, clippy stops at the first crate that has one.
        self.denies_warnings = self.name == "clippy" and bool(re.search(_DENY_WARNINGS, command))

    def __str__(self) -> str:
        if self.folder == ".":
            return f"`{self.command}`"
        return f"`{self.command}` in {self.folder}"

    def read_only_command(self, cache: str) -> str:
        if not self.tool:
            return self.command
        start = self.command[: self._arguments_start]
        arguments = self.command[self._arguments_start :]
        if self.tool.dropped:
            arguments = re.sub(rf" (?:{self.tool.dropped})(?!\S)", "", arguments)
        if self.denies_warnings:
            arguments = re.sub(_DENY_WARNINGS, "", arguments)
        added = self.tool.added.format(cache=shells.quote(cache))
        return f"{start} {added}{arguments}"

    def why_not_allowed(self) -> str:
        """Say why the kit will not run it. A known tool is told to write nothing instead."""
        way_on = f'Name the tool itself under "checks" in {POLICY}'
        if installs := re.search(_INSTALLS, self.script):
            return f"`{installs[0]}` installs what it runs. {way_on}"
        if not self.tool and (writes := re.search(_WRITES, self.script)):
            return f"`{writes[0]}` rewrites files. {way_on}"
        return ""

    def stops_at_first_failure(self) -> bool:
        return not self.tool and bool(re.search(r"&&|^(?:make|just|task)\b", self.script))

    def concerns(self, project: Project, file: str) -> bool:
        is_inside = self.folder == "." or file.startswith(f"{self.folder}/")
        if not self.tool:
            return is_inside
        if not re.search(rf"(?:{self.tool.reads})$", file):
            return False
        # Settings are inherited from the folders above, and types come from other packages.
        parent = posixpath.dirname(file)
        is_above = not parent or self.folder.startswith(f"{parent}/")
        return is_inside or is_above or self._uses_package_of(project, file)

    def _uses_package_of(self, project: Project, file: str) -> bool:
        """Tell whether a manifest here names a folder that holds the file, or its package."""
        folders = file.split("/")[:-1]
        names = set(folders).difference(_USUAL_FOLDERS)
        for depth in range(1, len(folders) + 1):
            manifests = _manifests(project.path("/".join(folders[:depth])))
            names.update(re.findall(_PACKAGE_NAME, manifests)[:1])
        own = _manifests(project.path(self.folder))
        return any(re.search(rf"""["'/\s]{re.escape(name)}(?![\w-])""", own) for name in names)


@cache
def _manifests(folder: str) -> str:
    return "\n".join(read_text(os.path.join(folder, name)) for name in _MANIFESTS)


def find(project: Project, settings: list[SuiteSetting]) -> list[Check]:
    checks = [check for setting in settings for check in _checks_in(project, setting)]
    return list({str(check): check for check in checks}.values())


def _checks_in(project: Project, setting: SuiteSetting) -> list[Check]:
    """Split a chain of known tools, so that an old failure of one does not hide the next."""
    folder = posixpath.normpath(setting["folder"].strip().replace("\\", "/"))
    command = setting["command"].strip()
    script = package_scripts.expand(command, project.path(folder))
    whole = [Check(folder, command, setting, script)]
    if script != command and _has_no_node_modules(project):
        return whole
    checks = []
    for step in split_commands(script) or ():
        if step.redirects or step.separator not in ("&&", ";", "\n", ""):
            return whole
        if _is_plain_cd(step):
            folder = posixpath.normpath(posixpath.join(folder, step.argv[1]))
            continue
        checks.append(Check(folder, " ".join(word.raw for word in step.words), setting))
    if checks and all(check.tool for check in checks):
        return checks
    return whole


def _is_plain_cd(step: SimpleCommand) -> bool:
    return bool(re.fullmatch(r"cd \w[\w./-]*", " ".join(step.argv))) and ".." not in step.argv[1]


def _has_no_node_modules(project: Project) -> bool:
    """Tell whether only Yarn can find the programs."""
    return os.path.exists(project.path(".pnp.cjs"))
