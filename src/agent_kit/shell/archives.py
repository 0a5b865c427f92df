"""Programs that pack and unpack."""

from __future__ import annotations

import os

from agent_kit.shell import UNKNOWN
from agent_kit.shell.options import Arguments

TYPE_CHECKING = False
if TYPE_CHECKING:
    from agent_kit.shell.state import State

MAX_LISTED = 5_000_000  # bytes; listing a larger tar means unpacking it, which takes too long


def compress(argv: list[str], given: Arguments, state: State) -> None:
    if given.has("-c --stdout --to-stdout -t --test -l --list -o"):
        return
    for name in given.operands:
        # The result lands beside the input, which goes unless it is kept.
        if given.has("-k --keep") or "zstd" in given.name:
            state.write(name + UNKNOWN, follow=False)
        else:
            state.change(name, follow=False, tree=given.has("-r --recursive"))


def tar(argv: list[str], given: Arguments, state: State) -> None:
    words = argv[1:]
    if words and words[0][:1] != "-":  # in `tar xzf FILE`, values follow in the letters' order
        letters, rest, words = words[0], iter(words[1:]), []
        for letter in letters:
            words += [f"-{letter}", next(rest, "")] if letter in "fCTX" else [f"-{letter}"]
        words += rest
    valued = "-f --file -C --directory -T -X -I --exclude --strip-components --transform"
    given = Arguments(["tar", *words], valued)
    archive, folder = given.value("-f --file"), given.value("-C --directory", ".")
    if given.has("-c -r -u -A --create --append --update --delete"):
        state.write(archive)
        for name in given.operands if given.has("--remove-files") else ():
            state.write(os.path.join(folder, name), follow=False, tree=True, removes=True)
    elif given.has("-x --extract --get") and not given.has("-O --to-stdout"):
        strip = given.value("--strip-components")
        names = [] if given.has("--exclude -X --transform -k") else _members(archive, given, state)
        for name in names or [UNKNOWN]:
            parts = name.split("/")[int(strip) if strip.isdecimal() and len(strip) < 3 else 0 :]
            state.write(os.path.join(folder, *parts or [UNKNOWN]))


def unzip(argv: list[str], given: Arguments, state: State) -> None:
    if given.operands and not given.has("-l -t -p -c -v -z -Z"):
        archive = given.operands.pop(0)
        for name in ([] if given.has("-x -n") else _members(archive, given, state)) or [UNKNOWN]:
            name = os.path.basename(name) if given.has("-j") else name
            state.write(os.path.join(given.value("-d", "."), name))


def zip_moves(argv: list[str], given: Arguments, state: State) -> None:
    for name in given.operands[1:] if given.has("-m --move") else ():
        state.write(name, follow=False, tree=given.has("-r"), removes=True)


def _members(archive: str, given: Arguments, state: State) -> list[str]:
    """The files that would be unpacked, or those asked for if the archive cannot be listed."""
    import tarfile
    import zipfile

    path, asked = state.path(archive), given.operands
    if not os.path.isfile(path) or os.path.normpath(path) in state.writes:
        return asked
    try:
        if given.name == "unzip":
            with zipfile.ZipFile(path) as opened:
                names = [name for name in opened.namelist() if not name.endswith("/")]
        elif os.path.getsize(path) <= MAX_LISTED:
            names = []
            with tarfile.open(path) as members:
                for member in members:
                    state.spend()
                    if not member.isdir():
                        names.append(member.name)
                    if member.offset + member.size > 20 * MAX_LISTED:
                        break
        else:
            return asked
    except Exception:  # each compression library has its own errors for a damaged file
        return asked
    patterns = [form for each in asked or ["*"] for form in (each, each.rstrip("/") + "/*")]
    return [name for name in names if any(state.matches(name, pattern) for pattern in patterns)]
