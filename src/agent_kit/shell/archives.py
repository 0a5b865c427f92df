"""Programs that pack and unpack."""

from __future__ import annotations

import os

from agent_kit.shell import UNKNOWN, parse_number
from agent_kit.shell.options import Arguments

TYPE_CHECKING = False
if TYPE_CHECKING:
    from agent_kit.shell.state import State

MAX_LISTED = 5_000_000  # bytes; listing a larger tar means unpacking it, which takes too long
_MAX_UNPACKED = 20 * MAX_LISTED
_TAR_VALUED = "-f --file -C --directory -T -X -I --exclude --strip-components --transform"


def read_compressor(arguments: Arguments, state: State) -> None:
    """Read gzip and the like. The result lands beside the input, which goes unless it is kept."""
    if arguments.has("-c --stdout --to-stdout -t --test -l --list -o"):
        return
    for name in arguments.operands:
        if arguments.has("-k --keep") or "zstd" in arguments.name:
            state.record_write(name + UNKNOWN, follow=False)
        else:
            state.record_write_if_present(name, follow=False, tree=arguments.has("-r --recursive"))


def read_tar(arguments: Arguments, state: State) -> None:
    tar = Arguments(["tar", *_add_dashes(arguments.argv[1:])], _TAR_VALUED)
    archive = tar.value("-f --file")
    folder = tar.value("-C --directory", ".")
    if tar.has("-c -r -u -A --create --append --update --delete"):
        state.record_write(archive, destroys=tar.has("-c --create"))
        if tar.has("--remove-files"):
            for name in tar.operands:
                path = os.path.join(folder, name)
                state.record_write(path, follow=False, tree=True, removes=True)
    elif tar.has("-x --extract --get") and not tar.has("-O --to-stdout"):
        names = []
        if not tar.has("--exclude -X --transform -k"):
            names = _unpacked_names(archive, tar.operands, state, is_zip=False)
        strip = parse_number(tar.value("--strip-components"), max_digits=2) or 0
        for name in names or [UNKNOWN]:
            segments = name.split("/")[strip:] or [UNKNOWN]
            state.record_write(os.path.join(folder, *segments), destroys=name != UNKNOWN)


def _add_dashes(words: list[str]) -> list[str]:
    """Rewrite `tar xzf FILE`, where values follow in the letters' order, as ordinary options."""
    if not words or words[0].startswith("-"):
        return words
    remaining = iter(words[1:])
    options = []
    for letter in words[0]:
        options.append(f"-{letter}")
        if letter in "fCTX":
            options.append(next(remaining, ""))
    return [*options, *remaining]


def read_unzip(arguments: Arguments, state: State) -> None:
    if not arguments.operands or arguments.has("-l -t -p -c -v -z -Z"):
        return
    archive, *requested = arguments.operands
    names = []
    if not arguments.has("-x -n"):
        names = _unpacked_names(archive, requested, state, is_zip=True)
    for name in names or [UNKNOWN]:
        if arguments.has("-j"):
            name = os.path.basename(name)
        path = os.path.join(arguments.value("-d", "."), name)
        state.record_write(path, destroys=name != UNKNOWN and arguments.has("-o"))


def read_zip(arguments: Arguments, state: State) -> None:
    """Record the files that `zip -m` removes. Its row covers the archive."""
    if arguments.has("-m --move"):
        for name in arguments.operands[1:]:
            state.record_write(name, follow=False, tree=arguments.has("-r"), removes=True)


def _unpacked_names(archive: str, requested: list[str], state: State, is_zip: bool) -> list[str]:
    """Return the files that would be unpacked, or those requested if they cannot be listed."""
    path = state.resolve(archive)
    if not os.path.isfile(path) or os.path.normpath(path) in state.writes:
        return requested
    try:
        if is_zip:
            names = _list_zip(path)
        elif os.path.getsize(path) <= MAX_LISTED:
            names = _list_tar(path, state)
        else:
            return requested
    except Exception:  # each compression library has its own errors for a damaged file
        return requested
    patterns = []
    for pattern in requested or ["*"]:
        patterns += [pattern, pattern.rstrip("/") + "/*"]
    return [name for name in names if any(state.matches(name, pattern) for pattern in patterns)]


def _list_zip(path: str) -> list[str]:
    import zipfile

    with zipfile.ZipFile(path) as archive:
        return [name for name in archive.namelist() if not name.endswith("/")]


def _list_tar(path: str, state: State) -> list[str]:
    import tarfile

    names = []
    with tarfile.open(path) as archive:
        for member in archive:
            state.spend()
            if not member.isdir():
                names.append(member.name)
            if member.offset + member.size > _MAX_UNPACKED:
                break
    return names
