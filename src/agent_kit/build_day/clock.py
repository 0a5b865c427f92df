"""The demo time as people type it, and times of day as they read them."""

from __future__ import annotations

import re
import time

from agent_kit import durations
from agent_kit.errors import KitError
from agent_kit.workflow.state.times import now

LONGEST_MINUTES = 7 * 24 * 60
FIRST_WORKING_HOUR = 8  # on a named day, an earlier "4:30" is in the afternoon
WEEKDAYS = ("monday", "tuesday", "wednesday", "thursday", "friday", "saturday", "sunday")
# The patterns are matched without regard to case. A word after the time may be the request's first,
# as in "PM dashboards" or "Monday orders". It is the time's only if what follows shows that.
BREAK = r"(?=[ \t]*(?:$|[\n,;:.!](?!\w))| +(?:modes?|demo)\b)"
_BREAK_OR_SENTENCE = rf"(?:{BREAK}|(?= +(?-i:[A-Z])))"
_DAY = rf"today|tonight|tomorrow|{'|'.join(WEEKDAYS)}"
_VERB = (
    r"(?:is|are|was|were|ha[sd]|have|does|did|will|would|can|could|should|must"
    r"|needs|wants|wanted|says|said|asks|asked|thinks)(?:n['\u2019]t)?\b"
)
# "I" starts a statement, as in "10 am I need totals", and so the "am" before it asks no question.
_AFTER_I = rf"(?:['\u2019]| (?:{_VERB}|(?:am|do|need|want|think|run|keep|just)\b))"
# Here the word is the request's alone: "am I right", "PM wants totals", "tomorrow is too late".
_NOT_REQUEST = (
    rf"(?! am +I\b(?!{_AFTER_I})| \w+ +{_VERB}(?! +(?:I|we|you|they|it|there|someone)\b))"
)
# Here it may be both: "PM dashboards are slow", "tomorrow we launch". It sets the time, and stays.
_SHARED_HALF = rf" (?-i:[AP]M) +(?!(?:[ap]m|{_DAY}) )(?-i:[a-z]+) +{_VERB}"
_SHARED_DAY = rf" (?:on )?(?:{_DAY}) +(?-i:I|i|we|you|they|it)\b"
_HALF = rf"(?:[ap]\.?m\b\.?| (?-i:[ap]m\b|[ap]\.m\b\.?|[AP]\.M\b\.?)| [ap]m\b{BREAK})"
_TIME = (
    rf"(?:(?P<hour>\d\d?)(?:[:.h](?P<minute>\d\d)(?::00|h)?|h| o['\u2019]?clock)?"
    rf"(?:{_NOT_REQUEST}"
    rf"(?P<half>{_HALF}|(?:(?<=[ 0][1-9]:\d\d)|(?<=1[0-2]:\d\d)|(?<!:\d\d)) [ap]m\b))?"
    r"|(?P<noon>noon|midday)|(?P<midnight>midnight))"
)
_DAY_AFTER = (
    rf"(?P<day_after>,? (?:on )?(?:{_DAY}){BREAK}|{_NOT_REQUEST} (?-i:tomorrow)"
    rf"| (?-i:today|tonight|on [A-Za-z]+day){_BREAK_OR_SENTENCE})"
)
_WHEN = (
    rf"(?:in (?:about )?{durations.LENGTH}"
    rf"|(?:(?:on )?(?P<day_before>{_DAY}),? )?(?:at |by )?{_TIME}{_DAY_AFTER}?)"
    r"(?![\w'\u2019%/]|[:.,]\d|-\w)(?P<stop>[,;:.](?!\S))?"
)
_DEMO = r"demo(?: is| time)?:? +"


def take_demo_time(typed: str) -> tuple[float, str]:
    """Return the demo time that the text starts with (zero if none), and the rest of the text."""
    match = re.match(rf"(?P<demo>{_DEMO})?{_WHEN}", typed, re.IGNORECASE)
    if not match:
        return 0, typed
    rest = typed[_request_start(match) :].lstrip()
    is_apart = bool(match["stop"] or re.match(BREAK, typed[match.end() :], re.IGNORECASE))
    is_length = match["hours"] or match["minutes"]
    if _is_bare_number(match):
        is_time = match["demo"] and is_apart  # "demo 16", but not "Demo 3 reports"
    else:
        is_time = match["demo"] or is_apart or is_length
    if not is_time:
        return 0, typed
    demo_at = _moment(match)
    if not demo_at:
        raise KitError(f'"{match[0]}" is not a time. Write it like 16:30, 4:30pm or in 3h.')
    return demo_at, rest


def _request_start(match: re.Match[str]) -> int:
    """Return where the request starts: at the time's last word, if that may be its first too."""
    for group, pattern in (("day_after", _SHARED_DAY), ("half", _SHARED_HALF)):
        start, end = match.span(group)
        if end == match.end() and re.match(pattern, match.string[start:], re.IGNORECASE):
            return start
    return match.end()


def mentions_demo_time(request: str) -> bool:
    return _mention(request) is not None


def mentioned_demo_time(request: str) -> float:
    """Return a time that is part of the request's words, and so stays in it. Zero if none is."""
    if match := _mention(request):
        return _moment(match)
    match = re.match(_WHEN, request, re.IGNORECASE)  # as in "16:30 Totals for finance"
    if not match or _is_bare_number(match):
        return 0
    if re.match(r"\d\d?:\d\d", request) or request[match.end() :].lstrip()[:1].isupper():
        return _moment(match)
    return 0


def _mention(text: str) -> re.Match[str] | None:
    for match in re.finditer(rf"\b{_DEMO}{_WHEN}", text, re.IGNORECASE):
        if not _is_bare_number(match) or match.end() == len(text):
            return match
    return None


def _is_bare_number(match: re.Match[str]) -> bool:
    """Tell whether only a number says when, as in "demo 16"."""
    if not match["hour"] or match["minute"] or match["half"] or _named_day(match):
        return False
    return not re.match(r"(?i)h| o\W?clock| [ap]m\b", match.string[match.end("hour") :])


def _named_day(match: re.Match[str]) -> str:
    words = (match["day_before"] or match["day_after"] or "").lower().split()
    if not words:
        return ""
    return words[-1]


def _moment(match: re.Match[str]) -> float:
    """Return the time that a match of _WHEN names. Zero if no demo could be then."""
    if match["hours"] or match["minutes"]:
        minutes = durations.minutes_of(match)
        if not 0 < minutes <= LONGEST_MINUTES:
            return 0
        return now() + 60 * minutes
    minute = int(match["minute"] or 0)
    if minute > 59:
        return 0
    year, month, day = time.localtime(now())[:3]
    candidates = [
        time.mktime((year, month, day + days_ahead, hour, minute, 0, 0, 0, -1))
        for days_ahead in _possible_days(_named_day(match))
        for hour in _possible_hours(match)
    ]
    return min((candidate for candidate in candidates if candidate > now()), default=0)


def _possible_days(named_day: str) -> list[int]:
    """Return how many days from today a demo may be."""
    if not named_day:
        return [0, 1]
    if named_day == "tomorrow":
        return [1]
    if named_day in WEEKDAYS:
        days = (WEEKDAYS.index(named_day) - time.localtime(now()).tm_wday) % 7
        return [days, days + 7]
    return [0]


def _possible_hours(match: re.Match[str]) -> list[int]:
    """Return what the hour may mean on a 24-hour clock."""
    if match["noon"]:
        return [12]
    if match["midnight"]:
        return [24]
    hour = int(match["hour"])
    half = (match["half"] or "").strip().lower()
    if hour > 23 or (half and hour > 12 and not (half.startswith("p") and match["minute"])):
        return []
    if half.startswith("a"):
        return [hour % 12]
    if half:
        return [hour % 12 + 12]
    if hour >= 12 or match["hour"].startswith("0"):
        return [hour]
    named_day = _named_day(match)
    if named_day == "tonight" or (named_day and hour < FIRST_WORKING_HOUR):
        return [hour + 12]
    return [hour, hour + 12]  # at eleven, "4:30" is in the afternoon


def time_of_day(moment: float) -> str:
    """Return a time such as 16:30, with the weekday if it is after today."""
    local = time.localtime(moment)
    if local[:3] > time.localtime(now())[:3]:
        return time.strftime("%H:%M on %A", local)
    return time.strftime("%H:%M", local)
