"""Walk a command the way the shell would run it, recording what it writes."""

from __future__ import annotations

from agent_kit.shell import (
    MAX_DEPTH,
    MAX_LENGTH,
    UNKNOWN,
    TooBig,
    Unreadable,
    builtin_commands,
    first_or,
    programs,
    words,
)
from agent_kit.shell.builtin_commands import DECLARATIONS
from agent_kit.shell.state import CONTAINER, State, fixed_output, unknown_output
from agent_kit.shell.syntax import Parser

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Callable

    from agent_kit.shell.nodes import Node, Redirection, Word
    from agent_kit.shell.state import Output, Status

# Variables that can make a familiar name run something else.
_RISKY_VARIABLES = ("PATH", "GIT_", "LD_", "DYLD_", "BASH_ENV", "RIPGREP_")


def read(command: str, cwd: str) -> State:
    """Return what a shell command would do. Raise TooBig if it is past the limits."""
    return read_with(Reader.read_source, command, cwd)


def read_with(read_source: Callable[[Reader, str], None], command: str, cwd: str) -> State:
    """Do as `read` does, for the language that `read_source` reads."""
    if len(command) > MAX_LENGTH:
        raise TooBig
    reader = Reader(cwd)
    try:
        read_source(reader, command)
    except RecursionError:
        reader.reads_only = False  # a chain of a thousand &&: the watch takes over
    if reader.unread_nodes:
        reader.reads_only = False  # the guess that they would not run may be wrong
    return reader


class Reader(State):
    def __init__(self, cwd: str) -> None:
        super().__init__(cwd)
        self.unread_nodes: set[Node] = set()
        self._functions: dict[str, Node] = {}
        self._outputs: list[Output] = []  # what the current shell has printed
        self._hidden_by_locals: dict[str, list[str]] = {}  # in the running function

    def read_source(self, text: str) -> None:
        """Read shell text, up to any syntax error."""
        if UNKNOWN in text:
            self.reads_only = False
        try:
            for node in Parser(text, self.depth, self.spend).parse_lines():
                self.unread_nodes.add(node)
                self.read_node(node)
        except Unreadable:
            self.reads_only = False

    def read_node(self, node: Node) -> Status:
        if self.jump:
            return None
        self.spend()
        self.unread_nodes.discard(node)
        self.unread_nodes.update(node.children)
        argv: list[str] = []
        assignments: dict[str, list[str]] = {}
        if node.kind == "simple":  # words are expanded before redirections apply
            argv, assignments = self._expand_command(node.words)
        outer_stdin = self.stdin
        first_output = len(self._outputs)
        output_files = [self._redirect(redirection) for redirection in node.redirections]

        if node.kind == "simple":
            status = self._read_simple(argv, assignments)
        elif node.kind in ("&&", "||"):
            status = self._read_and_or(node)
        else:
            status = self._read_compound(node)

        self.stdin = outer_stdin
        for path in output_files:
            if path:
                self._move_output_to_file(first_output, path)
        return status

    # Shells within shells

    def read_subshell(self, node: Node) -> Output:
        return self.in_subshell(lambda: self.read_node(node))

    def read_call(self, argv: list[str], cwd: str = ".") -> Output:
        def read_in_folder() -> None:
            self.cwd = self.normalize(cwd)
            self._read_program(argv)

        return self.in_subshell(read_in_folder)

    def read_script(self, text: str, arguments: list[str]) -> Output:
        def read_with_arguments() -> None:
            self.variables["0"] = arguments[:1]
            self.variables["@"] = arguments[1:]
            self.read_source(text)

        return self.in_subshell(read_with_arguments)

    def in_subshell(self, read: Callable[[], object]) -> Output:
        cwd = self.cwd
        variables = self.variables
        outer_outputs = self._outputs
        stdin = self.stdin
        depth = self.depth

        outputs: list[Output] = []
        self.variables = dict(variables)
        self._outputs = outputs
        self.depth += 1
        try:
            if self.depth > MAX_DEPTH:
                raise TooBig
            read()
        finally:
            self.cwd = cwd
            self.variables = variables
            self._outputs = outer_outputs
            self.stdin = stdin
            self.depth = depth
            self.jump = None
        return lambda: "".join(self.pay_for(output()) for output in outputs)

    def read_uncertain(self, read: Callable[[], object]) -> None:
        jump = self.jump
        cwd = self.cwd
        variables = dict(self.variables)
        read()
        if self.jump:  # what follows is reached only if this did not run
            self.cwd = cwd
            self.variables = variables
        self.jump = jump
        if self.cwd != cwd:
            self.cwd = UNKNOWN
        for name, values in self.variables.items():
            if values != variables.get(name):
                self.variables[name] = [UNKNOWN]

    def read_eval(self, text: str) -> None:
        self._in_same_shell(lambda: self.read_source(text), self.variables["@"])

    def _read_function_body(self, body: Node) -> None:
        hidden_by_caller = self._hidden_by_locals
        self._hidden_by_locals = {}
        self.read_node(body)
        self.variables.update(self._hidden_by_locals)
        self._hidden_by_locals = hidden_by_caller
        if self.jump != "exit":
            self.jump = None

    def _in_same_shell(self, read: Callable[[], None], arguments: list[str]) -> None:
        """Call `read` as a function or eval runs: it shares the caller's folder and variables."""
        if self.depth >= MAX_DEPTH // 2:  # recursion, whose end only running it would find
            self.reads_only = False
            return
        outer_arguments = self.variables["@"]
        self.variables["@"] = arguments
        self.depth += 1
        read()
        self.depth -= 1
        self.variables["@"] = outer_arguments

    # Compound commands

    def _read_and_or(self, node: Node) -> Status:
        left, right = node.children
        status = self.read_node(left)
        if status is not None:
            runs_right = status == (node.kind == "&&")
            if runs_right:
                return self.read_node(right)
            if self.has_failed_cd and node.kind == "&&":
                self.in_subshell(lambda: self._read_without_paths(right))
            return status
        if node.kind == "&&":  # most commands succeed
            jump = self.jump
            self.read_node(right)
            self.jump = jump
        else:
            self.read_uncertain(lambda: self.read_node(right))
        return None

    def _read_without_paths(self, node: Node) -> None:
        """Read what a failed cd would skip: a wipe is still worth a question, in any folder."""
        self.reads_only = False
        self.cwd = CONTAINER
        self.read_node(node)

    def _read_compound(self, node: Node) -> Status:
        status = None
        if node.kind == "sequence":
            for child in node.children:
                status = self.read_node(child)
        elif node.kind == "not":
            status = builtin_commands.negate(self.read_node(node.children[0]))
        elif node.kind in ("pipe", "subshell", "background"):
            if node.kind == "background":
                self.background = True
            for child in node.children:
                self.stdin = self.read_subshell(child)
            self._outputs.append(self.stdin)
        elif node.kind == "function":
            name = words.expand_to_text(node.words[0], self)
            self._functions[name] = node.children[0]
        else:
            from agent_kit.shell import control_flow  # most commands have none

            status = control_flow.read(node, self)
        return status

    # Simple commands

    def _expand_command(self, command: list[Word]) -> tuple[list[str], dict[str, list[str]]]:
        """Return a simple command's argv, and the variables that it sets."""
        argv: list[str] = []
        assignments: dict[str, list[str]] = {}
        for word in command:
            may_assign = not argv or argv[0] in DECLARATIONS
            if not (may_assign and words.is_assignment(word)):
                if not argv and any(part.kind != "text" for part in word):
                    self.reads_only = False  # the program's name is worked out, perhaps wrongly
                argv += words.expand_to_fields(word, self)
                continue
            self.spend()
            outer_variables = self.variables
            if assignments and not argv:  # in `a=1 b=$a`, the second sees the first
                self.variables = {**outer_variables, **assignments}
            name, values = words.expand_assignment(word, self)
            self.variables = outer_variables
            assignments[name] = values
            if name.startswith(_RISKY_VARIABLES):
                self.reads_only = False
        return argv, assignments

    def _read_simple(self, argv: list[str], assignments: dict[str, list[str]]) -> Status:
        old_values = {name: self.get_variable(name) for name in assignments}
        self.variables.update(assignments)
        if not argv:
            return None

        name = argv[0]
        status = None
        if name in self._functions:
            self._in_same_shell(lambda: self._read_function_body(self._functions[name]), argv[1:])
        elif builtin_commands.is_builtin(argv):
            status = builtin_commands.read(argv, self)
        else:
            self._read_program(argv)

        if name == "local":
            self._hidden_by_locals = {**old_values, **self._hidden_by_locals}
        elif name not in DECLARATIONS:
            self.variables.update(old_values)  # in `X=1 command`, the value lasts for that command
        return status

    def _read_program(self, argv: list[str]) -> None:
        if not argv:
            return
        self.spend(1 + len(argv) // 10 + sum(map(len, argv)) // 100)
        if not self.record_invocation(argv).is_remote():
            self.commands.append(argv)
            self.command_folders.append(self.cwd)
        output = programs.read(argv, self)
        self._outputs.append(self._defer(output))

    # Input and output

    def _redirect(self, redirection: Redirection) -> str:
        """Apply a redirection. Return the file that takes the output, or "" if none does."""
        operator = redirection.operator
        if "<<" in operator:
            self.stdin = fixed_output(words.expand_to_text(redirection.target, self))
            return ""
        name = first_or(words.expand_to_fields(redirection.target, self), "")
        is_descriptor = operator.endswith("&") and (name.isdigit() or name == "-")
        if operator in ("<", "0<"):
            self.input_files.append(self.normalize(name))
            self.stdin = self._defer(lambda: self.read_file(name))
        elif ">" in operator and not is_descriptor:
            self.record_write(name, destroys=">>" not in operator and "<" not in operator)
            if operator.lstrip("1&") in (">", ">>", ">|"):
                return self.normalize(name)
        return ""

    def _move_output_to_file(self, first_output: int, path: str) -> None:
        outputs = self._outputs[first_output:]
        del self._outputs[first_output:]
        self.written_texts[path] = outputs[0] if len(outputs) == 1 else unknown_output

    def _defer(self, output: Output) -> Output:
        """Wrap an output so that it is worked out at most once, with the present cwd and stdin."""
        cwd = self.cwd
        stdin = self.stdin
        text: str | None = None

        def deferred() -> str:
            nonlocal text
            if text is not None:
                return text
            text = UNKNOWN  # what it gets if it reads its own output
            later_cwd = self.cwd
            later_stdin = self.stdin
            self.cwd = cwd
            self.stdin = stdin
            try:
                text = output()
            finally:
                self.cwd = later_cwd
                self.stdin = later_stdin
            return text

        return deferred
