"""Whether SQL given to a file database would change it."""

from __future__ import annotations

import re

from agent_kit.shell.options import Arguments

TYPE_CHECKING = False
if TYPE_CHECKING:
    from agent_kit.shell.state import State

_STRINGS_AND_COMMENTS = r"'[^']*'|--[^\n]*|/\*(?:[^*]|\*(?!/))*(?:\*/|$)"
_CHANGING_STATEMENT = (
    r"(?im)(?:^|;|\))[ \t]*(?:(?:insert|replace)\s+(?:or|into)\b|update\s|delete\s+from\b"
    r"|create\s|drop\s|alter\s|reindex\b|analyze\b|vacuum[ \t]*(?:;|$)|\.import\b|\.restore\b"
    r"|pragma\s+(?:user_version|journal_mode|application_id)\s*=)"
)
# With these, a statement may be aimed at another database, or be undone.
_UNSURE = r"(?i)\b(?:attach|rollback|create\s+temp(?:orary)?)\b|\.open\b"
_OUTPUT_FILE = (
    r"""(?im)(?:^[ \t]*\.(?:backup|save|output|once|clone)|\bvacuum\s+into)"""
    r"""[ \t]+['"]?([^\s'";|]+)"""
)
_INCLUDED_FILE = r"(?m)^\.read[ \t]+(\S+)"
_CLIENT_VALUED = ("-cmd", "-init", "-separator", "-newline", "-nullvalue", "-c")


def changes_database(sql: str) -> bool:
    code = re.sub(_STRINGS_AND_COMMENTS, "''", sql)
    if not re.search(_CHANGING_STATEMENT, code.replace("''", " ")):
        return False
    return not re.search(_UNSURE, code)


def read_client(arguments: Arguments, state: State) -> None:
    """Read a call of sqlite3 or duckdb."""
    # Its options are whole words after one dash, so those without a value are dropped first.
    argv = [word for word in arguments.argv if not word.startswith("-") or word in _CLIENT_VALUED]
    client = Arguments(argv, " ".join(_CLIENT_VALUED))
    if not client.operands:
        return
    database, *statements = client.operands
    statements += client.values("-c")
    if not statements:
        statements = [state.stdin()]
    sql = "\n".join(client.values("-cmd") + statements)
    sql = re.sub(_INCLUDED_FILE, lambda match: state.pay_for(state.read_file(match[1])), sql)
    for name in re.findall(_OUTPUT_FILE, sql):
        state.record_write(name)
    is_read_only = "-readonly" in arguments.argv or "--readonly" in arguments.argv
    if changes_database(sql) and not is_read_only:
        record_database_write(database, state)


def record_database_write(database: str, state: State) -> None:
    """Record a write to the file behind a database's path or URI, if it can be written."""
    if "mode=ro" not in database and database != ":memory:":
        state.record_write(database.removeprefix("file:").partition("?")[0])
