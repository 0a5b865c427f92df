"""The kit's own reading and writing of PROMPT.md and the project facts, and filing a day away."""

from __future__ import annotations

import os
import re
import zlib

from agent_kit import documents
from agent_kit.files import read_text, write_project_file
from agent_kit.project import AGREEMENTS, Project

ARCHIVE = "docs/build-days"
_DAY_DOCUMENTS = ("PROMPT.md", "PLAN.md", "DEMO.md")


def fields(lines: list[str]) -> dict[str, str]:
    """Lines like "- **Name:** value", by their name in lower case."""
    found = (
        re.fullmatch(r"[\s*+_-]*([\w ]{2,30}?)(?: ?\(assumed\))?[*_]*:[*_]*\s*(.*)", line[:2000])
        for line in lines
    )
    return {match[1].lower(): match[2].strip() for match in found if match}


def facts(project: Project) -> tuple[str, dict[str, str]]:
    """The file that has the project facts, and the facts."""
    file = next(
        (name for name in AGREEMENTS if os.path.exists(project.kit_file(name))), "CLAUDE.md"
    )
    return file, fields(documents.section(documents.lines(project.kit_file(file)), "project facts"))


def fingerprint(command: str) -> str:
    """Commands are remembered without their text, which may hold a secret."""
    return str(zlib.crc32(" ".join(command.split()).encode(errors="replace")))


def request(project: Project) -> str:
    lines = documents.section(documents.lines(project.path("PROMPT.md")), "request")
    return "\n".join(line.lstrip("> ") for line in lines)


def quoted(text: str) -> str:
    """Typed text as a Markdown quotation, in which nothing can pass for a heading or a comment."""
    lines = text.encode(errors="replace").decode().replace("<!--", "<\\!--").splitlines()
    return "\n".join(f"> {line}".rstrip() for line in lines)


def record(project: Project, heading: str, typed: str) -> None:
    """Put the person's words into PROMPT.md, at the end of that heading's section."""

    def change(text: str) -> str:
        eol = "\r\n" if "\r\n" in text else "\n"
        block = eol + quoted(typed).replace("\n", eol) + eol
        found = re.search(rf"(?ims)^\ufeff?#+ *{heading}\b.*?(?=^\r?\n#|^#|\Z)", text)
        if not found:
            return f"{text}{eol}## {heading}{eol}{block}"
        return text[: found.end()] + block + text[found.end() :]

    documents.edit(project.path("PROMPT.md"), change)


def as_they_stand(project: Project) -> dict[str, str]:
    return {name: fingerprint(read_text(project.path(name))) for name in _DAY_DOCUMENTS}


def file_away(project: Project, day: str, left: dict[str, str], handover: list[str]) -> str:
    """Copy an earlier day's documents to a folder. Ours start afresh, unless edited since."""
    import shutil

    folder = f"{ARCHIVE}/{day}"
    while os.path.lexists(project.path(folder)):
        folder += "-again"
    os.makedirs(project.path(folder))
    text = "# Handover\n\n" + "".join(f"- {line}\n" for line in handover)
    documents.edit(project.path(f"{folder}/HANDOVER.md"), lambda _: text)
    for name, digest in as_they_stand(project).items():
        if os.path.isfile(project.path(name)):
            shutil.copy(project.path(name), project.path(folder))
            entry = documents.installed(project, name)
            if "base" in entry and entry.get("state") != "theirs" and digest == left.get(name):
                write_project_file(project.path(name), entry["base"].encode(), 0o666)
    return folder
