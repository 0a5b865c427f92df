"""The agent's calls that are under way, and what they changed that no test has seen."""

from __future__ import annotations

import time

TYPE_CHECKING = False
if TYPE_CHECKING:
    from agent_kit.journal.state import RunningCall, WatchState

LONGEST_CALL = 3600  # seconds; after this, one that has not reported back is taken to be over
FORGET_SECONDS = 86400  # until then, it is still held to account if it does report back
ANYONE = ""  # the owner of what a background job changed


def calls(state: WatchState) -> dict[str, RunningCall]:
    """Return the calls that are running, by id."""
    oldest = time.time() - LONGEST_CALL
    return {key: call for key, call in state.get("running", {}).items() if call["at"] > oldest}


def commands(state: WatchState) -> list[RunningCall]:
    """List the running calls that could write anywhere, which an edit cannot."""
    return [call for call in calls(state).values() if "edits" not in call]


def overdue(state: WatchState) -> list[str]:
    """List the ids of the calls that have not reported back, and are taken to be over."""
    return [key for key in state.get("running", {}) if key not in calls(state)]


def give_up_on(state: WatchState, call_ids: list[str]) -> None:
    """Take the calls to be over. What has changed is then no longer put down to them."""
    for call_id in call_ids:
        state["running"][call_id]["at"] -= LONGEST_CALL


def owner_key(session: str, agent: str) -> str:
    return f"{session}/{agent}"


def note_unchecked(state: WatchState, names: list[str]) -> None:
    """Hold changed paths for the end of each running command's batch."""
    keys = {owner_key(*call["owner"]) for call in commands(state)}
    unchecked = state.setdefault("unchecked", {})
    for key in keys or {ANYONE}:
        unchecked[key] = sorted({*unchecked.get(key, ()), *names})
