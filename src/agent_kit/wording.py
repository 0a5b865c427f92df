"""Small helpers for the messages that people and agents read."""

from __future__ import annotations


def listed(names: list[str], most: int = 8) -> str:
    """Join the first few names with commas, and count the rest."""
    shown = ", ".join(names[:most])
    if len(names) > most:
        return f"{shown} and {len(names) - most:,} more"
    return shown


def duration(seconds: float) -> str:
    """Return a length of time such as 45 min or 2h05. Its sign is left out."""
    hours, minutes = divmod(round(abs(seconds) / 60), 60)
    if hours:
        return f"{hours}h{minutes:02}"
    return f"{minutes} min"
