"""git's commands that rewrite files in the working tree without moving HEAD.

agent_kit.git is imported late throughout, because it loads subprocess.
"""

from __future__ import annotations

import os

from agent_kit.project import find_checkout
from agent_kit.shell import UNKNOWN, has_unknown
from agent_kit.shell.options import Arguments

TYPE_CHECKING = False
if TYPE_CHECKING:
    from agent_kit.shell.state import Output, State

_READ_ONLY_SUBCOMMANDS = (
    "status log diff show blame grep ls-files ls-tree cat-file rev-parse rev-list describe "
    "shortlog tag remote check-ignore merge-base"
)
_REWRITING_SUBCOMMANDS = ("restore", "checkout", "switch", "clean", "stash", "apply")
_REWRITING_VALUED = "-s --source -b -B -e --exclude -m --message -p --directory --output"
_RUNS_A_TOOL = "-O --open-files-in-pager --ext-diff"
_LEAVES_FILES = "-n --dry-run --check --stat --numstat --summary --cached"
_LS_FILES_FILTERS = "-m -o -d --modified --others --deleted --exclude-standard"
_GREP_FLAGS = "-i -w -E -F"


def read(arguments: Arguments, state: State) -> Output | None:
    if not arguments.operands:
        return None
    folder = os.path.join(".", *arguments.values("-C"))
    valued = "--output"
    if arguments.operands[0] in _REWRITING_SUBCOMMANDS:
        valued = _REWRITING_VALUED
    subcommand = Arguments(arguments.operands, valued)

    output_files = subcommand.values("--output")
    if subcommand.name == "archive":
        output_files += subcommand.values("-o")
    for name in output_files:
        state.record_write(os.path.join(folder, name))

    if _only_reads(subcommand):
        if _prints_current_branch(subcommand):
            return lambda: _current_branch(folder, state)
        return lambda: _output_of(subcommand, state.resolve(folder))
    state.reads_only = False
    if not arguments.has("--git-dir --work-tree") and not subcommand.has(_LEAVES_FILES):
        _record_rewrites(subcommand, folder, state)
    return None


def _only_reads(subcommand: Arguments) -> bool:
    if subcommand.name == "branch":
        return not subcommand.has("-d -D --delete -m -M --move -C -f --force")
    if subcommand.name == "reflog":
        return not any(map(subcommand.has_subcommand, ("delete", "expire", "drop")))
    return subcommand.name in _READ_ONLY_SUBCOMMANDS.split() and not subcommand.has(_RUNS_A_TOOL)


def _record_rewrites(subcommand: Arguments, folder: str, state: State) -> None:
    if subcommand.name == "mv":
        state.read_call(["mv", *subcommand.operands], folder)
    elif subcommand.name == "apply" and not subcommand.has("--include --exclude"):
        _record_apply(subcommand, folder, state)
    elif subcommand.name == "worktree":
        _record_worktree_removal(subcommand, folder, state)
    elif query := _query_for_changed_files(subcommand, state.resolve(folder)):
        from agent_kit import git

        removes = subcommand.name in ("rm", "clean")
        destroys = subcommand.name != "stash"
        names = git.paths(state.resolve(folder), *query) or []
        # A reset reaches the whole repository from any folder, so a diff's paths are from its top.
        checkout = find_checkout(os.path.realpath(state.resolve(folder)))
        if query[0] == "diff" and checkout:
            folder = checkout.top
        for name in names:
            if not name.endswith("/"):  # a folder that git clean leaves alone
                path = os.path.join(folder, name)
                state.record_write(
                    path, follow=False, tree=True, removes=removes, destroys=destroys
                )


def _record_worktree_removal(worktree: Arguments, folder: str, state: State) -> None:
    """Record the uncommitted files of a worktree, which git removes only by force."""
    if not worktree.has_subcommand("remove") or not worktree.has("-f --force"):
        return
    from agent_kit import git

    for name in worktree.operands[1:]:
        root = state.resolve(os.path.join(folder, name))
        if not os.path.isfile(os.path.join(root, ".git")):
            continue
        changed = git.paths(root, *_diff_query(["HEAD"], [])) or []
        untracked = git.paths(root, "ls-files", "--others", "--exclude-standard") or []
        for path in [*changed, *untracked]:
            state.record_write(os.path.join(root, path), follow=False, removes=True, destroys=True)


def _record_apply(subcommand: Arguments, folder: str, state: State) -> None:
    from agent_kit.shell.patches import record_patch

    strip = subcommand.value("-p", "1")
    target_folder = subcommand.value("--directory", folder)
    for name in subcommand.operands or ["-"]:
        if name != "-":
            name = os.path.join(folder, name)
        record_patch(state.read_file(name), strip, target_folder, state)


def _query_for_changed_files(subcommand: Arguments, folder: str) -> list[str] | None:
    """Return a read-only git command that lists the files which this one would change."""
    name = subcommand.name
    if has_unknown(subcommand.argv):
        return None
    if name == "rm" and subcommand.operands:
        return ["ls-files", "--", *subcommand.operands]
    if name == "clean" and subcommand.has("-f --force"):
        return _query_for_clean(subcommand)
    if name == "restore" and subcommand.operands:
        return _query_for_restore(subcommand)
    if _switches_by_force(subcommand, folder):
        if name == "switch" and subcommand.has("--orphan"):
            return ["ls-files", "--", ":/"]
        return _diff_query(["HEAD"], [])
    if name == "checkout" and subcommand.operands and not subcommand.has("-b -B"):
        return _query_for_checkout(subcommand)
    if name == "reset" and subcommand.has("--hard"):
        return _diff_query(["HEAD"], [])
    if name == "stash":
        return _query_for_stash(subcommand)
    return None


def _switches_by_force(subcommand: Arguments, folder: str) -> bool:
    """Return whether it is a checkout or switch that drops every uncommitted change."""
    if not subcommand.has("-f --force --discard-changes"):
        return False
    if subcommand.name != "checkout":
        return subcommand.name == "switch"
    if "--" in subcommand.argv[:-1] or len(subcommand.operands) > 1:
        return False
    return not any(os.path.lexists(os.path.join(folder, name)) for name in subcommand.operands)


def _query_for_clean(clean: Arguments) -> list[str]:
    options = [f"--exclude={pattern}" for pattern in clean.values("-e --exclude")]
    if not clean.has("-x"):
        options.append("--exclude-standard")
    if clean.has("-X"):
        options.append("--ignored")
    if not clean.has("-d") and not clean.operands:
        options.append("--directory")
    return ["ls-files", "--others", *options, "--", *clean.operands]


def _query_for_restore(restore: Arguments) -> list[str] | None:
    commits = restore.values("-s --source")
    if restore.has("-S --staged"):
        if not restore.has("-W --worktree"):
            return None
        if not commits:
            commits = ["HEAD"]
    return _diff_query(commits, restore.operands)


def _query_for_checkout(checkout: Arguments) -> list[str] | None:
    if "--" in checkout.argv:
        paths = checkout.argv[checkout.argv.index("--") + 1 :]
    elif len(checkout.operands) > 1:
        paths = checkout.operands[1:]
    else:
        # A lone branch matches no path. It moves HEAD, which is for the watch to report.
        paths = checkout.operands
    if not paths:
        return None
    commits = checkout.operands[: -len(paths)]
    return _diff_query(commits, paths)


def _query_for_stash(stash: Arguments) -> list[str] | None:
    paths = []
    if stash.has_subcommand("push"):
        paths = stash.operands[1:]
    elif "--" in stash.argv:
        paths = stash.operands
    if not paths:
        return None  # a bare stash is usually popped again in the same command
    return _diff_query(["HEAD"], paths)


def _diff_query(commits: list[str], paths: list[str]) -> list[str]:
    options = ["--name-only", "--no-relative", "--no-renames", "--end-of-options"]
    return ["diff", *options, *commits, "--", *paths]


def _prints_current_branch(subcommand: Arguments) -> bool:
    return subcommand.argv in (
        ["branch", "--show-current"],
        ["rev-parse", "--abbrev-ref", "HEAD"],
        ["symbolic-ref", "--short", "HEAD"],
    )


def _current_branch(folder: str, state: State) -> str:
    from agent_kit import git

    for argv in state.commands:
        if "checkout" in argv or "switch" in argv:
            return UNKNOWN
    return git.ask_line(state.resolve(folder), "symbolic-ref", "--short", "HEAD") or UNKNOWN


def _output_of(subcommand: Arguments, folder: str) -> str:
    """Return what a command that lists paths would print, by asking git."""
    from agent_kit import git

    if subcommand.name == "rev-parse" and subcommand.has("--show-toplevel"):
        return git.ask(folder, "rev-parse", "--show-toplevel") or UNKNOWN
    query = _query_for_listing(subcommand)
    if query is None:
        return UNKNOWN
    paths = git.paths(folder, *query)
    if paths is None:
        return UNKNOWN
    return "".join(path + "\n" for path in paths)


def _query_for_listing(subcommand: Arguments) -> list[str] | None:
    """Rebuild a listing command from options known to be harmless, so that it is safe to run."""
    name = subcommand.name
    operands = subcommand.operands
    if name == "ls-files" and subcommand.has_only(f"{_LS_FILES_FILTERS} -z"):
        return ["ls-files", *_options_used(subcommand, _LS_FILES_FILTERS), "--", *operands]
    if name == "diff" and subcommand.has("--name-only"):
        if not subcommand.has_only("--name-only --cached --staged -z"):
            return None
        options = ["--name-only"]
        if subcommand.has("--cached --staged"):
            options.append("--cached")
        return ["diff", *options, "--end-of-options", *operands]
    if name == "grep" and subcommand.has("-l") and operands:
        if not subcommand.has_only(f"{_GREP_FLAGS} -l -z"):
            return None
        pattern, *paths = operands
        return ["grep", "-l", *_options_used(subcommand, _GREP_FLAGS), "-e", pattern, "--", *paths]
    return None


def _options_used(subcommand: Arguments, names: str) -> list[str]:
    return [name for name in names.split() if subcommand.has(name)]
