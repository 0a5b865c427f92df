"""Whether SQL given to a file database would change it."""

from __future__ import annotations

import re

from agent_kit.shell.options import Arguments

TYPE_CHECKING = False
if TYPE_CHECKING:
    from agent_kit.shell.state import State

_NOISE = r"'[^']*'|--[^\n]*|/\*(?:[^*]|\*(?!/))*(?:\*/|$)"
_CHANGES = (
    r"(?im)(?:^|;|\))[ \t]*(?:(?:insert|replace)\s+(?:or|into)\b|update\s|delete\s+from\b"
    r"|create\s|drop\s|alter\s|reindex\b|analyze\b|vacuum[ \t]*(?:;|$)|\.import\b|\.restore\b"
    r"|pragma\s+(?:user_version|journal_mode|application_id)\s*=)"
)
# With these, a statement may be aimed at another database, or be undone.
_UNSURE = r"(?i)\b(?:attach|rollback|create\s+temp(?:orary)?)\b|\.open\b"
_FILES = (
    r"""(?im)(?:^[ \t]*\.(?:backup|save|output|once|clone)|\bvacuum\s+into)"""
    r"""[ \t]+['"]?([^\s'";|]+)"""
)


def changes(sql: str) -> bool:
    bare = re.sub(_NOISE, "''", sql)
    return bool(re.search(_CHANGES, bare.replace("''", " "))) and not re.search(_UNSURE, bare)


def client(argv: list[str], given: Arguments, state: State) -> None:
    valued = ("-cmd", "-init", "-separator", "-newline", "-nullvalue", "-c")
    # Its options are whole words after one dash.
    words = [word for word in argv[1:] if word[:1] != "-" or word in valued]
    given = Arguments([argv[0], *words], " ".join(valued))
    if not given.operands:
        return
    database, *statements = given.operands
    sql = "\n".join(given.values("-cmd") + (statements + given.values("-c") or [state.stdin()]))
    sql = re.sub(r"(?m)^\.read[ \t]+(\S+)", lambda match: state.counted(state.text(match[1])), sql)
    for name in re.findall(_FILES, sql):
        state.write(name)
    if changes(sql) and not {"-readonly", "--readonly"} & set(argv):
        opened(database, state)


def opened(database: str, state: State) -> None:
    if "mode=ro" not in database and database != ":memory:":
        state.write(database.removeprefix("file:").partition("?")[0])
