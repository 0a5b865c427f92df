"""File an earlier day's documents away, so that a new day starts afresh."""

from __future__ import annotations

import os

from agent_kit import documents
from agent_kit.files import read_text, write_project_file
from agent_kit.project import Project
from agent_kit.secrets.display import mask_secrets
from agent_kit.workflow import notes, status
from agent_kit.workflow.position import Position

FOLDER = "docs/build-days"
DOCUMENTS = ("PROMPT.md", "PLAN.md", "DEMO.md")


def fingerprints(project: Project) -> dict[str, str]:
    return {name: notes.fingerprint(read_text(project.path(name))) for name in DOCUMENTS}


def file_away(project: Project, earlier_day: Position) -> str:
    """Copy the documents to a folder, and return it. Ours are then reset, unless edited since."""
    import shutil

    date = earlier_day.run.id[: len("2000-01-01")]
    folder = f"{FOLDER}/{date}"
    while os.path.lexists(project.path(folder)):
        folder += "-again"
    os.makedirs(project.path(folder))
    handover = "# Handover\n\n" + "".join(f"- {line}\n" for line in status.handover(earlier_day))
    documents.edit(project.path(f"{folder}/HANDOVER.md"), lambda _: mask_secrets(project, handover))
    for name, fingerprint in fingerprints(project).items():
        if not os.path.isfile(project.path(name)):
            continue
        shutil.copy(project.path(name), project.path(folder))
        entry = documents.installed(project, name)
        is_ours = "base" in entry and entry.get("state") != "theirs"
        if is_ours and fingerprint == earlier_day.run.documents_at_end.get(name):
            write_project_file(project.path(name), entry["base"].encode())
    return folder
