"""The installer's files for this machine only: backups, waiting text, and the receipt."""

import hashlib
import json
import os
from pathlib import PurePosixPath
from typing import Any

from agent_starter import layout
from agent_starter.errors import Problem
from agent_starter.plan.changes import Change, Plan

IGNORE = f"{layout.PRIVATE}/.gitignore"
RECEIPT = f"{layout.PRIVATE}/receipt.json"


def waiting_path(path: str) -> str:
    """Where the template's side of a conflict waits, under a name that no client or tool loads."""
    return f"{layout.PRIVATE}/waiting/{_flat(path)}.new"


def _flat(path: str) -> str:
    return path.replace("/", "--").lstrip(".")


def put(plan: Plan, path: str, data: bytes) -> None:
    """Plan a private file ahead of all else, so that a backup exists before its file changes."""
    if obstacle := plan.obstacle(path):
        raise Problem(f"Cannot write {path}: {obstacle}. Move that away and run this again.")
    if plan.result(IGNORE) is None:
        plan.changes.insert(0, Change(IGNORE, "created", after=b"*\n", listed=False))
    first = 1 if plan.changes and plan.changes[0].path == IGNORE else 0
    plan.changes.insert(first, Change(path, "created", "", plan.read(path), data, listed=False))


def drop(plan: Plan, path: str) -> None:
    if plan.read(path) is not None:
        plan.write(path, "removed", None, listed=False)
    elif not plan.obstacle(path):
        plan.already_gone(path)


def back_up(plan: Plan, path: str, data: bytes) -> str:
    backup = f"{layout.PRIVATE}/backups/{_flat(path)}.{hashlib.sha256(data).hexdigest()[:8]}.bak"
    put(plan, backup, data)
    return backup


def receipt(plan: Plan) -> dict[str, Any]:
    """What uninstall needs to give back the tree exactly, and cannot tell by looking."""
    try:
        found = json.loads(plan.read(RECEIPT) or "")
        return {"inserted": dict(found["inserted"]), "folders": list(found["folders"])}
    except (ValueError, KeyError, TypeError):
        return {"inserted": {}, "folders": []}


def write_receipt(plan: Plan) -> None:
    """Note where bytes go into the user's files, and which of their folders stood empty."""
    old, new = receipt(plan), receipt(plan)
    for change in filter(lambda change: change.writes and change.listed, plan.changes):
        if change.action == "extended" and change.before is not None and change.after:
            digest = hashlib.sha256(change.after).hexdigest()
            new["inserted"][change.path] = [digest, _inserted(change.before, change.after)]
        for up in map(str, PurePosixPath(change.path).parents[:-1]):
            folder = plan.target / up
            if up not in new["folders"] and folder.is_dir() and not os.listdir(folder):
                new["folders"].append(up)
    if new != old:
        put(plan, RECEIPT, json.dumps(new).encode())


def _inserted(before: bytes, after: bytes) -> list[list[int]]:
    """The ranges of `after` without which it is `before`. Offsets only: settings hold secrets."""
    spans: list[list[int]] = []
    matched = 0
    for at, byte in enumerate(after):
        if matched < len(before) and before[matched] == byte:
            matched += 1
        elif spans and spans[-1][1] == at:
            spans[-1][1] += 1
        else:
            spans.append([at, at + 1])
    return spans if matched == len(before) else []


def recover_original(plan: Plan, path: str, data: bytes) -> bytes | None:
    """The file as it was before we extended it, if nothing has changed it since."""
    digest, spans = receipt(plan)["inserted"].get(path, ("", []))
    if digest != hashlib.sha256(data).hexdigest() or not spans:
        return None
    for start, end in reversed(spans):
        data = data[:start] + data[end:]
    return data
