"""Whether a push or a reset would lose commits, which only the repository can tell."""

from __future__ import annotations

import os

from agent_kit import git
from agent_kit.shell import UNKNOWN, first_or, has_unknown
from agent_kit.shell.options import Arguments

TYPE_CHECKING = False
if TYPE_CHECKING:
    from agent_kit.rules.git_command import GitCommand

_TRUNKS = ("main", "master", "trunk")
# Any of these may be the trunk too, if the remote's default branch is not known.
_POSSIBLE_TRUNKS = ("develop", "development", "dev", "default", "production", "prod", "stable")


def may_overwrite_trunk(command: GitCommand) -> bool:
    """Return whether a push with a lease goes to the trunk, or to a branch that is not known."""
    push = Arguments(command.git.operands, "-o --push-option --repo --receive-pack --exec")
    if push.has("-n --dry-run"):
        return False
    if push.has("--all --branches --tags"):
        return True
    remote = first_or(push.operands, "")
    if push.operands[1:]:
        branches = [_destination(refspec, command) for refspec in push.operands[1:]]
    else:
        branches = _default_destinations(command)
    if has_unknown(branches) or "*" in "".join(branches):
        return True
    return not _trunks(command.folder, remote).isdisjoint(branches)


def _current_branch(command: GitCommand) -> str:
    if command.branch:
        return command.branch
    return git.ask_line(command.folder, "symbolic-ref", "--short", "--quiet", "HEAD") or UNKNOWN


def _destination(refspec: str, command: GitCommand) -> str:
    name = refspec.rpartition(":")[2]
    if name in ("HEAD", "@"):
        return _current_branch(command)
    return name.removeprefix("refs/").removeprefix("heads/") or UNKNOWN


def _default_destinations(command: GitCommand) -> list[str]:
    """Return the branches that a push with no refspec goes to."""
    folder = command.folder
    branch = _current_branch(command)
    mode = git.ask_line(folder, "config", "push.default")
    has_refspecs = git.ask_line(folder, "config", "--get-regexp", r"^remote\..*\.push$")
    if mode == "matching" or has_refspecs or command.git.has("-c"):
        return [UNKNOWN]
    if mode in ("upstream", "tracking"):
        return [_destination(git.ask_line(folder, "config", f"branch.{branch}.merge"), command)]
    return [branch]


def _trunks(folder: str, remote: str = "") -> set[str]:
    """Return the names that the trunk may have, on one remote or on any."""
    pattern = f"refs/remotes/{remote or '*'}/HEAD"
    targets = git.ask_line(folder, "for-each-ref", "--format=%(symref:lstrip=3)", pattern)
    return {*_TRUNKS, *(targets.split() or _POSSIBLE_TRUNKS)}


def drops_commits(command: GitCommand) -> bool:
    """Return whether a reset takes commits off the trunk, or drops any that no other ref holds."""
    folder = command.folder
    target = first_or(command.subcommand.operands, "HEAD")
    if target in ("HEAD", "@") or command.has_new_ref:
        return False
    if has_unknown([folder, target]):
        return True
    if not os.path.isdir(folder):
        return False  # a clone or a worktree that the same command makes
    branch = _current_branch(command)
    tip = command.branch or "HEAD"
    if target.startswith(("HEAD~", "HEAD^")):
        target = tip + target.removeprefix("HEAD")
    other_refs = []
    if branch not in _trunks(folder):
        other_refs = [f"--exclude={branch}", "--branches", "--tags", "--remotes"]
    dropped = git.ask(folder, "rev-list", "--max-count=1", tip, "--not", target, *other_refs, "--")
    return dropped != ""  # git gives no answer for a commit that has yet to be fetched
