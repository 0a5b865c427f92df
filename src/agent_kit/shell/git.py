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
    "shortlog reflog branch tag remote check-ignore merge-base"
)
_VALUED = "-s --source -b -B -e --exclude -m --message -p --directory --output"
_LEAVES_FILES = "-n --dry-run --check --stat --numstat --summary --cached"
_NAMES_ONLY = "--name-only --cached --staged -z"


def read(argv: list[str], given: Arguments, state: State) -> Output | None:
    if not given.operands:
        return None
    verb, words = given.operands[0], given.operands
    folder = os.path.join(".", *given.values("-C"))
    rewrites = verb in ("restore", "checkout", "clean", "stash", "apply")
    own = Arguments(words, _VALUED if rewrites else "--output")
    for name in own.values("--output") + (own.values("-o") if verb == "archive" else []):
        state.write(os.path.join(folder, name))
    if verb in _READS.split() and not own.has("-O --open-files-in-pager --ext-diff"):
        return lambda: _printed(own, state.path(folder))
    state.reads_only = False
    if given.has("--git-dir --work-tree") or own.has(_LEAVES_FILES):
        return None
    if verb == "mv":
        state.call(["mv", *own.operands], folder)
    elif verb == "apply" and not own.has("--include --exclude"):
        from agent_kit.shell import patches

        for name in own.operands or ["-"]:
            text = state.text(name if name == "-" else os.path.join(folder, name))
            patches.apply(text, own.value("-p", "1"), own.value("--directory", folder), state)
    elif question := _question(own, words):
        from agent_kit import git

        for name in git.paths(state.path(folder), *question) or ():
            if not name.endswith("/"):  # a folder that git clean leaves alone
                removes = verb in ("rm", "clean")
                state.write(os.path.join(folder, name), follow=False, tree=True, removes=removes)
    return None


def _question(own: Arguments, words: list[str]) -> list[str] | None:
    """A read-only listing of the files that the command would change."""
    verb, operands = own.name, own.operands
    if any(UNKNOWN in word for word in words):
        return None
    if verb == "rm" and operands:
        return ["ls-files", "--", *operands]
    if verb == "clean" and own.has("-f --force"):
        options = [f"--exclude={pattern}" for pattern in own.values("-e --exclude")]
        if not own.has("-x"):
            options.append("--exclude-standard")
        if own.has("-X"):
            options.append("--ignored")
        if not own.has("-d") and not operands:
            options.append("--directory")
        return ["ls-files", "--others", *options, "--", *operands]
    if verb == "restore" and operands and (own.has("-W --worktree") or not own.has("-S --staged")):
        default = ["HEAD"] if own.has("-S --staged") else []
        return _differing(own.values("-s --source") or default, operands)
    if verb == "checkout" and operands and not own.has("-b -B"):
        # A lone branch matches no path. It moves HEAD, which is for the watch to report.
        paths = words[words.index("--") + 1 :] if "--" in words else operands[1:] or operands
        return _differing(operands[: -len(paths)], paths) if paths else None
    if verb == "reset" and own.has("--hard"):
        return _differing(["HEAD"], [])
    # A bare stash is usually popped again in the same command.
    if verb == "stash" and (operands[:1] == ["push"] or "--" in words):
        paths = operands[1:] if operands[:1] == ["push"] else operands
        return _differing(["HEAD"], paths) if paths else None
    return None


def _differing(commits: list[str], paths: list[str]) -> list[str]:
    options = ["--name-only", "--relative", "--no-renames", "--end-of-options"]
    return ["diff", *options, *commits, "--", *paths]


def _printed(own: Arguments, folder: str) -> str:
    from agent_kit import git

    found: list[str] | None = None
    if own.name == "rev-parse" and own.has("--show-toplevel"):
        return git.ask(folder, "rev-parse", "--show-toplevel") or UNKNOWN
    known = "-m -o -d --modified --others --deleted --exclude-standard"
    if own.name == "ls-files" and own.has_only(known + " -z"):
        found = git.paths(folder, "ls-files", *filter(own.has, known.split()), "--", *own.operands)
    elif own.name == "diff" and own.has("--name-only") and own.has_only(_NAMES_ONLY):
        staged = ["--cached"] if own.has("--cached --staged") else []
        found = git.paths(folder, "diff", "--name-only", *staged, "--end-of-options", *own.operands)
    elif (
        own.name == "grep" and own.has("-l") and own.has_only("-l -z -i -w -E -F") and own.operands
    ):
        flags = filter(own.has, ("-i", "-w", "-E", "-F"))
        found = git.paths(
            folder, "grep", "-l", *flags, "-e", own.operands[0], "--", *own.operands[1:]
        )
    return UNKNOWN if found is None else "".join(path + "\n" for path in found)
