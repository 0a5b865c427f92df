"""A call of git, with what the calls before it in the same command have changed."""

from __future__ import annotations

import os

from agent_kit.project import absolute
from agent_kit.shell import UNKNOWN, first_or
from agent_kit.shell.options import Arguments

_GIT_OPTIONS = "-C -c --git-dir --work-tree --namespace"
_MESSAGE_OPTIONS = "-m --message -F --file -C -c --author --date --fixup --squash --trailer"
_NEW_BRANCH_OPTIONS = "-b -B -c -C --create --orphan"


class GitCommand:
    def __init__(self, argv: list[str], cwd: str, previous: GitCommand | None) -> None:
        self.git = Arguments(argv, _GIT_OPTIONS, ordered=True)
        self.subcommand = Arguments(self.git.operands or [""], _MESSAGE_OPTIONS, glued="-u -S")
        self.folder = absolute(cwd, os.path.join("", *self.git.values("-C")))
        self.branch: str = self._branch_switched_to()  # empty until a call switches
        self.has_new_ref: bool = self._makes_ref()  # which holds the commits that HEAD has now
        if previous:
            self.branch = self.branch or previous.branch
            self.has_new_ref = self.has_new_ref or previous.has_new_ref

    def words_to_match(self) -> list[str]:
        """Return the subcommand and its arguments, without any message, and then its settings."""
        words = self.git.operands
        if self.subcommand.name in ("commit", "tag", "merge", "stash"):
            options = [option for option, _ in self.subcommand.options]
            words = [self.subcommand.name, *options, *self.subcommand.operands]
        return words + [f"--config={value}" for value in self.git.values("-c --config-env")]

    def _branch_switched_to(self) -> str:
        if self.subcommand.name == "rebase":
            rebase = Arguments(self.git.operands, "--onto -x --exec -s --strategy -X")
            return first_or(rebase.operands[1:], "")
        if self.subcommand.name not in ("switch", "checkout") or "--" in self.git.operands:
            return ""
        arguments = Arguments(self.git.operands, _NEW_BRANCH_OPTIONS)
        if arguments.has(_NEW_BRANCH_OPTIONS):
            return arguments.value(_NEW_BRANCH_OPTIONS)
        if len(arguments.operands) != 1:
            return ""
        name = arguments.operands[0]
        if name == "-" or name.startswith("@{"):
            return UNKNOWN
        if self.subcommand.name == "checkout" and os.path.exists(os.path.join(self.folder, name)):
            return ""
        return name

    def _makes_ref(self) -> bool:
        subcommand = self.subcommand
        if subcommand.name in ("branch", "tag"):
            return len(subcommand.operands) == 1 and subcommand.has_only("-f --force")
        return subcommand.name in ("switch", "checkout") and subcommand.has("-b -c --create")
