"""What .pre-commit-config.yaml says of a hook. It reads only as much YAML as such files use."""

from __future__ import annotations

import re

from agent_kit.files import read_text
from agent_kit.project import Project

CONFIG = ".pre-commit-config.yaml"
_ENTRY = re.compile(r"(?P<indent> *(?P<dash>- +)?)(?P<key>[\w-]+) *:(?: +(?P<value>.*))?")
_QUOTED = r"""'(?:[^']|'')*'|"(?:[^"\\]|\\.)*\""""

Settings = dict[str, str]  # each value as it is written, with the lines that continue it


class Hook:
    def __init__(self, settings: Settings, top: Settings) -> None:
        self._sections = (top, settings)
        self.id = _text(settings.get("id", ""))
        self.entry = _text(settings.get("entry", ""))
        self.arguments = _items(settings.get("args", ""))

    def covers(self, file: str) -> bool:
        try:
            for section in self._sections:
                if re.search(_text(section.get("exclude", "")) or "^$", file):
                    return False
                if not re.search(_text(section.get("files", "")), file):
                    return False
        except re.error:
            return False
        return True


def hooks(project: Project) -> list[Hook]:
    top: Settings = {}
    items: list[Settings] = []
    for settings, is_top in _mappings(read_text(project.path(CONFIG))):
        if is_top:
            top = settings
        elif "id" in settings:
            items.append(settings)
    return [Hook(settings, top) for settings in items]


def _mappings(text: str) -> list[tuple[Settings, bool]]:
    """Return the top mapping and each one that is an item of a list, with aliases replaced."""
    lines = [line.rstrip() for line in text.split("\n") if line.strip()]
    top: Settings = {}
    mappings = [(top, True)]
    by_indent = {0: top}
    anchors: dict[str, str] = {}
    position = 0
    while position < len(lines):
        entry = _ENTRY.fullmatch(lines[position])
        position += 1
        if not entry:
            continue
        indent = len(entry["indent"])
        if entry["dash"]:
            by_indent[indent] = {}
            mappings.append((by_indent[indent], False))
        if entry["key"] in ("repos", "hooks"):
            continue
        parts = [entry["value"] or ""]
        while position < len(lines) and _continues(lines[position], indent):
            parts.append(lines[position].strip())
            position += 1
        value = "\n".join(parts)
        if anchor := re.match(r"&(\S+) *", value):
            value = anchors[anchor[1]] = value[anchor.end() :]
        elif alias := re.match(r"\*(\S+)", value):
            value = anchors.get(alias[1], "")
        by_indent.get(indent, {})[entry["key"]] = value
    return mappings


def _continues(line: str, indent: int) -> bool:
    depth = len(line) - len(line.lstrip())
    return depth > indent or (depth == indent and line[depth:].startswith(("- ", "]", "#")))


def _text(value: str) -> str:
    first, _, rest = value.partition("\n")
    if first.startswith("|"):
        return rest
    if first.startswith(">"):
        return rest.replace("\n", " ")
    value = re.sub(r"(?m)^#.*", "", value).strip()
    if quoted := re.match(_QUOTED, value):
        inner = quoted[0][1:-1].replace("\n", " ")
        if value[0] == "'":
            return inner.replace("''", "'")
        return re.sub(r'\\([\\"])', r"\1", inner)
    return " ".join(re.sub(r"\s#.*", "", value).split())


def _items(value: str) -> list[str]:
    value = re.sub(r"(?m)(?:^|\s)#.*", "", value).strip()
    if value.startswith("["):
        items = re.findall(rf"\s*({_QUOTED}|[^,\]\s][^,\]]*)", value[1:])
    else:
        items = re.findall(r"(?m)^- +(.*)", value)
    return list(map(_text, items))
