"""A person's sitting at the client. It outlasts /clear, which gives the conversation a new id."""

from __future__ import annotations

from agent_kit.project import Project
from agent_kit.store import StateFile

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Literal, TypedDict

    Part = Literal["tests", "rules", "all"]  # what /kit turns off
    Deed = Literal["refusals", "questions", "test runs", "returns"]

    class Sessions(TypedDict, total=False):
        latest: str  # the conversation that was last heard from
        first_ids: dict[str, str]  # for one that /clear began, the id that its session began with
        off: dict[str, list[Part]]
        deeds: dict[str, dict[Deed, int]]


SESSIONS: StateFile[Sessions] = StateFile(
    "sessions",
    {"latest": str, "first_ids": {str: str}, "off": {str: [str]}, "deeds": {str: {str: int}}},
)
MAX_REMEMBERED = 100
# A loop gives each client an id in this variable, and the client's hooks put it in this file.
PASS_VARIABLE = "AGENT_STARTER_PASS"
LATEST_PASS: StateFile[dict[str, str]] = StateFile("loop-pass")


class Session:
    """Every worktree shares what is known of it, since it may move among them."""

    def __init__(self, project: Project, conversation: str) -> None:
        self._project = project.shared()
        self._conversation = conversation
        self._stored = SESSIONS.load(self._project)
        self.id = self._stored.get("first_ids", {}).get(conversation, conversation)
        self.off = self._stored.get("off", {}).get(self.id, [])
        self.deeds = self._stored.get("deeds", {}).get(self.id, {})

    @classmethod
    def latest(cls, project: Project) -> Session:
        return cls(project, SESSIONS.load(project.shared()).get("latest", ""))

    def note_heard(self, is_after_clear: bool) -> None:
        """The conversation that /clear replaces has just said that it ends, so it is the latest."""
        if self._stored.get("latest") == self._conversation:
            return
        with SESSIONS.locked(self._project) as stored:
            if is_after_clear and (earlier := stored.get("latest")):
                first_ids = stored.setdefault("first_ids", {})
                self.id = first_ids.get(earlier, earlier)
                self.off = stored.get("off", {}).get(self.id, [])
                first_ids[self._conversation] = self.id
                stored["first_ids"] = dict(list(first_ids.items())[-MAX_REMEMBERED:])
            stored["latest"] = self._conversation

    def is_off(self, part: Part) -> bool:
        return part in self.off or "all" in self.off

    def set_off(self, parts: list[Part]) -> None:
        self.off = parts
        with SESSIONS.locked(self._project) as stored:
            others = [item for item in stored.get("off", {}).items() if item[0] != self.id]
            stored["off"] = dict([*others[-MAX_REMEMBERED:], (self.id, parts)])

    def describe_off(self) -> str:
        """Return such as "tests and rules off". Empty if all is on."""
        if not self.off:
            return ""
        return f"{' and '.join(self.off)} off"

    def count(self, deed: Deed) -> None:
        with SESSIONS.locked(self._project) as stored:
            by_session = stored.get("deeds", {})
            deeds = by_session.pop(self.id, {})
            deeds[deed] = deeds.get(deed, 0) + 1
            stored["deeds"] = dict([*list(by_session.items())[-MAX_REMEMBERED:], (self.id, deeds)])
