"""Read a workflow file: a heading for each phase, its settings as a list, then its prompt."""

from __future__ import annotations

import os

from agent_kit import documents
from agent_kit.errors import KitError
from agent_kit.project import Project

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Collection

FOLDER = ".claude/kit/workflows"
MODES = ("new", "existing", "team", "ship")
MAX_PROMPT = 1500  # with what the engine adds, the agent gets at most 2,000 characters
MAX_LIKE_DEPTH = 3
# Each kind of note, and the words that it takes.
NOTE_KINDS = {
    "tried": ("IDEA",),
    "criterion": ("TEXT", "TEST"),
    "preview": ("FILE",),
    "benchmark": ("COMMAND",),
    "fault": ("FILE", "OLD", "NEW"),
}
SETTINGS = (
    "id",
    "like",
    "share",
    "taken from",
    "stop",
    "approves",
    "commit",
    "say",
    "lens",
    "notes",
    "gates",
    "when",
    "then",
    "rules",
)
# The words that a setting may hold, unless it is free text. The gates are given by the caller.
_CHOICES: dict[str, Collection[str]] = {
    "notes": NOTE_KINDS,
    "when": (*MODES, "locked", "ui"),
    "then": ("prepare-repository", "lock-tests", "unlock-changed", "finish-step"),
    "rules": ("repeats", "starts-on-time", "no-stop-on-a-short-day"),
}


class Phase:
    def __init__(self, title: str, settings: dict[str, str], prompt: str) -> None:
        self.title = title
        self.settings = settings  # as written, for another phase that is `like` this one
        self.prompt = prompt
        self.id = settings.get("id") or "-".join(title.lower().split())
        self.share = int(settings.get("share", "0").rstrip("% "))  # percent of a day
        self.share_taken_from = settings.get("taken from", "")
        self.stop = settings.get("stop", "")  # what the person decides
        self.commit = settings.get("commit", "")  # the commit that closes it
        self.say = settings.get("say", "")  # to the room, at its stop
        self.lens = settings.get("lens", "")
        self.note_kinds = _split(settings.get("notes", ""))
        self.gates = _split(settings.get("gates", ""))
        self.approves = _split(settings.get("approves", ""))
        self.when = _split(settings.get("when", ""))
        self.actions = _split(settings.get("then", ""))
        rules = _split(settings.get("rules", ""))
        self.repeats = "repeats" in rules  # once for each step
        self.starts_on_time = "starts-on-time" in rules
        self.skips_stop_on_short_day = "no-stop-on-a-short-day" in rules
        self.builds_a_step = "finish-step" in self.actions


class Workflow:
    def __init__(self, file: str, title: str, phases: list[Phase]) -> None:
        self.file = file
        self.title = title
        self.phases = phases

    def phase(self, phase_id: str) -> Phase:
        for phase in self.phases:
            if phase.id == phase_id:
                return phase
        raise KitError(
            f'{self.file} has no phase "{phase_id}". Put it back, or type /step abandon.'
        )


def exists(project: Project, name: str) -> bool:
    return os.path.isfile(project.kit_file(f"{FOLDER}/{name}.md"))


def load(project: Project, name: str, gate_names: Collection[str], depth: int = 0) -> Workflow:
    """Read a workflow. A fault in it is a KitError that names the line."""
    file = f"{FOLDER}/{name}.md"
    lines = documents.numbered_lines(project.kit_file(file))
    if not lines:
        raise KitError(f"{file} is missing; run agent-starter update.")
    sections = _sections(lines)
    if not sections:
        raise KitError(f"{file} has no phase (a ## heading).")
    phases = []
    for (number, heading), *body in sections:
        settings, prompt = _read_body(file, body, gate_names)
        if like := settings.get("like"):
            if depth > MAX_LIKE_DEPTH:
                raise KitError(f'{file} line {number}: "like" goes round in a circle.')
            model_name, _, model_id = like.partition("/")
            model = load(project, model_name, gate_names, depth + 1).phase(model_id)
            settings = {**model.settings, **settings}
            prompt = prompt or model.prompt
        if not 0 < len(prompt) <= MAX_PROMPT:
            raise KitError(f"{file} line {number}: a prompt has 1 to {MAX_PROMPT:,} characters.")
        phases.append(Phase(heading.removeprefix("## ").strip(), settings, prompt))
    return Workflow(file, _title(lines) or name, phases)


def _title(lines: list[tuple[int, str]]) -> str:
    for _, line in lines:
        if line.startswith("# "):
            return line.removeprefix("# ")
    return ""


def _sections(lines: list[tuple[int, str]]) -> list[list[tuple[int, str]]]:
    """Group the lines by phase. Each group starts with its heading."""
    sections: list[list[tuple[int, str]]] = []
    for number, line in lines:
        if line.startswith("## "):
            sections.append([])
        if sections:
            sections[-1].append((number, line))
    return sections


def _read_body(
    file: str, body: list[tuple[int, str]], gate_names: Collection[str]
) -> tuple[dict[str, str], str]:
    """Return a phase's settings, and the prompt that follows them."""
    settings = {}
    prompt_lines: list[str] = []
    for number, line in body:
        if prompt_lines or not line.startswith("- "):
            prompt_lines.append(line)
            continue
        name, _, value = line.removeprefix("- ").partition(":")
        name = name.strip().lower()
        settings[name] = value.strip()
        if fault := _setting_fault(name, settings[name], gate_names):
            raise KitError(f"{file} line {number}: {fault}.")
    return settings, "\n".join(prompt_lines)


def _setting_fault(name: str, value: str, gate_names: Collection[str]) -> str:
    if name not in SETTINGS:
        return f'"{name}" is not a setting; they are {", ".join(SETTINGS)}'
    if name == "share" and not value.rstrip("% ").isdecimal():
        return '"share" is a whole number of percent'
    choices = {**_CHOICES, "gates": gate_names}.get(name)
    for word in _split(value):
        if choices and word not in choices:
            return f'"{name}" cannot be "{word}"; choose from {", ".join(choices)}'
    return ""


def _split(value: str) -> list[str]:
    return [word.strip(" `") for word in value.split(",") if word.strip()]
