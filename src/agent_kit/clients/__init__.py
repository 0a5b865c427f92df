"""What the kit knows of a client: an Event comes in and a Decision goes out."""

from __future__ import annotations

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Callable


class Call:
    """One use of a tool: a shell command, or an edit of some files."""

    def __init__(self, id: str, command: str = "", paths: tuple[str, ...] = ()) -> None:
        self.id, self.command, self.paths = id, command, paths
        self.powershell = False  # the language of the command, which is otherwise sh
        self.background = False
        self.failed = False  # known only once it is over
        self.reads: tuple[str, ...] = ()  # files whose content the agent would see
        self.questions = 0  # how many it puts to the person
        self.content: str | None = None  # a file's whole new text
        # Or its edits: old text, new text, and whether everywhere.
        self.edits: list[tuple[str, str, bool]] = []

    def applied_to(self, text: str) -> str:
        if self.content is not None:
            return self.content
        for old, new, everywhere in self.edits:
            if old and old in text:
                text = text.replace(old, new, -1 if everywhere else 1)
            else:
                text += f"\n{new}"
        return text


class Event:
    def __init__(self, kind: str, cwd: str, session: str) -> None:
        self.kind, self.cwd, self.session = kind, cwd, session
        self.calls: list[Call] = []
        self.agent = ""  # a subagent's id; empty in the main conversation
        self.name = ""  # a typed command, how a session began, a subagent's type, a changed file
        self.text = ""  # a typed command's arguments, or a subagent's last message
        self.prompt = ""  # the id of what the person last typed
        self.transcript = ""
        # The tokens in the conversation, and the model's limit where the client says.
        self.size: Callable[[], tuple[int | None, int]] = lambda: (None, 0)
        self.proves_person = True  # whether only a person can have typed a command
        self.reads_claude_md = True
        self.can_ask = True  # whether the client would put a question to the person
        self.busy = False  # at a stop: a subagent or command is still running
        self.repeated = False  # at a stop: the agent was already sent back once

    def like(self, **changed: object) -> Event:
        twin = Event("", "", "")
        vars(twin).update(vars(self), **changed)
        return twin


class Decision:
    def __init__(self) -> None:
        self.verdict = ""  # "deny", "ask", "allow", or empty to let the event go on
        self.reason = ""
        self.to_agent: list[str] = []
        self.to_person: list[str] = []

    def stop(self, verdict: str, reason: str) -> None:
        if self.verdict == "deny":
            self.reason += f"\n{reason}"
        else:
            self.verdict, self.reason = verdict, reason

    def tell_both(self, text: str) -> None:
        self.to_agent.append(text)
        self.to_person.append(text)
