"""What is kept of earlier test runs."""

from __future__ import annotations

from agent_kit.store import NUMBER, StateFile

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

TEST_HISTORY: StateFile[dict[str, Any]] = StateFile(
    "tests",
    {
        "known": {str: [str, str, bool, int, int]},
        "edited": [str],
        "seconds": (*NUMBER, type(None)),
        "file_seconds": {str: NUMBER},
    },
)
