"""Work out what PowerShell's words and expressions stand for."""

from __future__ import annotations

import os
import re

from agent_kit.shell import UNKNOWN
from agent_kit.shell.powershell_paths import absolute_path
from agent_kit.shell.powershell_syntax import bare_start

TYPE_CHECKING = False
if TYPE_CHECKING:
    from agent_kit.shell.cmdlets import Items
    from agent_kit.shell.powershell_syntax import Block, Part, Word
    from agent_kit.shell.state import State

TRUE = ["True"]
FALSE = ["False"]

# What an expression may hold unquoted and still only read: no cast, assignment or -as.
_HARMLESS = r"(?i)[!+]|\d+|(\.\w+)+|-(not|and|or|eq|ne|gt|ge|lt|le|like|match|join|split|replace)"
_METHOD_NAME = r"(\.|::)\w+$"
_FILE_METHOD = r"(?i)io\.(?:file|directory)\]::(write|append|delete|read)"
_COMMAND_BY_FILE_METHOD = {"delete": ["rm", "-rf"], "read": ["cat"]}  # the others are as tee


class Evaluator:
    def __init__(self, state: State) -> None:
        self.state = state
        self.loop_variables: set[str] = set()  # the keys of those that the running loops have set
        self._starting_folder = state.cwd

    def read_block(self, block: Block) -> Items:
        """Read commands and return their output. A word can hold them, so Script supplies this."""
        raise NotImplementedError

    def assign(self, name: str, values: list[str]) -> None:
        key = variable_key(name)
        self.state.variables[key] = values
        if self.loop_variables:
            self.loop_variables.add(key)

    def evaluate_expression(self, words: list[Word]) -> list[str]:
        """Return the values of a statement that is not a command, such as `$a + 'b'`."""
        operators = [part.text for word in words for part in word if part.kind == "bare"]
        if not all(re.fullmatch(_HARMLESS, operator) for operator in operators):
            self.state.reads_only = False
        if "=" in operators:  # as in `$a, $b = ...`
            for part in words[0]:
                self.assign(part.text, [UNKNOWN])
        if bare_start(words[0]) in ("-not", "!"):
            return self._evaluate_not([words[0][1:], *words[1:]])

        terms = [self.evaluate_word(word) for word in words]
        if len(terms) == 1:
            return terms[0]
        only_adds = all(bare_start(word) == "+" for word in words[1::2])
        if only_adds and all(len(term) == 1 for term in terms):
            return [self.state.pay_for("".join(term[0] for term in terms[::2]))]
        return [UNKNOWN]

    def _evaluate_not(self, operand: list[Word]) -> list[str]:
        terms = [self.evaluate_word(word) for word in operand if word]
        if terms == [TRUE]:
            return FALSE
        if terms == [FALSE]:
            return TRUE
        return [UNKNOWN]

    def evaluate_word(self, word: Word) -> list[str]:
        """Return what a word stands for. With commas, it is several values."""
        items: list[Word] = [[]]
        for part in word:
            if part.kind == "comma":
                items.append([])
            else:
                items[-1].append(part)
        values = []
        for item in items:
            if item:
                values += self._evaluate_item(item)
        return values

    def _evaluate_item(self, item: Word) -> list[str]:
        values = self._evaluate_part(item[0])
        can_have_members = item[0].kind in ("variable", "(")
        for previous, part in zip(item, item[1:]):
            part_values = self._evaluate_part(part)
            if part.kind == "(" and re.search(_METHOD_NAME, bare_start([previous])):
                self._read_method_call(previous.text, part_values)
                values = [UNKNOWN]
            elif can_have_members and bare_start([part]).startswith((".", "[", ":")):
                values = [_member_of_path(value, part.text.lower()) for value in values]
            else:
                values = [self.state.pay_for(" ".join(values) + " ".join(part_values))]
        return values

    def _evaluate_part(self, part: Part) -> list[str]:
        if part.kind == "(":
            values = self.read_block(part.block)()
        elif part.kind == "variable":
            values = self._evaluate_variable(part.text.strip("{}"))
        elif part.kind in ("bare", "text"):
            if part.kind == "bare" and ">" in part.text:
                self.state.reads_only = False  # it may be a redirection
            values = [part.text]
        else:
            self.state.reads_only = False  # a block that is passed on may run
            values = [UNKNOWN]
        self.state.spend(len(values) + sum(map(len, values)) // 100)
        return values

    def _evaluate_variable(self, name: str) -> list[str]:
        automatic = {
            "null": [],
            "true": TRUE,
            "false": FALSE,
            "pwd": [self.state.cwd],
            "home": [os.path.expanduser("~")],
        }
        if name.lower() in automatic:
            return automatic[name.lower()]
        if not name.isascii():
            return [UNKNOWN]
        return self.state.get_variable(variable_key(name))

    def _read_method_call(self, name: str, arguments: list[str]) -> None:
        self.state.reads_only = False
        match = re.search(_FILE_METHOD, name)
        if match and arguments:
            command = _COMMAND_BY_FILE_METHOD.get(match[1].lower(), ["tee"])
            # .NET does not follow Set-Location.
            path = absolute_path(arguments[0], self._starting_folder)
            self.state.read_call([*command, path])


def variable_key(name: str) -> str:
    """Return a variable's name in the reader's state, where $env:NAME is the shell's NAME."""
    scope, _, name = name.rpartition(":")
    if scope.lower() == "env" and name.isidentifier():
        return name
    return "$" + name.lower()


def _member_of_path(path: str, member: str) -> str:
    if member in (".fullname", ".path"):
        return path
    if member == ".name":
        return os.path.basename(path)
    if member == ".basename":
        return os.path.splitext(os.path.basename(path))[0]
    return UNKNOWN
