"""The demo time as people type it, and times of day as they read them."""

from __future__ import annotations

import re
import time

from agent_kit.errors import KitError
from agent_kit.workflow.state.times import now

LONGEST_MINUTES = 7 * 24 * 60
_TIME = r"(?P<hour>\d\d?)(?:[:.h](?P<minute>\d\d))? ?(?:(?P<half>[ap])\.?m\b\.?)?"
_MINUTES = r"m(?:in(?:ute)?s?)?"
_HOURS = rf"h(?:ours?|rs?)?(?: ?\d\d?(?: ?{_MINUTES})?)?"
_LENGTH = rf"in (?P<length>\d+(?:[.,]\d+)? ?(?:{_HOURS}|{_MINUTES}))"
_WHEN = rf"(?:{_LENGTH}|(?:at )?{_TIME}|(?:at )?noon)(?!\w|[:.]\d)[,;:.]?"


def take_demo_time(typed: str) -> tuple[float, str]:
    """Return the demo time in what was typed (zero if there is none), and the rest of the text."""
    match = re.search(rf"(?i)\bdemo(?: is| time)?:? +{_WHEN}", typed)
    if not match:
        match = re.match(rf"(?i){_WHEN}", typed)
    if not match:
        return 0, typed
    is_bare_number = match["hour"] and not match["minute"] and not match["half"]
    if is_bare_number and not re.fullmatch(r"(?i)demo.*\d", typed):
        return 0, typed  # a bare number is a time only in "demo 16"
    demo_at = _after(match["length"]) if match["length"] else _next_time_of_day(match)
    if not demo_at:
        raise KitError(f'"{match[0]}" is not a time. Write it like 16:30, 4:30pm or in 3h.')
    before = typed[: match.start()].strip()
    after = typed[match.end() :].strip()
    return demo_at, f"{before} {after}".strip()


def _after(length: str) -> float:
    """Return the time that long from now. Zero if no day could be that long."""
    from agent_kit.plan import parse_minutes

    minutes = parse_minutes(length)
    if not 0 < minutes <= LONGEST_MINUTES:
        return 0
    return now() + 60 * minutes


def _next_time_of_day(match: re.Match[str]) -> float:
    """Return when that time of day next comes. Zero if there is no such time."""
    minute = int(match["minute"] or 0)
    hours = _possible_hours(match["hour"] or "12", (match["half"] or "").lower())
    if minute > 59 or not hours:
        return 0
    year, month, day = time.localtime(now())[:3]
    candidates = [
        time.mktime((year, month, day + days_ahead, hour, minute, 0, 0, 0, -1))
        for days_ahead in (0, 1)
        for hour in hours
    ]
    return min(candidate for candidate in candidates if candidate > now())


def _possible_hours(typed: str, half: str) -> list[int]:
    """Return what an hour may mean on a 24-hour clock. `half` is "a", "p" or empty."""
    hour = int(typed)
    if hour > 23 or (half and hour > 12):
        return []
    if half == "a":
        return [hour % 12]
    if half == "p":
        return [hour % 12 + 12]
    if hour < 12 and not typed.startswith("0"):
        return [hour, hour + 12]  # at eleven, "4:30" is in the afternoon
    return [hour]


def time_of_day(moment: float) -> str:
    """Return a time such as 16:30, with the weekday if it is after today."""
    local = time.localtime(moment)
    if local[:3] > time.localtime(now())[:3]:
        return time.strftime("%H:%M on %A", local)
    return time.strftime("%H:%M", local)
