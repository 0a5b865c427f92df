"""Rules on a diff: what is being staged or committed, what is uncommitted, or a whole branch."""

from __future__ import annotations

import json
import os
import time

from agent_kit import git
from agent_kit.errors import KitError
from agent_kit.files import read_text
from agent_kit.project import Project, is_within
from agent_kit.rules import texts
from agent_kit.rules.book import Hit, Rule, each
from agent_kit.shell import UNKNOWN
from agent_kit.shell.options import Arguments
from agent_kit.shell.state import absolute

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator
    from typing import Any

INDEX = ":0"
MAX_SECONDS = 12  # for a commit's text, of the 30 that a hook has
_BATCH = 200  # files in memory at once
# The kit's own files hold every pattern, with examples.
_KIT = (
    "/.claude/kit/",
    "/.claude/hooks/kit.py",
    "/.claude/hooks/agent_kit/",
    "/.claude/agent-starter.lock",
)


class Change:
    """From `base` to a commit, to the INDEX, or else to the working tree. `paths` narrows it."""

    def __init__(
        self,
        root: str,
        base: str = "HEAD",
        to: str = "",
        paths: tuple[str, ...] = (),
        new: bool = True,
    ) -> None:
        self.root, self.to = root, to
        self.prefix = ""  # the project's folder, when `root` is the top of a larger repository
        if base.endswith(("HEAD", "^")) and not git.ask(
            root, "rev-parse", "--verify", "--quiet", base
        ):
            base = git.run(root, "mktree").strip()  # before the first commit
        self.base = base
        options = ["-z", "--name-status", "--relative", "--find-renames", "--diff-filter=d"]
        sides = (
            ["--cached", "--end-of-options", base]
            if to == INDEX
            else ["--end-of-options", base, *filter(None, [to])]
        )
        fields = iter(git.run(root, "diff", *options, *sides, "--", *paths).split("\0")[:-1])
        self.files: dict[str, str] = {}  # each file, and its name in the base if it had one
        for status, name in zip(fields, fields):
            self.files[next(fields) if status[0] == "R" else name] = "" if status == "A" else name
        if new and not to:
            untracked = git.paths(root, "ls-files", "--others", "--exclude-standard", "--", *paths)
            self.files.update(dict.fromkeys(untracked or (), ""))

    def texts(self, only: list[str] | None = None) -> Iterator[texts.Text]:
        wanted = self.files if only is None else only
        own = [name for name in wanted if not any(part in f"/{name}" for part in _KIT)]
        for start in range(0, len(own), _BATCH):
            names = own[start : start + _BATCH]
            earlier = self._read(self.base, [self.files[name] for name in names])
            for name, before, after in zip(names, earlier, self._read(self.to, names)):
                if "\0" not in after[:8000]:
                    yield texts.Text(self._in_project(name), before, after)

    def _read(self, side: str, names: list[str]) -> list[str]:
        if side:
            objects = [name and f"{side}:./{name}" for name in names]
            return git.contents(self.root, objects, texts.MAX_TEXT)
        paths = [os.path.join(self.root, name) for name in names]
        # Git records where a link leads, and not the text there.
        return ["" if os.path.islink(path) else read_text(path, texts.MAX_TEXT) for path in paths]

    def _in_project(self, name: str) -> str:
        return os.path.relpath(name, self.prefix).replace(os.sep, "/") if self.prefix else name

    def secret_files(self, rules: list[Rule]) -> list[Hit]:
        """Files that may not be read may not be handed to git either."""
        return [
            Hit(rule, name)
            for rule in each(rules, "read")
            for name in self.files
            if rule.covers(self._in_project(name))
            and rule.matches_file(os.path.join(self.root, name))
        ]

    def new_text(self, rules: list[Rule], deadline: float = float("inf")) -> list[Hit]:
        hits = []
        for text in self.texts() if any(each(rules, "text")) else ():
            hits += texts.judge(rules, text)
            if time.monotonic() > deadline:
                if hits:
                    break
                raise KitError(
                    "The commit is too large to check in time; kit.py verify --staged can."
                )
        return hits

    def whole(self, rules: list[Rule]) -> list[Hit]:
        """Rules on the change as a whole: one file that calls for another."""
        hits = []
        for rule in each(rules, "change"):
            names = [
                name
                for name, was in self.files.items()
                if rule.covers(name) and not (was and rule.given.get("added"))
            ]
            if "pattern" in rule.given:
                names = [text.path for text in self.texts(names) if _has_new(rule, text)]
            if rule.given.get("same_keys"):
                hits += [
                    Hit(rule, gap)
                    for name in names[:20]
                    for gap in _key_gaps(rule, self.root, name)
                ]
            elif names and not any(rule.lists("needs", name) for name in self.files):
                hits.append(Hit(rule, names[0]))
        return hits


def _has_new(rule: Rule, text: texts.Text) -> bool:
    lines = text.after.split("\n")
    return rule.matches("\n".join(lines[index] for index in sorted(text.new_lines())))


def _key_gaps(rule: Rule, root: str, name: str) -> list[str]:
    """How a JSON file's keys differ from its siblings'."""
    folder = os.path.dirname(name)
    others = [
        f"{folder}/{each}".lstrip("/") for each in sorted(os.listdir(os.path.join(root, folder)))
    ]
    # Either a file for each language, or a folder for each with files of the same names.
    if len(os.path.basename(folder).split("-")[0]) == 2 and (above := os.path.dirname(folder)):
        others = [
            f"{above}/{each}/{os.path.basename(name)}"
            for each in sorted(os.listdir(os.path.join(root, above)))
        ]
    keys = {}
    for other in filter(rule.covers, others):
        try:
            keys[other] = _keys(json.loads(read_text(os.path.join(root, other))))
        except (ValueError, RecursionError):
            continue
    gaps = {other: sorted(keys[other] ^ keys[name]) for other in keys if name in keys}
    return [f"{name} and {other} ({', '.join(gap[:3])})" for other, gap in gaps.items() if gap][:1]


def _keys(value: Any) -> set[str]:
    pairs = value.items() if isinstance(value, dict) else ()
    return {f"{key}.{inner}".rstrip(".") for key, item in pairs for inner in _keys(item) or {""}}


def of_git_call(
    rules: list[Rule], verb: Arguments, folder: str, commits: bool, project: Project
) -> list[Hit]:
    """The files that `git add` or `git commit` would take, and their text if a commit follows."""
    top = (git.ask(folder, "rev-parse", "--show-toplevel") or "").rstrip("\n")
    if not top or verb.has("--dry-run") or not any(each(rules, "read", "text")):
        return []
    binding = [rule for rule in rules if rule.action != "warn" and commits]
    deadline = time.monotonic() + MAX_SECONDS

    def since(base: str) -> list[Hit]:
        hits = []
        for change in _taken(verb, os.path.realpath(folder), top, base):
            change.prefix = project.prefix if is_within(project.root, top) else ""
            hits += change.secret_files(rules) + change.new_text(binding, deadline)
        return hits

    hits = since("HEAD")
    if hits and git.ask(top, "rev-parse", "--verify", "--quiet", "MERGE_HEAD"):
        new_to_both = set(map(str, since("MERGE_HEAD")))  # what a merge brings in is not new
        return [hit for hit in hits if str(hit) in new_to_both]
    return hits


def _taken(verb: Arguments, folder: str, top: str, base: str) -> Iterator[Change]:
    if verb.name == "commit":
        yield Change(top, base, INDEX)
    if any(UNKNOWN in path for path in verb.operands):
        yield Change(top, base, new=False)  # any tracked file may be meant
        return
    named = [
        path if path[:1] == ":" else os.path.normpath(absolute(folder, path))
        for path in verb.operands
    ]
    # Git refuses a path outside the repository by itself.
    paths = tuple(
        path for path in named if path[:1] == ":" or is_within(os.path.realpath(path), top)
    )
    if paths or (
        not named and verb.has("-A --all -u --update" if verb.name == "add" else "-a --all")
    ):
        change = Change(
            top, base, paths=paths, new=verb.name == "add" and not verb.has("-u --update")
        )
        if verb.has("-f --force"):
            change.files.update(
                dict.fromkeys(git.paths(top, "ls-files", "--others", "--", *paths) or (), "")
            )
        yield change
