"""A run's log of what happened, which is only ever added to."""

from __future__ import annotations

import json

from agent_kit import store
from agent_kit.files import read_text
from agent_kit.project import Project
from agent_kit.secrets.display import mask_secrets
from agent_kit.workflow.state.run import Run
from agent_kit.workflow.state.times import now


class Entry:
    def __init__(self, time: float, text: str) -> None:
        self.time = time
        self.text = text


def add(project: Project, run: Run, text: str) -> None:
    with open(_path(project, run), "a", encoding="ascii") as file:
        # The break comes first, in case the last line was torn.
        file.write("\n" + json.dumps([now(), mask_secrets(project, text)]))


def read(project: Project, run: Run) -> list[Entry]:
    entries = []
    for line in read_text(_path(project, run)).splitlines():
        try:
            time, text = json.loads(line)
            entries.append(Entry(float(time), str(text)))
        except (ValueError, TypeError):
            continue
    return entries


def _path(project: Project, run: Run) -> str:
    return store.state_path(project.shared(), f"log-{run.id}.jsonl")
