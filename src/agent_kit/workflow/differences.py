"""What was and what is now, for a card."""

from __future__ import annotations

WAS = "was: "
NOW = "now: "


def was_and_now(old: list[str], new: list[str], *, keep_same: bool = False) -> list[str]:
    """Return each changed line beside the one that it replaces."""
    import difflib
    import itertools

    lines = []
    matcher = difflib.SequenceMatcher(None, old, new, autojunk=False)
    for action, old_start, old_end, new_start, new_end in matcher.get_opcodes():
        if action == "equal":
            if keep_same:
                lines += new[new_start:new_end]
            continue
        for removed, added in itertools.zip_longest(old[old_start:old_end], new[new_start:new_end]):
            if removed is not None:
                lines.append(WAS + removed)
            if added is not None:
                lines.append(NOW + added)
    return lines
