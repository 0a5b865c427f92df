"""Codex's own patch format, which it uses as a tool and as a shell command."""

from __future__ import annotations

import os

from agent_kit.shell.state import known

TYPE_CHECKING = False
if TYPE_CHECKING:
    from agent_kit.shell.options import Arguments
    from agent_kit.shell.state import State

_HEADERS = ("*** Add File:", "*** Update File:", "*** Delete File:", "*** Move to:")


def read(argv: list[str], given: Arguments, state: State) -> None:
    """The patch is the command's argument, or else its input."""
    for verb, path, lines in sections(argv[1] if argv[1:] else state.stdin()):
        state.write(path, follow=verb != "Delete", removes=verb == "Delete")
        if verb == "Add":
            state.texts[os.path.normpath(state.path(path))] = known(side(lines, "+"))


def side(lines: list[str], sign: str) -> str:
    """The text that a section adds (+) or removes (-)."""
    return "".join(f"{line[1:]}\n" for line in lines if line.startswith(sign))


def sections(patch: str) -> list[tuple[str, str, list[str]]]:
    """Each file that it names: Add, Update, Delete or Move, the path, and the lines below."""
    found: list[tuple[str, str, list[str]]] = []
    for line in patch.replace("\r\n", "\n").split("\n"):
        # Codex forgives an indented header, but in an update that is a line of context.
        is_context = line.startswith(" ") and found and found[-1][0] == "Update"
        if line.lstrip().startswith(_HEADERS) and not is_context:
            header, _, path = line.partition(":")
            # The edits of a file that moves come after its new name.
            lines = found[-1][2] if "Move" in header and found else []
            found.append((header.split()[1], path.strip(), lines))
        elif found:
            found[-1][2].append(line)
    return found
