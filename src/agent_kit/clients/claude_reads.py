"""What a subagent of Claude Code's reported, and whether it read anything, by its transcript."""

from __future__ import annotations

import json
import os
import time

from agent_kit.files import read_bytes

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from agent_kit.clients import Event, Reading

    Block = dict[str, Any]

MAX_WAIT_SECONDS = 1  # for the client to write out the last reply
# Any other tool may show a file's content, including one that a team has added.
_SHOW_NO_CONTENT = ("Glob", "SubagentHandback", "ToolSearch", "TodoWrite")


def read_report(payload: dict[str, Any], event: Event) -> None:
    """Complete the event of a subagent's stop, or of the call with which it hands back."""
    session = str(payload.get("transcript_path")).removesuffix(".jsonl")
    path = payload.get("agent_transcript_path") or f"{session}/subagents/agent-{event.agent}.jsonl"
    if payload.get("tool_name"):
        event.text = _handed_back({"name": payload["tool_name"], "input": payload["tool_input"]})
    if not os.path.exists(path) and not payload.get("agent_transcript_path"):
        return
    event.reading = in_transcript(path, event.text)
    reports = list(filter(None, map(_handed_back, _blocks(path) or [])))
    if reports and reports[-1] != event.text:
        event.text = f"{reports[-1]}\n{event.text}"


def _handed_back(block: Block) -> str:
    if block.get("name") != "SubagentHandback":
        return ""
    return str(block["input"].get("message") or "")


def in_transcript(path: str, last_reply: str) -> Reading:
    """Say "nothing" only of a transcript that is seen to be whole: the file lags behind."""
    deadline = time.monotonic() + MAX_WAIT_SECONDS
    while path and (blocks := _blocks(path)) is not None:
        if _has_read(blocks):
            return "something"
        if _ends_with(blocks, last_reply):
            return "nothing"
        if time.monotonic() > deadline:
            break
        time.sleep(0.05)
    return "unknown"


def _blocks(path: str) -> list[Block] | None:
    """Return the content of every message so far. None if the file has another shape."""
    *whole_lines, _ = (read_bytes(path) or b"").split(b"\n")
    blocks = []
    for line in whole_lines:
        try:
            row = json.loads(line)
            if row["type"] in ("assistant", "user"):
                blocks += [item for item in row["message"]["content"] if isinstance(item, dict)]
        except (ValueError, KeyError, TypeError):
            return None
    return blocks


def _has_read(blocks: list[Block]) -> bool:
    uses = [block for block in blocks if block.get("type") == "tool_use"]
    reads = {use.get("id") for use in uses if use.get("name") not in _SHOW_NO_CONTENT}
    results = [block for block in blocks if block.get("type") == "tool_result"]
    return any(
        result.get("tool_use_id") in reads and not result.get("is_error") for result in results
    )


def _ends_with(blocks: list[Block], reply: str) -> bool:
    if not blocks:
        return False
    text = str(blocks[-1].get("text") or _handed_back(blocks[-1])).strip()
    return bool(text) and reply.strip().endswith(text)
