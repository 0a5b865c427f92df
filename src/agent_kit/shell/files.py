"""Programs that copy, move, link and make files."""

from __future__ import annotations

import os

from agent_kit.shell import UNKNOWN
from agent_kit.shell.state import expand_home

TYPE_CHECKING = False
if TYPE_CHECKING:
    from agent_kit.shell.options import Arguments
    from agent_kit.shell.state import Output, State

_RSYNC_DELETES = "--delete --del --delete-before --delete-during --delete-delay --delete-after"
_RSYNC_FILTERS = "--exclude --include --filter --exclude-from --files-from"


def read_copy(arguments: Arguments, state: State) -> None:
    """Read cp, mv, ln, install, rsync and scp, which take sources and a target."""
    program = arguments.name
    if program == "install" and arguments.has("-d --directory"):
        read_mkdir(arguments, state)
        return
    if program == "rsync" and arguments.has("-n --dry-run --list-only"):
        return

    sources = list(arguments.operands)
    target = _target_option(arguments)
    if not target and len(sources) > 1:
        target = sources.pop()
    elif not target and program == "ln":
        target = "."
    if not target:
        return
    has_host = ":" in target.partition("/")[0][2:]  # past the place of a drive's colon
    if has_host and arguments.has(_RSYNC_DELETES):
        state.remote_mirrors.append(target)

    is_into_folder = _is_into_folder(sources, target, arguments, state)
    for source in sources:
        if source in state.unmatched_globs:
            continue
        copies_contents = program == "rsync" and source.endswith("/")
        if not is_into_folder or copies_contents:
            destination = target
        elif arguments.has("--parents"):
            destination = os.path.join(target, source)
        else:
            destination = os.path.join(target, os.path.basename(source.rstrip("/" + os.sep)))
        if program == "ln":
            _record_link(source, destination, arguments, state)
        else:
            _record_copy(source, destination, arguments, state)


def read_ditto(arguments: Arguments, state: State) -> None:
    """Read the Mac's ditto, which copies what a folder holds, and not the folder."""
    if len(arguments.operands) < 2:
        return
    *sources, target = arguments.operands
    if arguments.has("-c -x"):  # it packs or unpacks an archive
        state.record_write(target, destroys=arguments.has("-c"))
        return
    for source in sources:
        destination = target
        if state.is_folder(target) and not state.is_folder(source):
            destination = os.path.join(target, os.path.basename(source))
        _record_copy(source, destination, arguments, state)


def _target_option(arguments: Arguments) -> str:
    if arguments.name == "rsync":  # its -t keeps times
        return ""
    return arguments.value("-t --target-directory")


def _is_into_folder(sources: list[str], target: str, arguments: Arguments, state: State) -> bool:
    """Return whether the sources go inside the target, and do not become it."""
    if arguments.name != "rsync" and arguments.has("-T --no-target-directory"):
        return False
    if arguments.name == "ln" and arguments.has("-n -h") and os.path.islink(state.resolve(target)):
        return False
    if _target_option(arguments) or len(sources) > 1:
        return True
    return target.endswith(("/", os.sep)) or state.is_folder(target)


def _record_link(source: str, link: str, arguments: Arguments, state: State) -> None:
    state.record_write(link, follow=False, destroys=arguments.has("-f --force"))
    if arguments.has("-s --symbolic") and not arguments.has("-r"):
        source = os.path.join(os.path.dirname(link), source)
    state.links[state.link_key(link)] = state.normalize(source)


def _record_copy(source: str, destination: str, arguments: Arguments, state: State) -> None:
    program = arguments.name
    exists = state.is_on_disk(destination)
    if program in ("cp", "mv"):
        keeps_existing = exists and arguments.has("-n --no-clobber")
    else:
        keeps_existing = exists and arguments.has("--ignore-existing")
    if program == "mv" and keeps_existing:
        return
    if program == "mv":
        state.record_move(source, destination)
    if program == "mv" or arguments.has("--remove-source-files"):
        state.record_write_if_present(source, follow=False, tree=True, removes=True)
    if program != "mv" and exists and state.is_folder(source):
        _record_merge(source, destination, arguments, state)
    elif not keeps_existing:
        state.record_write(destination, follow=program == "cp", destroys=_overwrites(arguments))
        if state.is_folder(source):
            state.new_folders.add(state.normalize(destination))


def _overwrites(copy: Arguments) -> bool:
    """Return whether a file that is in a copy's way is lost."""
    return not copy.has("-n --no-clobber --ignore-existing -b --backup")


def _record_merge(source: str, destination: str, arguments: Arguments, state: State) -> None:
    """Record a copy into a folder that is already there: only what the source holds is replaced."""

    def record_copy_of(path: str) -> None:
        copy = os.path.join(destination, os.path.relpath(path, source))
        state.record_write(copy, destroys=_overwrites(arguments))

    if arguments.has(_RSYNC_FILTERS):
        some_file = os.path.join(destination, UNKNOWN)
        state.record_write(some_file, destroys=arguments.has(_RSYNC_DELETES))
        return
    if arguments.has(_RSYNC_DELETES):
        state.record_write(destination, tree=True, destroys=True)
    for path in state.walk_files(source):
        record_copy_of(path)


def read_mkdir(arguments: Arguments, state: State) -> None:
    for name in arguments.operands:
        if state.is_folder(name):
            continue
        state.record_write(name)
        path = state.normalize(name)
        while path not in state.new_folders:
            state.new_folders.add(state.pay_for(path))
            path = os.path.dirname(path)


def read_chmod(arguments: Arguments, state: State) -> None:
    names = arguments.operands
    # The first operand is the mode, but in `chmod -w file` the mode looks like an option.
    if not arguments.has("--reference -w -x -r -i"):
        names = names[1:]
    for name in names:
        state.record_write_if_present(name, tree=arguments.has("-R --recursive"))


def read_touch(arguments: Arguments, state: State) -> None:
    if arguments.has("-c --no-create"):
        return
    for name in arguments.operands:
        if not os.path.exists(state.resolve(name)):  # a new timestamp is not a change
            state.record_write(name)


def read_dd(arguments: Arguments, state: State) -> None:
    for operand in arguments.operands:
        if operand.startswith("of="):
            state.record_write(expand_home(operand.removeprefix("of="), state), destroys=True)


def read_tee(arguments: Arguments, state: State) -> Output:
    for name in arguments.operands:
        state.record_write(name, destroys=not arguments.has("-a --append"))
        state.written_texts[state.normalize(name)] = state.stdin
    return state.stdin


def read_ruff(arguments: Arguments, state: State) -> None:
    if arguments.has("--check --diff"):
        return
    if arguments.has_subcommand("format") or arguments.has("--fix"):
        for name in arguments.operands[1:]:
            state.record_write(name)
