"""Walk a command the way the shell would run it, noting what it writes."""

from __future__ import annotations

import os

from agent_kit.shell import MAX_DEPTH, MAX_LENGTH, UNKNOWN, TooBig, Unreadable, programs, words
from agent_kit.shell.state import State, known, unknown
from agent_kit.shell.syntax import Node, Parser, Part

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Callable, Optional

    from agent_kit.shell.state import Output

    # Whether a command succeeds; None where only running it would tell.
    Status = Optional[bool]

_DECLARES = ("export", "local", "declare", "typeset", "readonly")
# Variables that can make a familiar name run something else.
_STEERING = ("PATH", "GIT_", "LD_", "DYLD_", "BASH_ENV", "RIPGREP_")


def read(command: str, cwd: str, source: Callable[[Reader, str], None] | None = None) -> State:
    """`source` reads a language other than sh. Past the limits, raises TooBig."""
    if len(command) > MAX_LENGTH:
        raise TooBig
    reader = Reader(cwd)
    try:
        (source or Reader.source)(reader, command)
    except RecursionError:
        reader.reads_only = False  # a chain of a thousand &&: the watch takes over
    if reader.passed_over:
        reader.reads_only = False  # the guess that it would not run may be wrong
    return reader


class Reader(State):
    def __init__(self, cwd: str) -> None:
        super().__init__(cwd)
        self.functions: dict[str, Node] = {}
        self.printed: list[Output] = []
        self.leaving = ""  # continue, break, return or exit, once reached
        self.passed_over: set[Node] = set()
        self.shadowed: dict[str, list[str]] = {}  # what the running function's locals hide

    def source(self, text: str) -> None:
        if UNKNOWN in text:
            self.reads_only = False
        try:
            for node in Parser(text, self.depth, self.spend).statements():
                self.passed_over.add(node)
                self.run(node)
        except Unreadable:
            self.reads_only = False

    def capture(self, node: Node) -> Output:
        return self.apart(lambda: self.run(node))

    def call(self, argv: list[str], cwd: str = ".") -> Output:
        def run() -> None:
            self.cwd = os.path.normpath(self.path(cwd))
            self.program(argv)

        return self.apart(run)

    def script(self, text: str, arguments: list[str]) -> Output:
        def run() -> None:
            self.variables.update({"0": arguments[:1], "@": arguments[1:]})
            self.source(text)

        return self.apart(run)

    def apart(self, action: Callable[[], object]) -> Output:
        """Run `action` as a subshell would: its folder and variables end with it."""
        saved = self.cwd, self.variables, self.printed, self.stdin, self.depth
        printed: list[Output] = []
        self.variables, self.printed, self.depth = dict(self.variables), printed, self.depth + 1
        try:
            if self.depth > MAX_DEPTH:
                raise TooBig
            action()
        finally:
            self.cwd, self.variables, self.printed, self.stdin, self.depth = saved
            self.leaving = ""
        return lambda: "".join(self.counted(output()) for output in printed)

    def later(self, work: Output) -> Output:
        """`work`, to be done at most once, in the folder and with the input of this moment."""
        place = self.cwd, self.stdin
        results: list[str] = []

        def output() -> str:
            if not results:
                results.append(UNKNOWN)
                now = self.cwd, self.stdin
                self.cwd, self.stdin = place
                try:
                    results[0] = work()
                finally:
                    self.cwd, self.stdin = now
            return results[0]

        return output

    def run(self, node: Node) -> Status:
        if self.leaving:
            return None
        self.spend()
        self.passed_over.discard(node)
        self.passed_over.update(node.children)
        argv, assigned = self.arguments(node) if node.kind == "simple" else ([], {})
        stdin, start = self.stdin, len(self.printed)
        files = [self.redirect(operator, word) for operator, word in node.redirects]
        hidden = {name: self.variable(name) for name in assigned}
        self.variables.update(assigned)
        status = self.simple(argv) if node.kind == "simple" else self.compound(node)
        if argv[:1] == ["local"]:
            self.shadowed = {**hidden, **self.shadowed}
        elif argv and argv[0] not in _DECLARES:
            self.variables.update(hidden)  # in `X=1 command`, the value lasts for that command
        self.stdin = stdin
        for file in filter(None, files):
            outputs, self.printed[start:] = self.printed[start:], []
            self.texts[file] = outputs[0] if len(outputs) == 1 else unknown
        return status

    def compound(self, node: Node) -> Status:
        kind, children = node.kind, node.children
        status = None
        if kind == "sequence":
            for child in children:
                status = self.run(child)
        elif kind in ("&&", "||"):
            status = self.run(children[0])
            if status is None and kind == "&&":  # most commands succeed
                leaving = self.leaving
                self.run(children[1])
                self.leaving = leaving
            elif status is None:
                self.maybe(children[1])
            elif status == (kind == "&&"):
                status = self.run(children[1])
        elif kind == "not":
            status = self.run(children[0])
            status = None if status is None else not status
        elif kind in ("pipe", "subshell", "background"):
            self.background |= kind == "background"
            for child in children:
                self.stdin = self.capture(child)
            self.printed.append(self.stdin)
        elif kind == "[[":
            texts = [words.joined(word, self) for word in node.words[:-1]]
            status = self.test(
                texts + [words.pattern(word, self) for word in node.words[-1:]], True
            )
        elif kind == "function":
            self.functions[words.joined(node.words[0], self)] = children[0]
        elif kind == "if":
            self.conditional(children)
        elif kind == "case":
            self.case(node)
        elif kind == "for":
            values = [value for word in node.words[1:] for value in words.fields(word, self)]
            for value in values:
                self.variables[words.joined(node.words[0], self)] = [value]
                if not self.turn(children[0]):
                    break
        elif kind == "while":
            for line in self.lines_read_by(children[0]):
                self.stdin = known(line)
                self.run(children[0])
                if not self.turn(children[1]):
                    break
        return status

    def turn(self, body: Node) -> bool:
        """One turn of a loop. Returns whether the loop goes on."""
        self.run(body)
        goes_on = self.leaving in ("", "continue")
        if self.leaving in ("continue", "break"):
            self.leaving = ""
        return goes_on

    def maybe(self, node: Node | Callable[[], object]) -> None:
        """Read what may or may not run: its writes count, and what it sets becomes unknown."""
        leaving, cwd, variables = self.leaving, self.cwd, dict(self.variables)
        if isinstance(node, Node):
            self.run(node)
        else:
            node()
        if self.leaving:  # what follows is reached only if this did not run
            self.cwd, self.variables = cwd, variables
        self.leaving = leaving
        if self.cwd != cwd:
            self.cwd = UNKNOWN
        for name, values in self.variables.items():
            if values != variables.get(name):
                self.variables[name] = [UNKNOWN]

    def conditional(self, children: list[Node]) -> None:
        run: Callable[[Node], object] = self.run
        for test, body in zip(children[::2], children[1::2]):
            status = self.run(test)
            run = self.maybe if status is None else run
            if status is not False:
                run(body)
            if status:
                return
        if len(children) % 2:
            run(children[-1])

    def case(self, node: Node) -> None:
        subject = words.joined(node.words[0], self)
        for branch in node.children:
            patterns = [words.pattern(word, self) for word in branch.words]
            if UNKNOWN in "".join([subject, *patterns]):
                self.maybe(branch)
            elif any(self.matches(subject, pattern) for pattern in patterns):
                self.run(branch)
                return

    def lines_read_by(self, test: Node) -> list[str]:
        """A `while read` loop runs once for each line; any other is read once."""
        while test.children:
            test = test.children[0]
        if any(part.text == "read" for word in test.words for part in word):
            return self.stdin().replace("\0", "\n").splitlines()[:5000]
        return [UNKNOWN]

    def redirect(self, operator: str, word: list[Part]) -> str:
        """Apply a redirection. Returns the file that takes the output, if there is one."""
        if "<<" in operator:
            self.stdin = known(words.joined(word, self))
            return ""
        name = [*words.fields(word, self), ""][0]
        if operator in ("<", "0<"):
            self.inputs.append(os.path.normpath(self.path(name)))
            self.stdin = self.later(lambda: self.text(name))
        elif ">" in operator and not (operator.endswith("&") and (name.isdigit() or name == "-")):
            self.write(name)
            if operator.lstrip("1&") in (">", ">>", ">|"):
                return os.path.normpath(self.path(name))
        return ""

    def arguments(self, node: Node) -> tuple[list[str], dict[str, list[str]]]:
        """A simple command's words, and the variables that it sets."""
        argv: list[str] = []
        assigned: dict[str, list[str]] = {}
        for word in node.words:
            name, equals, value = word[0].text.partition("=")
            assigns = equals and word[0].kind == "text" and name.removesuffix("+").isidentifier()
            if not assigns or word[0].quoted or (argv and argv[0] not in _DECLARES):
                if not argv and any(part.kind != "text" for part in word):
                    self.reads_only = False  # the program's name is worked out, perhaps wrongly
                argv += words.fields(word, self)
                continue
            self.spend()
            outer = self.variables
            self.variables = {**outer, **assigned} if assigned and not argv else outer
            if word[-1].kind == "array":
                values = [item for each in word[-1].inner for item in words.fields(each, self)]
            else:
                values = [words.tilde(value, self) + words.joined(word[1:], self)]
            if name.endswith("+"):
                name = name[:-1]
                values = self.variables.get(name, []) + values
                values = values if word[-1].kind == "array" else [self.counted("".join(values))]
            self.variables, assigned[name] = outer, values
            if name.startswith(_STEERING):
                self.reads_only = False
        return argv, assigned

    def simple(self, argv: list[str]) -> Status:
        if not argv:
            return None
        name, rest = argv[0], argv[1:]
        operands = [word for word in rest if word[:1] != "-" or word == "-"]
        if name in self.functions:
            self.enter(self.functions[name], rest)
        elif name in ("cd", "pushd", "popd"):
            return self.change_folder(name, operands)
        elif name in ("true", ":", "false"):
            return name != "false"
        elif name in ("test", "["):
            return self.test(rest[:-1] if name == "[" else rest)
        elif name in ("continue", "break", "return", "exit"):
            self.leaving = name
        elif name == "read":
            names = [word for word in operands if word.isidentifier()]
            line = self.stdin().partition("\n")[0] if len(names) == 1 else UNKNOWN
            self.variables.update({each: [line] for each in names})
        elif name in ("mapfile", "readarray") and operands:
            self.variables[operands[-1]] = self.stdin().splitlines()
        elif name == "shift":
            count = int(rest[0]) if rest and rest[0].isdecimal() and len(rest[0]) < 5 else 1
            self.variables["@"] = self.variables["@"][count:]
        elif name == "printf" and rest[:1] == ["-v"]:
            self.variables.update({each: [UNKNOWN] for each in rest[1:2]})
        elif name == "set" and "--" in rest:
            self.variables["@"] = rest[rest.index("--") + 1 :]
        elif name == "shopt" and "-s" in rest:
            self.shell_options.update(operands)
        elif name == "unset":
            self.variables.update({each: [""] for each in operands})
        elif name == "eval":
            self.reads_only = False
            self.enter(" ".join(rest), self.variables["@"])
        elif name == "trap":
            self.script(" ".join(operands[:1]), [])
        elif name not in (*_DECLARES, "set", "shopt"):
            self.program(argv)
        return None

    def enter(self, body: Node | str, arguments: list[str]) -> None:
        """A function or eval: it shares the caller's folder and variables."""
        if self.depth >= MAX_DEPTH // 2:  # recursion, whose end only running it would find
            self.reads_only = False
            return
        outer, self.variables["@"] = self.variables["@"], arguments
        self.depth += 1
        if isinstance(body, str):
            self.source(body)
        else:
            shadowed, self.shadowed = self.shadowed, {}
            self.run(body)
            self.variables.update(self.shadowed)
            self.shadowed = shadowed
            self.leaving = "exit" if self.leaving == "exit" else ""
        self.depth -= 1
        self.variables["@"] = outer

    def program(self, argv: list[str]) -> None:
        if argv:
            self.spend(1 + len(argv) // 10 + sum(map(len, argv)) // 100)
            self.commands.append(argv)
            self.folders_of.append(self.cwd)
            self.printed.append(self.later(programs.read(argv, self)))
