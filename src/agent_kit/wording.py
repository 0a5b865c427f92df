"""Small helpers for the messages that people and agents read."""

from __future__ import annotations


def listed(names: list[str], most: int = 8) -> str:
    """Join the first few names with commas, and count the rest."""
    shown = ", ".join(names[:most])
    if len(names) > most:
        return f"{shown} and {len(names) - most:,} more"
    return shown
