"""The project's own scripts that a command runs: package scripts, make targets and script files.

Each is judged by its name, and by the commands that its text holds.
"""

from __future__ import annotations

import json
import os
import time

from agent_kit.files import read_text
from agent_kit.project import absolute, folder_and_parents
from agent_kit.shell import UNKNOWN, TooBig, first_or, program_name
from agent_kit.shell.options import Arguments
from agent_kit.shell.reader import read_with
from agent_kit.shell.state import Invocation

TYPE_CHECKING = False
if TYPE_CHECKING:
    from agent_kit.shell.reader import Reader

MAX_SECONDS = 2
MAX_TEXT = 50_000
NAME_PROGRAM = "@script"  # in a phrase, it is followed by the words of a script's name

_PACKAGE_MANAGERS = ("npm", "pnpm", "yarn", "bun")
_FOLDER_OPTIONS = "-C --prefix --dir --cwd --directory"
_RUNNER_VALUED = f"{_FOLDER_OPTIONS} -f --file --justfile -F --filter -w --workspace"
_RECIPE_FILES = {"make": ("GNUmakefile", "Makefile", "makefile"), "just": ("justfile", "Justfile")}
_SCRIPT_ENDINGS = (".sh", ".py", ".js", ".mjs", ".ts", ".rb", ".ps1")
_SEPARATORS = str.maketrans(":_-./", "     ")
# Text with none of these words neither destroys anything nor calls a script that might.
_HINTS = (
    "drop reset destroy delete down prune flush wipe truncate purge fresh clean remove uninstall "
    "unpublish volume s3 sql make npm yarn bun just .sh"
)


class Script:
    def __init__(
        self, name: str, text: str = "", folder: str = "", arguments: list[str] | None = None
    ) -> None:
        self.name = name
        self.text = text  # empty if it is not shell, or cannot be found
        self.folder = folder
        self.arguments = arguments or []


def commands_inside(
    invocations: list[Invocation], read_every_script: bool = False
) -> list[Invocation]:
    """Return what the scripts that these calls run would call in turn, and each script's name.

    By default, only the scripts that may destroy something are read.
    """
    deadline = time.monotonic() + MAX_SECONDS
    inside = []
    pending = list(invocations)
    texts_read = set()
    while pending and time.monotonic() < deadline:
        caller = pending.pop()
        for script in _scripts_run_by(caller):
            name = [NAME_PROGRAM, *script.name.translate(_SEPARATORS).split()]
            inside.append(Invocation(name, caller.cwd, caller.stdin, caller.variables))
            is_wanted = read_every_script or _may_destroy(script)
            if is_wanted and script.text not in texts_read:
                texts_read.add(script.text)
                calls = _read_script(script)
                inside += calls
                pending += calls
    return inside


def _may_destroy(script: Script) -> bool:
    lowercase_text = script.text.lower()
    return any(hint in lowercase_text for hint in _HINTS.split())


def _read_script(script: Script) -> list[Invocation]:
    def read_source(reader: Reader, text: str) -> None:
        reader.read_script(text, [script.name, *script.arguments])

    try:
        return read_with(read_source, script.text, script.folder).invocations
    except TooBig:
        return []


def _scripts_run_by(caller: Invocation) -> list[Script]:
    program = program_name(caller.argv[0])
    if "--help" in caller.argv or "--dry-run" in caller.argv:
        return []
    if program.endswith(_SCRIPT_ENDINGS):
        return [_script_file(caller)]
    runner = Arguments(caller.argv, _RUNNER_VALUED)
    folder = os.path.normpath(absolute(caller.cwd, runner.value(_FOLDER_OPTIONS, ".")))
    if program in _PACKAGE_MANAGERS:
        return _package_scripts(runner, folder)
    if program in _RECIPE_FILES and not runner.has("-n --just-print -q --show --list"):
        return _recipes(runner, _RECIPE_FILES[program], folder)
    if program in ("task", "composer", "poe", "invoke", "mage", "turbo", "nx", "rake"):
        return [Script(name) for name in runner.operands if _is_task(name, runner)]
    return []


def _is_task(name: str, runner: Arguments) -> bool:
    return "/" not in name and not runner.has("-n --dry -T -D --list --summary")


def _script_file(caller: Invocation) -> Script:
    name = program_name(caller.argv[0])
    text = ""
    if name.endswith(".sh") and not caller.is_remote():
        text = read_text(absolute(caller.cwd, caller.argv[0]), MAX_TEXT)
    return Script(name.rpartition(".")[0], text, caller.cwd, caller.argv[1:])


def _package_scripts(runner: Arguments, folder: str) -> list[Script]:
    operands = runner.operands
    if runner.has_subcommand("workspace"):
        operands = operands[2:]
    if first_or(operands, "") in ("run", "run-script"):
        operands = operands[1:]
    if not operands:
        return []
    name, *arguments = operands
    scripts = [Script(name)]
    for parent in folder_and_parents(folder):
        manifest = read_text(os.path.join(parent, "package.json"))
        if not manifest or UNKNOWN in parent:
            continue
        texts = _scripts_in_manifest(manifest)
        for key in (f"pre{name}", name, f"post{name}"):
            if key in texts:
                scripts.append(Script(name, f'{texts[key]} "$@"', parent, arguments))
        break
    return scripts


def _scripts_in_manifest(manifest: str) -> dict[str, object]:
    try:
        return dict(json.loads(manifest)["scripts"])
    except (ValueError, KeyError, TypeError, RecursionError):
        return {}


def _recipes(runner: Arguments, file_names: tuple[str, ...], folder: str) -> list[Script]:
    from agent_kit.rules.recipes import RecipeFile

    text = ""
    for name in runner.values("-f --file --justfile") or file_names:
        text = text or read_text(os.path.join(folder, name), MAX_TEXT)
    recipe_file = RecipeFile(text)
    targets = [word for word in runner.operands if "=" not in word]
    scripts = []
    for target in recipe_file.with_prerequisites(targets):
        scripts.append(Script(target, recipe_file.shell_text(target), folder))
    return scripts
