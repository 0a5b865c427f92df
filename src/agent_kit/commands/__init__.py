"""The commands that people, agents and CI run."""

from __future__ import annotations

import argparse
import io
import os
import sys
from collections.abc import Callable

from agent_kit.commands import flow, guard
from agent_kit.errors import KitError, remedy_for
from agent_kit.project import Project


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
    add(flow.approve).add_argument("words", metavar="COMMAND", nargs=argparse.REMAINDER)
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
    add(guard.test)
    add(guard.explain).add_argument("words", metavar="SHELL_COMMAND", nargs="+")
    add(guard.lock).add_argument("paths", metavar="PATH", nargs="+")
    checks = add(guard.verify)
    checks.add_argument("--base", metavar="REF", help="apply the rules to the diff from there")
    checks.add_argument("--staged", action="store_true", help="to what is staged, for pre-commit")
    add(guard.restore_).add_argument("paths", metavar="PATH", nargs="*")
    add(guard.refusals)
    asked = parser.parse_args(argv)
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")
    try:
        return 0 if asked.function(Project(os.getcwd()), asked) else 1
    except (KitError, OSError) as error:
        print(". ".join(filter(None, [str(error), remedy_for(error)])), file=sys.stderr)
        return 1
