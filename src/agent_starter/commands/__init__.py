"""One module per command, and the steps they share."""

import os
from collections.abc import Callable
from pathlib import Path

from agent_starter.apply import apply, check_writable, exclusive
from agent_starter.errors import Misuse
from agent_starter.plan.changes import Plan


def resolve_target(folder: str) -> Path:
    target = Path(os.path.realpath(os.path.expanduser(folder)))
    remedy = "Run this in a project's folder, or name one."
    if target == target.parent:
        raise Misuse(f"{target} is the filesystem root. {remedy}")
    if target == Path.home().resolve():
        raise Misuse(f"{target} is your home folder. {remedy}")
    if target.exists() and not target.is_dir():
        raise Misuse(f"{target} is a file. Name a project's folder.")
    return target


def carry_out(target: Path, fill: Callable[[Plan], None], *, dry_run: bool) -> Plan:
    """Build the whole plan, and only then write. A dry run is the same plan, unapplied."""
    plan = Plan(target)
    with exclusive(target):
        fill(plan)
        if not dry_run:
            check_writable(plan)
            apply(plan)
    return plan
