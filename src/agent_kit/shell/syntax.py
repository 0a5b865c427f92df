"""Shell text to a tree of commands."""

from __future__ import annotations

from agent_kit.shell import MAX_DEPTH, TooBig, Unreadable

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator
    from typing import Callable

_ENDS_WORD = frozenset(" \t\n;&|<>()")
_SPECIAL = _ENDS_WORD | frozenset("\\'\"$`")
_CLOSERS = ("then", "elif", "else", "fi", "do", "done", "esac", "}")
_REDIRECTS = ("&>>", "&>", "<<<", "<<-", "<<", "<>", "<&", "<", ">>", ">&", ">|", ">")


class Part:
    """A piece of a word: text, a variable, an array, arithmetic, or the output of a command."""

    def __init__(self, kind: str, text: str = "", quoted: bool = False) -> None:
        self.kind, self.text, self.quoted = kind, text, quoted
        self.inner: list[list[Part]] = []  # an array's items, or what follows the name in ${ }
        self.command: Node | None = None


class Node:
    def __init__(self, kind: str, *children: Node) -> None:
        self.kind, self.children = kind, list(children)
        self.words: list[list[Part]] = []
        self.redirects: list[tuple[str, list[Part]]] = []


class Parser:
    def __init__(self, text: str, depth: int, spend: Callable[[], None]) -> None:
        self.text, self.at, self.depth, self.spend = text, 0, depth, spend
        self.heredocs: list[tuple[str, list[Part]]] = []

    def statements(self) -> Iterator[Node]:
        """One line at a time, as the shell runs what comes before a syntax error."""
        while self.blank(lines=True):
            yield self.sequence(one_line=True)

    def sequence(self, one_line: bool = False) -> Node:
        node = Node("sequence")
        while self.blank(lines=not one_line) and not (one_line and self.newline()):
            if self.peek() in _CLOSERS or self.text.startswith((")", ";;", ";&"), self.at):
                if one_line:
                    raise Unreadable
                break
            child = self.pipeline()
            while operator := self.take("&&", "||"):
                self.blank(lines=True)
                child = Node(operator, child, self.pipeline())
            if not self.text.startswith((";;", ";&"), self.at) and self.take(";", "&") == "&":
                child = Node("background", child)
            node.children.append(child)
        return node

    def pipeline(self) -> Node:
        negated = self.keyword("!")
        if self.keyword("time"):
            self.keyword("-p")
        node = Node("pipe", self.command())
        while self.blank() and not self.text.startswith("||", self.at) and self.take("|&", "|"):
            self.blank(lines=True)
            node.children.append(self.command())
        node = node if node.children[1:] else node.children[0]
        return Node("not", node) if negated else node

    def command(self) -> Node:
        self.descend()
        node = self.compound() or Node("simple")
        while self.blank():
            if self.redirect(node):
                continue
            if node.kind != "simple" or not (word := self.word()):
                break
            node.words.append(word)
        if node.kind == "simple" and len(node.words) == 1 and self.take("("):
            self.expect(")")
            node = self.function(node.words[0])
        if node.kind == "simple" and not node.words and not node.redirects:
            raise Unreadable
        self.depth -= 1
        return node

    def compound(self) -> Node | None:
        if self.take("(("):
            node = Node("simple")
            node.words = [[Part("text", "test")], [self.arithmetic()]]
            return node
        if self.take("("):
            return Node("subshell", self.until(")"))
        keyword = self.keyword("{", "[[", "if", "while", "until", "for", "case", "function")
        if keyword == "{":
            return self.until("}")
        if keyword == "[[":
            node = Node("[[")
            while self.blank(lines=True) and not self.keyword("]]"):
                node.words.append(self.word() or [Part("text", self.take(*_ENDS_WORD))])
            return node
        if keyword == "if":
            return self.conditional()
        if keyword in ("while", "until"):
            return Node("while", self.until("do"), self.until("done"))
        if keyword == "for":
            return self.loop()
        if keyword == "case":
            return self.case()
        if keyword == "function":
            name = self.word()
            if self.take("("):
                self.expect(")")
            return self.function(name)
        return None

    def function(self, name: list[Part]) -> Node:
        self.blank(lines=True)
        node = Node("function", self.command())
        node.words = [name]
        return node

    def conditional(self) -> Node:
        node = Node("if", self.until("then"), self.sequence())
        while self.keyword("elif"):
            node.children += [self.until("then"), self.sequence()]
        if self.keyword("else"):
            node.children.append(self.sequence())
        self.expect("fi")
        return node

    def loop(self) -> Node:
        node = Node("for")
        if self.take("(("):
            header = self.arithmetic()
            node.words = [[Part("text", header.text.partition("=")[0].strip())], [header]]
        else:
            node.words = [self.word()]
            self.blank(lines=True)
            node.words += self.words() if self.keyword("in") else [[Part("variable", "@", True)]]
        self.take(";")
        self.blank(lines=True)
        self.expect("do")
        node.children.append(self.until("done"))
        return node

    def case(self) -> Node:
        node = Node("case")
        node.words = [self.word()]
        self.blank(lines=True)
        self.expect("in")
        while self.blank(lines=True) and not self.keyword("esac"):
            self.take("(")
            patterns = [self.word()]
            while self.take("|"):
                patterns.append(self.word())
            self.expect(")")
            node.children.append(self.sequence())
            node.children[-1].words = patterns
            self.take(";;&", ";;", ";&")
        return node

    def redirect(self, node: Node) -> bool:
        start = at = self.at
        while self.text[at : at + 1].isdigit():
            at += 1
        if not self.text.startswith(_REDIRECTS, at) or self.text.startswith(("<(", ">("), at):
            return False
        self.at = at
        operator, word = self.take(*_REDIRECTS), self.word()
        if not word:
            raise Unreadable
        if operator in ("<<", "<<-"):
            self.heredocs.append((operator, word))
        node.redirects.append((self.text[start:at] + operator, word))
        return True

    def newline(self) -> bool:
        """Pass a line's end, and put the text of its heredocs in place of their markers."""
        if not self.text.startswith("\n", self.at):
            return False
        self.at += 1
        pending, self.heredocs = self.heredocs, []
        for operator, word in pending:
            marker, lines = "".join(part.text for part in word), []
            while self.at < len(self.text):
                end = self.text.find("\n", self.at) + 1 or len(self.text)
                line, self.at = self.text[self.at : end], end
                line = line.lstrip("\t") if operator == "<<-" else line
                if line.removesuffix("\n") == marker:
                    break
                lines.append(line)
            if any(part.quoted for part in word):
                word[:] = [Part("text", "".join(lines), True)]
            else:
                word[:] = Parser("".join(lines), self.depth, self.spend).quoted("")
        return True

    def words(self, lines: bool = False) -> list[list[Part]]:
        found = []
        while self.blank(lines) and (word := self.word()):
            found.append(word)
        return found

    def word(self) -> list[Part]:
        self.spend()
        self.blank()
        parts: list[Part] = []
        text = self.text
        while self.at < len(text):
            char, start = text[self.at], self.at
            if text.startswith(("<(", ">("), start):
                self.at += 2
                parts.append(self.substitution("process", True))
            elif char == "(" and len(parts) == 1 and parts[0].text.endswith("="):
                self.at += 1
                self.descend()
                parts.append(Part("array"))
                parts[-1].inner = self.words(lines=True)
                self.depth -= 1
                self.expect(")")
            elif char in _ENDS_WORD:
                break
            elif char in _SPECIAL:
                parts += self.special(False)
            else:
                parts.append(Part("text", self.run(_SPECIAL)))
        return parts

    def quoted(self, closer: str) -> list[Part]:
        """Text in double quotes, in a heredoc (no closer), or after the name in ${ }."""
        parts = [Part("text", "", True)]
        special = frozenset("\\$`" + closer + ("\"'" if closer == "}" else ""))
        while self.at < len(self.text) and self.text[self.at] != closer:
            if self.text[self.at] in special:
                parts += self.special(True)
            else:
                parts.append(Part("text", self.run(special), True))
        if closer and self.at >= len(self.text):
            raise Unreadable
        self.at += 1
        return parts

    def special(self, quoted: bool) -> list[Part]:
        self.spend()
        text, char, start = self.text, self.text[self.at], self.at + 1
        self.at = start
        following = text[start : start + 1]
        if char == "\\":
            self.at += 1
            kept = "\\" if quoted and following not in '$`"\\' else ""
            return [] if following == "\n" else [Part("text", kept + following, True)]
        if char == "'":
            return [Part("text", text[start : self.skip_to("'")], True)]
        if char == '"':
            return self.quoted('"')
        if char == "`":
            pieces = self.escaped("`").split("\\\\")
            inner = "\\".join(each.replace("\\`", "`").replace("\\$", "$") for each in pieces)
            part = Part("output", quoted=quoted)
            part.command = Node("sequence", *Parser(inner, self.depth, self.spend).statements())
            return [part]
        if following == "'" and not quoted:
            self.at += 1
            return [Part("text", unescape(self.escaped("'")), True)]
        if text.startswith("((", start):
            self.at += 2
            return [self.arithmetic()]
        if following == "(":
            self.at += 1
            return [self.substitution("output", quoted)]
        return [self.variable(quoted)]

    def arithmetic(self) -> Part:
        """What follows ((. It is not worked out."""
        start, unclosed = self.at, 2
        while unclosed:
            self.spend()
            unclosed += self.text.count("(", self.at, self.skip_to(")")) - 1
        if not self.text.endswith("))", start, self.at):
            raise Unreadable  # two subshells, as in ((cd a; ls) | wc)
        return Part("arithmetic", self.text[start : self.at - 2], True)

    def variable(self, quoted: bool) -> Part:
        braced = self.text.startswith("{", self.at)
        start = end = self.at + 1 if braced else self.at
        while self.text[end : end + 1].isalnum() or self.text.startswith("_", end):
            end += 1
        first = self.text[start : start + 1]
        if (first and first in "@*#?$!-") or (first.isdigit() and not braced):
            end = start + 1
        self.at = end
        part = Part("variable", self.text[start:end], quoted)
        if braced:
            self.descend()
            part.inner = [self.quoted("}")]
            self.depth -= 1
        return part if part.text or braced else Part("text", "$", quoted)

    def substitution(self, kind: str, quoted: bool) -> Part:
        part = Part(kind, quoted=quoted)
        self.descend()
        part.command = self.until(")")
        self.depth -= 1
        return part

    def descend(self) -> None:
        self.depth += 1
        if self.depth > MAX_DEPTH:
            raise TooBig

    def blank(self, lines: bool = False) -> bool:
        """Pass spaces and comments, and line ends if asked. False at the end of the text."""
        while self.at < len(self.text):
            char = self.text[self.at]
            if char in " \t":
                self.at += 1
            elif self.text.startswith("\\\n", self.at):
                self.at += 2
            elif char == "#":
                self.run(frozenset("\n"))
            elif not (lines and self.newline()):
                return True
        return False

    def run(self, enders: frozenset[str]) -> str:
        text, start = self.text, self.at
        at = start
        while at < len(text) and text[at] not in enders:
            at += 1
        self.at = at
        return text[start:at]

    def escaped(self, closer: str) -> str:
        start = self.at
        while self.at < len(self.text) and self.text[self.at] != closer:
            self.at += 2 if self.text[self.at] == "\\" else 1
        return self.text[start : self.skip_to(closer)]

    def skip_to(self, closer: str) -> int:
        end = self.text.find(closer, self.at)
        if end < 0:
            raise Unreadable
        self.at = end + len(closer)
        return end

    def peek(self) -> str:
        start = self.at
        word = self.run(_ENDS_WORD)
        self.at = start
        return word

    def take(self, *options: str) -> str:
        self.blank()
        found = next((option for option in options if self.text.startswith(option, self.at)), "")
        self.at += len(found)
        return found

    def keyword(self, *options: str) -> str:
        self.blank()
        return self.take(word) if (word := self.peek()) in options else ""

    def expect(self, closer: str) -> None:
        if not (self.take(closer) if closer == ")" else self.keyword(closer)):
            raise Unreadable

    def until(self, closer: str) -> Node:
        node = self.sequence()
        self.expect(closer)
        return node


def unescape(text: str) -> str:
    """Backslash escapes, as in $'...' and printf."""
    import warnings

    with warnings.catch_warnings():
        warnings.simplefilter("ignore")
        return text.encode("latin-1", "backslashreplace").decode("unicode_escape", "replace")
