"""What cut, sed, awk and their kind would print of a text."""

from __future__ import annotations

import json
import re
import warnings

from agent_kit.shell import UNKNOWN, program_name
from agent_kit.shell.grep import basic_to_extended

TYPE_CHECKING = False
if TYPE_CHECKING:
    from agent_kit.shell.options import Arguments

MAX_REPEATS = 6  # in one pattern: Python's engine can take for ever over more
_CLASSES = {
    "[:space:]": r"\s",
    "[:blank:]": r" \t",
    "[:alpha:]": "a-zA-Z",
    "[:alnum:]": "a-zA-Z0-9",
    "[:upper:]": "A-Z",
    "[:lower:]": "a-z",
    "[:digit:]": "0-9",
    r"\<": r"\b",
    r"\>": r"\b",
}
_SED_COMMAND = (
    r"[\s;]*(?:/(?P<address>(?:[^/\\]|\\.)*)/I?|(?P<first>\d+)(?:,(?P<last>\d+|\$))?)?\s*"
    r"(?P<negated>!?)(?:(?P<action>[pd])|s(?P<mark>[^\w\s])(?P<old>(?:\\.|[^\\])*?)(?P=mark)"
    r"(?P<new>(?:\\.|[^\\])*?)(?P=mark)(?P<flags>[gpiI]*))[\s;]*"
)


class NotUnderstood(Exception):
    """A pattern or a script cannot be tried here."""


def compile_pattern(pattern: str, is_basic: bool, ignores_case: bool = False) -> re.Pattern[str]:
    """Compile a POSIX pattern, of the basic syntax or the extended one."""
    if is_basic:
        pattern = basic_to_extended(pattern)
    for name, characters in _CLASSES.items():
        pattern = pattern.replace(name, characters)
    bare = re.sub(r"\\.", "", pattern)
    repeats = max(len(re.findall(r"[*+{]", branch)) for branch in bare.split("|"))
    if UNKNOWN in pattern or repeats > MAX_REPEATS or re.search(r"\)[*+{]", bare):
        raise NotUnderstood
    try:
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")
            return re.compile(pattern, re.IGNORECASE if ignores_case else 0)
    except (re.error, OverflowError):
        raise NotUnderstood from None


def cut(arguments: Arguments, lines: list[str]) -> list[str]:
    if arguments.has("--complement"):
        raise NotUnderstood
    if ranges := arguments.value("-c -b --characters --bytes"):
        return ["".join(_select(list(line), ranges)) for line in lines]
    delimiter = arguments.value("-d --delimiter") or "\t"
    printed = []
    for line in lines:
        if delimiter in line:
            fields = _select(line.split(delimiter), arguments.value("-f --fields"))
            printed.append(delimiter.join(fields))
        elif not arguments.has("-s --only-delimited"):
            printed.append(line)
    return printed


def _select(items: list[str], ranges: str) -> list[str]:
    """Return the items that a list such as 1,3-5,7- names."""
    selected = []
    for part in ranges.split(","):
        if not re.fullmatch(r"\d{1,9}|\d{0,9}-\d{0,9}", part):
            raise NotUnderstood
        first, dash, last = part.partition("-")
        if not dash:
            last = first
        selected += items[int(first or 1) - 1 : int(last or len(items))]
    return selected


def sed(arguments: Arguments, script: str, lines: list[str]) -> list[str]:
    commands = []
    position = 0
    while position < len(script):
        command = re.compile(_SED_COMMAND).match(script, position)
        if not command:
            raise NotUnderstood
        commands.append(command)
        position = command.end()
    printed = []
    for number, line in enumerate(lines, 1):
        printed += _sed_line(arguments, commands, number, line)
    return printed


def _sed_line(
    arguments: Arguments, commands: list[re.Match[str]], number: int, line: str
) -> list[str]:
    is_basic = not arguments.has("-E -r --regexp-extended")
    printed: list[str] = []
    for command in commands:
        if _is_addressed(command, number, line, is_basic) == bool(command["negated"]):
            continue
        if command["action"] == "d":
            return printed
        if command["action"] == "p":
            printed.append(line)
            continue
        line, count = _substitute(command, line, is_basic)
        if count and "p" in command["flags"]:
            printed.append(line)
    if not arguments.has("-n --quiet --silent"):
        printed.append(line)
    return printed


def _is_addressed(command: re.Match[str], number: int, line: str, is_basic: bool) -> bool:
    if command["address"]:
        return bool(compile_pattern(command["address"], is_basic).search(line))
    if not command["first"]:
        return True
    if command["last"] == "$":
        return int(command["first"]) <= number
    return int(command["first"]) <= number <= int(command["last"] or command["first"])


def _substitute(command: re.Match[str], line: str, is_basic: bool) -> tuple[str, int]:
    flags = command["flags"].lower()
    pattern = compile_pattern(command["old"], is_basic, ignores_case="i" in flags)
    replacement = re.sub(r"(?<!\\)&", r"\\g<0>", command["new"])
    try:
        return pattern.subn(replacement, line, count=0 if "g" in flags else 1)
    except (re.error, IndexError):
        raise NotUnderstood from None


def awk(arguments: Arguments, script: str, lines: list[str]) -> list[str]:
    """Return the fields that the script may print, of the lines that a leading /pattern/ picks."""
    separator = arguments.value("-F")
    if assignment := re.search(r'\bFS ?= ?"([^"]+)"', script):
        separator = assignment[1]
    condition = re.match(r"\s*(!?)/((?:[^/\\]|\\.)+)/\s*(\{[^{}]*\})?\s*\Z", script)
    if condition:
        pattern = compile_pattern(condition[2], is_basic=False)
        lines = [line for line in lines if bool(pattern.search(line)) != bool(condition[1])]
    elif comparison := re.match(r'\s*\$1 ?== ?"([^"]*)"\s*(\{[^{}]*\})?\s*\Z', script):
        lines = [line for line in lines if _fields(line, separator)[:1] == [comparison[1]]]
    code = re.sub(r'"[^"]*"', '""', script)
    # A field that is only measured or compared is not printed.
    code = re.sub(r"length(?:\([^()]*\))?|\$\w+ *(?:[=!]=|!?~|\?)", "0", code)
    statements = re.findall(r"\bprintf?\b([^;}]*)", code)
    if not statements or not code.rstrip().endswith("}") or not all(map(str.strip, statements)):
        return lines
    numbers = re.findall(r"\$(\w*)", code)
    if not all(number.isdecimal() and int(number) for number in numbers):
        return lines
    ranges = ",".join(numbers)
    return [" ".join(_select(_fields(line, separator), ranges)) for line in lines if ranges]


def _fields(line: str, separator: str) -> list[str]:
    if len(separator) > 1:
        return compile_pattern(separator, is_basic=False).split(line)
    return line.split(separator or None)


def head_or_tail(arguments: Arguments, lines: list[str]) -> list[str]:
    is_head = program_name(arguments.name) == "head"
    if re.fullmatch(r"[1-9]\d{0,8}", arguments.value("-c")):
        size = int(arguments.value("-c"))
        text = "\n".join(lines)
        if is_head:
            return text[:size].splitlines()
        return text[-size:].splitlines()
    count = re.search(r" -(?:n ?)?(\d{1,9})(?= |$)", " ".join(arguments.argv))
    if not count and arguments.options:
        raise NotUnderstood
    length = int(count[1]) if count else 10
    if is_head:
        return lines[:length]
    return lines[max(0, len(lines) - length) :]


def jq(script: str, lines: list[str]) -> list[str]:
    """Return nothing for a list of keys, and the value for a plain path such as .db.host."""
    if re.search(r"(?:^|\|)\s*(?:keys|keys_unsorted|length)(?:\[\])?\s*\Z", script):
        return []
    if not re.fullmatch(r"(?:\.\w+)+", script):
        raise NotUnderstood
    try:
        value = json.loads("\n".join(lines))
        for key in script[1:].split("."):
            value = value.get(key, {})
    except (ValueError, AttributeError):
        raise NotUnderstood from None
    return [json.dumps(value)]
