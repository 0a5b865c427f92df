"""What the watch keeps between hooks."""

from __future__ import annotations

from agent_kit.store import NUMBER, StateFile

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

_SCOPE = {"protected": [str], "allowed": [str], "locked": [str]}
_RECORD = [int, int, int, int, str]
WATCH: StateFile[dict[str, Any]] = StateFile(
    "watch",
    {
        "scope": _SCOPE,
        "leaving": _SCOPE,
        "git": {"log": int, "merging": [str]},
        "running": {str: {"at": NUMBER, "owner": list, "proposed": [str]}},
        "changes": {str: {"at": NUMBER, "by": str, "was": (_RECORD, type(None))}},
    },
)
