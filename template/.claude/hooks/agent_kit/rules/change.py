# fmt: off
# flake8: noqa  # isort: skip_file  # pylint: skip-file
"""Rules on a diff: what is being staged or committed, what is uncommitted, or a whole branch."""

from __future__ import annotations

import json
import os

from agent_kit import git, store
from agent_kit.rules import texts
from agent_kit.rules.book import Hit, Rule, each
from agent_kit.shell.options import Arguments

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from agent_kit.shell.state import State

INDEX = ":0"
# The kit's own files hold every pattern, with examples.
_KIT, _LOCK = ("/.claude/kit/", "/.claude/hooks/agent_kit/"), "/.claude/agent-starter.lock"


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

    def texts(self) -> list[texts.Text]:
        names = [
            name
            for name in self.files
            if not f"/{name}".endswith(_LOCK) and not any(part in f"/{name}" for part in _KIT)
        ]
        earlier = [self.files[name] and f"{self.base}:./{self.files[name]}" for name in names]
        before = git.contents(self.root, earlier, texts.MAX_TEXT)
        if self.to:
            after = git.contents(
                self.root, [f"{self.to}:./{name}" for name in names], texts.MAX_TEXT
            )
        else:
            after = [
                store.read_text(os.path.join(self.root, name), texts.MAX_TEXT) for name in names
            ]
        return [
            texts.Text(*each) for each in zip(names, before, after) if "\0" not in each[2][:8000]
        ]

    def secret_files(self, rules: list[Rule]) -> list[Hit]:
        """Files that may not be read may not be handed to git either."""
        hits = []
        for rule in each(rules, "read"):
            names = [name for name in self.files if rule.covers(name)]
            hits += [
                Hit(rule, n)
                for n in names
                if rule.matches(store.read_text(os.path.join(self.root, n), 100_000))
            ]
        return hits

    def new_text(self, rules: list[Rule]) -> list[Hit]:
        return (
            [hit for text in self.texts() for hit in texts.judge(rules, text)]
            if any(each(rules, "text"))
            else []
        )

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
                names = [t.path for t in self.texts() if t.path in names and _has_new(rule, t)]
            if rule.given.get("same_keys"):
                hits += [
                    Hit(rule, place) for name in names for place in _key_gaps(rule, self.root, name)
                ]
            elif names and not (
                rule.words("needs") and any(rule.covers(n, "needs") for n in self.files)
            ):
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
            keys[other] = _keys(json.loads(store.read_text(os.path.join(root, other))))
        except (ValueError, RecursionError):
            continue
    gaps = {other: sorted(keys[other] ^ keys[name]) for other in keys if name in keys}
    return [f"{name} and {other} ({', '.join(gap[:3])})" for other, gap in gaps.items() if gap][:1]


def _keys(value: Any) -> set[str]:
    pairs = value.items() if isinstance(value, dict) else ()
    return {f"{key}.{inner}".rstrip(".") for key, item in pairs for inner in _keys(item) or {""}}


def of_git_call(rules: list[Rule], verb: Arguments, folder: str, shell: State) -> list[Hit]:
    """For `git add`, the files it would stage. For `git commit`, the text it would record."""
    top = (git.ask(folder, "rev-parse", "--show-toplevel") or "").rstrip("\n")
    if not top or verb.has("--dry-run") or not any(each(rules, "read", "text")):
        return []
    changes = [Change(top, to=INDEX)] if verb.name == "commit" else []
    paths = tuple(os.path.join(folder, path) if path[:1] != ":" else path for path in verb.operands)
    if verb.name == "add" or paths or verb.has("-a --all"):
        changes.append(
            Change(top, paths=paths, new=verb.name == "add" and not verb.has("-u --update"))
        )
        if verb.has("-f --force"):
            changes[-1].files.update(
                dict.fromkeys(git.paths(top, "ls-files", "--others", "--", *paths) or (), "")
            )
    # What is added and committed in one command is not staged yet when this runs.
    commits = any(
        "commit" in argv[1:6] for argv in shell.commands if os.path.basename(argv[0]) == "git"
    )
    hits = [hit for change in changes for hit in change.secret_files(rules)]
    binding = [rule for rule in rules if rule.action != "warn"]
    return hits + [hit for change in changes if commits for hit in change.new_text(binding)]
