"""An experiment's own worktree. The person's checkout only ever moves forward, to a proven gain."""

from __future__ import annotations

import os
import shutil

from agent_kit import git, source
from agent_kit.control import active
from agent_kit.errors import KitError
from agent_kit.journal import coverage, trees
from agent_kit.project import PRIVATE, Project, relative_path
from agent_kit.testing import scratch
from agent_kit.wording import listed
from agent_kit.workflow import branches, checkouts
from agent_kit.workflow.check import Outcome
from agent_kit.workflow.position import Position
from agent_kit.workflow.workspace import Workspace


class Experiment:
    """Moves a run that has just begun, in the person's checkout, into a new worktree."""

    def __init__(self, position: Position) -> None:
        self.project = position.project
        self.branch = _current_branch(self.project)
        run = position.run
        self.base = run.baselines.start_commit
        top = os.path.join(checkouts.make_worktrees_folder(self.project), "experiment")
        while os.path.lexists(top):  # one that was interrupted stays as it is
            top += "-again"
        options = ("--quiet", "--detach", "--force")  # git may remember one that was deleted
        git.run(self.project.root, "worktree", "add", *options, top, self.base)
        self.worktree = Project(top, self.project.home)
        try:
            self.env = self._fill(Workspace(position))
        except KitError:
            self._remove()
            raise
        run.move_to(self.worktree.root)
        self.position = active.position_of(self.worktree, run)
        run.baselines.start(Workspace(self.position).tree, self.base)

    def _fill(self, workspace: Workspace) -> dict[str, str]:
        """Copy what is not committed, and return the variables to run the client with."""
        project = self.project
        names = workspace.changed_files(self.base) + source.generated(project.root)
        names += _settings_files(project)  # the client has to find the person's own there
        return scratch.fill_worktree(project, self.worktree.root, workspace.guarded, names)

    def finish(self, has_gained: bool) -> Outcome:
        """Bring a gain to the person's branch, or else keep the work on a branch of its own."""
        workspace = Workspace(self.position)
        changed = workspace.changed_files(self.position.run.baselines.start_tree)
        changed = [file for file in changed if not workspace.is_input(file)]
        # The client may have committed the link that stands for the person's .venv here.
        changed = [file for file in changed if not coverage.is_made_again(file)]
        unfit = branches.unfit_files(self.worktree, self.base, changed)
        files = [file for file in changed if file not in unfit]
        sentences = []
        is_kept = False
        if has_gained and not unfit:
            try:
                self._bring_over(files)
                is_kept = True
            except KitError as error:
                sentences.append(f"It is faster, but your checkout is left as it is: {error}")
        if files and not is_kept:
            branch = branches.keep_on_branch(self.worktree, self.base, files)
            sentences.append(f"The code is on the branch {branch}.")
        if unfit:
            sentences.append(f"Secret or large, so only in {self.worktree.root}: {listed(unfit)}.")
        else:
            self._remove()
        return Outcome(is_kept, " ".join(sentences))

    def _bring_over(self, files: list[str]) -> None:
        """Fast-forward the person's branch. git refuses if that would overwrite their work."""
        project = self.project
        if _current_branch(project) != self.branch:
            raise KitError("it is on another branch now.")
        commit = trees.head(self.worktree)
        listing = ("diff", "--name-only", "-z", "--no-renames", "--relative", self.base, commit)
        committed = git.run(project.root, *listing).split("\0")[:-1]
        files = [file for file in files if file in committed]
        head = trees.head(project)
        if both := [file for file in trees.changed(project, self.base, head) if file in files]:
            raise KitError(f"{listed(both)} changed there meanwhile.")
        # The client may have committed files that were only copied in.
        if head != self.base or files != committed:
            message = git.run(project.root, "log", "--format=%B", f"{self.base}..{commit}")
            commit = trees.commit_files(self.worktree, head, files, message.strip())
        options = ("--quiet", "--ff-only", "--no-overwrite-ignore")
        git.run(project.root, "-c", "merge.autoStash=false", "merge", *options, commit)

    def _remove(self) -> None:
        top = self.worktree.top()
        shutil.rmtree(top, ignore_errors=True)  # it follows no link to what is installed
        git.ask(self.project.root, "worktree", "remove", "--force", top)


def _current_branch(project: Project) -> str:
    return git.ask_line(project.root, "branch", "--show-current")


def _settings_files(project: Project) -> list[str]:
    """List the files in .claude, less the worktrees and the kit's state."""
    skipped = (".claude/worktrees", PRIVATE)
    names = []
    for folder, subfolders, files in os.walk(project.path(".claude")):
        parent = relative_path(folder, project.root)
        subfolders[:] = [name for name in subfolders if f"{parent}/{name}" not in skipped]
        names += [f"{parent}/{name}" for name in files]
    return names
