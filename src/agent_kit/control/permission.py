"""What a running workflow adds to the guard: lanes, pushes, and commands that need no asking."""

from __future__ import annotations

from agent_kit.clients import Event
from agent_kit.config import Config
from agent_kit.control import seats
from agent_kit.guard.finding import Finding
from agent_kit.project import Project
from agent_kit.workflow.state import storage
from agent_kit.workflow.state.run import Run

_MOVE_A_RUN = {"check", "note", "park"}  # the kit's commands


def judge(event: Event, project: Project, config: Config, finding: Finding) -> None:
    run = storage.load_running(project)
    if not run:
        return
    if run.lanes.open:
        from agent_kit.build_day import lane_guard

        lane_guard.judge(event, project, run.lanes.open, finding)
    if not seats.speaks_to(run, event, project):
        _keep_others_out(event, project, run, finding)
        return
    if finding.shell and any(_is_push(argv) for argv in finding.shell.commands):
        finding.refuse("ask", "Nothing is pushed without a person.")
    if _is_routine(event, project, config, run):
        finding.allow("The workflow allows this.")


def _keep_others_out(event: Event, project: Project, run: Run, finding: Finding) -> None:
    """A command cannot tell which session ran it, so it would judge the wrong task."""
    if not event.calls[0].may_call_kit() or storage.home_of(project, run).root != project.root:
        return
    from agent_kit.control import consent, set_aside

    if not _MOVE_A_RUN & consent.kit_subcommands(finding):
        return
    reason = (
        "The workflow that is open here is another session's, and this session has none to check. "
        "If the person wants it taken up here, they type /step."
    )
    if own := set_aside.own_latest(event, project):
        reason = set_aside.displaced(own)
    finding.refuse("deny", reason)


def _is_push(argv: list[str]) -> bool:
    return argv[0] == "git" and "push" in argv[1:4] and "stash" not in argv


def _is_routine(event: Event, project: Project, config: Config, run: Run) -> bool:
    """Tell whether a call is only notes and checks; or, once allowed, tests and commits too."""
    call = event.calls[0]
    command = call.command.strip()
    if not command or call.leaves_sandbox:
        return False
    if command.removesuffix(" --stop") == project.command("check"):
        return True
    if not run.commands_allowed and not command.startswith(project.command("")):
        return False
    from agent_kit.control.routine import Routine

    benchmark = _agreed_benchmark(project, run)
    return Routine(event, project, config, run.commands_allowed, benchmark).covers(command)


def _agreed_benchmark(project: Project, run: Run) -> str:
    """Return the run's benchmark, once the agent can no longer put another in its place."""
    notes = run.notes.of_kind("benchmark")
    if not notes:
        return ""
    from agent_kit.control import active

    if "benchmark" in active.position_of(project, run).phase.note_kinds:
        return ""
    return notes[0][0]
