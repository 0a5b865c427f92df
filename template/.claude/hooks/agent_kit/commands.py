# fmt: off
# flake8: noqa  # isort: skip_file  # pylint: skip-file
"""The commands that people, agents and CI run."""

from __future__ import annotations

import argparse
import errno
import io
import os
import sys
from collections.abc import Callable

from agent_kit import KitError, remedy_for, store
from agent_kit.config import Config
from agent_kit.flow import commands as flow
from agent_kit.guard import before, locks, restore, unlock, watch
from agent_kit.hosts import Call
from agent_kit.project import LOCKS, Project
from agent_kit.shell import UNKNOWN


def run(argv: list[str]) -> int:
    parser = argparse.ArgumentParser(
        prog="kit.py", description="Exit status: 0 done, 1 needs a person, 2 misuse."
    )
    commands = parser.add_subparsers(required=True, metavar="COMMAND")

    def add(function: Callable[[Project, argparse.Namespace], bool]) -> argparse.ArgumentParser:
        name, summary = function.__name__.rstrip("_"), function.__doc__
        command = commands.add_parser(name, help=summary, description=summary)
        command.set_defaults(function=function)
        return command

    add(flow.status).add_argument("--json", action="store_true")
    add(flow.check)
    add(approve).add_argument("words", metavar="COMMAND", nargs=argparse.REMAINDER)
    lane = add(flow.lane)
    lane.add_argument("verb", choices=("open", "merge", "drop", "list"), nargs="?", default="list")
    lane.add_argument("steps", metavar="STEP", nargs="*")
    add(flow.park)
    note = add(flow.note)
    note.add_argument("kind", metavar="KIND")
    note.add_argument("words", metavar="WORDS", nargs=argparse.REMAINDER)
    loop = add(flow.loop)
    loop.add_argument("--passes", type=int, default=10, metavar="N", help="default: 10")
    loop.add_argument("--minutes", type=float, default=120, metavar="N", help="default: 120")
    way = loop.add_mutually_exclusive_group()
    way.add_argument("--benchmark", default="", metavar="COMMAND", help="seek speed, not the plan")
    way.add_argument(
        "--attempts",
        type=int,
        choices=range(2, 10),
        metavar="N",
        help="build the next step N times, and rank them",
    )
    loop.add_argument("--client", default="claude", metavar="PROGRAM")
    add(flow.ci)
    add(flow.board)
    add(test)
    add(explain).add_argument("words", metavar="SHELL_COMMAND", nargs="+")
    add(lock).add_argument("paths", metavar="PATH", nargs="+")
    checks = add(verify)
    checks.add_argument("--base", metavar="REF", help="apply the rules to the diff from there")
    checks.add_argument("--staged", action="store_true", help="to what is staged, for pre-commit")
    add(restore_).add_argument("paths", metavar="PATH", nargs="*")
    add(refusals)
    asked = parser.parse_args(argv)
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")
    try:
        return 0 if asked.function(Project(os.getcwd()), asked) else 1
    except (KitError, OSError) as error:
        print(". ".join(filter(None, [str(error), remedy_for(error)])), file=sys.stderr)
        if getattr(error, "errno", 0) in (errno.EROFS, errno.EPERM):
            print(
                "The kit keeps records in git's folder. In a sandbox, ask to run this outside it.",
                file=sys.stderr,
            )
        return 1


def _paths(project: Project, operands: list[str]) -> list[str]:
    paths = [project.relative(operand) for operand in operands]
    for operand, path in zip(operands, paths):
        if path.split("/")[0] == "..":
            raise KitError(f"{operand} is outside the project, {project.root}.")
    return paths


def approve(project: Project, asked: argparse.Namespace) -> bool:
    """at a terminal: approve the waiting card, or give a command such as unlock PATH"""
    from agent_kit import typed

    done, said = typed.at_terminal(project, asked.words)
    print(said)
    return done


def explain(project: Project, asked: argparse.Namespace) -> bool:
    """show what the guard sees in a shell command and what it decides, without running it"""
    config = Config(project)
    scope = watch.scope_in_force(project, config.scope(locks.read(project)[0]))
    finding = before.judge(Call("", " ".join(asked.words)), os.getcwd(), project, scope)
    for path, tree in finding.writes.items():
        name = path if project.relative(path).startswith("..") else project.relative(path)
        below = " and all below it" if tree and os.path.isdir(path) else ""
        print(f"writes   {name.replace(UNKNOWN, '*')}{below}")
    if finding.verdict:
        print(f"{finding.verdict:<9}{finding.reason}")
    elif finding.reads_only:
        print("allow    It only reads.")
    else:
        print("allow    No guarded write can be seen in it. The watch checks afterwards.")
    if config.error:
        print(config.error, file=sys.stderr)
    return True


def lock(project: Project, asked: argparse.Namespace) -> bool:
    """lock test files, so that only a person's /unlock lets them change"""
    print(unlock.lock(project, _paths(project, asked.paths)))
    return True


def verify(project: Project, asked: argparse.Namespace) -> bool:
    """check the locked tests, the policy and the rules, for CI and pre-commit"""
    files = locks.require(project)
    faults = [
        f"{path} is locked, but {how}. Restore it from git, "
        f"or have a person type /unlock {path} and commit {LOCKS}."
        for path, how in locks.broken(project, files).items()
    ]
    if LOCKS in watch.unresolved(store.load(project, "watch")):
        faults.append(
            f"A command changed {LOCKS}. Run `{project.command('restore')}`, "
            "or have a person type /unlock."
        )
    config = Config(project)
    faults += filter(None, [config.error])
    passed = f"The policy is valid. Locked files: {len(files)}, all unchanged."
    notes: list[str] = []
    if asked.base or asked.staged:
        from agent_kit.rules import verdict

        broken, notes = verdict.of_diff(project, config, asked.base or "HEAD", asked.staged)
        faults += broken
        notes += [
            f"Lock lifted or renewed: {path}" for path in locks.moved(project, asked.base or "HEAD")
        ]
        passed += " The diff breaks no rule."
    print("\n".join([*notes, *(faults or [passed])]))
    return not faults


def restore_(project: Project, asked: argparse.Namespace) -> bool:
    """undo what the agent's commands did to guarded files, or any change to the named ones"""
    report, whole = restore.restore(project, _paths(project, asked.paths))
    print("\n".join(report))
    return whole


def test(project: Project, asked: argparse.Namespace) -> bool:
    """run the whole suite with no time limit, and record the result"""
    from agent_kit.run_tests import feedback

    report, passed = feedback.on_request(project, Config(project), sorted(locks.read(project)[0]))
    print(report)
    return passed


def refusals(project: Project, asked: argparse.Namespace) -> bool:
    """list the latest refusals on this machine"""
    rows = store.load(project, "refusals").get("refusals", [])
    print("\n".join(f"{row['at']}  {row['verdict']:<4}  {row['path']}" for row in rows) or "None.")
    return True
