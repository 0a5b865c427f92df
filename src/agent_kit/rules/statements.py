"""Whether the statements or the code given to a database client would wipe data."""

from __future__ import annotations

import re

from agent_kit.project import absolute
from agent_kit.shell import UNKNOWN, Unreadable
from agent_kit.shell.options import Arguments

TYPE_CHECKING = False
if TYPE_CHECKING:
    from agent_kit.shell.state import Invocation, State

MAX_TEXT = 200_000  # characters of each text that are searched
_HINTS = ("drop", "truncate", "delete", "update", "flush", "remove", "destroy")
_INTERPRETERS = ("python", "node", "ruby", "php", "bun", "tsx")
_FILE_DATABASES = ("sqlite3", "duckdb", "litecli")
# Their arguments are the words of one command, which the rule's phrases judge.
_KEY_VALUE_CLIENTS = ("redis-cli", "valkey-cli")
_FILE_OPTIONS = ("-f", "--file", "-i", "-init", "--queries-file", "--filename", "--input-file")
_FILE_ENDINGS = (".sql", ".cql", ".js", ".cypher")
_INCLUDED_FILE = r"(?im)^[ \t]*(?:\.read|\\ir?|\\include|\\\.|source)[ \t]+([^\s;]+)"

_SQL_STRINGS_AND_COMMENTS = r"'[^']*'|(?:--|^[ \t]*[#\\.])[^\n]*|(?s:/\*.*?(?:\*/|\Z))"
_STATEMENT_BREAK = r";|\$\$|\b(?:begin|then|loop|explain analyze)\b|^[ \t]*go[ \t]*$"
_WIPING_STATEMENT = (
    r"drop (?:table|database|schema|keyspace|owned|tablespace|measurement)\b"
    r"|truncate [^(]|alter table .* drop (?:column|partition)\b|flush(?:all|db)\b"
    r"|match \(\w+\) (?:detach )?delete\b"
)
_CHANGES_ROWS = r"(?:with .*\) ?)?(?:delete (?:\S+ )?from |update \S+ (?:\S+ ){0,2}set )"
_NARROWS_ROWS = r"\b(?:where\b(?! (?:1 ?= ?1|true|1)(?:$| returning))|limit\b|join\b)"
_TEMPORARY_TABLE = r"create temp(?:orary)? table (?:if not exists )?(\w+)"

_CODE_STRING = r"""(?s:\"\"\".*?\"\"\"|'''.*?''')|"(?:\\.|[^"\\\n])*"|'(?:\\.|[^'\\\n])*'|`[^`]*`"""
_SQL_CALL = r"\b(?:exec\w*|query\w*|raw|statement)\(\s*(?:text\()?f?"
_WIPING_CALL = (
    r"\b(?:dropDatabase|dropCollection|drop_all|drop_database|drop_collection|flush(?:all|db))\b"
    r"|\.drop\(\s*\)|\.(?:deleteMany|delete_many)\(\s*(?:\{\s*\}\s*)?\)|\.remove\(\s*\{\s*\}\s*\)"
    r"|\.objects(?:\.all\(\))?\.delete\(\)|\b[A-Z]\w*(?:\.all)?\.(?:delete|destroy)_all\b"
    r"|::truncate\(\)|\)->truncate\(\)"
)


def wipes_data(invocation: Invocation, program: str, shell: State) -> bool:
    """Return whether a call's arguments, its input or the files that it runs would wipe data."""
    if _opens_scratch_database(invocation.argv, program):
        return False
    is_interpreter = program.startswith(_INTERPRETERS)
    texts = []
    if program not in _KEY_VALUE_CLIENTS:
        texts = [_without_option(word) for word in invocation.argv[1:]]
    try:
        if not is_interpreter:
            texts.append(invocation.stdin())
            texts += _files_run(invocation, texts, shell)
        elif invocation.argv[1:] in ([], ["-"]):
            texts.append(invocation.stdin())
    except Unreadable:
        pass  # too much to work out, so what has been found decides
    for whole_text in texts:
        text = whole_text[:MAX_TEXT]
        lowercase_text = text.lower()
        if not any(hint in lowercase_text for hint in _HINTS):
            continue
        if _code_wipes(text) or (not is_interpreter and _sql_wipes(text)):
            return True
    return False


def _opens_scratch_database(argv: list[str], program: str) -> bool:
    if program not in _FILE_DATABASES:
        return False
    operands = Arguments(argv, "-c -cmd -init -separator").operands
    if not operands or "-readonly" in argv:
        return True
    return operands[0] == ":memory:" or operands[0].startswith("/tmp/")


def _without_option(word: str) -> str:
    """Return the value in `--command=VALUE` or `-eVALUE`, and any other word as it is."""
    name, equals, value = word.partition("=")
    if name.startswith("--") and equals and " " not in name:
        return value
    if word.startswith(("-c", "-e", "-Q")) and " " in word:
        return word[2:]
    return word


def _files_run(invocation: Invocation, texts: list[str], shell: State) -> list[str]:
    names = []
    for previous, word in zip(invocation.argv, invocation.argv[1:]):
        name = _without_option(word).removeprefix("@")
        is_output = previous in ("-o", "--output", "-L")
        if previous in _FILE_OPTIONS or (name.endswith(_FILE_ENDINGS) and not is_output):
            names.append(name)
    for text in texts:
        if any(ending in text for ending in _FILE_ENDINGS):
            names += re.findall(_INCLUDED_FILE, text[:MAX_TEXT])
    if invocation.is_remote():
        return []
    return [shell.read_file(absolute(invocation.cwd, name)) for name in names]


def _sql_wipes(sql: str) -> bool:
    code = re.sub(_SQL_STRINGS_AND_COMMENTS, " ", sql.lower(), flags=re.MULTILINE)
    statements = []
    for statement in re.split(_STATEMENT_BREAK, code, flags=re.MULTILINE):
        if words := statement.split():
            statements.append(" ".join(words))
    if statements and statements[-1] == "rollback" and "commit" not in statements:
        return False
    temporary_tables = set(re.findall(_TEMPORARY_TABLE, code))
    for statement in statements:
        if not temporary_tables.isdisjoint(statement.split()):
            continue
        if re.match(_WIPING_STATEMENT, statement):
            return True
        if re.match(_CHANGES_ROWS, statement) and not _may_narrow_rows(statement):
            return True
    return False


def _may_narrow_rows(statement: str) -> bool:
    after_table = statement.split()[3:]
    if after_table and after_table[-1] == UNKNOWN:
        return True  # the condition may be in a variable
    return bool(re.search(_NARROWS_ROWS, statement))


def _code_wipes(code: str) -> bool:
    """Return whether code calls for a wipe. What is only inside a string is not called."""
    if "(" not in code and "_all" not in code and "dropDatabase" not in code:
        return False
    if ":memory:" in code:
        return False
    strings = rf"(?:^|\s)(?:#|//)[^\n]*|({_SQL_CALL})?({_CODE_STRING})"
    for sql_call, string in re.findall(strings, code):
        if sql_call and _sql_wipes(string.strip("\"'`")):
            return True
    return bool(re.search(_WIPING_CALL, re.sub(strings, " 0 ", code)))
