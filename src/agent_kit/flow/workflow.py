"""Read a workflow file: a heading for each phase, its settings as a list, then its prompt."""

from __future__ import annotations

import os

from agent_kit import documents
from agent_kit.errors import KitError
from agent_kit.flow.gates import GATES
from agent_kit.project import Project

FOLDER = ".claude/kit/workflows"
MODES = ("new", "existing", "team", "ship")
MAX_PROMPT = 1500  # with what the engine adds, the agent gets at most 2,000 characters

# Each kind of note, and the words that it takes.
NOTES = {
    "tried": ("IDEA",),
    "criterion": ("TEXT", "TEST"),
    "preview": ("FILE",),
    "benchmark": ("COMMAND",),
    "fault": ("FILE", "OLD", "NEW"),
}
# Each setting, and the words that it may hold; None for free text.
_SETTINGS = {
    "id": None,
    "like": None,
    "share": None,
    "taken from": None,
    "stop": None,
    "approves": None,
    "commit": None,
    "lens": None,
    "notes": tuple(NOTES),
    "gates": tuple(GATES),
    "when": (*MODES, "locked", "ui"),
    "then": ("lock-tests", "unlock-changed", "finish-step"),
    "rules": ("repeats", "starts-on-time", "no-stop-on-a-short-day"),
}


class Phase:
    def __init__(self, title: str, settings: dict[str, str], prompt: str) -> None:
        self.title, self.settings, self.prompt = title, settings, prompt
        self.id = settings.get("id") or "-".join(title.lower().split())
        self.share = int(settings.get("share", "0").rstrip("% "))
        self.stop = settings.get("stop", "")  # what the person decides
        self.notes = _listed(settings.get("notes", ""))
        self.gates, self.approves, self.when, self.then, self.rules = (
            _listed(settings.get(name, ""))
            for name in ("gates", "approves", "when", "then", "rules")
        )


class Workflow:
    def __init__(self, project: Project, name: str, depth: int = 0) -> None:
        self.name, self.file = name, f"{FOLDER}/{name}.md"
        lines = documents.numbered(project.kit_file(self.file))
        self.title = next((line[2:] for _, line in lines if line.startswith("# ")), name)
        starts = [index for index, (_, line) in enumerate(lines) if line.startswith("## ")]
        if not starts:
            cause = (
                "has no phase (a ## heading)" if lines else "is missing; run agent-starter update"
            )
            raise KitError(f"{self.file} {cause}.")
        parts = (lines[start:end] for start, end in zip(starts, [*starts[1:], None]))
        self.phases = [self._phase(project, part, depth) for part in parts]

    def phase(self, id: str) -> Phase:
        for phase in self.phases:
            if phase.id == id:
                return phase
        raise KitError(f'{self.file} has no phase "{id}". Put it back, or type /step abandon.')

    def _phase(self, project: Project, lines: list[tuple[int, str]], depth: int) -> Phase:
        (start, title), *rest = lines
        settings = {}
        while rest and rest[0][1].startswith("- "):
            number, line = rest.pop(0)
            name, _, value = (part.strip() for part in line[2:].partition(":"))
            settings[name.lower()] = value
            if fault := _fault(name.lower(), value):
                raise KitError(f"{self.file} line {number}: {fault}.")
        prompt = "\n".join(line for _, line in rest)
        if like := settings.get("like"):
            name, _, id = like.partition("/")
            if depth > 3:
                raise KitError(f'{self.file} line {start}: "like" goes round in a circle.')
            model = Workflow(project, name, depth + 1).phase(id)
            settings, prompt = {**model.settings, **settings}, prompt or model.prompt
        if not 0 < len(prompt) <= MAX_PROMPT:
            raise KitError(
                f"{self.file} line {start}: a prompt has 1 to {MAX_PROMPT:,} characters."
            )
        return Phase(title[3:].strip(), settings, prompt)


def exists(project: Project, name: str) -> bool:
    return os.path.isfile(project.kit_file(f"{FOLDER}/{name}.md"))


def _listed(value: str) -> list[str]:
    return [word.strip(" `") for word in value.split(",") if word.strip()]


def _fault(name: str, value: str) -> str:
    if name not in _SETTINGS:
        return f'"{name}" is not a setting; they are {", ".join(_SETTINGS)}'
    if name == "share" and not value.rstrip("% ").isdecimal():
        return '"share" is a whole number of percent'
    known = _SETTINGS[name]
    wrong = [word for word in _listed(value) if known and word not in known]
    if known and wrong:
        return f'"{name}" cannot be "{wrong[0]}"; choose from {", ".join(known)}'
    return ""
