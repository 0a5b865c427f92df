"""Take a command line apart, without expanding it, running it or looking at the disk."""

from __future__ import annotations

from agent_kit.shell import MAX_LENGTH, TooBig, Unreadable
from agent_kit.shell.syntax import Parser

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Literal

    from agent_kit.shell.nodes import Part

    Separator = Literal["&&", "||", "|", ";", "&", "\n", ""]

_SEPARATORS: dict[str, Separator] = {
    "&&": "&&",
    "||": "||",
    "|&": "|",
    "|": "|",
    ";": ";",
    "&": "&",
}


class Word:
    """One word of a command line.

    raw         as written, which is text[start:end]
    value       with quotes and escapes removed; variables and substitutions stay as written
    is_literal  it has no variable, substitution, arithmetic or any other use of `$`;
                it may still have a glob, braces or `~`
    """

    def __init__(self, raw: str, value: str, start: int, is_literal: bool) -> None:
        self.raw = raw
        self.value = value
        self.start = start
        self.end = start + len(raw)
        self.is_literal = is_literal


class Redirect:
    """`2>&1` has the operator `2>&` and the target `1`. A heredoc's target is its marker."""

    def __init__(self, operator: str, target: Word, start: int) -> None:
        self.operator = operator
        self.target = target
        self.start = start
        self.end = target.end


class SimpleCommand:
    """A program and its arguments. A leading `NAME=value`, `time` or `!` is one of the words."""

    def __init__(self, start: int) -> None:
        self.words: list[Word] = []
        self.redirects: list[Redirect] = []
        self.separator: Separator = ""  # what follows the command
        self.start = start
        self.end = start

    @property
    def argv(self) -> list[str]:
        return [word.value for word in self.words]


def split_commands(text: str) -> list[SimpleCommand] | None:
    """Return the commands of a list or pipeline. Comments are left out.

    Return None if the text is not valid shell, is too big, or has compound syntax such as
    `if`, `for`, a subshell or a function.
    """
    if len(text) > MAX_LENGTH:
        return None
    try:
        return _Splitter(text).simple_commands()
    except (Unreadable, TooBig):
        return None


def all_words(text: str) -> list[Word]:
    """Return every word and redirect target in order, as far as the text can be read.

    That includes the words inside compound commands and substitutions, but no keywords.
    """
    splitter = _Splitter(text[:MAX_LENGTH])
    splitter.read_to_end()
    return sorted(splitter.seen_words, key=lambda word: word.start)


class _Splitter(Parser):
    """A parser that also notes each word as it was written."""

    def __init__(self, text: str) -> None:
        super().__init__(text, 0, lambda: None)
        self.seen_words: list[Word] = []
        self.expansion_count = 0

    def read_to_end(self) -> None:
        try:
            for _ in self.parse_lines():
                pass
        except (Unreadable, TooBig):
            return

    def simple_commands(self) -> list[SimpleCommand]:
        commands = []
        while self.skip_blanks(across_lines=True):
            command = self._simple_command()
            command.separator = self._separator()
            commands.append(command)
        if commands and commands[-1].separator in ("&&", "||", "|"):
            raise Unreadable
        return commands

    def _simple_command(self) -> SimpleCommand:
        if self.is_at_closer() or self.parse_compound():
            raise Unreadable
        command = SimpleCommand(self.position)
        while self.skip_blanks():
            start = self.position
            if redirection := self.read_redirection():
                operator = redirection.operator
                target = self.seen_words[-1]
                if operator.endswith(("<<", "<<-")) and not operator.endswith("<<<"):
                    # Unless the marker is quoted, the heredoc's text is expanded.
                    target.is_literal = any(part.quoted for part in redirection.target)
                command.redirects.append(Redirect(operator, target, start))
            elif self.read_word():
                command.words.append(self.seen_words[-1])
            else:
                break
            command.end = self.seen_words[-1].end
        if not command.words and not command.redirects:
            raise Unreadable
        return command

    def _separator(self) -> Separator:
        if operator := self.take(*_SEPARATORS):
            return _SEPARATORS[operator]
        if self.take_newline():
            return "\n"
        if self.skip_blanks():
            raise Unreadable
        return ""

    def read_word(self) -> list[Part]:
        self.skip_blanks()
        start = self.position
        expansions_before = self.expansion_count
        parts = super().read_word()
        if not parts:
            return parts
        raw = self.text[start : self.position]
        if any(part.kind in ("array", "process") for part in parts):
            word = Word(raw, raw, start, is_literal=False)
        else:
            value = "".join(part.text for part in parts)
            word = Word(raw, value, start, is_literal=self.expansion_count == expansions_before)
        self.seen_words.append(word)
        return parts

    def read_special(self, quoted: bool) -> list[Part]:
        start = self.position
        parts = super().read_special(quoted)
        if self.text[start] not in "$`":
            return parts
        # Even a `$` that the parser takes for text counts: shells differ on $'a', $"a" and $[1].
        self.expansion_count += 1
        if self.text[start] == "`":
            self._note_words_between(start + 1, self.position - 1)
        if parts[0].kind != "text":
            parts[0].text = self.text[start : self.position]
        return parts

    def _note_words_between(self, start: int, end: int) -> None:
        inner = _Splitter(self.text[start:end])
        inner.read_to_end()
        for word in inner.seen_words:
            self.seen_words.append(Word(word.raw, word.value, start + word.start, word.is_literal))
