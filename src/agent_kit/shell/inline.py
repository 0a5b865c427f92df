"""Files written from inside sed, awk, Perl and Ruby one-liners, and by scripted editors."""

from __future__ import annotations

import re

from agent_kit.shell import MAX_SCRIPT, UNKNOWN

TYPE_CHECKING = False
if TYPE_CHECKING:
    from agent_kit.shell.options import Arguments
    from agent_kit.shell.state import State

_SED_TEXT = r"s([/|#,@:])(?:(?:\\.|(?!\1)[^\\\n])*\1){2}|/(?:\\.|[^/\\\n])*/"
_PERL = (
    r"""\bopen\b[^;'"]{0,40}['"]\+?>>?(?:['"]\s*,\s*['"])?\s*([^'"]+)['"]""",
    r"""\b(?:unlink|rename|truncate|File\.(?:write|delete)|FileUtils\.(?:rm\w*|mv))"""
    r"""[ (]*['"]([^'"]+)['"]""",
    r"""\bFile\.open[ (]*['"]([^'"]+)['"]\s*,\s*['"][wa]""",
)


def sed(argv: list[str], given: Arguments, state: State) -> None:
    script = "\n".join(given.values("-e --expression") or given.operands[:1])
    # Outside its patterns and replacements, w writes a file and e runs a command.
    if len(script) > MAX_SCRIPT or re.search("[wWe]", re.sub(_SED_TEXT, "", script[:MAX_SCRIPT])):
        state.reads_only = False
        script = script[:MAX_SCRIPT]
        for name in re.findall(r"(?m)(?:^|[;/{\d$])[ gp]{0,9}w +([^\s/][^\s]*|/\S+)$", script):
            state.write(name)


def awk(argv: list[str], given: Arguments, state: State) -> None:
    script = "".join(given.operands[:1])
    if given.has_only("-F -v") and not any(sign in script for sign in (">", "|", "@", "system")):
        return
    state.reads_only = False
    script = script[:MAX_SCRIPT]
    variables = dict(each.partition("=")[::2] for each in given.values("-v"))
    # Strings are matched first and passed over, so that a ">" in one is not taken for a redirect.
    printing = r'\bprintf?\b(?:"(?:\\.|[^"\\])*"|[^;{}>"]){0,300}'
    target = r'>>?[ (]{0,9}(?:"([^"]*)"|(\w+))\s*([^;})\s]?)'
    for literal, name, more in re.findall(printing + target, script):
        state.write((literal or variables.get(name, UNKNOWN)) + (UNKNOWN if more else ""))
    for command in re.findall(r'\bsystem\("([^"]*)"\)', script):
        state.script(command, [])


def perl(argv: list[str], given: Arguments, state: State) -> None:
    script = "\n".join(given.values("-e -E"))[:MAX_SCRIPT]
    for pattern in _PERL:
        for name in re.findall(pattern, script):
            state.write(re.sub(r"[$#]\{?\w+\}?", UNKNOWN, name))


def editor(argv: list[str], given: Arguments, state: State) -> None:
    commands = given.values("-c --cmd") + [word[1:] for word in given.operands if word[:1] == "+"]
    if re.search(r"(?m)(?:^|\|) ?:?(?:wq?|x)!?$", "\n".join(commands) or state.stdin()):
        for name in given.operands:
            state.write(name)
