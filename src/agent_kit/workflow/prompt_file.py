"""PROMPT.md, which keeps the person's request and their later changes as they typed them."""

from __future__ import annotations

import re

from agent_kit import documents
from agent_kit.project import Project
from agent_kit.workflow.position import Position

FILE = "PROMPT.md"


def request(project: Project) -> str:
    lines = documents.section(documents.lines(project.path(FILE)), "request")
    return "\n".join(line.lstrip("> ") for line in lines)


def capture_request(position: Position, typed: str) -> None:
    position.run.set_request(typed)
    append(position.project, "The request", typed)


def quote(text: str) -> str:
    """Return text as a Markdown quotation, in which nothing can pass for a heading or a comment."""
    lines = text.encode(errors="replace").decode().replace("<!--", "<\\!--").splitlines()
    return "\n".join(f"> {line}".rstrip() for line in lines)


def append(project: Project, heading: str, typed: str) -> None:
    """Put the person's words at the end of that heading's section."""

    def with_words(text: str) -> str:
        eol = "\r\n" if "\r\n" in text else "\n"
        block = eol + quote(typed).replace("\n", eol) + eol
        section = re.search(rf"(?ims)^\ufeff?#+ *{heading}\b.*?(?=^\r?\n#|^#|\Z)", text)
        if not section:
            return f"{text}{eol}## {heading}{eol}{block}"
        return text[: section.end()] + block + text[section.end() :]

    documents.edit(project.path(FILE), with_words)
