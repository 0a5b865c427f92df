"""The files that a patch changes."""

from __future__ import annotations

import os
import re

TYPE_CHECKING = False
if TYPE_CHECKING:
    from agent_kit.shell.options import Arguments
    from agent_kit.shell.state import State

_NAMES = r'(?m)^--- "?([^\t\n"]+)(?:[\t"].*)?\n\+\+\+ "?([^\t\n"]+)|^rename (?:from|to) (.+)'


def patch(argv: list[str], given: Arguments, state: State) -> None:
    if given.has("--dry-run -o --output"):
        return
    folder = given.value("-d --directory", ".")
    if given.operands:
        state.write(os.path.join(folder, given.operands[0]))
    else:
        apply(state.text(given.value("-i --input", "-")), given.value("-p --strip"), folder, state)


def apply(text: str, strip: str, folder: str, state: State) -> None:
    """`strip` is how many leading folders to drop; with none, patch keeps only the file's name."""
    for old, new, renamed in re.findall(_NAMES, text):
        parts = (old if new == "/dev/null" else new).split("/")
        kept = parts[int(strip) :] if strip.isdecimal() and len(strip) < 3 else parts[-1:]
        state.write(os.path.join(folder, renamed or "/".join(kept)))
