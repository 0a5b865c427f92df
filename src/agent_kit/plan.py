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

FILE = "PLAN.md"
PRIORITIES = ("must", "should", "could")
_BOX = r"[ \t]*(?:#+|[-*+]|(\d+)[.)])?[ \t]*\[ ?([xX~-]?) ?\](?!\()"
_ITEM = _BOX + r"[ \t*]*(?:(?i:step) )?(?:(\d{1,4})[.):]\s)?(.*)"
_SIZING = "must should could cut have about m min mins minute minutes h hr hrs hour hours"
_FIELD = r"[ \t>*+_-]*([A-Za-z][A-Za-z ]{1,20}?)[*_]*[ \t]*:[*_]*[ \t]*(.*)"
_NAMES = {"test": "tests", "path": "paths", "file": "paths", "files": "paths", "needs": "after"}
_NAMES.update({"depends on": "after", "time": "minutes", "estimate": "minutes"})


class Step:
    def __init__(self, id: str, line: int, title: str, mark: str) -> None:
        self.id, self.line, self.title = id, line, title
        self.ticked, self.cut = mark in ("x", "X"), mark in ("-", "~")
        self.priority = self.owner = ""
        self.minutes = 0
        self.tests: list[str] = []  # a file, or file::name
        self.paths: list[str] = []
        self.after: list[str] = []
        self.details: list[str] = []  # its lines as written

    def __str__(self) -> str:
        return f"{self.id}. {self.title}"

    def test_files(self) -> list[str]:
        return list(dict.fromkeys(test.partition("::")[0] for test in self.tests))

    def has_file(self, file: str) -> bool:
        return any(_is_at(file, place) for place in self.test_files())

    def has_test(self, name: str, file: str, only: str = "") -> bool:
        """Whether a result, by its id and file, is one of this step's tests (or is `only`)."""
        tests = [only] if only else self.tests
        return file in tests or any(_is_named(test, name, file) for test in tests)


class TestIndex:
    """Test ids by every place that holds them, so that a step need not look through them all."""

    def __init__(self, files: dict[str, str]) -> None:
        self.files = files
        self.below: dict[str, list[str]] = {}
        for name, file in files.items():
            self.below.setdefault(file, []).append(name)
        for file, names in list(self.below.items()):
            while file := file.rpartition("/")[0]:
                self.below.setdefault(file, []).extend(names)

    def of(self, step: Step) -> list[str]:
        places = ["", *(place.rstrip("/") for place in step.test_files())]
        names = [name for place in places for name in self.below.get(place, ())]
        names += [test for test in step.tests if test in self.files]
        return [name for name in dict.fromkeys(names) if step.has_test(name, self.files[name])]


class Plan:
    def __init__(self, project: Project) -> None:
        self.steps: list[Step] = []
        self._by_id: dict[str, Step] = {}
        self.demo = ""  # the command that shows the result
        self.faults: list[str] = []  # each names its line
        self._read(documents.numbered(project.path(FILE)))

    def step(self, id: str) -> Step | None:
        return self._by_id.get(id)

    def open_step(self) -> Step | None:
        return next((step for step in self.steps if not step.ticked and not step.cut), None)

    def _read(self, lines: list[tuple[int, str]]) -> None:
        step, indent, fenced = None, 0, False
        for number, line in lines:
            if "\0" in line or "\r" in line.strip():
                self._fault(number, "save the file as UTF-8, with LF or CRLF line endings")
                break
            fenced ^= line.lstrip().startswith(("```", "~~~"))
            item = None if fenced else re.fullmatch(_ITEM, line[:2000])
            field = None if fenced else re.fullmatch(_FIELD, line[:2000])
            name = field[1].strip().lower() if field else ""
            depth = len(line) - len(line.lstrip())
            if field and name in ("demo", "demo command"):
                self.demo = (re.findall(r"`([^`]+)`", field[2]) or [field[2]])[0].strip()
            elif item and not (step and depth > indent >= 0):
                step = Step(
                    item[3] or item[1] or str(len(self.steps) + 1), number, item[4], item[2]
                )
                indent = -1 if line.startswith("#") else depth
                self._read_title(step)
                if self._by_id.setdefault(step.id, step) is not step:
                    self._fault(number, f"there is already a step {step.id}; number each once")
                self.steps.append(step)
            elif step and (fenced or not documents.heading(line)) and (depth > indent or field):
                step.details.append(line.strip())
                if field:
                    self._read_field(step, number, _NAMES.get(name, name), field[2].strip())
            else:
                step = None

    def _read_title(self, step: Step) -> None:
        """Brackets that hold only a priority, a length of time or "cut" are not part of it."""
        for brackets in re.findall(r" ?[(\[][^()\[\]]*[)\]]", step.title):
            words = re.findall(r"[a-z]+", brackets.lower())
            priority = next((word for word in words if word in PRIORITIES), "")
            length = minutes(brackets, bare=False)
            if (priority or length or "cut" in words) and set(words) <= set(_SIZING.split()):
                step.priority, step.minutes = priority or step.priority, length or step.minutes
                step.cut |= "cut" in words
                step.title = step.title.replace(brackets, "", 1)
        step.title = step.title.strip(" \t*~")

    def _read_field(self, step: Step, number: int, name: str, value: str) -> None:
        if name in ("tests", "paths"):
            found = _paths(value)
            getattr(step, name).extend(found)
            if any(path.startswith("/") or ".." in path.split("/") for path in found):
                self._fault(number, "give paths from the project's root, without / or .. in front")
        elif name == "after":
            step.after += re.findall(r"\d+", value)
        elif name == "owner":
            step.owner = value
        elif name == "minutes":
            step.minutes = minutes(value, bare=True)
            if not step.minutes:
                self._fault(number, f'"{value[:40]}" is not a length of time; write 20 min')
        elif name == "priority":
            step.priority = next((each for each in PRIORITIES if each in value.lower()), "")
            if not step.priority:
                self._fault(number, f'"{value[:40]}" is not must, should or could')

    def _fault(self, number: int, text: str) -> None:
        self.faults.append(f"{FILE} line {number}: {text}.")


def _is_at(file: str, place: str) -> bool:
    return f"{file}/".startswith(place.rstrip("/") + "/")


def _is_named(planned: str, name: str, file: str) -> bool:
    place, _, own = planned.partition("::")
    if name == planned:
        return True
    if not file:  # some runners name only a class
        return place.rpartition("/")[2].partition(".")[0] in re.split(r"\W", name) and own in name
    if not _is_at(file, place):
        return False
    return not own or bool(re.search(rf"(?<!\w){re.escape(own)}(?!\w)", name.removeprefix(file)))


def _paths(value: str) -> list[str]:
    """The paths in a line: what is in backticks, or else each word that looks like one."""
    words = [word.rstrip(".:").strip("()\"'") for word in re.split(r"[\s,;]+", value)]
    if len(words) > 1:
        words = [word for word in words if re.search(r"[/\\]|\w\.\w\w|\*|^\.\w|file$", word)]
    found = re.findall(r"`([^`]+)`", value) or words
    return [path.replace("\\", "/").removeprefix("./") for path in found if path]


def minutes(text: str, bare: bool) -> int:
    """20 min, 20m, 1h30, 1.5 hours; and with `bare`, 20. Zero if there is none."""
    text = text.lower()[:200]
    if found := re.search(r"(\d{1,4}(?:[.,]\d+)?) ?h(?:ours?|rs?)?(?![a-z]) ?(\d\d?)?", text):
        return round(float(found[1].replace(",", ".")) * 60) + int(found[2] or 0)
    found = re.search(r"(\d{1,5}) ?m(?:in(?:ute)?s?)?\b", text)
    if bare and not found:
        found = re.search(r"(\d{1,5})$", text)
    return int(found[1]) if found else 0


def mark(project: Project, step: Step, sign: str) -> None:
    """Set a step's box to x, - or a space. Every other byte stays."""
    # The file may have been edited since it was read, while the tests ran.
    twins = [each for each in Plan(project).steps if each.title == step.title]
    if not twins:
        return
    index = min(twins, key=lambda each: abs(each.line - step.line)).line - 1

    def change(text: str) -> str:
        lines = text.split("\n")
        lines[index] = re.sub(r"\[ ?[xX~-]? ?\]", f"[{sign}]", lines[index], count=1)
        return "\n".join(lines)

    documents.edit(project.path(FILE), change)
