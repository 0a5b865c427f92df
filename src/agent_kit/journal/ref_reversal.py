"""Work out where HEAD, the branches and the tags go back to, and why any has to stay."""

from __future__ import annotations

from functools import cached_property

from agent_kit import git
from agent_kit.errors import KitError
from agent_kit.journal import ref_changes, repository
from agent_kit.journal.checkpoint import Checkpoint
from agent_kit.journal.ref_changes import BRANCHES, TAGS, describe

TYPE_CHECKING = False
if TYPE_CHECKING:
    from agent_kit.journal.history import Entry, Head

HEAD = "HEAD where it is"
PUSHED = "it was pushed"


class RefReversal:
    """Go back from how things are, for as long as each step follows on from the last.

    head        where HEAD has to be
    refs        what every branch and tag has to point at
    renames     the earlier name of each branch that was renamed
    moved_back  the numbers of the steps whose move of HEAD is reversed
    left        what stays as it is, each with the reason
    """

    def __init__(self, entries: list[Entry], now: Checkpoint, needed_commits: list[str]) -> None:
        self.project = now.project
        self.needed_commits = needed_commits
        self.head_now = ref_changes.head_of(now.git)
        self.refs_now = ref_changes.refs_of(now.git)
        self.head = self.head_now
        self.refs = dict(self.refs_now)
        self.renames: dict[str, str] = {}
        self.moved_back: set[int] = set()
        self.left: dict[str, str] = {}
        self._moves = [entry["head"] for entry in entries if "head" in entry]
        self._is_head_back = bool(self._moves) and self.head == self._moves[0][0]
        self._first_targets: dict[str, str] = {}
        for entry in entries:
            for ref, (before, _) in entry.get("refs", {}).items():
                self._first_targets.setdefault(ref, before)
        for entry in reversed(entries):
            self._reverse(entry)

    def has_work(self) -> bool:
        return self.head != self.head_now or self.refs != self.refs_now

    def _reverse(self, entry: Entry) -> None:
        changes = entry.get("refs", {})
        if "head" in entry and not self._move_head_back(entry):
            changes = self._changes_apart_from_head(entry)
        tips = self._tips_without(changes)
        for ref, (before, after) in changes.items():
            target = self.refs.get(ref, "")
            if target != after and target in (before, self._first_targets[ref]):
                continue  # it is back already
            if reason := self._why_ref_stays(ref, before, after, tips):
                self.left.setdefault(describe(ref), reason)
            else:
                self._set(ref, before)
        self._note_renames(changes)

    def _changes_apart_from_head(self, entry: Entry) -> dict[str, list[str]]:
        """Return what a step deleted or overwrote. The rest may hold work that it committed."""
        changes = {}
        for ref, (before, after) in entry.get("refs", {}).items():
            is_current = ref == BRANCHES + self.head["branch"]
            if not after or (ref in entry.get("lost_refs", ()) and not is_current):
                changes[ref] = [before, after]
            elif self.refs.get(ref) == after and HEAD not in self.left:
                self.left.setdefault(describe(ref), "HEAD has left it since")
        return changes

    def _move_head_back(self, entry: Entry) -> bool:
        before, after = self._moves.pop()
        if self._is_head_back and self.head != after:
            return False
        try:
            reason = self._why_head_stays(entry)
        except KitError as error:
            reason = f"could not tell whether it can go back: {error}"
        if reason:
            self.left.setdefault(HEAD, reason)
            return False
        self.head = before
        self.moved_back.add(entry["step"])
        if before["branch"]:
            self._set(BRANCHES + before["branch"], before["commit"])
        return True

    def _why_head_stays(self, entry: Entry) -> str:
        before, after = entry["head"]
        changes = entry.get("refs", {})
        if self.head != after:
            return "it has moved again since, and that would be lost"
        if not _leads_out_of_merge(before, self._moves):
            return "a merge or a rebase was under way before"
        if before["branch"]:
            ref = BRANCHES + before["branch"]
            _, left_at = changes.get(ref, ("", before["commit"]))
            if self.refs.get(ref, "") != left_at or ref in self._checked_out_elsewhere:
                return f"{describe(ref)} has moved on, or another worktree is on it"
        if self._differs_outside_project(before, after):
            return "its move changed files outside this project, which the journal does not cover"
        if self._would_lose_needed_commit(before["commit"], after["commit"]):
            return "the open workflow builds on that commit. Type /step abandon, then undo again"
        tips = self._tips_without(changes)
        for ref in {BRANCHES + before["branch"], BRANCHES + after["branch"]}.intersection(changes):
            if self._was_pushed(ref, changes[ref][0], changes[ref][1], tips):
                return f"{PUSHED}. `git revert` takes back a commit that others may have"
        return ""

    def _why_ref_stays(self, ref: str, before: str, after: str, tips: list[str]) -> str:
        if self.refs.get(ref, "") != after:
            reason = "it has moved since"
        elif ref == BRANCHES + self.head["branch"] or ref in self._checked_out_elsewhere:
            reason = "it is checked out"
        else:
            try:
                if not self._was_pushed(ref, before, after, tips):
                    return ""
                reason = PUSHED
            except KitError as error:
                reason = f"could not tell whether {PUSHED}: {error}"
        if before:
            return f"{reason}. It was at {before[:10]}"
        return reason

    def _set(self, ref: str, target: str) -> None:
        if target:
            self.refs[ref] = target
        else:
            self.refs.pop(ref, None)

    def _note_renames(self, changes: dict[str, list[str]]) -> None:
        branches = {ref: pair for ref, pair in changes.items() if ref.startswith(BRANCHES)}
        deleted = {before: ref for ref, (before, after) in branches.items() if not after}
        for ref, (before, after) in branches.items():
            if not before and after in deleted:
                self.renames[ref] = deleted.pop(after)

    def _tips_without(self, changes: dict[str, list[str]]) -> list[str]:
        """Return the branches' commits as they would be with these changes reversed."""
        refs = self.refs | {ref: before for ref, (before, _) in changes.items()}
        return [commit for ref, commit in refs.items() if ref.startswith(BRANCHES)]

    def _was_pushed(self, ref: str, before: str, after: str, tips: list[str]) -> bool:
        """Tell whether a commit that the ref would lose has been sent to a remote."""
        if not after or not self._pushes:
            return False
        if ref.startswith(TAGS):  # git keeps no record of a tag's push, so go by its commit
            return not self._commits_from([after], *self._pushes)
        suffix = f"/{ref.removeprefix(BRANCHES)}"
        if before and any(name.endswith(suffix) for name in self._pushes.get(after, ())):
            return bool(self._commits_from([after], before))
        on_no_other_branch = self._commits_from([after], *tips)
        return on_no_other_branch != self._commits_from([after], *tips, *self._pushes)

    @cached_property
    def _pushes(self) -> dict[str, list[str]]:
        """Return the remote branches that each commit was pushed to. A fetch is not a push."""
        options = ("-g", "--remotes", "--no-show-signature", "--format=%H %gD %gs")
        if not git.run(self.project.root, "for-each-ref", "--count=1", "refs/remotes"):
            return {}
        pushes: dict[str, list[str]] = {}
        for line in git.run(self.project.root, "log", *options, "--").split("\n"):
            if line.endswith(" update by push"):
                commit, position = line.split()[:2]
                pushes.setdefault(commit, []).append(position.rpartition("@")[0])
        return pushes

    @cached_property
    def _checked_out_elsewhere(self) -> set[str]:
        return ref_changes.checked_out_elsewhere(self.project)

    def _commits_from(self, tips: list[str], *excluded: str) -> set[str]:
        """Return the commits that the tips lead to, and the excluded ones do not."""
        lines = [f"{commit}\n" for commit in tips if commit]
        if not lines:
            return set()
        lines += [f"^{commit}\n" for commit in excluded if commit]
        return set(git.run(self.project.root, "rev-list", "--stdin", feed="".join(lines)).split())

    def _would_lose_needed_commit(self, before: str, after: str) -> bool:
        missing_before = self._commits_from(self.needed_commits, before)
        return missing_before != self._commits_from(self.needed_commits, before, after)

    def _differs_outside_project(self, before: Head, after: Head) -> bool:
        if self.project.prefix == ".":
            return False
        base = repository.commit_or_empty_tree(self.project, before["commit"])
        for commit in [after["commit"], *after["merging"]]:
            other = repository.commit_or_empty_tree(self.project, commit)
            options = ("--name-only", "--no-relative", base, other, "--", ":/", ":!.")
            if git.run(self.project.root, "diff", *options):
                return True
        return False


def _leads_out_of_merge(head: Head, earlier_moves: list[list[Head]]) -> bool:
    """Tell whether going further back gets to before any merge. A half-done one cannot return."""
    for before, after in reversed(earlier_moves):
        if not head["merging"] or head != after:
            break
        head = before
    return not head["merging"]
