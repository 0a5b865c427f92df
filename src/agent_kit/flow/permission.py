"""What a running workflow adds to the guard: lanes, pushes, and commands that need no asking."""

from __future__ import annotations

import shlex

from agent_kit.clients import Event
from agent_kit.config import Config
from agent_kit.flow.run import load
from agent_kit.guard.finding import Finding
from agent_kit.project import Project


def judge(event: Event, project: Project, config: Config, finding: Finding) -> None:
    run, command = load(project), event.calls[0].command.strip()
    if not run:
        return
    if run.lanes:
        from agent_kit.flow import lane_guard

        lane_guard.judge(event, project, run.lanes, finding)
    if any(
        argv[0] == "git" and "push" in argv[1:4] and "stash" not in argv
        for argv in (finding.shell.commands if finding.shell else ())
    ):
        finding.refuse("ask", "Nothing is pushed without a person.")
    noting = command.startswith(project.command("note "))
    # PowerShell splits words as sh does, but for these.
    alike = not (
        event.calls[0].powershell
        and set(command) & set("\\{}@\r\u2018\u2019\u201a\u201b\u201c\u201d\u201e")
    )
    routine = command == project.command("check") or (
        command
        and alike
        and (run.allow or noting)
        and _routine(command, project, config, run.allow)
    )
    if routine and not finding.verdict:
        finding.verdict, finding.reason = "allow", "The workflow allows this."


def _routine(command: str, project: Project, config: Config, allowed: bool) -> bool:
    """Whether it is only notes and checks joined by &&; if allowed, tests and commits too."""
    from agent_kit.testing.command import find

    if set(command) & set("$`\n#"):
        return False
    lexer = shlex.shlex(command, posix=True, punctuation_chars=True)
    lexer.whitespace_split = True
    try:
        words = list(lexer)
        tests = shlex.split(find(project, config.test_command))
    except ValueError:
        return False
    if any(word != "&&" and word and not word.strip("();<>|&") for word in words):
        return False
    starts = [shlex.split(project.command(name)) for name in ("note", "check")]
    if allowed:
        starts += [["git", "add"], ["git", "commit"], shlex.split(project.command("lane"))]
    calls = [part.split("\0") for part in "\0".join(words).split("\0&&\0")]
    return all(
        (allowed and call == tests) or any(call[: len(start)] == start for start in starts)
        for call in calls
    )
