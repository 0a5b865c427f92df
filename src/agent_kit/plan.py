"""PLAN.md: Markdown that people edit by hand, so it is read forgivingly.

- [ ] 2. Total the refunds for each customer (must, 20 min)
  - Tests: tests/test_totals.py
  - Paths: src/totals.py
  - After: 1
"""

from __future__ import annotations

import re

from agent_kit import documents, durations, plan_lines, plan_proofs
from agent_kit.project import Project
from agent_kit.step import Step

FILE = "PLAN.md"
MAX_LINE = 2000  # characters that are matched
_FIELD = r"[ \t>*+_-]*(?P<name>[A-Za-z][A-Za-z -]{1,20}?)[*_]*[ \t]*:[*_]*[ \t]*(?P<value>.*)"
_ADDRESS = r"(?P<address>(?:https?://|(?:localhost|\d+(?:\.\d+){3}):(?=\d))[^\s`<>()]+)"
_AT_ADDRESS = rf"\sat <?{_ADDRESS}.*"
_FIELD_SYNONYMS = {
    "test": "tests",
    "path": "paths",
    "file": "paths",
    "files": "paths",
    "needs": "after",
    "depends on": "after",
    "depends": "after",
    "dependencies": "after",
    "blocked by": "after",
    "requires": "after",
    "duration": "minutes",
    "time": "minutes",
    "estimate": "minutes",
    "demo command": "demo",
    "measurement": "measure",
    "stand in": "stand-in",
    "stand-ins": "stand-in",
    "faked": "stand-in",
}
_NONE = r"(?i)(?:none|n/a|no tests?|-+|\u2014)(?:$|[ .,;:(])"
_NOT_A_STEP = 'this is not read as a step; write one like "- [ ] 2. What will work"'
_HEADING_INDENT = -1  # of a step that is a heading: all the lines below it are its own


class Plan:
    def __init__(self, project: Project) -> None:
        self.steps: list[Step] = []
        self.demo = ""  # the command that shows the result
        self.demo_address = ""  # where it answers, if it is a server
        self.demo_status = 0  # another exit status that is no failure, as a checker's may be
        self.stand_ins: list[str] = []  # what is faked, other than for one step
        self.faults: list[str] = []  # each names its line
        self._by_id: dict[str, Step] = {}
        self._other_lines: list[tuple[int, str]] = []  # those of no step, with their numbers
        self._read(documents.numbered_lines(project.path(FILE)))
        self._name_unread_steps()
        for step in self.steps:
            plan_proofs.settle(step)

    def step(self, step_id: str) -> Step | None:
        return self._by_id.get(step_id)

    def open_step(self) -> Step | None:
        """Return the first step that is neither ticked nor cut."""
        for step in self.steps:
            if not step.ticked and not step.cut:
                return step
        return None

    def is_done(self) -> bool:
        """Tell whether there are steps, none is open, and no line that might be one is unread."""
        return bool(self.steps) and not self.open_step() and not self.faults

    def _read(self, lines: list[tuple[int, str]]) -> None:
        step = None  # the one whose details are being read
        step_indent = 0
        code_block_line = 0  # where the open one began
        for number, line in lines:
            if "\0" in line or "\r" in line.strip():
                self._add_fault(number, "save the file as UTF-8, with LF or CRLF line endings")
                break
            if _is_fence(line):
                code_block_line = 0 if code_block_line else number
            in_code_block = bool(code_block_line)
            item = None
            field = None
            if not in_code_block:
                item = plan_lines.match_item(line[:MAX_LINE])
                field = re.fullmatch(_FIELD, line[:MAX_LINE])
            indent = len(line) - len(line.lstrip())
            is_nested = step is not None and indent > step_indent
            is_detail = is_nested and step_indent != _HEADING_INDENT
            is_heading = not in_code_block and documents.heading(line)
            if field and _field_name(field) == "demo":
                self.demo = _command_in(field["value"])
                self.demo_address = _address_in(field["value"])
                self.demo_status = _status_in(field["value"])
            elif field and _field_name(field) == "stand-in" and not is_nested:
                self.stand_ins += _stand_ins_in(field["value"])
            elif item and (not is_detail or plan_lines.is_whole_step(item)):
                step = self._add_step(item, number)
                step_indent = _HEADING_INDENT if line.startswith("#") else indent
            elif step and not is_heading and (is_nested or field):
                step.details.append(line.strip())
                if field:
                    self._read_field(step, number, field)
            else:
                if step and not in_code_block and re.match(r"\s*\d+[.)] ", line):
                    self._add_fault(number, _NOT_A_STEP)  # the list of steps goes on, with no box
                elif not in_code_block:
                    self._other_lines.append((number, line[:MAX_LINE]))
                step = None
        if code_block_line:
            self._add_fault(code_block_line, "close this code block, which hides all that follows")

    def _name_unread_steps(self) -> None:
        """Add a fault for each line that looks like a step, or like a part of one."""
        is_named = False  # whether the line above was, so that its details need not be
        for number, line in self._other_lines:
            field = re.fullmatch(_FIELD, line)
            if plan_lines.has_stray_box(line) or self._is_step_like(number, line):
                self._add_fault(number, _NOT_A_STEP)
                is_named = True
            elif not field:
                is_named = False
            elif _field_name(field) in ("tests", "paths") and line[0] in " \t" and not is_named:
                self._add_fault(number, "this belongs to no step; put it right below one")
                is_named = True

    def _has_steps_under(self, heading_line: int) -> bool:
        """Tell whether a step comes before the next heading, so that this one names a group."""
        steps = [step.line for step in self.steps if step.line > heading_line]
        return bool(steps) and not any(
            heading_line < number < steps[0] and documents.heading(line)
            for number, line in self._other_lines
        )

    def _is_step_like(self, number: int, line: str) -> bool:
        step_id = plan_lines.named_step(line)
        is_sized_item = re.match(r"\s*[-*+#|\d]", line) and plan_lines.has_size(line)
        if not is_sized_item and (not step_id or step_id in self._by_id):
            return False
        return not (documents.heading(line) and self._has_steps_under(number))

    def _add_step(self, item: re.Match[str], line_number: int) -> Step:
        step = plan_lines.read_step(item, line_number, str(len(self.steps) + 1))
        if not plan_lines.has_known_mark(item):
            fault = f"[{item['mark']}] is not known; write [ ] for open, [x] done or [-] cut"
            self._add_fault(line_number, fault)
        if step.id in self._by_id:
            self._add_fault(line_number, f"there is already a step {step.id}; number each once")
        else:
            self._by_id[step.id] = step
        self.steps.append(step)
        return step

    def _read_field(self, step: Step, line_number: int, field: re.Match[str]) -> None:
        name = _field_name(field)
        value = field["value"].strip()
        if name == "tests":
            if not re.match(_NONE, value):
                step.tests += self._read_paths(line_number, value)
        elif name == "proof":
            plan_proofs.read(step, value)
        elif name == "paths":
            step.paths += self._read_paths(line_number, value)
        elif name == "after":
            self._read_after(step, line_number, field)
        elif name == "owner":
            step.owner = value
        elif name == "measure":
            if step.measure:
                self._add_fault(line_number, "a step has one Measure; give this one its own step")
            step.measure = value
        elif name == "stand-in":
            step.stand_ins += _stand_ins_in(value)
        elif name == "minutes":
            step.minutes = durations.parse_minutes(value)
            if not step.minutes:
                fault = f'"{value[:40]}" is not a length of time; write 20 min'
                self._add_fault(line_number, fault)
        elif name == "priority":
            step.priority = plan_lines.priority_in(value)
            if not step.priority:
                self._add_fault(line_number, f'"{value[:40]}" is not must, should or could')

    def _read_after(self, step: Step, line_number: int, field: re.Match[str]) -> None:
        value = field["value"].strip()
        earlier = plan_lines.earlier_steps(value, [other.id for other in self.steps[:-1]])
        if earlier is not None:
            step.after += earlier
        elif field["name"].lower() == "after" or re.match(r"(?i)\W*\d|.*\bsteps? \d", value):
            # Without a step's number, "Needs: an API key" is only a note.
            self._add_fault(line_number, f'"{value[:40]}" is not step numbers; write 1, 3 or 1-4')

    def _read_paths(self, line_number: int, value: str) -> list[str]:
        paths = _paths_in(value)
        if any(path.startswith("/") or ".." in path.split("/") for path in paths):
            fault = "give paths from the project's root, without / or .. in front"
            self._add_fault(line_number, fault)
        return paths

    def _add_fault(self, line_number: int, text: str) -> None:
        self.faults.append(f"{FILE} line {line_number}: {text}.")


def _is_fence(line: str) -> bool:
    """Tell whether a line opens or closes a code block, unlike one that has all of ```this```."""
    return line.lstrip().startswith(("```", "~~~")) and "`" not in line.lstrip(" \t`")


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


def _status_in(value: str) -> int:
    match = re.search(
        r"(?i)`[^`]*\bexit(?:s|ing)?(?: with)?(?: status| code)? (\d{1,3})\b[^`]*$", value
    )
    return int(match[1]) if match else 0


def _stand_ins_in(value: str) -> list[str]:
    stand_in = value.strip().rstrip(".")
    if stand_in.lower() in ("", "-", "none", "nothing", "n/a"):
        return []
    return [stand_in]


def _in_backticks(text: str) -> list[str]:
    return re.findall(r"`([^`]+)`", text)


def _paths_in(value: str) -> list[str]:
    """Return the paths in a line: what is in backticks, or else each word that looks like one."""
    words = [word.rstrip(".:").strip("()\"'") for word in re.split(r"[\s,;]+", value)]
    if len(words) > 1:
        words = [word for word in words if re.search(r"[/\\]|\w\.\w\w|\*|^\.\w|file$", word)]
    paths = _in_backticks(value) or words
    return [path.replace("\\", "/").removeprefix("./") for path in paths if path]


def mark(project: Project, step: Step, sign: str) -> None:
    """Set a step's box to x, - or a space. Every other byte stays."""
    # The file may have been edited since it was read, while the tests ran.
    candidates = [other.line for other in Plan(project).steps if other.title == step.title]
    if not candidates:
        return
    index = min(candidates, key=lambda line: abs(line - step.line)) - 1

    def with_sign(text: str) -> str:
        lines = text.split("\n")
        lines[index] = plan_lines.with_mark(lines[index], sign)
        return "\n".join(lines)

    documents.edit(project.path(FILE), with_sign)
