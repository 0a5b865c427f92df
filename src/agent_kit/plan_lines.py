"""The ways that people and models write a step's first line, and its After line."""

from __future__ import annotations

import re

from agent_kit import durations
from agent_kit.step import Step

PRIORITIES = ("must", "should", "could")
_BOX = r"\[ ?(?P<mark>[^\s\d\[\]]?\ufe0f?|(?i:done|cut|wip|todo)) ?\](?![(:])"
_DASHES = r"\-\u2013\u2014"
_LEAD = r"[ \t>]*(?:#+[ \t]*)?(?:[-*+\u2022][ \t]*)?(?:[*_]*(?P<list_number>\d{1,4})[.)] *)?[*_]*"
_NUMBER = (
    rf"(?:(?i:step) ?#?(?P<named>\d{{1,4}})(?:[*_]*[.):]|[*_]* ?[{_DASHES}]|[*_]*(?=\s))"
    rf"|#?(?P<number>\d{{1,4}})(?:[*_]*[.):]|[*_]* [{_DASHES}]))[*_]*\s"
)
# Hooks read the plan. This is the usual form, and much quicker to compile than the general one.
_PLAIN_ITEM = r"- \[ ?(?P<mark>[x-]?)\] (?P<number>\d{1,4})\. (?P<title>.*)"
_ITEM = rf"{_LEAD}{_BOX}(?:[ \t*_~]*{_NUMBER})?(?P<title>.*)"
_TICKS = ("x", "done", "✓", "✔", "✅", "☑")
_CUTS = ("-", "cut")
_UNFINISHED = ("", "~", "/", ">", ".", "_", "wip", "todo")  # some of these mean "in progress"
_SIZE_WORDS = {*PRIORITIES, "cut", "have", "about", "approx", "est"}
_BRACKETS = r" ?[(\[][^()\[\]]*[)\]]"
_ONE_OR_RANGE = (
    rf"(\d{{1,4}})(?: ?(?:[{_DASHES}]|\.\.\.?|to|through|thru) ?(?:step )?#?(\d{{1,4}}))?"
)
_NO_STEP = ("", "none", "nothing", "n a", "na", "no")


def match_item(line: str) -> re.Match[str] | None:
    """Match a line that starts with a box."""
    if "[" not in line:
        return None
    return re.fullmatch(_PLAIN_ITEM, line) or re.fullmatch(_ITEM, line)


def is_whole_step(item: re.Match[str]) -> bool:
    """Tell whether an item has a number and a size, and so is a step however far it is indented."""
    return bool(_number(item)) and has_size(item["title"])


def _number(item: re.Match[str]) -> str | None:
    groups = item.groupdict()
    return groups.get("named") or groups["number"] or groups.get("list_number")


def read_step(item: re.Match[str], line_number: int, default_id: str) -> Step:
    """Return the step that an item begins."""
    number = _number(item) or default_id
    step = Step(str(int(number)), line_number, item["title"])
    step.ticked = _mark(item) in _TICKS
    step.cut = _mark(item) in _CUTS
    _take_size_from_title(step)
    return step


def has_known_mark(item: re.Match[str]) -> bool:
    return _mark(item) in (*_TICKS, *_CUTS, *_UNFINISHED)


def _mark(item: re.Match[str]) -> str:
    return item["mark"].lower().rstrip("\ufe0f")


def _take_size_from_title(step: Step) -> None:
    """Brackets that hold only a priority, a length of time or "cut" are not part of the title."""
    for brackets in re.findall(_BRACKETS, step.title):
        minutes, rest = durations.take_minutes(brackets)
        words = re.findall(r"[a-z]+|\d+", rest.lower())
        priority = priority_in(rest)
        if not _SIZE_WORDS.issuperset(words) or not (priority or minutes or "cut" in words):
            continue
        step.priority = priority or step.priority
        step.minutes = minutes or step.minutes
        if "cut" in words:
            step.cut = True
        step.title = step.title.replace(brackets, "", 1)
    step.title = step.title.strip(" \t*~")
    if step.title.count("**") == 1:  # the other half went with the number or the size
        step.title = step.title.replace("**", "")


def priority_in(text: str) -> str:
    if match := re.search("|".join(PRIORITIES), text.lower()):
        return match[0]
    return ""


def with_mark(line: str, sign: str) -> str:
    """Return a step's line with another sign in its box. An open step loses "(cut)" too."""
    line = re.sub(_BOX, f"[{sign}]", line, count=1)
    if sign == " ":
        return re.sub(r"(?i) ?[(\[]cut[)\]]|[,;] ?cut(?=[,;)\]])|(?<=[(\[])cut[,;] ?", "", line)
    return line


def earlier_steps(value: str, ids_above: list[str]) -> list[str] | None:
    """Return the ids that an After line names. None if it cannot be read."""
    if value.replace(",", "").replace(" ", "").isdecimal():  # spares a hook the patterns below
        return [number.lstrip("0") or "0" for number in value.replace(",", " ").split()]
    text = re.sub(r"\([^)]*[a-z][^)]*\)", "", value.lower())  # a remark
    text = re.split(rf",? (?:because|since|for|which|so) |(?: [{_DASHES}]+|:) (?=[a-z])", text)[0]
    words = " ".join(re.findall(r"\w+", text))
    if words in _NO_STEP:
        return []
    if re.fullmatch(r"(?:all|everything)(?: (?:of|the|above|previous|earlier|steps))*", words):
        return ids_above
    if re.fullmatch(r"(?:the )?previous(?: step)?", words):
        return ids_above[-1:]
    rest = re.sub(_ONE_OR_RANGE, "", text)
    if re.search(r"\d\.\d", text) or not re.fullmatch(r"(?:\W|_|steps?|and)*", rest):
        return None
    ids: list[str] = []
    for first, last in re.findall(_ONE_OR_RANGE, text):
        if last and int(last) < int(first):
            return None
        ids += map(str, range(int(first), int(last or first) + 1))
    return ids


def has_size(line: str) -> bool:
    """Tell whether a line has a step's priority or minutes, in brackets."""
    step = Step("", 0, line)
    _take_size_from_title(step)
    return bool(step.priority or step.minutes)


def has_stray_box(line: str) -> bool:
    """Tell whether a line that is no step has a box, as in a table or after its number."""
    if not any(sign in line for sign in "[(☐☑☒⬜"):
        return False
    prose = re.sub(r"`[^`]*`", "", line)
    in_table = r"\|\s*\[[ xX~]\]"
    near_start = r"^\W{0,40}(?:(?i:step) ?)?[\d.]{0,8}\W{0,8}(?:\[ *[xX]? *\]|[☐☑☒⬜])"
    in_list = r"^\s*[-*+] (?:\([ xX]\)|\[[^\]\d]{2,12}\] \d+[.)] |.* \[[ xX]\]$)"
    return bool(re.search(f"{in_table}|{near_start}|{in_list}", prose))


def named_step(line: str) -> str:
    """Return the number in a line such as "**Step 2:** Rank them". Empty for any other."""
    if "step " not in line.lower():
        return ""
    if match := re.match(rf"(?i)\W*step (\d{{1,4}})[*_]*(?:[.):]| ?[{_DASHES}] |$)", line):
        return match[1]
    return ""
