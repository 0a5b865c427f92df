"""PLAN.md: Markdown that people edit by hand, so it is read forgivingly.

- [ ] 2. Total the refunds for each customer (must, 20 min)
  - Tests: tests/test_totals.py
  - Paths: src/totals.py
  - After: 1
"""

from __future__ import annotations

import re

from agent_kit import documents
from agent_kit.project import Project
from agent_kit.step import Step

FILE = "PLAN.md"
PRIORITIES = ("must", "should", "could")
MAX_LINE = 2000  # characters that are matched
_BOX = r"[ \t]*(?:#+|[-*+]|(?P<list_number>\d+)[.)])?[ \t]*\[ ?(?P<mark>[xX~-]?) ?\](?!\()"
_ITEM = _BOX + r"[ \t*]*(?:(?i:step) )?(?:(?P<number>\d{1,4})[.):]\s)?(?P<title>.*)"
_FIELD = r"[ \t>*+_-]*(?P<name>[A-Za-z][A-Za-z -]{1,20}?)[*_]*[ \t]*:[*_]*[ \t]*(?P<value>.*)"
_HOURS = r"(\d{1,4}(?:[.,]\d+)?) ?h(?:ours?|rs?)?(?![a-z]) ?(\d\d?)?"
_ADDRESS = r"(?P<address>(?:https?://|(?:localhost|\d+(?:\.\d+){3}):(?=\d))[^\s`<>()]+)"
_AT_ADDRESS = rf"\sat <?{_ADDRESS}.*"
_SIZE_WORDS = {
    *PRIORITIES,
    *("cut", "have", "about"),
    *("m", "min", "mins", "minute", "minutes"),
    *("h", "hr", "hrs", "hour", "hours"),
}
_FIELD_SYNONYMS = {
    "test": "tests",
    "path": "paths",
    "file": "paths",
    "files": "paths",
    "needs": "after",
    "depends on": "after",
    "time": "minutes",
    "estimate": "minutes",
    "demo command": "demo",
    "measurement": "measure",
    "stand in": "stand-in",
    "stand-ins": "stand-in",
    "faked": "stand-in",
}
_HEADING_INDENT = -1  # of a step that is a heading: all the lines below it are its own


class Plan:
    def __init__(self, project: Project) -> None:
        self.steps: list[Step] = []
        self.demo = ""  # the command that shows the result
        self.demo_address = ""  # where it answers, if it is a server
        self.stand_ins: list[str] = []  # what is faked, other than for one step
        self.faults: list[str] = []  # each names its line
        self._by_id: dict[str, Step] = {}
        self._read(documents.numbered_lines(project.path(FILE)))

    def step(self, step_id: str) -> Step | None:
        return self._by_id.get(step_id)

    def open_step(self) -> Step | None:
        """Return the first step that is neither ticked nor cut."""
        for step in self.steps:
            if not step.ticked and not step.cut:
                return step
        return None

    def _read(self, lines: list[tuple[int, str]]) -> None:
        step = None  # the one whose details are being read
        step_indent = 0
        in_code_block = False
        for number, line in lines:
            if "\0" in line or "\r" in line.strip():
                self._add_fault(number, "save the file as UTF-8, with LF or CRLF line endings")
                break
            if line.lstrip().startswith(("```", "~~~")):
                in_code_block = not in_code_block
            item = None
            field = None
            if not in_code_block:
                item = re.fullmatch(_ITEM, line[:MAX_LINE])
                field = re.fullmatch(_FIELD, line[:MAX_LINE])
            indent = len(line) - len(line.lstrip())
            is_nested = step is not None and indent > step_indent
            is_heading = not in_code_block and documents.heading(line)
            if field and _field_name(field) == "demo":
                self.demo = _command_in(field["value"])
                self.demo_address = _address_in(field["value"])
            elif field and _field_name(field) == "stand-in" and not step:
                self.stand_ins += _stand_ins_in(field["value"])
            elif item and (not is_nested or step_indent == _HEADING_INDENT):
                step = self._add_step(item, number)
                step_indent = _HEADING_INDENT if line.startswith("#") else indent
            elif step and not is_heading and (is_nested or field):
                step.details.append(line.strip())
                if field:
                    self._read_field(step, number, _field_name(field), field["value"].strip())
            else:
                step = None

    def _add_step(self, item: re.Match[str], line_number: int) -> Step:
        step_id = item["number"] or item["list_number"] or str(len(self.steps) + 1)
        step = Step(step_id, line_number, item["title"])
        step.ticked = item["mark"] in ("x", "X")
        step.cut = item["mark"] in ("-", "~")
        _take_size_from_title(step)
        if step_id in self._by_id:
            self._add_fault(line_number, f"there is already a step {step_id}; number each once")
        else:
            self._by_id[step_id] = step
        self.steps.append(step)
        return step

    def _read_field(self, step: Step, line_number: int, name: str, value: str) -> None:
        if name == "tests":
            step.tests += self._read_paths(line_number, value)
        elif name == "paths":
            step.paths += self._read_paths(line_number, value)
        elif name == "after":
            step.after += re.findall(r"\d+", value)
        elif name == "owner":
            step.owner = value
        elif name == "measure":
            if step.measure:
                self._add_fault(line_number, "a step has one Measure; give this one its own step")
            step.measure = value
        elif name == "stand-in":
            step.stand_ins += _stand_ins_in(value)
        elif name == "minutes":
            step.minutes = parse_minutes(value) or _bare_minutes(value)
            if not step.minutes:
                fault = f'"{value[:40]}" is not a length of time; write 20 min'
                self._add_fault(line_number, fault)
        elif name == "priority":
            step.priority = next((word for word in PRIORITIES if word in value.lower()), "")
            if not step.priority:
                self._add_fault(line_number, f'"{value[:40]}" is not must, should or could')

    def _read_paths(self, line_number: int, value: str) -> list[str]:
        paths = _paths_in(value)
        if any(path.startswith("/") or ".." in path.split("/") for path in paths):
            fault = "give paths from the project's root, without / or .. in front"
            self._add_fault(line_number, fault)
        return paths

    def _add_fault(self, line_number: int, text: str) -> None:
        self.faults.append(f"{FILE} line {line_number}: {text}.")


def _field_name(field: re.Match[str]) -> str:
    name = field["name"].strip().lower()
    return _FIELD_SYNONYMS.get(name, name)


def _command_in(value: str) -> str:
    if quoted := _in_backticks(value):
        return quoted[0].strip()
    return re.sub(_AT_ADDRESS, "", value).strip()


def _address_in(value: str) -> str:
    """Return the address that follows the demo's command. Empty if there is none."""
    if _in_backticks(value):
        after_command = value.split("`", 2)[2]
        match = re.search(_ADDRESS, after_command)
    else:
        match = re.search(_AT_ADDRESS, value)
    if not match:
        return ""
    address = match["address"].rstrip(".,;")
    if "://" in address:
        return address
    return f"http://{address}"


def _stand_ins_in(value: str) -> list[str]:
    stand_in = value.strip().rstrip(".")
    if stand_in.lower() in ("", "-", "none", "nothing", "n/a"):
        return []
    return [stand_in]


def _in_backticks(text: str) -> list[str]:
    return re.findall(r"`([^`]+)`", text)


def _take_size_from_title(step: Step) -> None:
    """Brackets that hold only a priority, a length of time or "cut" are not part of the title."""
    for brackets in re.findall(r" ?[(\[][^()\[\]]*[)\]]", step.title):
        words = re.findall(r"[a-z]+", brackets.lower())
        priority = next((word for word in words if word in PRIORITIES), "")
        minutes = parse_minutes(brackets)
        if not _SIZE_WORDS.issuperset(words) or not (priority or minutes or "cut" in words):
            continue
        step.priority = priority or step.priority
        step.minutes = minutes or step.minutes
        if "cut" in words:
            step.cut = True
        step.title = step.title.replace(brackets, "", 1)
    step.title = step.title.strip(" \t*~")


def _paths_in(value: str) -> list[str]:
    """Return the paths in a line: what is in backticks, or else each word that looks like one."""
    words = [word.rstrip(".:").strip("()\"'") for word in re.split(r"[\s,;]+", value)]
    if len(words) > 1:
        words = [word for word in words if re.search(r"[/\\]|\w\.\w\w|\*|^\.\w|file$", word)]
    paths = _in_backticks(value) or words
    return [path.replace("\\", "/").removeprefix("./") for path in paths if path]


def parse_minutes(text: str) -> int:
    """Read a length such as 20 min, 20m, 1h30 or 1.5 hours. Zero if there is none."""
    text = text.lower()[:200]
    if match := re.search(_HOURS, text):
        hours = float(match[1].replace(",", "."))
        return round(hours * 60) + int(match[2] or 0)
    if match := re.search(r"(\d{1,5}) ?m(?:in(?:ute)?s?)?\b", text):
        return int(match[1])
    return 0


def _bare_minutes(text: str) -> int:
    if match := re.search(r"(\d{1,5})$", text[:200]):
        return int(match[1])
    return 0


def mark(project: Project, step: Step, sign: str) -> None:
    """Set a step's box to x, - or a space. Every other byte stays."""
    # The file may have been edited since it was read, while the tests ran.
    candidates = [other.line for other in Plan(project).steps if other.title == step.title]
    if not candidates:
        return
    index = min(candidates, key=lambda line: abs(line - step.line)) - 1

    def with_sign(text: str) -> str:
        lines = text.split("\n")
        lines[index] = re.sub(r"\[ ?[xX~-]? ?\]", f"[{sign}]", lines[index], count=1)
        return "\n".join(lines)

    documents.edit(project.path(FILE), with_sign)
