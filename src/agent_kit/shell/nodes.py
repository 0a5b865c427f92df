"""The tree that shell text is parsed into."""

from __future__ import annotations

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Literal

    # "output" is $(command) or `command`; "process" is <(command) or >(command).
    PartKind = Literal["text", "variable", "array", "arithmetic", "output", "process"]
    NodeKind = Literal[
        "simple",  # words: the assignments, the program and its arguments
        "sequence",
        "&&",
        "||",
        "not",
        "pipe",
        "subshell",
        "background",
        "[[",  # words: the terms
        "function",  # words: the name; children: the body
        "if",  # children: each condition and its body, then the body of any else
        "case",  # words: the subject; children: the branches, whose words are their patterns
        "for",  # words: the variable, then its values; children: the body
        "while",  # children: the condition and the body
    ]
    Word = list["Part"]


class Part:
    """A piece of a word: text, a variable, an array, arithmetic, or a command's output."""

    def __init__(self, kind: PartKind, text: str = "", quoted: bool = False) -> None:
        self.kind = kind
        self.text = text  # for a variable, its name
        self.quoted = quoted
        self.items: list[Word] = []  # of an array
        self.modifier: Word = []  # what follows the name in ${ }
        self.command: Node | None = None  # of a substitution


class Redirection:
    def __init__(self, operator: str, target: Word) -> None:
        self.operator = operator  # with any file descriptor, as in 2>>
        self.target = target  # for a heredoc, its marker until the text has been read


class Node:
    """A command, simple or compound."""

    def __init__(self, kind: NodeKind, *children: Node) -> None:
        self.kind = kind
        self.children = list(children)
        self.words: list[Word] = []
        self.redirections: list[Redirection] = []
