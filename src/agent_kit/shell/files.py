"""Programs that copy, move, link and make files."""

from __future__ import annotations

import os

from agent_kit.shell import UNKNOWN
from agent_kit.shell.state import absolute

TYPE_CHECKING = False
if TYPE_CHECKING:
    from agent_kit.shell.options import Arguments
    from agent_kit.shell.state import Output, State


def copy(argv: list[str], given: Arguments, state: State) -> None:
    name, sources = given.name, list(given.operands)
    if name == "install" and given.has("-d --directory"):
        return make_folder(argv, given, state)
    if name == "rsync" and given.has("-n --dry-run --list-only"):
        return None
    folder = given.value("-t --target-directory") if name != "rsync" else ""
    if folder:
        target = folder
    elif len(sources) > 1:
        target = sources.pop()
    elif name == "ln":
        target = "."
    else:
        return None
    into = (
        bool(folder)
        or len(sources) > 1
        or target.endswith(("/", os.sep))
        or state.is_folder(target)
    )
    if name != "rsync" and given.has("-T --no-target-directory"):
        into = False
    if name == "ln" and given.has("-n -h") and os.path.islink(state.path(target)):
        into = False
    for source in sources if target else ():
        if source not in state.unmatched:
            whole = name == "rsync" and source.endswith("/")
            tail = (
                source if given.has("--parents") else os.path.basename(source.rstrip("/" + os.sep))
            )
            place = os.path.join(target, tail) if into and not whole else target
            _copy_one(source, place, given, state)
    return None


def _copy_one(source: str, target: str, given: Arguments, state: State) -> None:
    name = given.name
    exists = os.path.lexists(state.path(target))
    keeps = given.has("-n --no-clobber") if name in ("cp", "mv") else given.has("--ignore-existing")
    if name == "ln":
        state.write(target, follow=False)
        from_link = given.has("-s --symbolic") and not given.has("-r")
        leads_to = os.path.join(os.path.dirname(target), source) if from_link else source
        link = os.path.normpath(absolute(state.cwd, target))
        state.links[link] = os.path.normpath(state.path(leads_to))
        return
    if name == "mv" and keeps and exists:
        return
    if name == "mv" or given.has("--remove-source-files"):
        state.change(source, follow=False, tree=True, removes=True)
    filtered = given.has("--exclude --include --filter --exclude-from --files-from")
    if name != "mv" and exists and state.is_folder(source):
        # Into a folder that is already there: only what the source holds is replaced.
        if given.has("--delete") and not filtered:
            state.write(target, tree=True)
        for file in [os.path.join(source, UNKNOWN)] if filtered else state.walk(source):
            state.write(os.path.join(target, os.path.relpath(file, source)))
    elif not (keeps and exists):
        state.write(target, follow=name == "cp")
        if state.is_folder(source):
            state.folders.add(os.path.normpath(state.path(target)))


def make_folder(argv: list[str], given: Arguments, state: State) -> None:
    for name in given.operands:
        if not state.is_folder(name):
            state.write(name)
            path = os.path.normpath(state.path(name))
            while path not in state.folders:
                state.folders.add(state.counted(path))
                path = os.path.dirname(path)


def change_mode(argv: list[str], given: Arguments, state: State) -> None:
    # In `chmod -w file` the mode looks like an option.
    moded = given.has("--reference -w -x -r -i")
    for name in given.operands[0 if moded else 1 :]:
        state.change(name, tree=given.has("-R --recursive"))


def touch(argv: list[str], given: Arguments, state: State) -> None:
    for name in [] if given.has("-c --no-create") else given.operands:
        if not os.path.exists(state.path(name)):  # a new timestamp is not a change
            state.write(name)


def dd(argv: list[str], given: Arguments, state: State) -> None:
    for word in given.operands:
        if word.startswith("of="):
            state.write(word[3:])


def tee(argv: list[str], given: Arguments, state: State) -> Output:
    for name in given.operands:
        state.texts[os.path.normpath(state.path(name))] = state.stdin
    return state.stdin


def ruff(argv: list[str], given: Arguments, state: State) -> None:
    if (given.operands[:1] == ["format"] or given.has("--fix")) and not given.has("--check --diff"):
        for name in given.operands[1:]:
            state.write(name)
