"""One rule, how it matches, and what is said when it is broken."""

from __future__ import annotations

import os
import re
import sys

from agent_kit.errors import KitError
from agent_kit.files import read_text

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Literal, TypedDict, Union

    Subject = Literal["command", "message", "read", "write", "delete", "text", "change", "question"]
    Action = Literal["deny", "ask", "warn", "off"]
    PatternField = Literal["pattern", "unless", "placeholder"]
    Effect = Literal["wipes-data", "drops-commits", "overwrites-trunk"]
    ListField = Literal[
        "programs", "commands", "branches", "files", "except", "hints", "places", "needs"
    ]
    Words = Union[str, list[str]]  # one text holds them apart with spaces

    # As written in a pack or in guard.json, where an override gives only what differs.
    RuleFields = TypedDict(
        "RuleFields",
        {
            "id": str,
            "on": Subject,
            "action": Action,
            "reason": str,
            "instead": str,
            "operation": str,
            "pattern": str,
            "unless": str,
            "placeholder": str,
            "effect": Effect,
            "programs": Words,
            "commands": Words,
            "branches": Words,
            "files": Words,
            "except": Words,
            "hints": Words,
            "places": Words,
            "needs": Words,
            "secret": bool,
            "removed": bool,
            "added": bool,
            "same_keys": bool,
            "existing_tests": bool,
            "except_conditional": bool,
            "examples": dict[str, object],
        },
        total=False,
    )

    class RuleSettings(TypedDict):
        """The part of guard.json that is about rules."""

        packs: list[str]
        rules: list[RuleFields]  # the team's own, and overrides of a pack's by id
        approved: list[str]  # operations that need no asking


MAX_SECONDS = 2  # for one pattern on one text


class Rule:
    def __init__(self, fields: RuleFields) -> None:
        self.fields = fields
        self.id = fields["id"]
        self.on: Subject = fields["on"]
        self.action: Action = fields.get("action", "deny")
        self.is_waivable = self.on == "text" and not fields.get("secret")

    def words(self, field: ListField) -> list[str]:
        """Return the items of a list field. Empty if the rule lacks it."""
        value = self.fields.get(field, [])
        if isinstance(value, str):
            return value.split()
        return list(value)

    def names_program(self, program: str) -> bool:
        programs = self.fields.get("programs", [])
        return program in programs and program in self.words("programs")  # the first is quicker

    def phrases_for(self, program: str, arguments: list[str]) -> list[str]:
        """Return the phrases in `commands` that may fit a call; most calls have none to try."""
        phrases = []
        for phrase in self.words("commands"):
            if program not in phrase:
                continue
            programs, _, terms = phrase.partition(" ")
            if program in programs.split("|") and _may_start(terms.partition(" ")[0], arguments):
                phrases.append(phrase)
        return phrases

    def covers(self, path: str) -> bool:
        """Tell whether the rule applies to a path."""
        if self.words("files") and not self.lists_path("files", path):
            return False
        return not self.lists_path("except", path)

    def lists_path(self, field: ListField, path: str) -> bool:
        return any(_glob_matches(glob, path) for glob in self.words(field))

    def has_hint(self, lowercase_text: str) -> bool:
        """Look for the rule's plain words: compiling a pattern takes longer than a whole hook."""
        hints = self.words("hints")
        return not hints or any(hint in lowercase_text for hint in hints)

    def find(self, text: str, field: PatternField = "pattern") -> list[re.Match[str]]:
        """Return each match of one of the rule's patterns. Raise KitError if it cannot be used."""
        pattern = self.fields.get(field)
        if not pattern:
            return []
        try:
            _set_alarm(MAX_SECONDS)
            if field != "placeholder":
                return list(re.finditer(pattern, text, re.MULTILINE))
            if match := re.fullmatch(pattern, text):  # the whole value has to be a placeholder
                return [match]
            return []
        except (re.error, TimeoutError) as error:
            message = f'The {field} of rule "{self.id}" cannot be used ({error}). Fix it.'
            raise KitError(message) from None
        finally:
            _set_alarm(0)

    def matches(self, text: str) -> bool:
        """Tell whether a text has the rule's pattern, if there is one, and not its exception."""
        if "pattern" in self.fields and not (self.has_hint(text.lower()) and self.find(text)):
            return False
        return not self.find(text, "unless")

    def matches_file(self, path: str) -> bool:
        return not os.path.isdir(path) and self.matches(read_text(path, 100_000))


class Hit:
    """A broken rule. It says where, and never what was there: that may be a secret."""

    def __init__(self, rule: Rule, place: str = "") -> None:
        self.rule = rule
        self.place = place

    def __str__(self) -> str:
        rule = self.rule
        parts = []
        if self.place:
            parts.append(f"{self.place}:")
        parts.append(rule.fields["reason"])
        parts.append(rule.fields.get("instead", ""))
        if rule.is_waivable and rule.action != "warn" and not rule.fields.get("removed"):
            parts.append(f"If it has to stay, add a comment: kit-allow: {rule.id} - REASON")
        parts.append(f"(rule {rule.id})")
        return " ".join(part for part in parts if part)


def rules_on(rules: list[Rule], *subjects: Subject) -> list[Rule]:
    """Return the rules that are about any of these subjects."""
    return [rule for rule in rules if rule.on in subjects]


def _may_start(term: str, arguments: list[str]) -> bool:
    """Tell whether a phrase's first term may be among the arguments."""
    if not term[:1].isalpha() or "*" in term:
        return True
    return not set(term.lower().split("|")).isdisjoint(word.lower() for word in arguments)


def _glob_matches(glob: str, path: str) -> bool:
    """Match a path. A glob with no slash is matched against the file's name, in any folder."""
    if "/" in glob:
        from agent_kit.guard.paths import covers

        return covers(glob, path)
    name = path.rpartition("/")[2]
    start, star, end = glob.partition("*")
    if "?" in glob or "[" in glob or "*" in end:
        from fnmatch import fnmatchcase

        return fnmatchcase(name, glob)
    # The usual globs need no compiling.
    if star:
        return name.startswith(start) and name[len(start) :].endswith(end)
    return name == glob


def _set_alarm(seconds: int) -> None:
    """Interrupt a pattern that would run for ever. Windows has no such timer."""
    import signal

    if sys.platform != "win32":
        signal.signal(signal.SIGALRM, _time_out)
        signal.alarm(seconds)


def _time_out(*_: object) -> None:
    raise TimeoutError(f"it ran for over {MAX_SECONDS} s")
