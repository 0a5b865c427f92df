"""The files that a patch changes."""

from __future__ import annotations

import os
import re

from agent_kit.shell import parse_number

TYPE_CHECKING = False
if TYPE_CHECKING:
    from agent_kit.shell.options import Arguments
    from agent_kit.shell.state import State

_FILE_HEADER = r'(?m)^--- "?([^\t\n"]+)(?:[\t"].*)?\n\+\+\+ "?([^\t\n"]+)|^rename (?:from|to) (.+)'


def read(arguments: Arguments, state: State) -> None:
    if arguments.has("--dry-run -o --output"):
        return
    folder = arguments.value("-d --directory", ".")
    if arguments.operands:
        state.record_write(os.path.join(folder, arguments.operands[0]))
    else:
        patch = state.read_file(arguments.value("-i --input", "-"))
        record_patch(patch, arguments.value("-p --strip"), folder, state)


def record_patch(patch: str, strip: str, folder: str, state: State) -> None:
    """Record the files that a patch names. `strip` is how many leading folders to drop."""
    strip_count = parse_number(strip, max_digits=2)
    for old_name, new_name, renamed in re.findall(_FILE_HEADER, patch):
        if renamed:
            name = renamed
        elif new_name == "/dev/null":
            name = _strip_folders(old_name, strip_count)
        else:
            name = _strip_folders(new_name, strip_count)
        state.record_write(os.path.join(folder, name))


def _strip_folders(path: str, count: int | None) -> str:
    segments = path.split("/")
    if count is None:  # patch then keeps only the file's name
        return segments[-1]
    return "/".join(segments[count:])
