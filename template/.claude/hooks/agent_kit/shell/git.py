# fmt: off
# flake8: noqa  # isort: skip_file  # pylint: skip-file
"""git's commands that rewrite files in the working tree without moving HEAD."""

from __future__ import annotations

import os

from agent_kit.shell import UNKNOWN
from agent_kit.shell.options import Arguments

TYPE_CHECKING = False
if TYPE_CHECKING:
    from agent_kit.shell.state import Output, State

_READS = (
    "status log diff show blame grep ls-files ls-tree cat-file rev-parse rev-list describe "
    "shortlog reflog branch tag remote check-ignore merge-base add"
)
_VALUED = "-s --source -b -B -e --exclude -m --message -p --directory --output"


def read(argv: list[str], given: Arguments, state: State) -> Output | None:
    if not given.operands:
        return None
    verb, words = given.operands[0], given.operands
    folder = os.path.join(".", *given.values("-C"))
    own = Arguments(
        words, _VALUED if verb in ("restore", "checkout", "clean", "stash", "apply") else "--output"
    )
    for name in own.values("--output") + (own.values("-o") if verb == "archive" else []):
        state.write(os.path.join(folder, name))
    if verb in _READS.split():
        return lambda: _printed(own, state.path(folder))
    state.reads_only = False
    if given.has("--git-dir --work-tree") or own.has("-n --dry-run --check --stat --cached"):
        return None
    if verb == "mv":
        state.call(["mv", *own.operands], folder)
    elif verb == "apply":
        from agent_kit.shell import patches

        for name in own.operands or ["-"]:
            text = state.text(name if name == "-" else os.path.join(folder, name))
            patches.apply(text, own.value("-p", "1"), own.value("--directory", folder), state)
    elif question := _question(own, words):
        from agent_kit import git

        for name in git.paths(state.path(folder), *question) or ():
            state.write(os.path.join(folder, name.rstrip("/")), follow=False, tree=True)
    return None


def _question(own: Arguments, words: list[str]) -> list[str] | None:
    """A read-only listing of the files that the command would change."""
    verb, operands = own.name, own.operands
    if any(UNKNOWN in word for word in words):
        return None
    if verb == "rm" and operands:
        return ["ls-files", "--", *operands]
    if verb == "clean" and own.has("-f --force"):
        ignored = [] if own.has("-x") else ["--exclude-standard", *["--ignored"] * own.has("-X")]
        spared = [f"--exclude={pattern}" for pattern in own.values("-e --exclude")]
        return ["ls-files", "--others", *ignored, *spared, "--", *operands]
    if verb == "restore" and (own.has("-W --worktree") or not own.has("-S --staged")):
        return _differing(own.values("-s --source") or ["HEAD"] * own.has("-S --staged"), operands)
    if verb == "checkout" and operands and not own.has("-b -B"):
        # A lone branch matches no path. It moves HEAD, which is for the watch to report.
        paths = words[words.index("--") + 1 :] if "--" in words else operands[1:] or operands
        return _differing(operands[: -len(paths)], paths) if paths else None
    if verb == "reset" and own.has("--hard"):
        return _differing(["HEAD"], [])
    # A bare stash is usually popped again in the same command.
    if verb == "stash" and (
        paths := operands[1:] if operands[:1] == ["push"] else operands * ("--" in words)
    ):
        return _differing(["HEAD"], paths)
    return None


def _differing(commits: list[str], paths: list[str]) -> list[str]:
    options = ["--name-only", "--relative", "--no-renames", "--end-of-options"]
    return ["diff", *options, *commits, "--", *paths]


def _printed(own: Arguments, folder: str) -> str:
    from agent_kit import git

    found: list[str] | None = None
    if own.name == "rev-parse" and own.has("--show-toplevel"):
        return git.ask(folder, "rev-parse", "--show-toplevel") or UNKNOWN
    if own.name == "ls-files":
        known = ("-m", "-o", "-d", "--modified", "--others", "--deleted", "--exclude-standard")
        found = git.paths(folder, "ls-files", *filter(own.has, known), "--", *own.operands)
    elif own.name == "diff" and own.has("--name-only"):
        staged = ["--cached"] * own.has("--cached --staged")
        found = git.paths(folder, "diff", "--name-only", *staged, "--end-of-options", *own.operands)
    elif own.name == "grep" and own.has("-l") and own.operands:
        flags = filter(own.has, ("-i", "-w", "-E", "-F"))
        found = git.paths(
            folder, "grep", "-l", *flags, "-e", own.operands[0], "--", *own.operands[1:]
        )
    return UNKNOWN if found is None else "".join(path + "\n" for path in found)
