"""agent-starter doctor: prove that the kit works, by running it the way the client does."""

from collections.abc import Iterator
from dataclasses import asdict

from agent_starter import clients, layout, lock, plugin_files, report
from agent_starter.checks import Check, Status, files, guard, lint, programs
from agent_starter.commands import resolve_target
from agent_starter.lock import Lock
from agent_starter.plan import runtime_status
from agent_starter.plan.changes import Plan
from agent_starter.report import Line

_STYLES: dict[Status, str] = {"ok": "green", "warning": "yellow", "failed": "bold red"}


def run(folder: str, *, as_json: bool) -> int:
    target = resolve_target(folder)
    view = Plan(lock.find_kit(target) or target)  # an empty plan: the target as it is
    checks = list(_run_checks(view, lock.require(view.target)))
    is_healthy = all(check.status != "failed" for check in checks)
    if as_json:
        rows = [{**asdict(check), "ok": check.status != "failed"} for check in checks]
        report.print_json({"target": str(view.target), "ok": is_healthy, "checks": rows})
    else:
        report.show([Line("Checked the kit in", "bold", f" {view.target}"), *_lines(checks)])
    return int(not is_healthy)


def _run_checks(view: Plan, installed: Lock) -> Iterator[Check]:
    yield programs.check_git(view.target)
    yield files.check_runtime(view, installed)
    yield from files.check_ignored(view, installed)
    yield from files.check_conflict_markers(view, installed)
    yield from files.check_builtin_copies(view, installed)
    has_lost_packs = runtime_status.has_lost_packs(view, installed)
    if has_lost_packs:
        yield Check("policy", "failed", runtime_status.LOST_PACKS, runtime_status.LOST_PACKS_REMEDY)
    if installed.is_plugin:  # it has no settings or tests of its own
        yield guard.check_guard(view, (plugin_files.HOOKS,))
        return

    if not installed.local and not view.obstacle(layout.SETTINGS):
        yield files.check_wiring(view, installed, layout.SETTINGS)
    yield files.check_wiring(view, installed, layout.LOCAL_SETTINGS)
    yield files.check_hooks_enabled(view)
    python = programs.check_python(view.target)
    yield python
    yield guard.check_guard(view, (layout.SETTINGS, layout.LOCAL_SETTINGS))
    if python.status == "failed":
        return
    yield from _check_other_clients(view, installed)
    if not has_lost_packs:  # that runtime's own check does not look for them
        yield programs.check_policy(view.target)
    yield from programs.check_tests(view.target)
    yield from lint.check_lint(view.target)


def _check_other_clients(view: Plan, installed: Lock) -> Iterator[Check]:
    for name, hooks in clients.HOOKS.items():
        entry = installed.files.get(hooks.file)
        # A team that took our hooks out has stopped using that client.
        if entry and (entry.state or b"kit.py" in (view.read(hooks.file) or b"")):
            yield files.check_wiring(view, installed, hooks.file)
            yield guard.check_client_guard(view, hooks)
            if hooks.trust_warning:
                yield Check(name, "warning", hooks.trust_warning, hooks.trust_remedy)


def _lines(checks: list[Check]) -> Iterator[Line]:
    for check in checks:
        yield report.row(check.status, _STYLES[check.status], f"{check.name}: {check.detail}")
        if check.remedy:
            yield report.row("", "", check.remedy)
