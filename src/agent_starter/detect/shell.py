"""Read shell text well enough to tell which programs it runs, and where."""

import re
import shlex
from dataclasses import dataclass, field

from agent_starter.detect.tree import join

UNKNOWN = "$UNKNOWN"  # stands for a value that only CI has

_PLACEHOLDER = re.compile(r"\$\{\{.*?\}\}|\$\([^()]*\)")
_ASSIGNMENT = re.compile(r"([A-Za-z_]\w*)=(.*)")
_PREFIXES = ("export", "env", "cross-env", "time", "exec", "then", "do", "else", "if")
_PLAIN_VALUE = re.compile(r"[\w./:=,@+ -]+")
_UNSAFE = re.compile(
    r"""(?x) (?:^|[ /]) (?:
        sudo | apt | apt-get | apk | dnf | yum | brew | choco | ssh | scp | kubectl | terraform
        | (?:deploy|publish) (?:[:_-]\S+ | \.sh)? | semantic-release | gh-pages
        | (?:git|docker|gem)\ push | twine | codecov | coveralls(?:\.js)?
        | --with-deps | install-deps | --record
    ) (?:\ |$)
    | \$\{?\w*(?:TOKEN|SECRET|PASSWORD|_KEY)"""
)


@dataclass
class Command:
    folder: str
    words: list[str]
    variables: dict[str, str] = field(default_factory=dict)

    @property
    def text(self) -> str:
        return " ".join(self.words)

    @property
    def is_unsafe(self) -> bool:
        """Tell whether it deploys, publishes, installs system packages or needs a secret."""
        assignments = [f"{name}={value}" for name, value in self.variables.items()]
        return bool(_UNSAFE.search(" ".join([*assignments, *self.words])))

    def arguments_after(self, program: str) -> list[str] | None:
        """Return what follows the words that match `program`; None if it does not run that."""
        match = re.search(rf"(?:^|[ /])(?:{program})(?= |$)", self.text)
        if not match or re.search(r"\b(?:install|add|require|echo)\b", self.text[: match.start()]):
            return None
        length = 0
        for position, word in enumerate(self.words):
            if length >= match.end():
                return self.words[position:]
            length += len(word) + 1
        return []


def split(script: str, folder: str, variables: dict[str, str] | None = None) -> list[Command]:
    """Return a script's commands, following `cd` and variables."""
    variables = dict(variables or {})
    script = _PLACEHOLDER.sub(UNKNOWN, script).replace("\\\n", " ")
    commands = []
    outer_folders = []
    for words in _split_at_operators(script):
        if words == ["("]:
            outer_folders.append(folder)
        elif words == [")"] and outer_folders:
            folder = outer_folders.pop()
        elif words[0] in ("cd", "pushd"):
            folder = join(folder, words[-1])
        else:
            command = _without_prefixes(Command(folder, words, dict(variables)))
            if command.words:
                commands.append(command)
            else:
                variables = command.variables
    return commands


def _split_at_operators(script: str) -> list[list[str]]:
    """Return the words of each command. A bracket is a command of its own."""
    groups: list[list[str]] = []
    for line in script.splitlines():
        lexer = shlex.shlex(line, posix=True, punctuation_chars="();|&")
        lexer.whitespace_split = True
        try:
            words = list(lexer)
        except ValueError:  # a quote that spans lines
            words = line.split()
        groups.append([])
        for word in words:
            if word.strip("();|&"):
                groups[-1].append(word)
            else:
                groups += [[bracket] for bracket in word if bracket in "()"]
                groups.append([])
    return [words for words in groups if words]


def _without_prefixes(command: Command) -> Command:
    while command.words:
        if assignment := _ASSIGNMENT.fullmatch(command.words[0]):
            command.variables[assignment[1]] = assignment[2]
        elif command.words[0] not in _PREFIXES:
            break
        del command.words[0]
    return command


def is_plain(value: str) -> bool:
    """Tell whether a value is the same on any machine, and means nothing to a shell."""
    return bool(_PLAIN_VALUE.fullmatch(value)) and not value.startswith("/")


def quote(value: str) -> str:
    """Quote a plain value, in the way that every shell reads."""
    if " " in value:
        return f'"{value}"'
    return value


def option_values(arguments: list[str], *names: str) -> list[str]:
    """Return the values of an option, whether given as `name value` or as `name=value`."""
    values = []
    for argument, following in zip(arguments, [*arguments[1:], ""], strict=False):
        name, equals, value = argument.partition("=")
        if name in names:
            values.append(value if equals else following)
    return values


def pick_options(arguments: list[str], *names: str) -> list[str]:
    """Return those of the named options that are given with a plain value, as shell text."""
    options = []
    for name in names:
        separator = "=" if name.startswith("--") else " "
        for value in option_values(arguments, name):
            if is_plain(value):
                options.append(name + separator + quote(value))
    return options
