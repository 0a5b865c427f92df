"""The day's clock: the demo time as people type it, and each phase's share of the hours."""

from __future__ import annotations

import re
import time

from agent_kit import plan
from agent_kit.errors import KitError
from agent_kit.flow.run import Run, now
from agent_kit.flow.workflow import Phase

SHORT_DAY = 2 * 3600
LONGEST_MINUTES = 7 * 24 * 60
_TIME = r"(\d\d?)(?:[:.h](\d\d))? ?(?:([ap])\.?m\b\.?)?"
_MINUTES = r"m(?:in(?:ute)?s?)?"
_LENGTH = rf"in (\d+(?:[.,]\d+)? ?(?:h(?:ours?|rs?)?(?: ?\d\d?(?: ?{_MINUTES})?)?|{_MINUTES}))"
_WHEN = rf"(?:{_LENGTH}|(?:at )?{_TIME}|(?:at )?(noon))(?!\w|[:.]\d)[,;:.]?"


def take_demo_time(typed: str) -> tuple[float, str]:
    """The demo time in what was typed (zero if there is none), and the rest of the text."""
    found = re.search(rf"(?i)\bdemo(?: is| time)?:? +{_WHEN}", typed) or re.match(
        rf"(?i){_WHEN}", typed
    )
    if not found or (
        found[2] and not (found[3] or found[4]) and not re.fullmatch(r"(?i)demo.*\d", typed)
    ):
        return 0, typed  # a bare number is a time only in "demo 16"
    rest = " ".join(filter(None, (typed[: found.start()].strip(), typed[found.end() :].strip())))
    fault = KitError(f'"{found[0]}" is not a time. Write it like 16:30, 4:30pm or in 3h.')
    if found[1]:
        if not 0 < (minutes := plan.minutes(found[1], bare=False)) <= LONGEST_MINUTES:
            raise fault
        return now() + 60 * minutes, rest
    hour, minute, half = int(found[2] or 12), int(found[3] or 0), (found[4] or "").lower()
    if minute > 59 or hour > (12 if half else 23):
        raise fault
    hours = [hour % 12 + (12 if half == "p" else 0)] if half else [hour]
    if not half and hour < 12 and not found[2].startswith("0"):
        hours.append(hour + 12)  # at eleven, "4:30" is in the afternoon
    year, month, day = time.localtime(now())[:3]
    times = (
        time.mktime((year, month, day + ahead, each, minute, 0, 0, 0, -1))
        for ahead in (0, 1)
        for each in hours
    )
    return min(each for each in times if each > now()), rest


def moment(run: Run) -> float:
    """Now, as the day sees it: a pause stops it."""
    return run.paused or now()


def is_short(run: Run) -> bool:
    return 0 < run.demo - run.started < SHORT_DAY - 30


def schedule(run: Run, phases: list[Phase]) -> dict[str, tuple[float, float]]:
    """When each of the phases in play starts and ends."""
    shares = {phase.id: phase.share for phase in phases}
    for phase in phases:
        if (giver := phase.settings.get("taken from", "")) in shares:
            shares[giver] -= phase.share
    unit, start, found = (run.demo - run.started) / (sum(shares.values()) or 1), run.started, {}
    for id, share in shares.items():
        found[id] = (start, start + share * unit)
        start += share * unit
    return found


def shown(at: float) -> str:
    later = time.localtime(at)[:3] > time.localtime(now())[:3]
    return time.strftime("%H:%M on %A" if later else "%H:%M", time.localtime(at))


def length(seconds: float) -> str:
    whole = round(abs(seconds) / 60)
    return f"{whole // 60}h{whole % 60:02}" if whole >= 60 else f"{whole} min"
