"""Keep per-machine files out of git, or for a local install the whole kit."""

import re
from dataclasses import dataclass

from agent_starter import git, layout, text
from agent_starter.lock import Lock
from agent_starter.plan import private_files
from agent_starter.plan.builtin_copies import find_copies
from agent_starter.plan.changes import Change, Plan

BLOCK_NAME = "agent-starter"
KEEPS_KIT_OUT = "keeps the kit out of git"


@dataclass(frozen=True)
class Block:
    """Our marked lines in an ignore file."""

    path: str
    name: str
    lines: list[str]


def plan_ignore_rules(plan: Plan, lock: Lock) -> None:
    if block := _make_block(plan, lock):
        reason = KEEPS_KIT_OUT if lock.local else "keeps settings.local.json out of git"
        plan_block(plan, block, reason)


def plan_block(plan: Plan, block: Block, reason: str) -> None:
    disk = _read(plan, block.path)
    data = text.with_block(disk or b"", block.name, block.lines)
    if disk is None:
        if block.path == layout.GITIGNORE:
            reason = ""  # it is one of many files in the kit's own folder
        plan.changes.append(Change(block.path, "created", reason, after=data))
        return
    if data == disk:
        return
    if text.with_block(disk, block.name, []) == disk:
        plan.changes.append(Change(block.path, "extended", reason, disk, data))
    else:
        plan.changes.append(Change(block.path, "updated", reason, disk, data))


def plan_ignore_rules_removal(plan: Plan, lock: Lock) -> None:
    if block := _make_block(plan, lock):
        plan_block_removal(plan, block)


def plan_block_removal(plan: Plan, block: Block) -> None:
    disk = _read(plan, block.path)
    if disk is None:
        return
    remaining = text.with_block(disk, block.name, [])
    if remaining == disk:
        return
    data = private_files.recover_original(plan, block.path, disk)
    if data is None and remaining:
        data = remaining
    if data is None:
        plan.changes.append(Change(block.path, "removed", before=disk))
    else:
        plan.changes.append(Change(block.path, "updated", "our lines are taken out", disk, data))


def _make_block(plan: Plan, lock: Lock) -> Block | None:
    if lock.local:
        return _make_exclude_block(plan, lock)
    if obstacle := plan.obstacle(layout.GITIGNORE):
        reason = f"{obstacle}; keep {layout.LOCAL_SETTINGS} out of git yourself"
        plan.leave(layout.GITIGNORE, "skipped", reason)
        return None
    return Block(layout.GITIGNORE, BLOCK_NAME, ["/settings.local.json"])


def _make_exclude_block(plan: Plan, lock: Lock) -> Block | None:
    location = git.locate(plan.target)
    if location is None:
        return None
    name = f"agent-starter in /{location.prefix}"
    if location.git_dir != location.common_dir:  # all worktrees share one exclude file
        name += f" of worktree {location.git_dir.name}"

    paths = {layout.LOCK, layout.LOCAL_SETTINGS, *lock.ignore_files}
    paths.update(copy.path for copy in find_copies(plan, lock))
    for path, entry in lock.files.items():
        if path.startswith(layout.RUNTIME):
            paths.add(layout.RUNTIME)
        elif not entry.is_users:
            paths.add(path)
    lines = [_escape(f"/{location.prefix}{path}") for path in sorted(paths)]
    return Block(plan.relative(location.common_dir / "info/exclude"), name, lines)


def _escape(path: str) -> str:
    return re.sub(r"([][*?\\])", r"\\\1", path)


def _read(plan: Plan, path: str) -> bytes | None:
    """Read an ignore file. plan.read stays in the target, and git's folder may be above it."""
    file = plan.absolute(path)
    if not file.exists():
        return None
    return file.read_bytes()
