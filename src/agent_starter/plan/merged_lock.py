"""Read a lock that a git merge left with conflict markers, as one lock that keeps both sides."""

import difflib
import json
from dataclasses import replace
from typing import Any, cast

from agent_starter import conflict_markers, git, json_text, layout, lock, text, versions
from agent_starter.errors import Problem
from agent_starter.lock import Answers, Entry, Lock
from agent_starter.plan.changes import Plan


def require(plan: Plan) -> Lock:
    """Return the target's lock, with or without conflict markers."""
    data = plan.read(layout.LOCK) or b""
    if not conflict_markers.has_markers(data):
        return lock.require(plan.target)
    sides = _read_sides(plan, data)
    newer, older = sides
    if versions.is_older(newer, older):
        older, newer = sides
    combined = Lock(
        source=newer.source,
        answers=_combine_answers(plan, newer.answers, older.answers),
        local=newer.local,
        build=newer.build,
        builtins=older.builtins | newer.builtins,
        ignore_files=sorted({*older.ignore_files, *newer.ignore_files}),
        sides=sides,
    )
    for path in older.files | newer.files:
        entries = [side.files[path] for side in (newer, older) if path in side.files]
        combined.files[path] = _choose_entry(entries, plan.read(path))
    if not newer.source.has_same_address(older.source):
        address = older.source.url or "the template that came with agent-starter"
        plan.notes.append(f"The merged branches had different sources. {address} is dropped.")
    plan.healed.append(layout.LOCK)
    return combined


def _read_sides(plan: Plan, data: bytes) -> list[Lock]:
    try:
        return [lock.parse(side) for side in conflict_markers.split_sides(data)]
    except ValueError as error:
        cause = error
    # Lines that git merged cleanly can break a side. Until `git add`, it has both whole.
    stages = [git.run(plan.target, "show", f":{stage}:./{layout.LOCK}") for stage in (2, 3)]
    try:
        return [lock.parse(stage.stdout) for stage in stages]
    except ValueError:
        raise Problem(
            f"{layout.LOCK} has conflict markers, and its two sides cannot be read ({cause}). "
            f"Take it from the branch with the newer kit (git checkout BRANCH -- {layout.LOCK}), "
            "then run agent-starter update."
        ) from None


def _choose_entry(entries: list[Entry], disk: bytes | None) -> Entry:
    """Return the entry that best explains the file on disk. The newer side's comes first."""
    chosen = entries[0]
    if disk is not None and not conflict_markers.has_markers(disk):
        chosen = min(entries, key=lambda entry: _distance(entry, disk))
    is_pristine = disk is not None and text.fingerprint(disk) == chosen.sha256
    for entry in entries:
        if entry.is_users and not is_pristine:
            return entry
        if entry.had and not chosen.had:
            chosen = replace(chosen, had=entry.had)
    return chosen


def _distance(entry: Entry, disk: bytes) -> int:
    """Measure how far a file is from an entry's pristine text. Zero if it is that text."""
    if text.fingerprint(disk) == entry.sha256:
        return 0
    if not entry.base:
        return 1
    lines = text.decode(text.plain(disk)).splitlines()
    difference = difflib.unified_diff(entry.base.splitlines(), lines, n=0)
    return sum(line.startswith(("+", "-")) for line in difference)


def _combine_answers(plan: Plan, newer: Answers, older: Answers) -> Answers:
    combined: dict[str, Any] = {**older, **newer}
    for key, older_value in older.items():
        if combined[key] != older_value:
            combined[key] = _combine_answer(plan, key, combined[key], older_value)
    return cast(Answers, combined)


def _combine_answer(plan: Plan, key: str, newer: object, older: object) -> object:
    # Often only one branch changed the answer, and git has put that one in the policy.
    in_policy = [policy.get(key) for policy in _policy_sides(plan)]
    for value in (newer, older):
        if in_policy and all(value == other for other in in_policy):
            return value
    if isinstance(newer, list) and isinstance(older, list):
        return newer + [item for item in older if item not in newer]
    plan.notes.append(
        f"The merged branches differ on {key}. {json.dumps(newer)} is kept, "
        f"and {json.dumps(older)} is dropped."
    )
    return newer


def _policy_sides(plan: Plan) -> list[json_text.Object]:
    try:
        sides = conflict_markers.split_sides(plan.read(layout.POLICY) or b"")
        return [json_text.parse(side) for side in sides]
    except ValueError:
        return []
