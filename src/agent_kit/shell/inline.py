"""Files written from inside sed, awk, Perl and Ruby one-liners, and by scripted editors."""

from __future__ import annotations

import re

from agent_kit.shell import MAX_SCRIPT, UNKNOWN, first_or

TYPE_CHECKING = False
if TYPE_CHECKING:
    from agent_kit.shell.options import Arguments
    from agent_kit.shell.state import State

_SED_PATTERNS = r"s([/|#,@:])(?:(?:\\.|(?!\1)[^\\\n])*\1){2}|/(?:\\.|[^/\\\n])*/"
_SED_WRITE = r"(?m)(?:^|[;/{\d$])[ gp]{0,9}w +([^\s/][^\s]*|/\S+)$"
# Strings are matched first and passed over, so that a ">" in one is not taken for a redirect.
_AWK_PRINT = r'\bprintf?\b(?:"(?:\\.|[^"\\])*"|[^;{}>"]){0,300}'
_AWK_TARGET = r'>>?[ (]{0,9}(?:"([^"]*)"|(\w+))\s*([^;})\s]?)'
_AWK_SYSTEM = r'\bsystem\("([^"]*)"\)'
_PERL_AND_RUBY_WRITES = (
    r"""\bopen\b[^;'"]{0,40}['"]\+?>>?(?:['"]\s*,\s*['"])?\s*([^'"]+)['"]""",
    r"""\b(?:unlink|rename|truncate|File\.(?:write|delete)|FileUtils\.(?:rm\w*|mv))"""
    r"""[ (]*['"]([^'"]+)['"]""",
    r"""\bFile\.open[ (]*['"]([^'"]+)['"]\s*,\s*['"][wa]""",
)
_INTERPOLATION = r"[$#]\{?\w+\}?"
_EDITOR_SAVE = r"(?m)(?:^|\|) ?:?(?:wq?|x)!?$"


def read_sed(arguments: Arguments, state: State) -> None:
    script = first_or(arguments.operands, "")
    if expressions := arguments.values("-e --expression"):
        script = "\n".join(expressions)
    # Outside its patterns and replacements, w writes a file and e runs a command.
    if len(script) <= MAX_SCRIPT and not re.search("[wWe]", re.sub(_SED_PATTERNS, "", script)):
        return
    state.reads_only = False
    for name in re.findall(_SED_WRITE, script[:MAX_SCRIPT]):
        state.record_write(name)


def read_awk(arguments: Arguments, state: State) -> None:
    script = first_or(arguments.operands, "")
    may_write = any(sign in script for sign in (">", "|", "@", "system"))
    if arguments.has_only("-F -v") and not may_write:
        return
    state.reads_only = False
    script = script[:MAX_SCRIPT]
    variables = {}
    for assignment in arguments.values("-v"):
        variable, _, value = assignment.partition("=")
        variables[variable] = value
    for literal, variable, continuation in re.findall(_AWK_PRINT + _AWK_TARGET, script):
        name = literal or variables.get(variable, UNKNOWN)
        if continuation:
            name += UNKNOWN
        state.record_write(name)
    for command in re.findall(_AWK_SYSTEM, script):
        state.read_script(command, [])


def read_perl(arguments: Arguments, state: State) -> None:
    """Read a Perl or Ruby one-liner."""
    if not arguments.has("-e -E"):
        state.record_guess(arguments.operands)
    script = "\n".join(arguments.values("-e -E"))[:MAX_SCRIPT]
    for pattern in _PERL_AND_RUBY_WRITES:
        for name in re.findall(pattern, script):
            state.record_write(re.sub(_INTERPOLATION, UNKNOWN, name))


def read_editor(arguments: Arguments, state: State) -> None:
    """Read ed or vi, whose commands come from its options or else from its input."""
    commands = arguments.values("-c --cmd")
    commands += [word[1:] for word in arguments.operands if word.startswith("+")]
    script = "\n".join(commands) or state.stdin()
    if re.search(_EDITOR_SAVE, script):
        for name in arguments.operands:
            state.record_write(name)
