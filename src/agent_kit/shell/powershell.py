"""Walk a PowerShell command, handing its cmdlets and programs to the shell's reader."""

from __future__ import annotations

import re

from agent_kit.shell import UNKNOWN, Unreadable, cmdlets, program_name, reader
from agent_kit.shell.cmdlet_parameters import Argument
from agent_kit.shell.powershell_paths import with_forward_slashes
from agent_kit.shell.powershell_syntax import KEYWORDS, Command, Parser, bare_start
from agent_kit.shell.powershell_values import FALSE, TRUE, Evaluator, variable_key
from agent_kit.shell.words import expand_glob

TYPE_CHECKING = False
if TYPE_CHECKING:
    from agent_kit.shell.cmdlets import Items
    from agent_kit.shell.options import Arguments
    from agent_kit.shell.powershell_syntax import Block, Part, Word
    from agent_kit.shell.state import State

# Syntax that is followed only in part, so that it could hide a write. That includes anything
# beyond ASCII, because PowerShell takes curly quotes for quotes and long dashes for dashes.
_PARTLY_FOLLOWED = r"[`#@<]|--%|[^\t\n -~]"
_EXPRESSION_START = r"[-!\[]|[\d.]*\d$"
_PLAIN_PATH = r"[\w .:\\/-]+"


def read(command: str, cwd: str) -> State:
    """Return what a PowerShell command would do. Raise TooBig if it is past the limits."""
    return reader.read_with(_read_source, command, cwd)


def read_pwsh(arguments: Arguments, state: State) -> None:
    """Read `pwsh -Command TEXT`. Scripts on disk are left to the watch."""
    text = _command_text(arguments.argv)
    if text == "-":
        state.in_subshell(lambda: _read_source(state, state.stdin()))
    elif text is not None:
        state.in_subshell(lambda: _read_source(state, text))


def _command_text(argv: list[str]) -> str | None:
    for index, word in enumerate(argv):
        option = word.lower()
        if option.startswith(("-f", "-wd", "-wo")):  # -File, -WorkingDirectory
            return None
        if len(word) > 1 and "-command".startswith(option):
            return " ".join(argv[index + 1 :])
    return None


def _read_source(state: State, text: str) -> None:
    parser = Parser(text, state.spend)
    try:
        _Script(state).read_block(parser.parse_block(state.depth))
    except Unreadable:
        state.reads_only = False
    finally:
        if parser.has_background_job:
            state.background = True
    if re.search(_PARTLY_FOLLOWED, text):
        state.reads_only = False


class _Script(Evaluator):
    def read_block(self, block: Block) -> Items:
        return self._concatenate([self._read_pipeline(pipeline) for pipeline in block])

    def _concatenate(self, outputs: list[Items]) -> Items:
        return lambda: [self.state.pay_for(item) for output in outputs for item in output()]

    def _read_pipeline(self, commands: list[Command]) -> Items:
        items: Items = cmdlets.no_items
        for command in commands:
            self.state.spend()
            items = self._read_command(command, items)
            for target in command.redirects:
                if not _is_null(target):
                    names = self.evaluate_word(target)
                    cmdlets.write_items(names, items, self.state, command.appends)

        variable = commands[0].assigns_to
        if not variable:
            return items
        if ":" in variable:  # as in $env:PATH
            self.state.reads_only = False
        if variable.endswith("+"):
            self.assign(variable.rstrip("+"), [UNKNOWN])
        else:
            self.assign(variable, items())
        return cmdlets.no_items

    def _read_command(self, command: Command, piped: Items) -> Items:
        if not command.words:
            return cmdlets.unknown_items
        name = command.name()
        arguments = command.words[1:]
        body = _lone_block(arguments)
        if name in ("foreach-object", "foreach", "%") and body:
            return self._read_loop("_", piped(), body)
        if name in ("&", ".") and arguments:
            self.state.reads_only = False
            if body:
                return self.read_block(body)
            return self._read_call(arguments, piped)
        if name in KEYWORDS:
            self.state.reads_only = False
            self._read_statement(name, arguments)
            return cmdlets.unknown_items
        if not name or re.match(_EXPRESSION_START, name):
            return cmdlets.fixed_items(self.evaluate_expression(command.words))
        if len(command.words[0]) > 1:
            self.state.reads_only = False  # the name is worked out, perhaps wrongly
        return self._read_call(command.words, piped)

    def _read_call(self, words: list[Word], piped: Items) -> Items:
        """Read the call of a cmdlet or a program."""
        state = self.state
        arguments = [Argument(bare_start(word), self.evaluate_word(word)) for word in words]
        name = "".join(arguments[0].values).lower()
        items = cmdlets.read(name, arguments[1:], piped, state)
        if items is not None:
            return items

        argv = self._program_argv(arguments)
        # Windows has its own find, sort and so on, and passes quotes on in its own way.
        is_literal = all(part.kind in ("bare", "text") for word in words for part in word)
        if program_name(name) not in ("git", "rg") or not is_literal or '"' in "".join(argv):
            state.reads_only = False
        if name in ("start-process", "start-job"):
            state.background = True
        for option, value in zip(argv, argv[1:]):
            if option.lower() in ("-outfile", "-destinationpath"):
                state.record_write(value)
        output = cmdlets.pipe_to_program(argv, piped, state)
        return lambda: output().splitlines()

    def _program_argv(self, arguments: list[Argument]) -> list[str]:
        argv = []
        for argument in arguments:
            for value in argument.values:
                if argument.bare_start:
                    argv += expand_glob(with_forward_slashes(value), self.state)
                elif re.fullmatch(_PLAIN_PATH, value):
                    argv.append(with_forward_slashes(value))
                else:
                    argv.append(value)
        return argv

    def _read_statement(self, keyword: str, words: list[Word]) -> None:
        parts = [word[0] for word in words]
        if keyword == "foreach" and len(parts) == 2 and parts[0].block:
            self._read_foreach(header=parts[0].block, body=parts[1].block)
        elif keyword == "if":
            self._read_if(parts)
        elif keyword not in ("function", "switch"):
            clause = keyword
            for part in parts:
                if clause in ("try", "finally", "do"):
                    self.read_block(part.block)
                elif part.block:
                    self._read_uncertain(part.block)
                clause = bare_start([part])

    def _read_foreach(self, header: Block, body: Block) -> None:
        """Read `foreach ($name in PIPELINE) { BODY }`."""
        first_command, *later_commands = header[0]
        if len(first_command.words) <= 2:
            return
        variable, _, *source = first_command.words
        items = self._read_pipeline([Command(source), *later_commands])
        self._read_loop(variable[0].text, items(), body)

    def _read_if(self, parts: list[Part]) -> None:
        condition = TRUE
        is_certain = True
        for part in parts:
            if part.kind == "(":
                condition = self.read_block(part.block)()
                if condition not in (TRUE, FALSE):
                    is_certain = False
            elif part.kind != "{":
                condition = TRUE  # else
            elif condition == TRUE and is_certain:
                self.read_block(part.block)
                return
            elif condition != FALSE:
                self._read_uncertain(part.block)

    def _read_uncertain(self, block: Block) -> None:
        for key in self.loop_variables:  # the condition may be what picks among a loop's files
            self.state.variables[key] = [UNKNOWN]
        self.state.read_uncertain(lambda: self.read_block(block))

    def _read_loop(self, variable: str, values: list[str], body: Block) -> Items:
        self.state.reads_only = False
        outer_loop_variables = self.loop_variables
        outer_item = self.state.variables.get(variable_key("_"), [UNKNOWN])
        self.loop_variables = {*outer_loop_variables, variable_key(variable)}
        outputs = []
        for value in values:
            self.state.spend()
            self.assign(variable, [value])
            outputs.append(self.read_block(body))
        self.loop_variables = outer_loop_variables
        self.state.variables[variable_key("_")] = outer_item
        return self._concatenate(outputs)


def _is_null(word: Word) -> bool:
    return len(word) == 1 and word[0].kind == "variable" and word[0].text == "null"


def _lone_block(words: list[Word]) -> Block | None:
    """Return the block in braces, if that is the only word."""
    if len(words) == 1 and words[0][0].kind == "{":
        return words[0][0].block
    return None
