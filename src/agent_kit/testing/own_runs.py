"""Recognise the shell commands with which the agent runs the tests itself."""

from __future__ import annotations

import re

from agent_kit.clients import Call

_PYTHON = r"(?:\S*python\S*|py)"
_KIT = rf"{_PYTHON}\s+\S*kit\.py['\"]?\s+test"
_RUNNERS = (
    rf"(?:(?:uv|poetry) run\s+|npx\s+|{_PYTHON}\s+-m\s+)*"
    r"(?:\S*[/\\])?(?:pytest|unittest|jest|vitest|node --test"
    r"|(?:go|cargo|make|mvnw?|gradlew?|dotnet) test"
    r"|(?:npm|pnpm|yarn|bun)(?: run)? test)"
)
_HARMLESS = (
    r"(?:cd|source|\.|export|echo|tail|head|grep|cat|ls|true|git (?:status|diff))(?:\s[^>]*)?"
)


def only_tests(calls: list[Call], test_command: str) -> bool:
    """Whether the commands only run tests, so that what they write is artefacts and not edits."""
    runs = "|".join(filter(None, (_KIT, _RUNNERS, re.escape(test_command))))
    text = "\n".join(call.command for call in calls)
    text = re.sub(r"2>&1|\d?>\s*/dev/null", "", text)
    # The test command may itself hold && or a pipe, so it is taken out before the rest is split.
    text = re.sub(
        rf"(?m)(^|[;&|])\s*(?:\w+=\S*\s+|timeout \d+\s+)*(?:{runs})(?![\w:-])[^;&|\n]*", r"\1", text
    )
    return all(
        re.fullmatch(_HARMLESS, part.strip()) for part in re.split(r"[;&|\n]", text) if part.strip()
    )


def passed_whole(calls: list[Call], test_command: str) -> bool:
    """Whether the batch ended with the whole test command, and it passed."""
    if not (calls and test_command) or calls[-1].failed or calls[-1].background:
        return False
    ending = rf"(?:^|&&)\s*(?:{re.escape(test_command)}|{_KIT})(?:\s+(?:-[qv]+|2>&1))*\s*$"
    return bool(re.search(ending, calls[-1].command))
