"""The installer's files for this machine only: backups, waiting text, and the receipt."""

import hashlib
import json
import os
from dataclasses import asdict, dataclass, field
from pathlib import PurePosixPath
from typing import NamedTuple

from agent_starter import layout
from agent_starter.errors import Problem
from agent_starter.plan.changes import Change, Plan

IGNORE = f"{layout.PRIVATE}/.gitignore"
BACKUPS = f"{layout.PRIVATE}/backups"
RECEIPT = f"{layout.PRIVATE}/receipt.json"


class Insertion(NamedTuple):
    """Where our bytes went into a file of the user's. Offsets only: settings hold secrets."""

    sha256: str  # of the file as we left it
    ranges: list[list[int]]  # each a start and an end


@dataclass
class Receipt:
    """What uninstall needs to give back the tree exactly, and cannot tell by looking."""

    inserted: dict[str, Insertion] = field(default_factory=dict)
    folders: list[str] = field(default_factory=list)  # the user's, which stood empty


def waiting_path(path: str) -> str:
    """Return where the template's side of a conflict waits, under a name that no tool loads."""
    return f"{layout.PRIVATE}/waiting/{_flatten(path)}.new"


def put(plan: Plan, path: str, data: bytes) -> None:
    """Plan a private file ahead of all else, so that a backup exists before its file changes."""
    if obstacle := plan.obstacle(path):
        raise Problem(f"Cannot write {path}: {obstacle}. Move that away and run this again.")
    if plan.result(IGNORE) is None:
        plan.changes.insert(0, Change(IGNORE, "created", after=b"*\n", listed=False))
    position = 0
    if plan.changes and plan.changes[0].path == IGNORE:
        position = 1
    plan.changes.insert(position, Change(path, "created", "", plan.read(path), data, listed=False))


def drop(plan: Plan, path: str) -> None:
    if plan.read(path) is not None:
        plan.write(path, "removed", None, listed=False)
    elif not plan.obstacle(path):
        plan.already_gone(path)


def back_up(plan: Plan, path: str, data: bytes) -> str:
    """Plan a backup of a file's content, and return where it goes."""
    backup = f"{BACKUPS}/{_flatten(path)}.{_sha256(data)[:8]}.bak"
    put(plan, backup, data)
    return backup


def read_receipt(plan: Plan) -> Receipt:
    try:
        record = json.loads(plan.read(RECEIPT) or "")
        inserted = {path: Insertion(*fields) for path, fields in dict(record["inserted"]).items()}
        return Receipt(inserted, list(record["folders"]))
    except (ValueError, KeyError, TypeError):
        return Receipt()


def write_receipt(plan: Plan) -> None:
    """Note where bytes go into the user's files, and which of their folders stood empty."""
    receipt = read_receipt(plan)
    for change in plan.changes:
        if not change.writes or not change.listed:
            continue
        if change.action == "extended" and change.before is not None and change.after:
            ranges = _inserted_ranges(change.before, change.after)
            receipt.inserted[change.path] = Insertion(_sha256(change.after), ranges)
        for parent in PurePosixPath(change.path).parents[:-1]:
            folder = plan.target / parent
            if str(parent) not in receipt.folders and folder.is_dir() and not os.listdir(folder):
                receipt.folders.append(str(parent))
    if receipt != read_receipt(plan):
        put(plan, RECEIPT, json.dumps(asdict(receipt)).encode())


def recover_original(plan: Plan, path: str, data: bytes) -> bytes | None:
    """Return the file as it was before we extended it, if nothing has changed it since."""
    insertion = read_receipt(plan).inserted.get(path)
    if insertion is None or insertion.sha256 != _sha256(data) or not insertion.ranges:
        return None
    for start, end in reversed(insertion.ranges):
        data = data[:start] + data[end:]
    return data


def _inserted_ranges(before: bytes, after: bytes) -> list[list[int]]:
    """Return the ranges of `after` without which it is `before`. Empty if there are none such."""
    ranges: list[list[int]] = []
    matched = 0
    for position, byte in enumerate(after):
        if matched < len(before) and before[matched] == byte:
            matched += 1
        elif ranges and ranges[-1][1] == position:
            ranges[-1][1] += 1
        else:
            ranges.append([position, position + 1])
    if matched < len(before):
        return []
    return ranges


def _flatten(path: str) -> str:
    return path.replace("/", "--").lstrip(".")


def _sha256(data: bytes) -> str:
    return hashlib.sha256(data).hexdigest()
