"""What the kit needs beyond its own files: per-machine hook settings and ignore rules."""

import os
import re
from pathlib import Path
from typing import Any

from agent_starter import git, json_text, layout, private, settings, text
from agent_starter.changes import Change, Plan
from agent_starter.lock import Lock


def parsed(plan: Plan, path: str) -> dict[str, Any]:
    """A JSON file as the plan leaves it; empty if it is absent or broken."""
    try:
        return json_text.parse(plan.result(path) or b"")
    except ValueError:
        return {}


def plan_local_settings(plan: Plan, shared: dict[str, Any]) -> None:
    """Repeat our hooks in the one file that a client started in a subfolder still loads."""
    path = layout.LOCAL_SETTINGS
    disk = plan.read(path) or b""
    try:
        if obstacle := plan.obstacle(path):
            raise ValueError(obstacle)
        own = json_text.parse(disk)
        data = json_text.rewrite(disk, settings.mirrored(own, shared))
    except ValueError as error:
        plan.leave(path, "skipped", f"{error}; a client started in a subfolder has no guard")
        return
    if settings.without_ours(own) == own:
        plan.write(path, "extended", data, "our hooks are added; all of yours stays" * bool(disk))
    else:
        plan.write(path, "updated", data)


def plan_ignore_rules(plan: Plan, lock: Lock | None, local: bool) -> None:
    """Keep per-machine files out of git, or with `local` the whole kit. No lock: undo that."""
    path, name, lines = layout.GITIGNORE, "agent-starter", ["/settings.local.json"]
    if local:
        answer = git.ask(plan.target, "rev-parse", "--show-prefix", "--git-path", "info/exclude")
        if answer is None:
            return
        prefix, _, exclude = answer.rpartition("\n")
        path = Path(os.path.relpath(plan.target / exclude, plan.target)).as_posix()
        name = f"agent-starter in /{prefix}"
        ours = {p for p, entry in (lock.files if lock else {}).items() if entry.state != "theirs"}
        ours = {layout.RUNTIME if p.startswith(layout.RUNTIME) else p for p in ours}
        ours |= {layout.LOCK, layout.LOCAL_SETTINGS}
        lines = [re.sub(r"([][*?\\])", r"\\\1", f"/{prefix}{p}") for p in sorted(ours)]
    elif obstacle := plan.obstacle(path):
        plan.leave(path, "skipped", f"{obstacle}; keep {layout.LOCAL_SETTINGS} out of git yourself")
        return

    file = plan.target / path
    disk = file.read_bytes() if file.exists() else None
    data: bytes | None = text.with_block(disk or b"", name, lines if lock else [])
    if not lock and disk is not None:
        original = private.original(plan, path, disk)
        data = (data or None) if original is None else original
    if data == disk or (not data and disk is None):
        return
    if lock:
        action = "created" if disk is None else "extended"
        reason = f"keeps {'the kit' if local else 'settings.local.json'} out of git"
    else:
        action, reason = ("removed", "") if data is None else ("updated", "our lines are taken out")
    plan.changes.append(Change(path, action, reason * (disk is not None), disk, data))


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
