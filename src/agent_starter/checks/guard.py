"""Offer the wired command a write to an input, and one to the kit. Nothing is written."""

import json
import re
import sys

from agent_starter import clients, hook_shell, json_text, layout, settings
from agent_starter.checks import Check
from agent_starter.clients.protocol import Guard, Hooks, SampleCall
from agent_starter.plan.changes import Plan


def check_guard(view: Plan, files: tuple[str, ...]) -> Check:
    """Check the guard as Claude Code runs it, from the first of these files that wires it."""
    return _check_refusals(view, "guard", clients.DEFAULT_GUARD, _wiring(view, files), "command")


def why_write_is_not_refused(view: Plan) -> str:
    """Offer Claude Code's guard just one write, to a file that every policy guards."""
    guard = clients.DEFAULT_GUARD
    groups = _wiring(view, (layout.SETTINGS, layout.LOCAL_SETTINGS))
    call = guard.sample_write(view.target, layout.ENTRY)
    return _why_not_refused(view, guard, groups, call, "command")


def _wiring(view: Plan, files: tuple[str, ...]) -> list[json_text.Object]:
    for path in files:
        if groups := settings.our_groups(view.result_json(path), clients.DEFAULT_GUARD.guard_event):
            return groups
    return []


def check_client_guard(view: Plan, hooks: Hooks) -> Check:
    """Check the guard as another client runs it."""
    groups = settings.our_groups(view.result_json(hooks.file), hooks.guard_event)
    command_key = "command"
    if sys.platform == "win32":
        command_key = hooks.windows_command_key
    return _check_refusals(view, f"guard in {hooks.title}", hooks, groups, command_key)


def _check_refusals(
    view: Plan, name: str, guard: Guard, groups: list[json_text.Object], command_key: str
) -> Check:
    calls = (
        guard.sample_write(view.target, _sample_path(view)),
        guard.sample_command(view.target, f"echo x > {layout.ENTRY}"),
    )
    for call in calls:
        if cause := _why_not_refused(view, guard, groups, call, command_key):
            detail = f"a sample {call.tool} call was not refused ({cause})"
            remedy = f'Fix any failure above. Check the {guard.guard_event} matcher, and "allowed".'
            return Check(name, "failed", detail, remedy)
    return Check(name, "ok", f"a sample write to {_sample_path(view)} was refused")


def _why_not_refused(
    view: Plan, guard: Guard, groups: list[json_text.Object], call: SampleCall, command_key: str
) -> str:
    matching = [group for group in groups if _matches(group.get("matcher"), call.tool)]
    if not matching:
        return "no hook for it"
    handler = settings.first_handler(matching[0])
    command = handler.get(command_key) or handler.get("command") or handler["bash"]
    result = hook_shell.run(view.target, command, json.dumps(call.payload))
    if guard.is_refusal(result.parse_json()):
        return ""
    return result.last_line or "no reply"


def _sample_path(view: Plan) -> str:
    """Return a path that the policy's first protected entry covers."""
    protected = view.result_json(layout.POLICY).get("protected", [layout.DEFAULT_PROTECTED])
    if not isinstance(protected, list) or not protected:
        return layout.ENTRY
    pattern = str(protected[0]).replace("\\", "/").lstrip("/")
    path = re.sub(r"[*?]+", "x", pattern)
    if path.endswith("/"):
        return path + "sample"
    return path


def _matches(matcher: object, tool: str) -> bool:
    return matcher in (None, "", "*") or tool in str(matcher).split("|")
