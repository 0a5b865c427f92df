"""What was and what is now, for a card."""

from __future__ import annotations

WAS = "was: "
NOW = "now: "
MAX_COMPARISONS = 200


def was_and_now(old: list[str], new: list[str], *, keep_same: bool = False) -> list[str]:
    """Return each changed line beside the one that it replaces."""
    import difflib

    lines = []
    matcher = difflib.SequenceMatcher(None, old, new, autojunk=False)
    for action, old_start, old_end, new_start, new_end in matcher.get_opcodes():
        if action == "equal":
            if keep_same:
                lines += new[new_start:new_end]
            continue
        for removed, added in _paired(old[old_start:old_end], new[new_start:new_end]):
            if removed is not None:
                lines.append(WAS + removed)
            if added is not None:
                lines.append(NOW + added)
    return lines


def _paired(old: list[str], new: list[str]) -> list[tuple[str | None, str | None]]:
    """Where lines were added or removed too, pair the two that are most alike, and so on."""
    import difflib
    import itertools

    if len(old) == len(new) or not 0 < len(old) * len(new) <= MAX_COMPARISONS:
        return list(itertools.zip_longest(old, new))
    places = itertools.product(range(len(old)), range(len(new)))
    left, right = max(
        places, key=lambda at: difflib.SequenceMatcher(None, old[at[0]], new[at[1]]).ratio()
    )
    before = _paired(old[:left], new[:right])
    return [*before, (old[left], new[right]), *_paired(old[left + 1 :], new[right + 1 :])]
