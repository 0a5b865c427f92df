"""Parse shell text into a tree of commands."""

from __future__ import annotations

from agent_kit.shell import Unreadable
from agent_kit.shell.lexer import ENDS_WORD, Lexer
from agent_kit.shell.nodes import Node, Part

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator

    from agent_kit.shell.nodes import Word

_OPENING_KEYWORDS = ("{", "[[", "if", "while", "until", "for", "case", "function")
_CLOSING_KEYWORDS = ("then", "elif", "else", "fi", "do", "done", "esac", "}")
_ENDS_CASE_BRANCH = (";;&", ";;", ";&")


class Parser(Lexer):
    def parse_lines(self) -> Iterator[Node]:
        """Yield one line at a time, as the shell runs what comes before a syntax error."""
        while self.skip_blanks(across_lines=True):
            yield self._parse_line()

    def parse_until(self, closer: str) -> Node:
        node = self._parse_sequence()
        self.expect(closer)
        return node

    def parse_backticks(self, text: str) -> Node:
        return Node("sequence", *Parser(text, self.depth, self.spend).parse_lines())

    def parse_heredoc(self, text: str) -> Word:
        return Parser(text, self.depth, self.spend).read_quoted("")

    def is_at_closer(self) -> bool:
        """Return whether what is next ends a part of a compound command."""
        if self.peek_keyword(_CLOSING_KEYWORDS):
            return True
        return self.is_at(")") or self.is_at(_ENDS_CASE_BRANCH)

    def _parse_line(self) -> Node:
        node = Node("sequence")
        while self.skip_blanks() and not self.take_newline():
            if self.is_at_closer():
                raise Unreadable
            node.children.append(self._parse_and_or())
        return node

    def _parse_sequence(self) -> Node:
        node = Node("sequence")
        while self.skip_blanks(across_lines=True) and not self.is_at_closer():
            node.children.append(self._parse_and_or())
        return node

    def _parse_and_or(self) -> Node:
        """Parse pipelines joined by && and ||, and the ; or & that ends them."""
        node = self._parse_pipeline()
        while operator := self.take("&&", "||"):
            self.skip_blanks(across_lines=True)
            node = Node("&&" if operator == "&&" else "||", node, self._parse_pipeline())
        if not self.is_at(_ENDS_CASE_BRANCH) and self.take(";", "&") == "&":
            return Node("background", node)
        return node

    def _parse_pipeline(self) -> Node:
        is_negated = bool(self.take_keyword("!"))
        if self.take_keyword("time"):
            self.take_keyword("-p")
        commands = [self._parse_command()]
        while self.skip_blanks() and not self.is_at("||") and self.take("|&", "|"):
            self.skip_blanks(across_lines=True)
            commands.append(self._parse_command())
        node = commands[0]
        if len(commands) > 1:
            node = Node("pipe", *commands)
        if is_negated:
            return Node("not", node)
        return node

    def _parse_command(self) -> Node:
        self.descend()
        node = self.parse_compound()
        if node is None:
            node = Node("simple")
        while self.skip_blanks():
            if redirection := self.read_redirection():
                node.redirections.append(redirection)
            elif node.kind == "simple" and (word := self.read_word()):
                node.words.append(word)
            else:
                break
        if node.kind == "simple":
            if len(node.words) == 1 and self.take("("):
                self.expect(")")
                node = self._parse_function_body(node.words[0])
            elif not node.words and not node.redirections:
                raise Unreadable
        self.ascend()
        return node

    def parse_compound(self) -> Node | None:
        """Parse a compound command, if one is next."""
        if self.take("(("):
            node = Node("simple")
            node.words = [[Part("text", "test")], [self.read_arithmetic()]]
            return node
        if self.take("("):
            return Node("subshell", self.parse_until(")"))
        keyword = self.take_keyword(*_OPENING_KEYWORDS)
        if keyword == "{":
            return self.parse_until("}")
        if keyword == "[[":
            return self._parse_test()
        if keyword == "if":
            return self._parse_if()
        if keyword in ("while", "until"):
            return Node("while", self.parse_until("do"), self.parse_until("done"))
        if keyword == "for":
            return self._parse_for()
        if keyword == "case":
            return self._parse_case()
        if keyword == "function":
            name = self.read_word()
            if self.take("("):
                self.expect(")")
            return self._parse_function_body(name)
        return None

    def _parse_test(self) -> Node:
        node = Node("[[")
        while self.skip_blanks(across_lines=True) and not self.take_keyword("]]"):
            word = self.read_word()
            if not word:  # in here, an operator such as > is one of the terms
                word = [Part("text", self.take(*ENDS_WORD))]
            node.words.append(word)
        return node

    def _parse_function_body(self, name: Word) -> Node:
        self.skip_blanks(across_lines=True)
        node = Node("function", self._parse_command())
        node.words = [name]
        return node

    def _parse_if(self) -> Node:
        node = Node("if", self.parse_until("then"), self._parse_sequence())
        while self.take_keyword("elif"):
            node.children.append(self.parse_until("then"))
            node.children.append(self._parse_sequence())
        if self.take_keyword("else"):
            node.children.append(self._parse_sequence())
        self.expect("fi")
        return node

    def _parse_for(self) -> Node:
        node = Node("for")
        if self.take("(("):
            header = self.read_arithmetic()
            counter = header.text.partition("=")[0].strip()
            node.words = [[Part("text", counter)], [header]]
        else:
            node.words = [self.read_word()]
            self.skip_blanks(across_lines=True)
            if self.take_keyword("in"):
                node.words += self.read_words()
            else:
                node.words.append([Part("variable", "@", quoted=True)])
        self.take(";")
        self.skip_blanks(across_lines=True)
        self.expect("do")
        node.children.append(self.parse_until("done"))
        return node

    def _parse_case(self) -> Node:
        node = Node("case")
        node.words = [self.read_word()]
        self.skip_blanks(across_lines=True)
        self.expect("in")
        while self.skip_blanks(across_lines=True) and not self.take_keyword("esac"):
            self.take("(")
            patterns = [self.read_word()]
            while self.take("|"):
                patterns.append(self.read_word())
            self.expect(")")
            branch = self._parse_sequence()
            branch.words = patterns
            node.children.append(branch)
            self.take(*_ENDS_CASE_BRANCH)
        return node
