"""Parse PowerShell. A block is a list of pipelines, and a pipeline is a list of commands."""

from __future__ import annotations

import re

from agent_kit.shell import MAX_DEPTH, TooBig, Unreadable

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any, Callable, Literal

    # "bare" is unquoted text and "text" is quoted. The brackets come with a block.
    PartKind = Literal["bare", "text", "variable", "comma", "(", "{", "@{"]
    # The names of the groups in _TOKEN and _STRING_TOKEN.
    TokenKind = Literal[
        "comma",
        "space",
        "pipe",
        "end",
        "open",
        "close",
        "merge",
        "redirect",
        "here",
        "single",
        "double",
        "bare",
        "escape",
        "variable",
        "text",
    ]
    Terminator = Literal["pipe", "end", "close", "end of text"]
    Word = list["Part"]
    Block = list[list["Command"]]

KEYWORDS = ("if", "foreach", "for", "while", "do", "switch", "try", "function")
_EXPANSION = r"`(?P<escape>.) | \$(?P<variable>\{[^}]{1,200}\}|\w+(?::\w+)?)"
_TOKEN = (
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
    + _EXPANSION
)
_STRING_TOKEN = r"(?sx) (?P<open>\$\() |" + _EXPANSION + r'| (?P<text>[^`$"\n]+|.)'
_ASSIGNMENT = r"(?:\[(?:string|array|int)(?:\[\])?\] ?)?\$([\w:]+ *\+?)=\s*"
_NEXT_CLAUSE = r"(?i)\s*(?=\{|(?:else|elseif|catch|finally)\b)"
_ESCAPES = {"n": "\n", "r": "\r", "t": "\t"}
_BRACKETS: dict[str, PartKind] = {"(": "(", "$(": "(", "@(": "(", "{": "{", "@{": "@{"}


class Part:
    """A piece of a word."""

    def __init__(self, kind: PartKind, text: str = "", block: Block | None = None) -> None:
        self.kind = kind
        self.text = text
        self.block = block or []


class Command:
    def __init__(self, words: list[Word]) -> None:
        self.words = words
        self.redirects: list[Word] = []
        self.appends = False  # its redirects are >>
        self.assigns_to = ""  # the variable that takes the pipeline's output; with += it ends in +

    def name(self) -> str:
        if not self.words:
            return ""
        return bare_start(self.words[0])


def bare_start(word: Word) -> str:
    """Return how a word starts, in lower case, or "" if that is quoted or worked out."""
    if word and word[0].kind == "bare":
        return word[0].text.lower()
    return ""


class _Token:
    def __init__(self, kind: TokenKind, text: str) -> None:
        self.kind = kind
        self.text = text


class Parser:
    def __init__(self, text: str, spend: Callable[[], None]) -> None:
        self._text = re.sub("\r\n?", "\n", text)
        self._position = 0
        self._spend = spend
        self.has_background_job = False

    def parse_block(self, depth: int, closer: Terminator = "end of text") -> Block:
        if depth > MAX_DEPTH:
            raise TooBig
        block: Block = [[]]
        while True:
            command = Command([])
            terminator = self._fill_command(command, depth)
            if command.words or command.redirects or command.assigns_to:
                block[-1].append(command)
            if terminator == closer:
                return [pipeline for pipeline in block if pipeline]
            if terminator == "end":
                block.append([])
            elif terminator != "pipe":
                raise Unreadable  # a bracket without its partner

    def _fill_command(self, command: Command, depth: int) -> Terminator:
        """Parse one command into `command`. Return what ended it."""
        word: Word | None = None  # the one that the next part joins
        while self._position < len(self._text):
            if not command.words and (assignment := self._take(_ASSIGNMENT)):
                command.assigns_to = assignment[1].replace(" ", "")
                continue
            token = self._take_token(_TOKEN)
            if token.kind in ("pipe", "end", "close"):
                return token.kind
            if token.kind == "bare" and token.text == "&" and command.words:
                self.has_background_job = True
                return "end"
            if token.kind in ("space", "merge"):
                if word:  # an empty word is still awaited, as after `> `
                    word = None
                continue
            if token.kind == "redirect":
                word = []
                command.redirects.append(word)
                command.appends = token.text.endswith(">>")
                continue

            parts = self._parse_parts(token, depth)
            if word is None or _starts_new_word(parts[0], word):
                word = []
                command.words.append(word)
            word += parts
            if token.kind == "open" and command.name() in KEYWORDS:
                # The statement ends with its braces, unless a clause such as `else` follows.
                if self._take(_NEXT_CLAUSE):
                    word = None
                elif token.text == "{":
                    return "end"
        return "end of text"

    def _take(self, pattern: str) -> re.Match[str] | None:
        """Pass the pattern if it is next. It is compiled late, as few commands need them all."""
        match = re.compile(pattern).match(self._text, self._position)
        if match:
            self._position = match.end()
        return match

    def _take_token(self, pattern: str) -> _Token:
        self._spend()
        match = self._take(pattern)
        if not match:
            raise Unreadable
        group_name: Any = match.lastgroup
        return _Token(group_name, match[group_name])

    def _parse_parts(self, token: _Token, depth: int) -> Word:
        if token.kind == "open":
            return [Part(_BRACKETS[token.text], block=self.parse_block(depth + 1, "close"))]
        if token.kind == "double":
            return self._parse_string(depth, is_here_string=token.text != '"')
        if token.kind == "single":
            return [Part("text", token.text.replace("''", "'"))]
        if token.kind == "here":
            return [Part("text", token.text.removeprefix("\n"))]
        if token.kind == "escape":
            return [Part("text", _ESCAPES.get(token.text, token.text))]
        if token.kind in ("bare", "variable", "comma"):
            return [Part(token.kind, token.text)]
        return [Part("text", token.text)]

    def _parse_string(self, depth: int, is_here_string: bool) -> Word:
        """Parse the rest of a double-quoted string."""
        closer = '\n"@' if is_here_string else '"'
        word = [Part("text")]
        if is_here_string and not self._is_at(closer):
            self._position += 1  # the line break that opens it
        while True:
            if not is_here_string and self._is_at('""'):
                self._position += 1  # a doubled quote stands for one
            elif self._is_at(closer):
                self._position += len(closer)
                return [*word, Part("text")]
            word += self._parse_parts(self._take_token(_STRING_TOKEN), depth)

    def _is_at(self, prefix: str) -> bool:
        return self._text.startswith(prefix, self._position)


def _starts_new_word(part: Part, word: Word) -> bool:
    """Return whether a part stands apart from the word that it touches.

    `if(`, `%{` and `&git` are two words each; `.Trim(`, `::Delete(` and `-Path:(` are one.
    """
    if not word:
        return False
    if part.kind == "{" or word[-1].kind == "{" or bare_start(word) == "&":
        return True
    return part.kind == "(" and bare_start(word) in (*KEYWORDS, "elseif")
