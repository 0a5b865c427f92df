# fmt: off
# flake8: noqa  # isort: skip_file  # pylint: skip-file
"""Judge a tool call by the rules: its commands, the paths it touches, and the text it writes."""

from __future__ import annotations

import os

from agent_kit import store
from agent_kit.guard.before import Finding
from agent_kit.hosts import Call
from agent_kit.project import Project, is_within
from agent_kit.rules.book import Hit, Rule, each

TYPE_CHECKING = False
if TYPE_CHECKING:
    from agent_kit.shell.state import State


def judge(rules: list[Rule], call: Call, finding: Finding, project: Project) -> list[Hit]:
    hits = [Hit(rule) for rule in each(rules, "question") if call.questions > 1]
    reads, written = list(call.reads), {}
    if shell := finding.shell:
        from agent_kit.rules import commands

        hits += commands.judge(rules, shell, project)
        reads += commands.files_shown(shell)
        written = {path: output() for path, output in shell.texts.items() if path in shell.writes}
        hits += _deletes(rules, shell, project)
    for kind, paths in (("read", reads), ("write", finding.writes)):
        for rule in each(rules, kind):
            hits += [Hit(rule, name) for name in covered(rule, paths, project)]
    for path in [*call.paths, *written]:
        if not project.relative(path).startswith(".."):
            from agent_kit.rules import texts

            before = store.read_text(path)
            after = written[path] if path in written else call.applied_to(before)
            # What a command appends is all that is known of the file afterwards.
            known = before if path not in written else ""
            text = texts.Text(project.relative(path), before, after)
            hits += [
                hit
                for hit in texts.judge(rules, text)
                if known or not hit.rule.given.get("removed")
            ]
    return hits


def covered(rule: Rule, paths: list[str] | dict[str, bool], project: Project) -> list[str]:
    """The paths that a rule is about, by their own name or by where they lead."""
    names = []
    for path in paths:
        real = os.path.realpath(path) if os.path.islink(path) else path
        name = (
            project.relative(path)
            if "/" in "".join(rule.words("files"))
            else os.path.basename(path)
        )
        is_covered = rule.covers(name) or rule.covers(os.path.basename(real))
        # A file that is not there yet cannot be told apart by its content.
        if is_covered and rule.matches(store.read_text(path, 100_000)):
            names.append(project.relative(path) if is_within(path, project.root) else path)
    return names


def _deletes(rules: list[Rule], shell: State, project: Project) -> list[Hit]:
    paths = [path for path in shell.deleted if os.path.isdir(path) and not os.path.islink(path)]
    if not paths:
        return []
    home = os.path.realpath(os.path.expanduser("~"))
    spare = ("/tmp", "/var/tmp", os.environ.get("TMPDIR") or os.environ.get("TEMP") or "/tmp")
    temporary = [os.path.realpath(folder) for folder in spare]
    top = project.root.removesuffix(os.sep + project.prefix)
    hits = []
    for path in paths:
        places = []
        for place, folder in (("repo", top), ("home", home)):
            # `rm -rf *` empties a folder as surely as naming it does.
            shown = (
                [f"{folder}/{n}" for n in os.listdir(folder) if n[0] != "."]
                if os.path.dirname(path) == folder
                else []
            )
            if is_within(folder, path) or (len(shown) > 2 and set(shown) <= set(shell.deleted)):
                places.append(place)
        near = [top, *project.roots(), *(folder for folder in temporary if folder != path)]
        if not any(is_within(path, folder) for folder in near) or (
            is_within(path, home) and not is_within(path, top) and home not in temporary
        ):
            places.append("elsewhere")
        hits += [
            Hit(rule, path)
            for rule in each(rules, "delete")
            if set(places) & set(rule.words("places"))
        ]
    return hits
