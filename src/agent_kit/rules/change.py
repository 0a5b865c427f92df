"""Rules on a diff: what is being staged or committed, what is uncommitted, or a whole branch."""

from __future__ import annotations

import os
import time

from agent_kit import git
from agent_kit.errors import KitError
from agent_kit.files import read_text
from agent_kit.project import relative_path
from agent_kit.rules import texts
from agent_kit.rules.rule import Hit, Rule, rules_on

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator

INDEX = ":0"
WORKING_TREE = ""
MAX_KEY_CHECKS = 20  # files that are compared with their siblings
_BATCH_SIZE = 200  # files in memory at once
# The kit's own files hold every pattern, with examples.
_KIT_FOLDERS = ("/.claude/kit/", "/.claude/hooks/agent_kit/")
_KIT_FILES = ("/.claude/hooks/kit.py", "/.claude/agent-starter.lock")


class Change:
    """The files that differ from `base` to a commit, the INDEX or the WORKING_TREE."""

    def __init__(
        self,
        root: str,
        base: str = "HEAD",
        target: str = WORKING_TREE,
        paths: tuple[str, ...] = (),
        with_untracked: bool = True,
    ) -> None:
        self.root = root
        self.base = base
        self.target = target
        self.prefix = ""  # the project's folder, when `root` is the top of a larger repository
        self.secret_values: list[str] = []  # of the secret files, to be looked for in new text
        if base.endswith(("HEAD", "^")) and not git.resolve(root, base):
            self.base = git.run(root, "mktree").strip()  # before the first commit
        self.files = self._diff(paths)  # each file, and its name in the base if it had one
        if with_untracked and target == WORKING_TREE:
            self.add_untracked(paths, with_ignored=False)

    def add_untracked(self, paths: tuple[str, ...], with_ignored: bool) -> None:
        options = ["--others"]
        if not with_ignored:
            options.append("--exclude-standard")
        for name in git.paths(self.root, "ls-files", *options, "--", *paths) or ():
            self.files[name] = ""

    def texts(self, names: list[str] | None = None) -> Iterator[texts.Text]:
        """Yield the named files, or all, before and after. Binary ones are left out."""
        if names is None:
            names = list(self.files)
        names = [name for name in names if not _is_in_kit(name)]
        for start in range(0, len(names), _BATCH_SIZE):
            batch = names[start : start + _BATCH_SIZE]
            old_texts = self._read(self.base, [self.files[name] for name in batch])
            new_texts = self._read(self.target, batch)
            for name, before, after in zip(batch, old_texts, new_texts):
                if "\0" not in after[:8000]:
                    yield texts.Text(self._from_project(name), before, after)

    def judge_secret_files(self, rules: list[Rule]) -> list[Hit]:
        """Apply the rules on reading: what may not be read may not be handed to git either."""
        hits = []
        for rule in rules_on(rules, "read"):
            for name in self.files:
                is_covered = rule.covers(self._from_project(name))
                if not is_covered or not rule.matches_file(os.path.join(self.root, name)):
                    continue
                if not rule.fields.get("secret") or self._adds_secret(name):
                    hits.append(Hit(rule, name))
        return hits

    def _adds_secret(self, name: str) -> bool:
        """Tell whether a secret file has a secret value that it did not have in the base."""
        from agent_kit.secrets import values

        (before,) = self._read(self.base, [self.files[name]])
        (after,) = self._read(self.target, [name])
        after = after.replace("\0", "").replace("\r", "")  # it may be UTF-16
        secrets = values.in_text(os.path.join(self.root, name), after)
        return any(secret.value not in before for secret in secrets)

    def judge_new_text(self, rules: list[Rule], deadline: float = float("inf")) -> list[Hit]:
        """Apply the rules on text. Raise KitError if time runs out with nothing found."""
        if not rules_on(rules, "text"):
            return []
        hits = []
        for text in self.texts():
            hits += texts.judge(rules, text) or texts.judge_copies(rules, text, self.secret_values)
            if time.monotonic() > deadline:
                if hits:
                    break
                raise KitError(
                    "The commit is too large to check in time; kit.py verify --staged can."
                )
        return hits

    def judge_as_whole(self, rules: list[Rule]) -> list[Hit]:
        """Apply the rules by which one changed file calls for another."""
        hits = []
        for rule in rules_on(rules, "change"):
            names = self._files_that_trigger(rule)
            if rule.fields.get("same_keys"):
                from agent_kit.rules import json_keys

                for name in names[:MAX_KEY_CHECKS]:
                    if difference := json_keys.first_difference(rule, self.root, name):
                        hits.append(Hit(rule, difference))
            elif names and not any(rule.lists_path("needs", name) for name in self.files):
                hits.append(Hit(rule, names[0]))
        return hits

    def _files_that_trigger(self, rule: Rule) -> list[str]:
        names = [name for name in self.files if rule.covers(name)]
        if rule.fields.get("added"):
            names = [name for name in names if not self.files[name]]
        if "pattern" in rule.fields:
            return [text.path for text in self.texts(names) if _matches_new_lines(rule, text)]
        return names

    def _diff(self, paths: tuple[str, ...]) -> dict[str, str]:
        arguments = ["-z", "--name-status", "--relative", "--find-renames", "--diff-filter=d"]
        if self.target == INDEX:
            arguments.append("--cached")
        arguments += ["--end-of-options", self.base]
        if self.target not in (INDEX, WORKING_TREE):
            arguments.append(self.target)
        listing = git.run(self.root, "diff", *arguments, "--", *paths)
        # Each file is a status and a name. A rename has its new name as a third field.
        fields = iter(listing.split("\0")[:-1])
        files = {}
        for status in fields:
            name = next(fields)
            if status.startswith("R"):
                files[next(fields)] = name
            elif status == "A":
                files[name] = ""
            else:
                files[name] = name
        return files

    def _read(self, version: str, names: list[str]) -> list[str]:
        """Return the text of each file in one version. It is empty for an empty name."""
        if version == WORKING_TREE:
            return [_read_as_git_would(os.path.join(self.root, name)) for name in names]
        objects = [f"{version}:./{name}" if name else "" for name in names]
        return git.contents(self.root, objects, texts.MAX_TEXT)

    def _from_project(self, name: str) -> str:
        if self.prefix:
            return relative_path(name, self.prefix)
        return name


def _is_in_kit(name: str) -> bool:
    path = f"/{name}"
    return path.endswith(_KIT_FILES) or any(folder in path for folder in _KIT_FOLDERS)


def _read_as_git_would(path: str) -> str:
    if os.path.islink(path):
        return ""  # git records where a link leads, and not the text there
    return read_text(path, texts.MAX_TEXT)


def _matches_new_lines(rule: Rule, text: texts.Text) -> bool:
    lines = text.after.split("\n")
    return rule.matches("\n".join(lines[index] for index in sorted(text.new_lines())))
