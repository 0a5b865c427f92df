"""agent-starter doctor: prove that the kit works, by running it the way the client does."""

import json
import re
import sys
from collections.abc import Iterator
from dataclasses import asdict, dataclass
from pathlib import Path

from agent_starter import git, hook_shell, json_text, layout, lock, report, settings
from agent_starter.commands import resolve_target
from agent_starter.lock import Lock
from agent_starter.other_agents import CODEX_TRUST
from agent_starter.plan.changes import Plan
from agent_starter.plan.files import runtime_edits
from agent_starter.plan.wiring import parsed, why_hooks_are_disabled
from agent_starter.plugin_files import HOOKS

_STYLES = {"ok": "green", "warning": "yellow", "failed": "bold red"}


@dataclass
class Check:
    name: str
    status: str
    detail: str
    remedy: str = ""


def run(folder: str, *, as_json: bool) -> int:
    view = Plan(resolve_target(folder))  # an empty plan: the target as it is
    checks = list(_checks(view, lock.require(view.target)))
    healthy = all(check.status != "failed" for check in checks)
    if as_json:
        rows = [{**asdict(check), "ok": check.status != "failed"} for check in checks]
        report.print_json({"target": str(view.target), "ok": healthy, "checks": rows})
        return int(not healthy)
    lines = [("Checked the kit in", "bold", f" {view.target}")]
    for check in checks:
        lines.append(
            report.row(check.status, _STYLES[check.status], f"{check.name}: {check.detail}")
        )
        lines += [report.row("", "", check.remedy)] if check.remedy else []
    report.show(lines)
    return int(not healthy)


def _checks(view: Plan, installed: Lock) -> Iterator[Check]:
    yield _git(view.target)
    yield _runtime(view, installed)
    if installed.is_plugin:  # it has no settings or tests of its own
        yield _guard(view, (HOOKS,))
        return
    for path in (layout.SETTINGS, layout.LOCAL_SETTINGS):
        if path != layout.SETTINGS or not (installed.local or view.obstacle(path)):
            yield _wiring(view, installed, path)
    cause = why_hooks_are_disabled(view)
    yield Check("hooks", "failed", *cause) if cause else Check("hooks", "ok", "not disabled")

    probe = "import sys; print(sys.version.split()[0], sys.executable, sep=' at ')"
    status, output = hook_shell.with_kit_python(view.target, "-c", probe)
    found = status == 0 and bool(re.match(r"3\.\d+\S* at ", output))
    if not found:
        detail = "the hooks find no Python 3.9 or later"
        yield Check("python", "failed", detail, "Install it, or put it on PATH.")
        yield _guard(view)
        return
    yield Check("python", "ok", output)
    yield _guard(view)
    codex = installed.files.get(layout.CODEX_HOOKS)
    if codex and (codex.state or b"kit.py" in (view.read(layout.CODEX_HOOKS) or b"")):
        yield _wiring(view, installed, layout.CODEX_HOOKS)
        yield _guard(view, (layout.CODEX_HOOKS,))
        yield Check("codex", "warning", *CODEX_TRUST)
    yield _policy(view.target)
    yield _tests(view.target)


def _policy(target: Path) -> Check:
    status, output = hook_shell.with_kit_python(target, layout.ENTRY, "verify")
    if status == 0:
        return Check("policy", "ok", output)
    remedy = f"Put that right, then check with: python3 {layout.ENTRY} verify"
    return Check("policy", "failed", _last(output), remedy)


def _git(target: Path) -> Check:
    version = git.ask(target, "--version")
    if version is None:
        return Check(
            "git", "failed", "it does not run", "Install git: merges and test selection use it."
        )
    if git.ask(target, "rev-parse", "--git-dir") is None:
        return Check("git", "warning", "this is not a repository", "Run git init, to have history.")
    return Check("git", "ok", version)


def _runtime(view: Plan, installed: Lock) -> Check:
    files = installed.runtime
    faults = [f"{path} is edited" for path in runtime_edits(view, files, files)]
    faults += [f"{path} is missing" for path in files or [layout.ENTRY] if view.read(path) is None]
    if faults:
        remedy = f"Run: agent-starter update --take {layout.ENTRY} (edits are backed up)"
        return Check("runtime", "failed", ", ".join(faults[:3]), remedy)
    return Check("runtime", "ok", f"{installed.source}, unedited")


def _wiring(view: Plan, installed: Lock, path: str) -> Check:
    name = Path(path).name
    try:
        own = json_text.parse(view.read(path) or b"")
    except ValueError as error:
        return Check(
            name,
            "failed",
            f"it does not parse ({error})",
            f"Fix {path}: the client ignores all of it.",
        )
    source = layout.SETTINGS if path == layout.LOCAL_SETTINGS else path
    missing = settings.unwired(own, settings.added_by(installed.files.get(source)))
    if not missing:
        return Check(name, "ok", "valid, and every hook is wired")
    if path == layout.LOCAL_SETTINGS and not installed.local:
        return Check(
            name,
            "warning",
            "a client started in a subfolder has no guard",
            "Run: agent-starter init",
        )
    remedy = "Run: agent-starter init" + (" --agent codex" if path == layout.CODEX_HOOKS else "")
    return Check(name, "failed", f"no hook for {', '.join(missing)}", remedy)


def _guard(view: Plan, files: tuple[str, ...] = (layout.SETTINGS, layout.LOCAL_SETTINGS)) -> Check:
    """Offer the wired command a write to an input, and one to the kit. Nothing is written."""
    wired = (settings.our_groups(parsed(view, path), "PreToolUse") for path in files)
    groups = next(filter(None, wired), [])
    sample = _sample(parsed(view, layout.POLICY).get("protected", ["data/"]))
    name, calls = "guard", {"Write": {"file_path": str(view.target / sample)}}
    if layout.CODEX_HOOKS in files:
        patch = f"*** Begin Patch\n*** Add File: {sample}\n+x\n*** End Patch"
        name, calls = "guard in Codex", {"apply_patch": {"command": patch}}
    calls["Bash"] = {"command": f"echo x > {layout.ENTRY}"}
    for tool, given in calls.items():
        payload = {"hook_event_name": "PreToolUse", "session_id": "doctor", "cwd": str(view.target)}
        feed = json.dumps({**payload, "tool_name": tool, "tool_input": given})
        commands = [_command(g["hooks"][0]) for g in groups if _matches(g.get("matcher"), tool)]
        output = hook_shell.run(view.target, commands[0], feed)[1] if commands else "no hook for it"
        if '"deny"' not in output:
            detail = f"a sample {tool} call was not refused ({_last(output) or 'no reply'})"
            remedy = 'Fix any failure above. Check the PreToolUse matcher, and "allowed".'
            return Check(name, "failed", detail, remedy)
    return Check(name, "ok", f"a sample write to {sample} was refused")


def _command(handler: dict[str, str]) -> str:
    return (sys.platform == "win32" and handler.get("commandWindows")) or handler["command"]


def _sample(protected: object) -> str:
    """A path that the first protected entry covers."""
    if not isinstance(protected, list) or not protected:
        return layout.ENTRY
    path = re.sub(r"[*?]+", "x", str(protected[0]).replace("\\", "/")).lstrip("/")
    return path + "sample" if path.endswith("/") else path


def _matches(matcher: object, tool: str) -> bool:
    return matcher in (None, "", "*") or tool in str(matcher).split("|")


def _tests(target: Path) -> Check:
    status, output = hook_shell.with_kit_python(target, layout.ENTRY, "test")
    summary = _last(output).partition(". `")[0]
    if status is None:
        return Check(
            "tests",
            "warning",
            f"they started, and were stopped after {hook_shell.SECONDS} s",
            f"Run them whole with: python3 {layout.ENTRY} test",
        )
    if status == 0 and summary.startswith("Tests: `"):
        detail = "they pass, but name no single test, and /fix and its kin need that"
        remedy = f"Have test_command in {layout.POLICY} print TAP or write JUnit XML."
        return Check("tests", "warning", detail, remedy)
    if status == 0:
        return Check("tests", "ok", summary.removeprefix("Tests: "))
    if "The disk is full" in summary:
        return Check("disk", "failed", "it is full, so the kit saves nothing", "Free some space.")
    if "no test" in summary:
        return Check(
            "tests",
            "warning",
            "there are none yet",
            f"If there are, set test_command in {layout.POLICY}.",
        )
    if re.match(r"Tests: \d", summary):
        return Check(
            "tests",
            "warning",
            f"they run, but not all pass: {summary.removeprefix('Tests: ')}",
            f"See which with: python3 {layout.ENTRY} test",
        )
    return Check(
        "tests",
        "failed",
        summary.removeprefix("Tests: "),
        f"Install what it needs, or correct test_command in {layout.POLICY}.",
    )


def _last(output: str) -> str:
    return output.rpartition("\n")[2][:400]
