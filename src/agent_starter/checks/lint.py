"""Whether each of the project's lint and type checks can run."""

import json
from pathlib import Path

from agent_starter import detect, hook_shell, json_text, layout
from agent_starter.checks import Check

_LINT = f"python3 {layout.ENTRY} lint"


def check_lint(target: Path) -> list[Check]:
    try:
        policy = json_text.parse((target / layout.POLICY).read_bytes())
    except (OSError, ValueError):
        return []  # the check of the policy says so
    if "checks" not in policy:
        return _suggestion(target, policy)
    if not policy["checks"]:
        return []
    result = hook_shell.with_kit_python(target, layout.ENTRY, "lint", "--json")
    if result.status is None:
        detail = f"they started, and were stopped after {hook_shell.SECONDS} s"
        return [Check("lint", "warning", detail, f"Run them whole with: {_LINT}")]
    reply = result.parse_json()
    if "checks" not in reply:
        return [Check("lint", "warning", "the checks were not run", f"See why with: {_LINT}")]
    return [_describe(row) for row in reply["checks"]]


def _describe(row: json_text.Object) -> Check:
    summary = row["summary"]
    if row["outcome"] == "passed":
        return Check("lint", "ok", summary)
    if row["outcome"] == "has-findings":
        return Check("lint", "ok", f"{summary} Only new ones will count.")
    remedy = f'Install what it needs, or correct it under "checks" in {layout.POLICY}.'
    return Check("lint", "warning", summary, remedy)


def _suggestion(target: Path, policy: json_text.Object) -> list[Check]:
    found = detect.checks_for(target, policy)
    if not found:
        return []
    line = f'"checks": {json.dumps(found, ensure_ascii=False)}'
    remedy = f"To have each change checked, add this to {layout.POLICY}: {line}"
    return [Check("lint", "ok", "the project has linters that the kit does not run", remedy)]
