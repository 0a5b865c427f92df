"""Work out which stashes come back and which go, and put the list in that order."""

from __future__ import annotations

from agent_kit import git
from agent_kit.journal import records
from agent_kit.journal.checkpoint import Checkpoint
from agent_kit.project import relative_path

TYPE_CHECKING = False
if TYPE_CHECKING:
    from agent_kit.journal.history import Entry


class StashReversal:
    """`restored_files` and `staged` are what the same undo brings back.

    dropped  the stashes that come back: each one's message, by commit
    made     likewise, those that go
    left     those that would go, if they did not hold the only copy of something
    """

    def __init__(
        self,
        entries: list[Entry],
        now: Checkpoint,
        restored_files: set[str],
        staged: dict[str, str],
    ) -> None:
        self.entries = entries
        self.project = now.project
        self.present = now.git["stashes"]
        self.restored_files = restored_files
        self.kept_blobs = {entry.partition(" ")[2] for entry in staged.values()}
        wanted = dict(self.present)
        for entry in reversed(entries):
            wanted.update(entry.get("stashes", {}))
            for commit in entry.get("new_stashes", ()):
                wanted.pop(commit, None)
        self.dropped = {commit: wanted[commit] for commit in wanted if commit not in self.present}
        if any("new_stashes" in entry for entry in entries):
            for commit in self.dropped:  # it may have been applied, and then stashed again
                self.kept_blobs.update(self._contents(commit).values())
        self.made: dict[str, str] = {}
        self.left: dict[str, str] = {}
        for commit, message in self.present.items():
            if commit in wanted:
                continue
            # One that an undo brought back goes again when that undo is taken back.
            if entries[0]["by"] == "undo" or self._is_redundant(commit):
                self.made[commit] = message
            else:
                self.left[commit] = message

    def has_work(self) -> bool:
        return bool(self.dropped or self.made)

    def remove_made(self) -> None:
        commits = self._listed()
        for position in reversed(range(len(commits))):
            commit = commits[position]
            # Quitting a rebase has just put its automatic stash on the list.
            is_automatic = commit not in self.present and commit not in self.dropped
            if commit in self.made or (is_automatic and self._is_redundant(commit)):
                git.run(self.project.root, "stash", "drop", "-q", f"stash@{{{position}}}")

    def restore_dropped(self) -> None:
        """Put each back in its place. git adds only on top, so those above are stored again."""
        root = self.project.root
        messages = self.present | self.dropped
        above = self._listed()
        order = list(above)
        for entry in reversed(self.entries):
            earlier = [
                commit
                for commit in entry.get("stash_order", ())
                if commit in above or commit in self.dropped
            ]
            order = [commit for commit in order if commit not in earlier] + earlier
        while above and order and above[-1] == order[-1]:
            above.pop()
            order.pop()
        for commit in reversed(order):
            git.run(root, "stash", "store", "-m", messages.get(commit, "autostash"), commit)
        for _ in above:
            git.run(root, "stash", "drop", "-q", f"stash@{{{len(order)}}}")

    def _listed(self) -> list[str]:
        return git.run(self.project.root, "stash", "list", "--format=%H").split()

    def _is_redundant(self, commit: str) -> bool:
        """Tell whether all that a stash holds is in the working tree, or comes back with undo."""
        for path, blob in self._contents(commit).items():
            name = relative_path(path, self.project.prefix)
            if name in self.restored_files or blob in self.kept_blobs:
                continue
            if not records.has_blob(self.project.path(name), blob):
                return False
        return True

    def _contents(self, commit: str) -> dict[str, str]:
        """Return the blob of each file that a stash changes or adds, by its path from the top."""
        if not git.resolve(self.project.root, f"{commit}^"):
            return {}  # git has collected it
        comparisons = [(f"{commit}^", commit)]
        if untracked := git.resolve(self.project.root, f"{commit}^3"):
            comparisons.append(("--root", untracked))
        options = ("-r", "-z", "--no-commit-id", "--diff-filter=d")
        blobs = {}
        for pair in comparisons:
            fields = git.run(self.project.top(), "diff-tree", *options, *pair).split("\0")[:-1]
            for summary, path in zip(fields[::2], fields[1::2]):
                blobs[path] = summary.split()[3]
        return blobs
