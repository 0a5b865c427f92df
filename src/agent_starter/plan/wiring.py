"""What the kit needs beyond its own files: ignore rules, and a client that runs its hooks."""

import os
import re
from pathlib import Path
from typing import Any

from agent_starter import git, json_text, layout, settings, text
from agent_starter.lock import Lock
from agent_starter.plan import private_files
from agent_starter.plan.changes import Change, Plan


def parsed(plan: Plan, path: str) -> dict[str, Any]:
    """A JSON file as the plan leaves it; empty if it is absent or broken."""
    try:
        return json_text.parse(plan.result(path) or b"")
    except ValueError:
        return {}


def plan_ignore_rules(plan: Plan, lock: Lock) -> None:
    """Keep per-machine files out of git, or for a local install the whole kit."""
    if not (block := _ignore_block(plan, lock)):
        return
    path, name, lines = block
    disk = _read_ignore_file(plan, path)
    data = text.with_block(disk or b"", name, lines)
    if disk is None:
        plan.changes.append(Change(path, "created", after=data))
    elif data != disk:
        first_time = text.with_block(disk, name, []) == disk
        reason = f"keeps {'the kit' if lock.local else 'settings.local.json'} out of git"
        plan.changes.append(
            Change(path, "extended" if first_time else "updated", reason, disk, data)
        )


def plan_ignore_rules_removal(plan: Plan, lock: Lock) -> None:
    if not (block := _ignore_block(plan, lock)):
        return
    path, name, _ = block
    disk = _read_ignore_file(plan, path)
    if disk is None or (rest := text.with_block(disk, name, [])) == disk:
        return
    original = private_files.original(plan, path, disk)
    if original is None and not rest:
        plan.changes.append(Change(path, "removed", before=disk))
    else:
        data = rest if original is None else original
        plan.changes.append(Change(path, "updated", "our lines are taken out", disk, data))


def _ignore_block(plan: Plan, lock: Lock) -> tuple[str, str, list[str]] | None:
    """The file for our ignore rules, the name of our block in it, and its lines."""
    if not lock.local:
        if obstacle := plan.obstacle(layout.GITIGNORE):
            reason = f"{obstacle}; keep {layout.LOCAL_SETTINGS} out of git yourself"
            plan.leave(layout.GITIGNORE, "skipped", reason)
            return None
        return layout.GITIGNORE, "agent-starter", ["/settings.local.json"]

    if not (place := git.locate(plan.target)):
        return None
    name = f"agent-starter in /{place.prefix}"
    if place.git_dir != place.common_dir:  # all worktrees share one exclude file
        name += f" of worktree {place.git_dir.name}"
    paths = {path for path, entry in lock.files.items() if entry.state != "theirs"}
    paths = {layout.RUNTIME if path.startswith(layout.RUNTIME) else path for path in paths}
    paths |= {layout.LOCK, layout.LOCAL_SETTINGS}
    lines = [re.sub(r"([][*?\\])", r"\\\1", f"/{place.prefix}{path}") for path in sorted(paths)]
    return plan.relative(place.common_dir / "info/exclude"), name, lines


def _read_ignore_file(plan: Plan, path: str) -> bytes | None:
    """Not plan.read, which stays in the target: git's folder may be above it."""
    file = plan.absolute(path)
    return file.read_bytes() if file.exists() else None


def why_guard_is_off(plan: Plan, lock: Lock) -> str:
    """The cause and its remedy, if the client would not run the guard after this plan."""
    if layout.ENTRY not in lock.files or plan.result(layout.ENTRY) is None:
        return (
            f"the kit's runtime is not installed. Move away what is in the way of {layout.ENTRY} "
            f"and {layout.RUNTIME}/, then run agent-starter init."
        )
    path = layout.LOCAL_SETTINGS if lock.local else layout.SETTINGS
    if plan.obstacle(path) and not lock.local:
        path = layout.LOCAL_SETTINGS
    try:
        wired = json_text.parse(plan.result(path) or b"")
    except ValueError as error:
        return f"{path} does not parse ({error}). Fix it, then run agent-starter init."
    if not settings.our_groups(wired, "PreToolUse"):
        return (
            f'{path} has no PreToolUse hook for it. Check "hooks" there and run agent-starter init.'
        )

    return ". ".join(why_hooks_are_disabled(plan))


def why_codex_is_unguarded(plan: Plan, lock: Lock) -> str:
    """Why our hooks could not be added. Taking them out later is the user's choice."""
    path = layout.CODEX_HOOKS
    if path not in lock.files or lock.files[path].state != "theirs":
        return ""
    if settings.our_groups(parsed(plan, path), "PreToolUse"):
        return ""
    if lock.local:
        return f"--local leaves your {path} alone, and Codex reads no other in a project."
    cause = plan.obstacle(path) or "it does not parse"
    return f"{path} cannot be extended ({cause}). Fix that, then run agent-starter init."


def why_hooks_are_disabled(plan: Plan) -> tuple[str, ...]:
    """The cause and the remedy, or nothing."""
    home = Path(os.environ.get("CLAUDE_CONFIG_DIR") or Path.home() / ".claude")
    # In order of precedence: the first file with an opinion decides.
    for file in (layout.LOCAL_SETTINGS, layout.SETTINGS, home / "settings.json"):
        try:
            disabled = json_text.parse((plan.target / file).read_bytes())["disableAllHooks"]
        except (OSError, ValueError, KeyError):
            continue
        return (f'{file} sets "disableAllHooks"', "Remove that key.") if disabled else ()
    return ()
