"""Read the words, quotes, operators and heredocs of shell text. The grammar is in syntax."""

from __future__ import annotations

from agent_kit.shell import MAX_DEPTH, TooBig, Unreadable
from agent_kit.shell.nodes import Node, Part, Redirection

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Callable

    from agent_kit.shell.nodes import Word

ENDS_WORD = frozenset(" \t\n;&|<>()")
_ENDS_PLAIN_TEXT = ENDS_WORD | frozenset("\\'\"$`")
_ENDS_COMMENT = frozenset("\n")
_REDIRECTIONS = ("&>>", "&>", "<<<", "<<-", "<<", "<>", "<&", "<", ">>", ">&", ">|", ">")
_PROCESS_OPENERS = ("<(", ">(")
_SPECIAL_VARIABLES = frozenset("@*#?$!-")


class Lexer:
    """A position in shell text. `spend` is called for each unit of work, and raises to end it."""

    def __init__(self, text: str, depth: int, spend: Callable[[], None]) -> None:
        self.text = text
        self.position = 0
        self.depth = depth
        self.spend = spend
        self._pending_heredocs: list[Redirection] = []  # their text starts on the next line

    # A word can hold commands, so the parser supplies these.

    def parse_until(self, closer: str) -> Node:
        """Parse commands up to a closing bracket or keyword, and pass it."""
        raise NotImplementedError

    def parse_backticks(self, text: str) -> Node:
        """Parse the commands that stood between backticks."""
        raise NotImplementedError

    def parse_heredoc(self, text: str) -> Word:
        """Parse the text of a heredoc whose marker is not quoted."""
        raise NotImplementedError

    # Words

    def read_words(self, across_lines: bool = False) -> list[Word]:
        words = []
        while self.skip_blanks(across_lines) and (word := self.read_word()):
            words.append(word)
        return words

    def read_word(self) -> Word:
        """Read the next word. It is empty if an operator or the end comes first."""
        self.spend()
        self.skip_blanks()
        parts: Word = []
        while self.position < len(self.text):
            char = self.text[self.position]
            if char not in _ENDS_PLAIN_TEXT:
                parts.append(Part("text", self._read_until(_ENDS_PLAIN_TEXT)))
            elif char not in ENDS_WORD:
                parts += self.read_special(quoted=False)
            elif self.is_at(_PROCESS_OPENERS):
                self.position += 2
                parts.append(self._read_substitution(Part("process", quoted=True)))
            elif char == "(" and len(parts) == 1 and parts[0].text.endswith("="):
                self.position += 1
                parts.append(self._read_array())
            else:
                break
        return parts

    def read_quoted(self, closer: str) -> Word:
        """Read text in double quotes, in a heredoc (no closer), or after the name in ${ }."""
        specials = frozenset("\\$`" + closer)
        if closer == "}":
            specials |= frozenset("\"'")
        parts = [Part("text", "", quoted=True)]
        while self.position < len(self.text) and self.text[self.position] != closer:
            if self.text[self.position] in specials:
                parts += self.read_special(quoted=True)
            else:
                parts.append(Part("text", self._read_until(specials), quoted=True))
        if closer and self.position >= len(self.text):
            raise Unreadable
        self.position += 1
        return parts

    def read_special(self, quoted: bool) -> Word:
        """Read what a backslash, quote, backtick or dollar sign starts."""
        self.spend()
        char = self.text[self.position]
        self.position += 1
        if char == "\\":
            return self._read_escape(quoted)
        if char == "'":
            return [Part("text", self._read_through("'"), quoted=True)]
        if char == '"':
            return self.read_quoted('"')
        if char == "`":
            return [self._read_backticks(quoted)]
        return [self._read_dollar(quoted)]

    def read_arithmetic(self) -> Part:
        """Read what follows ((. It is not worked out."""
        start = self.position
        unclosed = 2
        while unclosed:
            self.spend()
            unclosed += self._read_through(")").count("(") - 1
        if not self.text.endswith("))", start, self.position):
            raise Unreadable  # two subshells, as in ((cd a; ls) | wc)
        return Part("arithmetic", self.text[start : self.position - 2], quoted=True)

    def _read_escape(self, quoted: bool) -> Word:
        escaped = self._char_at(self.position)
        self.position += 1
        if escaped == "\n":
            return []
        if quoted and escaped not in '$`"\\':
            escaped = "\\" + escaped
        return [Part("text", escaped, quoted=True)]

    def _read_backticks(self, quoted: bool) -> Part:
        pieces = self._read_through_unescaped("`").split("\\\\")
        unescaped = [piece.replace("\\`", "`").replace("\\$", "$") for piece in pieces]
        part = Part("output", quoted=quoted)
        part.command = self.parse_backticks("\\".join(unescaped))
        return part

    def _read_dollar(self, quoted: bool) -> Part:
        if self.is_at("'") and not quoted:
            self.position += 1
            return Part("text", unescape(self._read_through_unescaped("'")), quoted=True)
        if self.is_at("(("):
            self.position += 2
            return self.read_arithmetic()
        if self.is_at("("):
            self.position += 1
            return self._read_substitution(Part("output", quoted=quoted))
        if self.is_at("{"):
            self.position += 1
            part = Part("variable", self._read_variable_name(braced=True), quoted)
            self.descend()
            part.modifier = self.read_quoted("}")
            self.ascend()
            return part
        if name := self._read_variable_name(braced=False):
            return Part("variable", name, quoted)
        return Part("text", "$", quoted)

    def _read_variable_name(self, braced: bool) -> str:
        start = self.position
        first_char = self._char_at(start)
        if first_char in _SPECIAL_VARIABLES or (first_char.isdigit() and not braced):
            self.position += 1
            return first_char
        while self._char_at(self.position).isalnum() or self.is_at("_"):
            self.position += 1
        return self.text[start : self.position]

    def _read_substitution(self, part: Part) -> Part:
        self.descend()
        part.command = self.parse_until(")")
        self.ascend()
        return part

    def _read_array(self) -> Part:
        part = Part("array")
        self.descend()
        part.items = self.read_words(across_lines=True)
        self.ascend()
        self.expect(")")
        return part

    # Redirections and heredocs

    def read_redirection(self) -> Redirection | None:
        """Read a redirection, if one is next."""
        start = self.position
        while self._char_at(self.position).isdigit():
            self.position += 1
        if not self.is_at(_REDIRECTIONS) or self.is_at(_PROCESS_OPENERS):
            self.position = start
            return None
        descriptor = self.text[start : self.position]
        operator = self.take(*_REDIRECTIONS)
        target = self.read_word()
        if not target:
            raise Unreadable
        redirection = Redirection(descriptor + operator, target)
        if operator in ("<<", "<<-"):
            self._pending_heredocs.append(redirection)
        return redirection

    def take_newline(self) -> bool:
        """Pass a line's end, and put the text of its heredocs in place of their markers."""
        if not self.is_at("\n"):
            return False
        self.position += 1
        for heredoc in self._pending_heredocs:
            heredoc.target = self._read_heredoc(heredoc)
        self._pending_heredocs = []
        return True

    def _read_heredoc(self, heredoc: Redirection) -> Word:
        marker = "".join(part.text for part in heredoc.target)
        strips_tabs = heredoc.operator.endswith("-")
        lines = []
        while self.position < len(self.text):
            end = self.text.find("\n", self.position)
            if end < 0:
                end = len(self.text) - 1
            line = self.text[self.position : end + 1]
            self.position = end + 1
            if strips_tabs:
                line = line.lstrip("\t")
            if line.removesuffix("\n") == marker:
                break
            lines.append(line)
        if any(part.quoted for part in heredoc.target):
            return [Part("text", "".join(lines), quoted=True)]
        return self.parse_heredoc("".join(lines))

    # Operators, keywords and blanks

    def skip_blanks(self, across_lines: bool = False) -> bool:
        """Pass spaces and comments, and line ends if asked. Return whether any text is left."""
        while self.position < len(self.text):
            char = self.text[self.position]
            if char in " \t":
                self.position += 1
            elif char == "\\" and self.is_at("\\\n"):
                self.position += 2
            elif char == "#":
                self._read_until(_ENDS_COMMENT)
            elif not (across_lines and self.take_newline()):
                return True
        return False

    def is_at(self, prefixes: str | tuple[str, ...]) -> bool:
        return self.text.startswith(prefixes, self.position)

    def take(self, *operators: str) -> str:
        """Pass the first of the operators that is next, and return it. Return "" if none is."""
        self.skip_blanks()
        for operator in operators:
            if self.text.startswith(operator, self.position):
                self.position += len(operator)
                return operator
        return ""

    def peek_keyword(self, keywords: tuple[str, ...]) -> str:
        """Return the next word if it is one of the keywords, and otherwise ""."""
        if not self.is_at(keywords):
            return ""
        start = self.position
        word = self._read_until(ENDS_WORD)
        self.position = start
        return word if word in keywords else ""

    def take_keyword(self, *keywords: str) -> str:
        """Pass the next word if it is one of the keywords, and return it. Return "" if not."""
        self.skip_blanks()
        keyword = self.peek_keyword(keywords)
        self.position += len(keyword)
        return keyword

    def expect(self, closer: str) -> None:
        """Pass the closing bracket or keyword that has to come next."""
        if closer == ")" and self.take(closer):
            return
        if not self.take_keyword(closer):
            raise Unreadable

    def descend(self) -> None:
        self.depth += 1
        if self.depth > MAX_DEPTH:
            raise TooBig

    def ascend(self) -> None:
        self.depth -= 1

    def _char_at(self, position: int) -> str:
        """Return the character at a position, or "" past the end."""
        return self.text[position : position + 1]

    def _read_until(self, enders: frozenset[str]) -> str:
        # The innermost loop of the parser, so it works on locals.
        text = self.text
        start = self.position
        end = start
        while end < len(text) and text[end] not in enders:
            end += 1
        self.position = end
        return text[start:end]

    def _read_through(self, closer: str) -> str:
        """Pass the next `closer`, and return the text before it."""
        start = self.position
        end = self.text.find(closer, start)
        if end < 0:
            raise Unreadable
        self.position = end + 1
        return self.text[start:end]

    def _read_through_unescaped(self, closer: str) -> str:
        """Pass the next `closer` that has no backslash, and return the text before it."""
        start = self.position
        while self.position < len(self.text):
            char = self.text[self.position]
            self.position += 1
            if char == closer:
                return self.text[start : self.position - 1]
            if char == "\\":
                self.position += 1
        raise Unreadable


def unescape(text: str) -> str:
    """Replace backslash escapes, as $'...' and printf do."""
    import warnings

    with warnings.catch_warnings():
        warnings.simplefilter("ignore")
        return text.encode("latin-1", "backslashreplace").decode("unicode_escape", "replace")
