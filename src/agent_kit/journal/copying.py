"""Copy the files that a scan found with no copy, as far as the limits of size and time allow."""

from __future__ import annotations

import os
import time

from agent_kit.journal import copies, coverage, records
from agent_kit.journal.records import CONTENT, MTIME, SIZE
from agent_kit.journal.scan import MAX_SECONDS, Scan

COPY_SECONDS = 2  # for each sweep; later ones copy what is left


def copy_files(scan: Scan, at_risk: set[str]) -> None:
    """Copy what fits the limits. What is at risk goes first, and small before large."""
    files = scan.new.files
    queue = []
    for name in set(scan.uncopied).intersection(files):
        size = files[name][SIZE]
        if not files[name][CONTENT] and size <= _size_limit(scan, name, at_risk):
            queue.append((name not in at_risk and _can_wait(scan, name), size, name))
    if not queue:
        return
    held = sum(record[SIZE] for record in files.values() if records.copy_of(record))
    started = time.monotonic()
    for can_wait, size, name in sorted(queue):
        seconds = COPY_SECONDS if can_wait else MAX_SECONDS
        is_over_budget = held + size > copies.MAX_CURRENT and size > copies.MEGABYTE
        if is_over_budget or time.monotonic() >= started + seconds:
            continue
        path = scan.project.path(name)
        digest = copies.keep(scan.project, path)
        held += size
        # A first copy of newer content than the record's would hide that change for good.
        if not can_wait or _has_mtime(path, files[name][MTIME]):
            files[name] = records.with_content(files[name], digest)


def _size_limit(scan: Scan, name: str, at_risk: set[str]) -> int:
    if scan.new.files[name][SIZE] <= copies.MAX_LOG:  # the least, so no more need be asked
        return copies.MAX_LOG
    if name in at_risk or scan.guarded.rule(name):
        return copies.MAX_FILE
    if name in scan.new.ignored and coverage.is_log(name):
        return copies.MAX_LOG
    if name in scan.new.ignored:
        return copies.MAX_IGNORED_FILE
    return copies.MAX_UNTRACKED_FILE


def _can_wait(scan: Scan, name: str) -> bool:
    """Tell whether a later sweep may copy this file instead."""
    earlier = scan.old.get(name)
    if earlier and earlier[CONTENT]:
        return False  # only reading it tells a change from a touch
    return not name.startswith(".claude/")


def _has_mtime(path: str, mtime: int) -> bool:
    try:
        return os.lstat(path).st_mtime_ns == mtime
    except OSError:
        return False
