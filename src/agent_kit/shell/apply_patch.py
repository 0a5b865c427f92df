"""Codex's own patch format, which it uses as a tool and as a shell command."""

from __future__ import annotations

from agent_kit.shell.state import fixed_output

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Literal

    from agent_kit.shell.options import Arguments
    from agent_kit.shell.state import State

    Action = Literal["Add", "Update", "Delete", "Move"]
    Section = tuple[Action, str, list[str]]  # what is done, to which path, and the lines below

_ACTION_BY_HEADER: dict[str, Action] = {
    "*** Add File": "Add",
    "*** Update File": "Update",
    "*** Delete File": "Delete",
    "*** Move to": "Move",
}


def read(arguments: Arguments, state: State) -> None:
    """Record the files that a patch names. It is the command's argument, or else its input."""
    patch = arguments.argv[1] if len(arguments.argv) > 1 else state.stdin()
    for action, path, lines in parse_sections(patch):
        if action == "Delete":
            state.record_write(path, follow=False, removes=True, destroys=True)
        else:
            state.record_write(path)
        if action == "Add":
            state.written_texts[state.normalize(path)] = fixed_output(changed_text(lines, "+"))


def changed_text(lines: list[str], sign: Literal["+", "-"]) -> str:
    """Return the text that a section adds (+) or removes (-)."""
    return "".join(f"{line[1:]}\n" for line in lines if line.startswith(sign))


def parse_sections(patch: str) -> list[Section]:
    """Return a section for each file that the patch names."""
    parsed: list[Section] = []
    action: Action | None = None
    lines: list[str] = []
    for line in patch.replace("\r\n", "\n").split("\n"):
        header, colon, path = line.lstrip().partition(":")
        # Codex forgives an indented header, but in an update that is a line of context.
        is_context = action == "Update" and line.startswith(" ")
        if colon and header in _ACTION_BY_HEADER and not is_context:
            # The edits of a file that moves come after its new name, so both share their lines.
            if _ACTION_BY_HEADER[header] != "Move":
                lines = []
            action = _ACTION_BY_HEADER[header]
            parsed.append((action, path.strip(), lines))
        elif action:
            lines.append(line)
    return parsed
