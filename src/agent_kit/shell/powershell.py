"""Walk a PowerShell command, handing its cmdlets and programs to the shell's reader."""

from __future__ import annotations

import os
import re

from agent_kit.shell import UNKNOWN, Unreadable, cmdlets, program_name, reader, words
from agent_kit.shell.powershell_syntax import KEYWORDS, Command, Parser, bare

TYPE_CHECKING = False
if TYPE_CHECKING:
    from agent_kit.shell.cmdlets import Items
    from agent_kit.shell.options import Arguments
    from agent_kit.shell.powershell_syntax import Block, Part, Word
    from agent_kit.shell.state import State

# Syntax that is followed only in part, so that it could hide a write. That includes anything
# beyond ASCII, because PowerShell takes curly quotes for quotes and long dashes for dashes.
_SUBTLE = r"[`#@<]|--%|[^\t\n -~]"
# What an expression may hold unquoted and still only read: no cast, assignment or -as.
_PLAIN = r"(?i)[!+]|\d+|(\.\w+)+|-(not|and|or|eq|ne|gt|ge|lt|le|like|match|join|split|replace)"
_FILE_METHOD = r"(?i)io\.(?:file|directory)\]::(write|append|delete|read)"


def read(command: str, cwd: str) -> State:
    return reader.read(command, cwd, lambda state, text: Script(state).source(text))


def program(argv: list[str], given: Arguments, state: reader.Reader) -> None:
    """`pwsh -Command TEXT`. Scripts on disk are left to the watch."""
    for at, word in enumerate(argv):
        if word.lower().startswith(("-f", "-wd", "-wo")):  # -File, -WorkingDirectory
            return
        if len(word) > 1 and "-command".startswith(word.lower()):
            text = " ".join(argv[at + 1 :])
            break
    else:
        return
    state.apart(lambda: Script(state).source(state.stdin() if text == "-" else text))


class Script:
    def __init__(self, state: reader.Reader) -> None:
        self.state = state
        self.start = state.cwd
        self.loop_variables: set[str] = set()  # those that the running loops have set

    def source(self, text: str) -> None:
        try:
            self.block(Parser(text, self.state).block(self.state.depth))
        except Unreadable:
            self.doubt()
        self.doubt(re.search(_SUBTLE, text))

    def doubt(self, reason: object = True) -> None:
        if reason:
            self.state.reads_only = False

    def block(self, block: Block) -> Items:
        return self.chained([self.pipeline(pipeline) for pipeline in block])

    def chained(self, outputs: list[Items]) -> Items:
        return lambda: [self.state.counted(item) for output in outputs for item in output()]

    def pipeline(self, commands: list[Command]) -> Items:
        items = cmdlets.nothing
        for command in commands:
            self.state.spend()
            items = self.command(command, items) if command.words else cmdlets.unknown
            for word in command.redirects:
                if [(part.kind, part.text) for part in word] != [("variable", "null")]:
                    cmdlets.fill(self.values(word), items, self.state)
        name = commands[0].assigns
        if not name:
            return items
        self.doubt(":" in name)  # as in $env:PATH
        self.assign(name.rstrip("+"), [UNKNOWN] if name.endswith("+") else items())
        return cmdlets.nothing

    def assign(self, name: str, values: list[str]) -> None:
        self.state.variables[_key(name)] = values
        if self.loop_variables:
            self.loop_variables.add(_key(name))

    def command(self, command: Command, piped: Items) -> Items:
        name, rest = command.name(), command.words[1:]
        body = rest[0][0].block if len(rest) == 1 and rest[0][0].kind == "{" else None
        if name in ("foreach-object", "foreach", "%") and body:
            return self.loop("_", piped(), body)
        if name in ("&", ".") and rest:
            self.doubt()
            return self.block(body) if body else self.call(rest, piped)
        if name in KEYWORDS:
            self.doubt()
            self.statement(name, rest)
            return cmdlets.unknown
        if not name or re.match(r"[-!\[]|[\d.]*\d$", name):
            values = self.expression(command.words)
            return lambda: values
        self.doubt(len(command.words[0]) > 1)  # the name is worked out, perhaps wrongly
        return self.call(command.words, piped)

    def call(self, command: list[Word], piped: Items) -> Items:
        state = self.state
        arguments = [(bare(word), self.values(word)) for word in command]
        name = "".join(arguments[0][1]).lower()
        items = cmdlets.read(name, arguments[1:], piped, state)
        if items:
            return items
        argv = []
        for unquoted, values in arguments:
            for value in values:
                if unquoted:
                    argv += words.glob(cmdlets.slashed(value), state)
                else:
                    is_path = re.fullmatch(r"[\w .:\\/-]+", value)
                    argv.append(cmdlets.slashed(value) if is_path else value)
        # Windows has its own find, sort and so on, and passes quotes on in its own way.
        is_literal = all(part.kind in ("bare", "text") for word in command for part in word)
        self.doubt(
            program_name(name) not in ("git", "rg") or not is_literal or '"' in "".join(argv)
        )
        state.background |= name in ("start-process", "start-job")
        for option, value in zip(argv, argv[1:]):
            if option.lower() in ("-outfile", "-destinationpath"):
                state.write(value)
        output = cmdlets.feed(argv, piped, state)
        return lambda: output().splitlines()

    def statement(self, name: str, rest: list[Word]) -> None:
        parts = [word[0] for word in rest]
        if name == "foreach" and len(parts) == 2 and parts[0].block:
            first, *others = parts[0].block[0]  # $name in PIPELINE
            if len(first.words) > 2:
                values = self.pipeline([Command(first.words[2:]), *others])()
                self.loop(first.words[0][0].text, values, parts[1].block)
        elif name == "if":
            self.branches(parts)
        elif name not in ("function", "switch"):
            for before, part in zip([name, *map(bare, rest)], parts):
                if before in ("try", "finally", "do"):
                    self.block(part.block)
                elif part.block:
                    self.maybe(part.block)

    def branches(self, parts: list[Part]) -> None:
        holds, is_sure = ["True"], True
        for part in parts:
            if part.kind == "(":
                holds = self.block(part.block)()
                is_sure = is_sure and holds in (["True"], ["False"])
            elif part.kind != "{":
                holds = ["True"]  # else
            elif holds == ["True"] and is_sure:
                self.block(part.block)
                return
            elif holds != ["False"]:
                self.maybe(part.block)

    def maybe(self, block: Block) -> None:
        for key in self.loop_variables:  # the condition may be what picks among a loop's files
            self.state.variables[key] = [UNKNOWN]
        self.state.maybe(lambda: self.block(block))

    def loop(self, name: str, values: list[str], body: Block) -> Items:
        self.doubt()
        outer, outputs = self.loop_variables, []
        self.loop_variables = {*outer, _key(name)}
        hidden = self.state.variables.get(_key("_"), [UNKNOWN])
        for value in values:
            self.state.spend()
            self.assign(name, [value])
            outputs.append(self.block(body))
        self.loop_variables, self.state.variables[_key("_")] = outer, hidden
        return self.chained(outputs)

    def expression(self, command: list[Word]) -> list[str]:
        signs = [part.text for word in command for part in word if part.kind == "bare"]
        self.doubt(not all(re.fullmatch(_PLAIN, sign) for sign in signs))
        for part in command[0] if "=" in signs else []:  # as in `$a, $b = ...`
            self.assign(part.text, [UNKNOWN])
        if bare(command[0]) in ("-not", "!"):
            operand = [word for word in (command[0][1:], *command[1:]) if word]
            terms = [self.values(word) for word in operand]
            return [str(terms == [["False"]])] if terms in ([["True"]], [["False"]]) else [UNKNOWN]
        terms = [self.values(word) for word in command]
        if len(terms) == 1:
            return terms[0]
        adds = all(bare(word) == "+" for word in command[1::2])
        if adds and all(len(term) == 1 for term in terms):
            return [self.state.counted("".join(term[0] for term in terms[::2]))]
        return [UNKNOWN]

    def values(self, word: Word) -> list[str]:
        """What a word stands for. With commas, it is several."""
        items: list[Word] = [[]]
        for part in word:
            if part.kind == "comma":
                items.append([])
            else:
                items[-1].append(part)
        return [value for item in items if item for value in self.item(item)]

    def item(self, word: Word) -> list[str]:
        values = self.part(word[0])
        for before, part in zip(word, word[1:]):
            more = self.part(part)
            if part.kind == "(" and re.search(r"(\.|::)\w+$", bare([before])):
                self.method(before.text, more)
                values = [UNKNOWN]
            elif word[0].kind in ("variable", "(") and bare([part]).startswith((".", "[", ":")):
                values = [_member(value, part.text.lower()) for value in values]
            else:
                values = [self.state.counted(" ".join(values) + " ".join(more))]
        return values

    def part(self, part: Part) -> list[str]:
        if part.kind == "(":
            values = self.block(part.block)()
        elif part.kind == "variable":
            values = self.variable(part.text.strip("{}"))
        elif part.kind in ("bare", "text"):
            self.doubt(part.kind == "bare" and ">" in part.text)  # it may be a redirection
            values = [part.text]
        else:
            self.doubt()  # a block that is passed on may run
            values = [UNKNOWN]
        self.state.spend(len(values) + sum(map(len, values)) // 100)
        return values

    def variable(self, name: str) -> list[str]:
        fixed = {"null": [], "true": ["True"], "false": ["False"], "pwd": [self.state.cwd]}
        fixed["home"] = [os.path.expanduser("~")]
        if name.lower() in fixed:
            return fixed[name.lower()]
        return self.state.variable(_key(name)) if name.isascii() else [UNKNOWN]

    def method(self, name: str, arguments: list[str]) -> None:
        self.doubt()
        found = re.search(_FILE_METHOD, name)
        if found and arguments:
            verb = {"delete": ["rm", "-rf"], "read": ["cat"]}.get(found[1].lower(), ["tee"])
            # .NET does not follow Set-Location.
            self.state.call([*verb, cmdlets.located(arguments[0], self.start)])


def _key(name: str) -> str:
    """A variable's name in the reader's state, where $env:NAME is the shell's NAME."""
    scope, _, name = name.rpartition(":")
    return name if scope.lower() == "env" and name.isidentifier() else "$" + name.lower()


def _member(path: str, name: str) -> str:
    if name in (".fullname", ".path"):
        return path
    if name == ".name":
        return os.path.basename(path)
    if name == ".basename":
        return os.path.splitext(os.path.basename(path))[0]
    return UNKNOWN
