"""Copies of the project in which old code, old tests or a bare commit can be run.

copy          ScratchCopy, which the other modules serve
room          the folders that a copy takes up
working_tree  what `whole` takes from the disk; additions has what `clean` adds to a checkout
filling       copies those files, within a size limit, and turns links inward
repository    the copy's own git folder
moving        makes a copy hold another tree
environment   the variables for a run, and the installs: see virtualenvs, node and cargo
startup       what Python and Node run first, so that they load the copy's code
worktrees     the same for a git worktree that has no installs
"""

from agent_kit.testing.scratch.copy import ScratchCopy
from agent_kit.testing.scratch.worktrees import fill_worktree, project_suite

__all__ = ["ScratchCopy", "fill_worktree", "project_suite"]
