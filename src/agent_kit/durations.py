"""Lengths of time as people write them: 20 min, 1h30, .5h, 1/2 h, an hour and a half."""

from __future__ import annotations

import re

_COUNTS = {
    "a": 1,
    "an": 1,
    "one": 1,
    "two": 2,
    "three": 3,
    "four": 4,
    "five": 5,
    "six": 6,
    "seven": 7,
    "eight": 8,
    "nine": 9,
    "ten": 10,
    "fifteen": 15,
    "twenty": 20,
    "thirty": 30,
    "forty": 40,
    "forty-five": 45,
    "ninety": 90,
}
_FRACTIONS = {"½": " 1/2", "¼": " 1/4", "¾": " 3/4", "and a half": " 1/2", "half": " 1/2"}
_WORD = rf"(?:{'|'.join(_COUNTS)})(?= )"
_NUMBER = (
    r"(?:(?:\d{1,2} )?\d/[1-9]|(?:\d{1,2} ?)?[½¼¾]|\d{1,4}[.,]\d\d?|\.\d\d?|(?:a )?half(?: an)?"
    rf"|(?:\d{{1,5}}|{_WORD})(?: and a half)?)"
)
_WORD_END = r"(?![\w'\u2019]|-[^\W\d])"
_HOURS = r"h(?:ours?|rs?)?"
# What follows the hours may be the start of a sentence: "12 shops", "5M users", "15 minute slots".
_MORE_MINUTES = (
    r"(?P<joined>[0-5]?\d)(?:m(?:ins?)?)?"
    rf"|,? (?:and )?(?P<spelled>\d\d?|{_WORD}) ?(?:minutes|mins?|(?-i:m)|(?<=\b1 )minute)"
    r"(?! of\b)"
    r"| (?P<last>[0-5]?\d)(?=\s*(?:$|[,;)\]](?!\d)))"
    r"|(?P<and_a_half> and a half)"
)
# Use it with re.IGNORECASE, and give the match to `minutes_of`.
LENGTH = (
    rf"(?<![\w./])(?<!\d,)(?:(?P<hours>{_NUMBER}) ?{_HOURS}(?:{_MORE_MINUTES})?"
    rf"|(?P<minutes>{_NUMBER}) ?m(?:in(?:ute)?s?)?){_WORD_END}"
)
_MAX_TEXT = 200
_RANGE_START = r"[\d.]+ ?(?:h|m|min)? ?(?:-|\u2013|\u2014|to) ?$"


def minutes_of(match: re.Match[str]) -> int:
    """Return the minutes in a match of LENGTH."""
    if match["minutes"]:
        return round(_value(match["minutes"]))
    minutes = 60 * _value(match["hours"])
    if match["and_a_half"]:
        minutes += 30
    if more := match["joined"] or match["spelled"] or match["last"]:
        minutes += _value(more)
    return round(minutes)


def _value(number: str) -> float:
    number = number.lower().replace(",", ".")
    if "half" in number and "and" not in number:
        return 0.5
    for spelling, fraction in _FRACTIONS.items():
        number = number.replace(spelling, fraction)
    total = 0.0
    for part in number.split():
        numerator, _, denominator = part.partition("/")
        total += float(_COUNTS.get(numerator, numerator)) / int(denominator or 1)
    return total


def take_minutes(text: str) -> tuple[int, str]:
    """Return the minutes of a length in the text, and the rest. A range counts as its end."""
    # Hooks read the plan, and LENGTH takes milliseconds to compile. Most text has no need of it.
    if plain := re.fullmatch(r"(\D*[ (]|)(\d{1,4}) min(\)?)", text):
        return int(plain[2]), f"{plain[1]} {plain[3]}"
    if not re.search(r"(?i)\d|[½¼¾]|hour|min", text):
        return 0, text
    matches = list(re.finditer(LENGTH, text[:_MAX_TEXT], re.IGNORECASE))
    if not matches:
        return 0, text
    match = matches[-1]
    before = re.sub(_RANGE_START, "", text[: match.start()])
    return minutes_of(match), f"{before} {text[match.end() :]}"


def parse_minutes(text: str) -> int:
    """Read text that is one length, where a bare number is minutes. Zero if it is anything else."""
    text = text.strip(" \t*_`~≈").rstrip(".")
    if match := re.fullmatch(r"(\d):([0-5]\d)(?: ?h)?", text):
        return 60 * int(match[1]) + int(match[2])
    if re.fullmatch(r"(?:[a-zA-Z.]+ )?(?:\d+ ?[-\u2013] ?)?\d{1,5}", text):
        text += " min"
    minutes, rest = take_minutes(text)
    rest = re.sub(r"\(.*\)", "", rest)  # a remark
    if not re.fullmatch(r"(?i)(?:\W|about|around|approx|roughly|by|max|or so)*", rest):
        return 0
    return minutes
