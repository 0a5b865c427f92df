"""The commands that people, agents and CI run. Each function's docstring is its help."""

from __future__ import annotations

import argparse
import io
import json
import os
import sys
from collections.abc import Callable

from agent_kit import error_log
from agent_kit.commands import (
    builtins,
    ci,
    demo,
    guard,
    lint,
    status,
    tests,
    undo,
    verify,
    workflow,
)
from agent_kit.errors import KitError, is_disk_full, remedy_for
from agent_kit.project import Project

Command = Callable[[Project, argparse.Namespace], bool]


def run(argv: list[str]) -> int:
    """Run a command line, and return the exit status."""
    arguments = make_parser().parse_args(argv)
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):  # clients read UTF-8, on Windows too
            stream.reconfigure(encoding="utf-8", errors="backslashreplace")
    try:
        succeeded = arguments.function(Project(os.getcwd()), arguments)
    except Exception as error:
        kind, message = _describe(error, argv[0])
        if getattr(arguments, "json", False):
            print(json.dumps({"error": {"kind": kind, "message": message}}))
        else:
            print(message, file=sys.stderr)
        return 1
    return int(not succeeded)


def _describe(error: Exception, command_name: str) -> tuple[str, str]:
    """Return the kind of an error, for programs, and a message with its remedy."""
    if isinstance(error, KitError):
        return "expected", str(error)
    if isinstance(error, OSError):
        message = f"{error}. {remedy_for(error)}".removesuffix(". ")
        if is_disk_full(error):
            return "disk-full", message
        return "expected", message
    remedy = "Run: agent-starter doctor"
    if isinstance(error, (ImportError, SyntaxError)):
        remedy += ", or get .claude/hooks back from git"
    cause = error_log.describe(error, command_name)
    return "unexpected", f"agent-starter: {command_name} failed ({cause}). {remedy}"


def make_parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        prog="kit.py", description="Exit status: 0 done, 1 needs a person, 2 misuse."
    )
    subparsers = parser.add_subparsers(required=True, metavar="COMMAND")

    def add(name: str, function: Command) -> argparse.ArgumentParser:
        command = subparsers.add_parser(name, help=function.__doc__, description=function.__doc__)
        command.set_defaults(function=function)
        return command

    show_status = add("status", status.status)
    show_status.add_argument("--json", action="store_true")

    check = add("check", workflow.check)
    check.add_argument("--commit", metavar="MESSAGE", help="commit the work, once it is fit for it")
    check.add_argument("--stop", action="store_true", help="at a card, end the agent's turn")

    approve = add("approve", workflow.approve)
    approve.add_argument("words", metavar="COMMAND", nargs=argparse.REMAINDER)

    lane = add("lane", workflow.lane)
    lane.add_argument("verb", choices=("open", "merge", "drop", "list"), nargs="?", default="list")
    lane.add_argument("steps", metavar="STEP", nargs="*")

    add("park", workflow.park)

    note = add("note", workflow.note)
    note.add_argument("kind", metavar="KIND")
    note.add_argument("words", metavar="WORDS", nargs=argparse.REMAINDER)

    _add_loop_options(add("loop", workflow.loop))
    add("ci", ci.ci)
    add("board", status.board)

    show_demo = add("demo", demo.demo)
    show_demo.add_argument("commit", metavar="COMMIT", nargs="?", help="another, such as HEAD")

    test = add("test", tests.test)
    test.add_argument("--json", action="store_true")
    test.add_argument("--control", action="store_true", help="also try a scratch copy")

    add("lint", lint.lint).add_argument("--json", action="store_true")

    explain = add("explain", guard.explain)
    explain.add_argument("words", metavar="SHELL_COMMAND", nargs=argparse.PARSER)

    lock = add("lock", guard.lock)
    lock.add_argument("paths", metavar="PATH", nargs="+")

    verification = add("verify", verify.verify)
    verification.add_argument("--base", metavar="REF", help="also judge the diff from there")
    verification.add_argument(
        "--staged", action="store_true", help="to what is staged, for pre-commit"
    )
    verification.add_argument("--tests", action="store_true", help="run them, for a receipt")
    form = verification.add_mutually_exclusive_group()
    form.add_argument("--json", action="store_true")
    form.add_argument("--markdown", action="store_true", help="for a pull request")

    restore = add("restore", guard.restore)
    restore.add_argument("paths", metavar="PATH", nargs="*")

    take_back = add("undo", undo.undo)
    take_back.add_argument("words", metavar="TURN|STEP|PATH", nargs="*")
    instead = take_back.add_mutually_exclusive_group()
    instead.add_argument("--list", action="store_true", help="show the turns, or one's steps")
    instead.add_argument("--purge", action="store_true", help="remove the history and every copy")

    add("refusals", guard.refusals)

    builtin = add("builtin", builtins.show)
    builtin.add_argument("name", metavar="NAME", nargs="?", help="such as packs/commands.json")
    return parser


def _add_loop_options(loop: argparse.ArgumentParser) -> None:
    loop.add_argument("--passes", type=int, default=10, metavar="N", help="default: 10")
    loop.add_argument("--minutes", type=float, default=120, metavar="N", help="default: 120")
    goal = loop.add_mutually_exclusive_group()
    goal.add_argument("--benchmark", default="", metavar="COMMAND", help="seek speed, not the plan")
    goal.add_argument(
        "--attempts",
        type=int,
        choices=range(2, 10),
        metavar="N",
        help="build the next step N times, and rank them",
    )
    loop.add_argument("--client", default="claude", metavar="PROGRAM")
