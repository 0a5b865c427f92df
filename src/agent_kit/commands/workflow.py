"""The commands about the running workflow. Each docstring is its help."""

from __future__ import annotations

import json
import sys

from agent_kit import store
from agent_kit.errors import KitError
from agent_kit.flow import approvals, progress, session
from agent_kit.flow import run as runs
from agent_kit.flow.position import Position
from agent_kit.project import Project

TYPE_CHECKING = False
if TYPE_CHECKING:
    from argparse import Namespace
    from typing import Callable


def status(project: Project, asked: Namespace) -> bool:
    """show where the running workflow stands"""
    at = session.current(project)
    if asked.json:
        print(
            json.dumps(progress.status(at) if at else {"workflow": None, "phase": None}, indent=2)
        )
    elif not at:
        print(session.IDLE)
    else:
        print(progress.line(at))
        for step in at.steps:
            print(f"  {at.status_of(step):<11}{step}")
        for fault in at.plan.faults:
            print(fault)
        for name in approvals.void(at):
            print(f"The approval of {name} is void: it has changed.")
        waiting = progress.decision(at)
        print(f"Decide: {waiting}" if waiting else "Next: /step")
    return True


def _change(project: Project, work: Callable[[Position], tuple[bool, str]]) -> bool:
    """Do slow work on the run, one command at a time, and store what it changed."""
    with store.Lock(project.shared(), "check", wait_seconds=3600):
        at = session.require(project)
        before = session.fields(at.run)
        passed, said = work(at)
        with runs.lock(project):
            session.save(at, before)
    print(said)
    return passed


def check(project: Project, asked: Namespace) -> bool:
    """run the current gates; prints the next prompt, or what is missing"""
    from agent_kit.flow import engine, lane_guard, lanes

    at = session.current(project)
    if not at:
        print(session.IDLE)
        return True
    if id := lane_guard.find(at.run.lanes, "", project.root):
        passed, said = lanes.check(at, id)
        print(said)
        return passed
    if project.root != at.project.root and not at.run.demo and not at.run.lanes:
        raise KitError(f"{at.main.title} runs in {at.project.root}. Work and check there.")
    if project.root != at.project.root:
        raise KitError(
            f"The workflow runs in {at.project.root}, and this worktree is not an open lane of it. "
            "If it was one, it has been closed: stop, and report what you have."
        )
    return _change(project, engine.check)


def approve(project: Project, asked: Namespace) -> bool:
    """at a terminal: approve the waiting card, or give a command such as unlock PATH"""
    from agent_kit import typed

    done, said = typed.at_terminal(project, asked.words)
    print(said)
    return done


def lane(project: Project, asked: Namespace) -> bool:
    """build steps side by side: open STEP..., merge STEP, drop STEP, or list"""
    from agent_kit.flow import lanes

    if asked.verb == "list":
        at = session.current(project)
        rows = [
            f"{id}  {lane['owner'] or 'builder'}  {lane['root'] or 'not started'}"
            for id, lane in (at.run.lanes if at else {}).items()
        ]
        print("\n".join(rows) or "No lane is open.")
        return True
    if not asked.steps or (asked.verb != "open" and asked.steps[1:]):
        wanted = "step numbers" if asked.verb == "open" else "one step number"
        raise KitError(f"lane {asked.verb} takes {wanted}.")
    if asked.verb == "open":
        return _change(project, lambda at: (True, lanes.open_(at, asked.steps)))
    act = lanes.merge if asked.verb == "merge" else lanes.drop
    return _change(project, lambda at: (True, act(at, asked.steps[0])))


def note(project: Project, asked: Namespace) -> bool:
    """put something on record for the running playbook's gates"""
    from agent_kit.flow import notes

    return _change(project, lambda at: (True, notes.add(at, asked.kind, asked.words)))


def loop(project: Project, asked: Namespace) -> bool:
    """work through the plan unattended, with a fresh headless client for each step"""
    from agent_kit.loop import attempts, passes
    from agent_kit.loop.client import Client

    client = Client(project, asked.client, asked.minutes)
    with store.Lock(project.shared(), "loop-running", wait_seconds=0):
        try:
            if asked.attempts:
                return attempts.compare(project, client, asked.attempts)
            return passes.repeat(project, client, asked.passes, asked.benchmark)
        except KeyboardInterrupt:
            client.say("Stopped: interrupted. Every file stays as it is.")
            return False


def ci(project: Project, asked: Namespace) -> bool:
    """follow this branch's CI through gh or glab"""
    import shutil
    import subprocess

    from agent_kit import git

    commands = [
        ["gh", "pr", "checks", "--watch", "--fail-fast"],
        ["glab", "ci", "status", "--live"],
    ]
    on_gitlab = "gitlab" in (git.ask(project.root, "remote", "--verbose") or "")
    for name, *words in reversed(commands) if on_gitlab else commands:
        if program := shutil.which(name):
            return not subprocess.call(
                [program, *words], cwd=project.root, stdin=subprocess.DEVNULL
            )
    raise KitError("Following CI needs gh or glab, and neither is installed.")


def park(project: Project, asked: Namespace) -> bool:
    """move unfinished code to a branch, and go back to the last good commit's"""
    from agent_kit.flow.park import park

    return _change(project, lambda at: (True, park(at)))


def board(project: Project, asked: Namespace) -> bool:
    """write the page for the room, and open it; it keeps itself up to date"""
    from agent_kit.flow import board

    run = runs.load(project) or runs.load(project, runs.LAST_DAY)
    path = board.write(Position(project, run) if run else None, project)
    print(path)
    if sys.stdout.isatty():
        import pathlib
        import webbrowser

        webbrowser.open(pathlib.Path(path).as_uri())
    return True
