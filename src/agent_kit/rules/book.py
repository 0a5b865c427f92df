"""The rules in force: the chosen packs, with the team's own additions and overrides."""

from __future__ import annotations

import json
import os
import re
import sys

from agent_kit import builtin
from agent_kit.errors import KitError
from agent_kit.files import read_text
from agent_kit.project import Project

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator
    from typing import Any, Callable

PACKS = ".claude/kit/packs"
MAX_SECONDS = 2  # for one pattern on one text


class Rule:
    def __init__(self, given: dict[str, Any]) -> None:
        self.given = given
        self.id: str = given["id"]
        self.on: str = given["on"]
        self.action: str = given.get("action", "deny")
        self.waivable = self.on == "text" and not given.get("secret")

    def words(self, key: str) -> list[str]:
        found = self.given.get(key, [])
        return found.split() if isinstance(found, str) else list(found)

    def covers(self, path: str) -> bool:
        return (not self.words("files") or self.lists("files", path)) and not self.lists(
            "except", path
        )

    def lists(self, key: str, path: str) -> bool:
        """A glob with no slash is matched against the file's name, in any folder."""
        return any(_fits(glob, path) for glob in self.words(key))

    def hinted(self, text: str) -> bool:
        """Compiling a pattern takes longer than the rest of a hook, so plain words go first."""
        return any(hint in text for hint in self.words("hints") or [""])

    def find(self, text: str, key: str = "pattern") -> list[re.Match[str]]:
        if not (pattern := self.given.get(key)):
            return []
        if key == "placeholder":  # the whole value has to be one
            return self._timed(key, lambda: list(filter(None, [re.fullmatch(pattern, text)])))
        return self._timed(key, lambda: list(re.finditer(pattern, text, re.MULTILINE)))

    def _timed(self, key: str, search: Callable[[], list[re.Match[str]]]) -> list[re.Match[str]]:
        try:
            _alarm(MAX_SECONDS)
            return search()
        except (re.error, TimeoutError) as error:
            raise KitError(
                f'The {key} of rule "{self.id}" cannot be used ({error}). Fix it.'
            ) from None
        finally:
            _alarm(0)

    def matches(self, text: str) -> bool:
        found = "pattern" not in self.given or (self.hinted(text.lower()) and self.find(text))
        return bool(found) and not self.find(text, "unless")

    def matches_file(self, path: str) -> bool:
        return not os.path.isdir(path) and self.matches(read_text(path, 100_000))


class Hit:
    """A broken rule. It says where, and never what was there: that may be a secret."""

    def __init__(self, rule: Rule, place: str = "") -> None:
        self.rule, self.place = rule, place

    def __str__(self) -> str:
        rule = self.rule
        parts = [
            f"{self.place}:" if self.place else "",
            rule.given["reason"],
            rule.given.get("instead", ""),
        ]
        if rule.waivable and rule.action != "warn" and not rule.given.get("removed"):
            parts.append(f"If it has to stay, add a comment: kit-allow: {rule.id} - REASON")
        return " ".join([*filter(None, parts), f"(rule {rule.id})"])


def load(project: Project, choice: dict[str, Any]) -> list[Rule]:
    """`choice` has the policy's "packs", and perhaps its own "rules" and what is "approved"."""
    found = {rule["id"]: rule for name in choice["packs"] for rule in pack(project, name)}
    for own in choice.get("rules", ()):
        found[own["id"]] = {**found.get(own["id"], {}), **own}
    # An override of a rule whose pack is not chosen has nothing to apply to.
    rules = [Rule(given) for given in found.values() if "on" in given]
    approved = choice.get("approved", ())
    return [r for r in rules if r.action != "off" and r.given.get("operation") not in approved]


def pack(project: Project, name: str) -> list[dict[str, Any]]:
    text = builtin.read(project, f"packs/{name}.json")
    try:
        return list(json.loads(text)["rules"])
    except (ValueError, KeyError, TypeError) as error:
        cause = (
            f"cannot be read ({error})"
            if text
            else f"does not exist; the packs are {', '.join(names(project))}"
        )
        raise KitError(f"{PACKS}/{name}.json {cause}.") from None


def names(project: Project) -> list[str]:
    return builtin.names_in(project, "packs", ".json")


def each(rules: list[Rule], *kinds: str) -> Iterator[Rule]:
    return (rule for rule in rules if rule.on in kinds)


def _fits(pattern: str, path: str) -> bool:
    if "/" in pattern:
        from agent_kit.guard.paths import covers

        return covers(pattern, path)
    name = path.rpartition("/")[2]
    start, star, end = pattern.partition("*")
    if "?" in pattern or "[" in pattern or "*" in end:
        from fnmatch import fnmatchcase

        return fnmatchcase(name, pattern)
    # The usual globs need no compiling.
    return name.startswith(start) and name[len(start) :].endswith(end) if star else name == pattern


def _alarm(seconds: int) -> None:
    """Interrupt a pattern that would run for ever. Windows has no such timer."""
    import signal

    def expire(*_: object) -> None:
        raise TimeoutError(f"it ran for over {MAX_SECONDS} s")

    if sys.platform != "win32":
        signal.signal(signal.SIGALRM, expire)
        signal.alarm(seconds)
