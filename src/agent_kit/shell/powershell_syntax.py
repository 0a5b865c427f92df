"""Parse PowerShell. A block is a list of pipelines, and a pipeline is a list of commands."""

from __future__ import annotations

import re

from agent_kit.shell import MAX_DEPTH, TooBig, Unreadable

TYPE_CHECKING = False
if TYPE_CHECKING:
    from agent_kit.shell.state import State

    Word = list["Part"]
    Block = list[list["Command"]]

KEYWORDS = ("if", "foreach", "for", "while", "do", "switch", "try", "function")
_EXPANDS = r"`(?P<escape>.) | \$(?P<variable>\{[^}]{1,200}\}|\w+(?::\w+)?)"
_TOKEN = re.compile(
    r"""(?sx)
      (?P<comma> [ \t]*,\s* )
    | (?P<space> [^\S\n]+ | `\n | <\#.*?(?:\#>|\Z) | (?<![^\s;|({}])\#[^\n]* )
    | (?P<pipe> (?:\n[ \t]*)?\|(?!\|)\s* )
    | (?P<end> [;\n] | && | \|\| )
    | (?P<open> [$@]?\( | @?\{ )
    | (?P<close> [)}] )
    | (?P<merge> [1-6*]>&[12] )
    | (?P<redirect> [1-6*]?>>? )
    | @'[ \t]*(?=\n)(?P<here> .*? )(?:\n'@|\Z)
    | '(?P<single> [^']*(?:''[^']*)* )'
    | (?P<double> @"[ \t]*(?=\n) | " )
    | (?P<bare> [^\s;|&(){},'"`$]+ | & | \$(?![\w{]) )
    | """
    + _EXPANDS
)
_IN_STRING = re.compile(r"(?sx) (?P<open>\$\() |" + _EXPANDS + r'| (?P<text>[^`$"\n]+|.)')
_ASSIGNMENT = re.compile(r"(?:\[(?:string|array|int)(?:\[\])?\] ?)?\$([\w:]+ *\+?)=\s*")
_NEXT_CLAUSE = re.compile(r"(?i)\s*(?=\{|(?:else|elseif|catch|finally)\b)")
_ESCAPES = {"n": "\n", "r": "\r", "t": "\t"}


class Part:
    """A piece of a word. Its kind is bare, text, variable or comma; or (, { or @{, with a block."""

    def __init__(self, kind: str, text: str = "", block: Block | None = None) -> None:
        self.kind, self.text, self.block = kind, text, block or []


class Command:
    def __init__(self, words: list[Word]) -> None:
        self.words = words
        self.redirects: list[Word] = []
        self.assigns = ""  # the variable that takes the pipeline's output; with += it ends in +

    def name(self) -> str:
        return bare(self.words[0]) if self.words else ""


def bare(word: Word) -> str:
    """How a word starts, in lower case, unless that is quoted or worked out."""
    return word[0].text.lower() if word and word[0].kind == "bare" else ""


class Parser:
    def __init__(self, text: str, state: State) -> None:
        self.text, self.at, self.state = re.sub("\r\n?", "\n", text), 0, state

    def block(self, depth: int, closer: str = "") -> Block:
        if depth > MAX_DEPTH:
            raise TooBig
        block: Block = [[]]
        while True:
            command = Command([])
            ended_by = self.command(command, depth)
            if command.words or command.redirects or command.assigns:
                block[-1].append(command)
            if ended_by == closer:
                return [pipeline for pipeline in block if pipeline]
            if ended_by == "end":
                block.append([])
            elif ended_by != "pipe":
                raise Unreadable  # a bracket without its partner

    def command(self, command: Command, depth: int) -> str:
        """Fill in one command. Returns the kind of token that ended it, or "" at the very end."""
        word: Word | None = None  # the one that the next part joins
        while self.at < len(self.text):
            if not command.words and (found := _ASSIGNMENT.match(self.text, self.at)):
                command.assigns, self.at = found[1].replace(" ", ""), found.end()
                continue
            kind, text = self.take(_TOKEN)
            if kind in ("pipe", "end", "close"):
                return kind
            if (kind, text) == ("bare", "&") and command.words:
                self.state.background = True
                return "end"
            if kind in ("space", "merge"):
                is_awaited = word == []  # as after `> `
                word = word if is_awaited else None
            elif kind == "redirect":
                word = []
                command.redirects.append(word)
            else:
                parts = self.parts(kind, text, depth)
                if word is None or _starts_word(parts[0], word):
                    word = []
                    command.words.append(word)
                word += parts
                if kind == "open" and command.name() in KEYWORDS:
                    # The statement ends with its braces, unless a clause such as `else` follows.
                    if found := _NEXT_CLAUSE.match(self.text, self.at):
                        word, self.at = None, found.end()
                    elif text == "{":
                        return "end"
        return ""

    def take(self, pattern: re.Pattern[str]) -> tuple[str, str]:
        self.state.spend()
        found = pattern.match(self.text, self.at)
        if not found or not found.lastgroup:
            raise Unreadable
        self.at = found.end()
        return found.lastgroup, found[found.lastgroup]

    def parts(self, kind: str, text: str, depth: int) -> Word:
        if kind == "open":
            bracket = "(" if text.endswith("(") else text
            return [Part(bracket, block=self.block(depth + 1, "close"))]
        if kind == "double":
            return self.string('"' if text == '"' else '\n"@', depth)
        if kind == "single":
            return [Part("text", text.replace("''", "'"))]
        if kind == "here":
            return [Part("text", text[1:])]
        if kind == "escape":
            return [Part("text", _ESCAPES.get(text, text))]
        return [Part(kind, text)]

    def string(self, closer: str, depth: int) -> Word:
        word = [Part("text")]
        if closer != '"' and not self.text.startswith(closer, self.at):
            self.at += 1  # the line break that opens a here-string
        while True:
            if closer == '"' and self.text.startswith('""', self.at):
                self.at += 1  # a doubled quote stands for one
            elif self.text.startswith(closer, self.at):
                self.at += len(closer)
                return [*word, Part("text")]
            word += self.parts(*self.take(_IN_STRING), depth)


def _starts_word(part: Part, word: Word) -> bool:
    """`if(`, `%{` and `&git` are two words each; `.Trim(`, `::Delete(` and `-Path:(` are one."""
    if not word:
        return False
    if part.kind == "{" or word[-1].kind == "{" or bare(word) == "&":
        return True
    return part.kind == "(" and bare(word) in (*KEYWORDS, "elseif")
