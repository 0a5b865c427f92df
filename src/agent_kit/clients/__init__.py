"""What the kit knows of a client: an Event comes in, and a Decision goes out.

Each client has a module that implements `protocol.Client`, and a line in `registry`. Nothing
outside this package imports a client's module.
"""

from __future__ import annotations

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Callable, Literal

    Verdict = Literal["", "allow", "ask", "deny"]  # empty lets the event go on as usual
    Reading = Literal["something", "nothing", "unknown"]  # what a subagent was seen to read
    EventKind = Literal[
        "session_start",
        "session_end",
        "prompt",
        "typed_command",
        "before_tool",
        "after_tool",
        "after_batch",
        "stop",
        "subagent_start",
        "subagent_stop",
        "settings_change",
        "unknown_client",
    ]


class Edit:
    """A replacement of some text in a file."""

    def __init__(self, old: str, new: str, everywhere: bool = False) -> None:
        self.old = old
        self.new = new
        self.everywhere = everywhere
        self.above = ""  # the unchanged lines around it, where a patch gives them
        self.below = ""

    def applied_to(self, text: str) -> str:
        in_context = self.above + self.old + self.below
        if (self.above or self.below) and in_context in text:
            return text.replace(in_context, self.above + self.new + self.below, 1)
        if not self.old or self.old not in text:
            return f"{text}\n{self.new}"
        if self.everywhere:
            return text.replace(self.old, self.new)
        return text.replace(self.old, self.new, 1)


class Search:
    """A search of a file or a folder, by ripgrep's rules."""

    def __init__(self, pattern: str, path: str) -> None:
        self.pattern = pattern
        self.path = path
        self.globs: list[str] = []
        self.file_type = ""
        self.ignores_case = False
        self.lines_before = 0
        self.lines_after = 0


class Call:
    """One use of a tool: a shell command, an edit of some files, a read or a question."""

    def __init__(self, id: str, command: str = "", paths: tuple[str, ...] = ()) -> None:
        self.id = id
        self.command = command
        self.paths = paths  # the files that an edit writes
        self.powershell = False  # the language of the command, which is otherwise sh
        self.tool = ""  # the name of a tool that may write anywhere, such as an MCP server's
        self.is_kits = False  # the kit runs it for the agent: a formatter, or the tests
        self.background = False
        self.detached = False  # in the background, and without the client's knowledge
        self.leaves_sandbox = False  # the agent asks to run it outside the client's sandbox
        self.failed = False  # known only once it is over
        self.reads: tuple[str, ...] = ()  # files whose content the agent would see
        self.tool_input = ""  # of an MCP tool, as JSON: what its keys mean is not known
        self.search: Search | None = None  # one that prints the lines that match
        self.output: object = None  # once it is over, where the client lets it be replaced
        self.questions = 0  # how many it puts to the person
        self.content: str | None = None  # a file's whole new text, or else see `edits`
        self.edits: list[Edit] = []

    def may_call_kit(self) -> bool:
        """Tell whether the command names kit.py, or the installer that forwards to it."""
        return any(name in self.command for name in ("kit.py", "agent-starter", "agent_starter"))

    def applied_to(self, text: str) -> str:
        """Return a file's text as it would be after this call."""
        if self.content is not None:
            return self.content
        for edit in self.edits:
            text = edit.applied_to(text)
        return text


class ContextSize:
    """How large a conversation is, in tokens."""

    def __init__(self, used: int | None = None, window: int = 0) -> None:
        self.used = used  # None if it is not known
        self.window = window  # the model's limit; 0 where the client does not say


class Event:
    def __init__(self, kind: EventKind, cwd: str, session: str) -> None:
        self.kind: EventKind = kind
        self.cwd = cwd
        self.session = session
        self.client = ""  # its key in `registry.CLIENTS`; empty for the default one
        self.calls: list[Call] = []
        self.agent = ""  # a subagent's id; empty in the main conversation
        self.name = ""  # a typed command, how a session began, a subagent's type, a changed file
        self.text = ""  # a prompt, a typed command's arguments, or the agent's last message
        self.skill_file = ""  # what a typed command expands, unless it can only be the kit's
        self.prompt_id = ""  # of what the person last typed
        self.delivery = ""  # the same for each handler that is given this event, if it is known
        self.reports_edits = True  # whether an event follows each edit
        self.context_size: Callable[[], ContextSize] = ContextSize  # reads the transcript
        self.reading: Reading = "unknown"  # when a reviewer stops
        self.is_sample = False  # the kit is testing its own wiring
        self.proves_person = True  # whether only a person can have typed a command
        self.instruction_files: tuple[str, ...] | None = None  # if they may lack the agreement
        self.reaches_agent = True  # whether the reply to this event can tell the agent anything
        self.can_ask = True  # whether the client would put a question to the person
        self.can_end_turn = True  # whether a reply after a batch can end the turn
        self.has_background_work = False  # at a stop: a subagent or command is still running
        self.was_sent_back = False  # at a stop: the agent has been sent back once already
        self.unseen_turn = ""  # at a stop whose messages the client will not show: the turn's id

    def is_notification(self) -> bool:
        """Tell whether a prompt is the client's news of a background task, and not a new turn."""
        return self.text.startswith("<task-notification>")

    def copy_as(self, kind: EventKind) -> Event:
        copy = Event(kind, self.cwd, self.session)
        vars(copy).update(vars(self), kind=kind)
        return copy


class Decision:
    def __init__(self) -> None:
        self.verdict: Verdict = ""
        self.reason = ""
        self.stop_reason = ""  # if there is one, the turn ends and the model is not called again
        self.to_agent: list[str] = []
        self.to_person: list[str] = []
        self.all_is_well = ""  # the message to the person that has no news, if there is one
        self.output: object = None  # what the agent gets in place of a call's own output

    def set_verdict(self, verdict: Verdict, reason: str) -> None:
        """Decide the event. A denial stands. Later reasons are added to it, as to a question."""
        if self.verdict == "deny" or self.verdict == verdict == "ask":
            self.reason += f"\n{reason}"
        else:
            self.verdict = verdict
            self.reason = reason

    def tell_both(self, text: str) -> None:
        self.to_agent.append(text)
        self.to_person.append(text)


class WiredHook:
    """A handler in a settings file that calls the kit."""

    def __init__(self, command: str, is_guard: bool, as_written: str) -> None:
        self.command = command
        self.is_guard = is_guard  # whether it runs before a tool call
        self.as_written = as_written  # with its event and matcher, to compare two versions
        self.is_stop = False  # whether it runs when the agent stops
        self.seconds = 0.0  # how long the client waits for it; 0 if the file does not say


class HookSettings:
    """What a settings file says about the kit's hooks."""

    def __init__(self, disables_all: bool, hooks: list[WiredHook]) -> None:
        self.disables_all = disables_all
        self.hooks = hooks

    def guard_commands(self) -> list[str]:
        return [hook.command for hook in self.hooks if hook.is_guard]

    def is_same_as(self, other: HookSettings) -> bool:
        ours = [hook.as_written for hook in self.hooks]
        others = [hook.as_written for hook in other.hooks]
        return self.disables_all == other.disables_all and ours == others


class CommandRule:
    """One of the person's rules in the client, which denies some commands or asks before them."""

    def __init__(
        self, verdict: Literal["deny", "ask"], pattern: str, as_written: str, source: str
    ) -> None:
        self.verdict = verdict
        self.pattern = pattern  # `*` is any text, and a closing ` *` may also be none
        self.as_written = as_written
        self.source = source  # the file that holds it
        self.ignores_case = False


class SafetySettings:
    """What the person has told the client about running commands."""

    def __init__(self) -> None:
        self.rules: list[CommandRule] = []
        self.sandbox_source = ""  # the file that turns the sandbox on; empty if it is off
