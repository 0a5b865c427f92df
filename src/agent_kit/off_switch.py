"""/kit: turn parts of the kit off for a session, turn them on, or say how it stands."""

from __future__ import annotations

import re

from agent_kit.config import Config
from agent_kit.errors import KitError
from agent_kit.journal import history
from agent_kit.project import POLICY, Project
from agent_kit.sessions import Session
from agent_kit.wording import listed

TYPE_CHECKING = False
if TYPE_CHECKING:
    from agent_kit.sessions import Deed, Part

_PARTS: tuple[Part, ...] = ("tests", "rules", "all")
_DEEDS: dict[Deed, str] = {
    "test runs": "test runs after edits",
    "returns": "times that the agent was sent back",
    "refusals": "calls refused",
    "questions": "calls put to you",
}


def carry_out(project: Project, session: Session, text: str) -> str:
    """Carry out `/kit text`, and return what the person is told."""
    verb, *words = re.findall(r"[^\s,]+", text.lower()) or [""]
    named = [part for part in _PARTS if part in words]
    if verb not in ("", "off", "on") or set(words) - {*named, "and"}:
        raise KitError("Type /kit off, /kit off rules, /kit off all, /kit on, or a bare /kit.")
    if verb == "off":
        session.set_off(_tidy([*session.off, *(named or ["tests"])]))
    elif verb == "on":
        session.set_off(_left_off(session, named or ["all"]))
    lines = _what_is_on(Config(project), session)
    if not verb:
        lines += _what_was_done(project, session)
    return "\n".join(lines)


def _tidy(parts: list[Part]) -> list[Part]:
    if "all" in parts:
        return ["all"]
    return [part for part in _PARTS if part in parts]


def _left_off(session: Session, turned_on: list[Part]) -> list[Part]:
    if "all" in turned_on:
        return []
    return [part for part in _PARTS[:2] if session.is_off(part) and part not in turned_on]


def _what_is_on(config: Config, session: Session) -> list[str]:
    tests = "on"
    if session.is_off("tests"):
        tests = "off"
    elif config.test_scope == "off":
        tests = f'no tests run by themselves, as "test_scope" is "off" in {POLICY}'
    always = ["the journal for undo", "locked tests", "the kit's own files"]
    if config.protected:
        always.append(f"protected paths ({listed(config.protected, 4)})")
    if "secrets" in config.rules["packs"]:
        always.append("secrets")
    lines = [
        f"Tests, lint and the receipt: {tests}",
        f"The team's rules: {_state(session, 'rules')}",
        f"Formatting, notes after /clear and the context budget: {_state(session, 'all')}",
        f"Always guarded: {', '.join(always)}",
    ]
    if session.off:
        lines.append("That lasts for this session, or until you type /kit on.")
    return lines


def _state(session: Session, part: Part) -> str:
    if session.is_off(part):
        return "off"
    return "on"


def _what_was_done(project: Project, session: Session) -> list[str]:
    counts = [f"  {words}: {session.deeds.get(deed, 0)}" for deed, words in _DEEDS.items()]
    turns = {entry["turn"] for entry in history.read(project) if entry["by"] == "agent"}
    command = project.command("undo --list")
    return [
        "In this session:",
        *counts,
        f"Turns with changes on record: {len(turns)}. To see them: {command}",
    ]
