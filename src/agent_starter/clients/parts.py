"""The parts of the rendered kit that each client's own files are made from."""

import json
import re
from collections.abc import Mapping
from typing import NamedTuple

from agent_starter import json_text, layout, settings, text


class Prompt(NamedTuple):
    """A skill or an agent."""

    name: str
    description: str
    body: str


def handlers(kit: Mapping[str, bytes], events: dict[str, str]) -> dict[str, json_text.Object]:
    """Return for each of a client's events the template's handler of the event that it names."""
    wired = settings.our_hooks(settings.of_template(kit))
    return {
        event: settings.first_handler(wired[source][0])
        for event, source in events.items()
        if source in wired
    }


def commands(kit: Mapping[str, bytes]) -> list[Prompt]:
    """Return the skills that only a person may type."""
    return [
        _read(path.split("/")[-2], data)
        for path, data in kit.items()
        if path.startswith(layout.SKILLS) and is_typed_only(path, data)
    ]


def is_typed_only(path: str, data: bytes) -> bool:
    return path.endswith("/SKILL.md") and b"\ndisable-model-invocation: true" in data


def reviewer(kit: Mapping[str, bytes]) -> Prompt | None:
    data = kit.get(".claude/agents/reviewer.md")
    return _read("reviewer", data) if data else None


def _read(name: str, data: bytes) -> Prompt:
    front_matter, _, body = text.decode(text.plain(data)).partition("\n---\n")
    line = re.search(r"(?m)^description: *(.*)", front_matter)
    return Prompt(name, line[1] if line else name, body.strip())


def as_toml(fields: dict[str, str]) -> bytes:
    # A JSON string is also a TOML string.
    lines = [f"{key} = {json.dumps(value, ensure_ascii=False)}\n" for key, value in fields.items()]
    return text.encode("".join(lines))
